//! Says how far an OpenShift or OKD upgrade is, whether it is stuck, and on what.
//!
//! ```text
//! source (cluster, files, recording) or simulator → snapshot → model → Report → output (metrics, JSON, text, markdown, page)
//! ```
//!
//! Imports point inward: `resource` ← `snapshot` ← `model` ← `output`, and `source` knows only the first two.
//! `monitor` keeps a model fed, `server` serves it, and `cli` wires them. The crate has no library API.

mod cli;
mod model;
mod monitor;
mod output;
mod prose;
mod resource;
mod server;
mod simulator;
mod snapshot;
mod source;
#[cfg(test)]
mod tests;
mod version;

fn main() -> std::process::ExitCode {
    cli::run()
}
