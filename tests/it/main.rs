//! Tests that drive the real binary, against real servers where one is involved. `scripts/test` fetches those.

#[macro_use]
mod support;

mod alerts;
mod archives;
mod command_line;
mod dashboards;
mod deploy;
mod docs;
mod files;
mod fleet;
mod golden;
mod live;
mod model;
mod page;
mod pastes;
mod postmortem;
mod preflight;
mod recordings;
mod release;
mod server;
mod terminal;
