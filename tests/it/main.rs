//! Tests that drive the real binary, against real servers where one is involved. `scripts/test` fetches those.

#[macro_use]
mod support;

mod alerts;
mod archives;
mod chart;
mod command_line;
mod console;
mod dashboards;
mod deploy;
mod docs;
mod files;
mod fleet;
mod golden;
mod live;
mod model;
mod outages;
mod page;
mod pastes;
mod postmortem;
mod preflight;
mod recordings;
mod release;
mod routing;
mod server;
mod terminal;
mod test_page;
