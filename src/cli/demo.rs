//! `demo`: a simulated upgrade, served as a live one would be.

use super::exit::Exit;
use super::flags::ThresholdFlags;
use super::hosting::{Host, SecurityFlags};
use super::runtime::block_on;
use super::{flags, hosting, terminal};
use crate::model::Tracker;
use crate::monitor::{Monitor, playback};
use crate::simulator;
use crate::simulator::Scenario;
use crate::snapshot::{Batch, Snapshot};
use crate::source::recording::{Writer, lines};
use anyhow::{anyhow, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter demo
  openshift-upgrade-exporter demo blocked-drain --speed 600
  openshift-upgrade-exporter demo operator-stall --save stall.jsonl";

/// The simulation reaches months back and days ahead, which must not overflow a timestamp.
const YEARS: std::ops::Range<i16> = 2000..2100;

/// Serve a simulated upgrade; needs no cluster
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Demo {
    /// The scenario to simulate
    #[arg(value_enum, default_value_t)]
    scenario: Scenario,
    /// For developers: simulate a randomly generated cluster instead of a scenario
    #[arg(long, value_name = "NUMBER", conflicts_with = "scenario")]
    seed: Option<u64>,
    /// The address to serve on
    #[arg(long, visible_alias = "web.listen-address", env = "UPGRADE_EXPORTER_LISTEN", value_name = "ADDR")]
    #[arg(default_value = hosting::DEFAULT_ADDRESS, value_parser = hosting::address)]
    listen: SocketAddr,
    /// How many times faster than life
    #[arg(long, env = "UPGRADE_EXPORTER_SPEED", value_name = "FACTOR")]
    #[arg(default_value = "120", value_parser = flags::speed)]
    speed: f64,
    /// When the simulation begins, in RFC 3339 [default: now]
    #[arg(long, value_name = "TIME", value_parser = flags::time)]
    start: Option<Timestamp>,
    /// Write the whole scenario to a new file, for `replay`, instead of serving it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    security: SecurityFlags,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

impl Demo {
    pub fn run(self) -> anyhow::Result<Exit> {
        let begin = self.start.unwrap_or_else(Timestamp::now).round(jiff::Unit::Minute)?;
        ensure!(YEARS.contains(&begin.to_zoned(TimeZone::UTC).year()), "give --start a time in this century");
        let plan = self.seed.map_or(self.scenario.plan(), simulator::generate);
        tracing::debug!("{plan:?}");
        let batches = simulator::simulate(plan, begin).batches;
        if let Some(path) = self.save {
            save(&path, batches)
                .map_err(|error| anyhow!("cannot write {}: {error}; give --save a new file", path.display()))?;
            return Ok(Exit::Success);
        }
        block_on(async {
            let host = Host::bind(self.listen, self.security).await?;
            terminal::print(&format!(
                "A simulated upgrade, {} times faster than life. Open {} and stop it with Ctrl-C.\n",
                self.speed, host.url
            ))?;
            let monitor = Monitor::new(Tracker::new(self.thresholds.into()));
            host.run(&monitor, playback::play(&monitor, || Ok(batches.iter().cloned().map(Ok)), self.speed)).await
        })
    }
}

fn save(path: &Path, batches: Vec<Batch>) -> io::Result<()> {
    std::fs::File::create_new(path)?;
    let (mut writer, mut snapshot) = (Writer::append(path)?, Snapshot::default());
    for batch in batches {
        writer.write(&lines(&batch, &snapshot))?;
        snapshot.apply(batch);
    }
    Ok(())
}
