//! `serve`: the exporter itself.

use super::exit::Exit;
use super::flags::{ClusterFlags, IgnoreFlags, ThresholdFlags};
use super::hosting::{self, Host, SecurityFlags};
use crate::model::Tracker;
use crate::model::readiness::Question;
use crate::monitor::{Monitor, live};
use crate::source::recording::Writer;
use anyhow::anyhow;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter serve
  openshift-upgrade-exporter serve --listen :10187 --record upgrade.jsonl
  openshift-upgrade-exporter serve --stall-after 1h --stall-after network=3h";

/// Watch the cluster, and serve /metrics, a page at /, /api/v1/status, /api/v1/readiness, /healthz and /readyz
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// The address to serve on
    #[arg(long, visible_alias = "web.listen-address", env = "UPGRADE_EXPORTER_LISTEN", value_name = "ADDR")]
    #[arg(default_value = hosting::DEFAULT_ADDRESS, value_parser = hosting::address)]
    listen: SocketAddr,
    /// Append every change to this file, for `replay`
    #[arg(long, env = "UPGRADE_EXPORTER_RECORD", value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    accepted: IgnoreFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    security: SecurityFlags,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

impl Serve {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let host = Host::bind(self.listen, self.security).await?;
        let connection = self.cluster.connect().await?;
        let question = Question { ignore: self.accepted.patterns(), ..Question::default() };
        let tracker = Tracker::new(self.thresholds.into()).asking(question);
        let monitor = Monitor::new(tracker, self.record.as_deref().map(open_recording).transpose()?);
        host.run(&monitor, async { Ok(live::follow(&monitor, connection).await?) }).await
    }
}

fn open_recording(path: &Path) -> anyhow::Result<Writer> {
    Writer::append(path).map_err(|error| {
        anyhow!("cannot record to {}: {error}; give --record a new file or an earlier recording", path.display())
    })
}
