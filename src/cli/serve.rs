//! `serve`: the exporter itself.

use super::exit::Exit;
use super::flags::{ClusterFlags, IgnoreFlags, ThresholdFlags};
use super::hosting;
use super::hosting::{Host, SecurityFlags};
use crate::model::Tracker;
use crate::model::readiness::Question;
use crate::monitor::{Archive, Keeper, Monitor, Recorder, live};
use crate::source::recording::Writer;
use crate::source::state::Store;
use anyhow::anyhow;
use bytesize::ByteSize;
use futures_util::future::join_all;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Half of the shipped pod's grace period.
const LAST_SAVE_WITHIN: Duration = Duration::from_secs(5);

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter serve
  openshift-upgrade-exporter serve --listen :10187 --record-dir recordings
  openshift-upgrade-exporter serve --stall-after 1h --stall-after network=3h";

/// Watch the cluster, and serve /metrics, a page at /, /api/v1/status, /api/v1/readiness, /api/v1/history, /healthz and /readyz
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// The address to serve on
    #[arg(long, visible_alias = "web.listen-address", env = "UPGRADE_EXPORTER_LISTEN", value_name = "ADDR")]
    #[arg(default_value = hosting::DEFAULT_ADDRESS, value_parser = hosting::address)]
    listen: SocketAddr,
    /// Append every change to this file, for `replay`; - is standard output
    #[arg(long, env = "UPGRADE_EXPORTER_RECORD", value_name = "FILE")]
    record: Option<PathBuf>,
    /// Keep a recording of each upgrade in this folder, and the state to go on from after a restart
    #[arg(long, env = "UPGRADE_EXPORTER_RECORD_DIR", value_name = "DIR", conflicts_with = "record")]
    record_dir: Option<PathBuf>,
    /// How much the folder may hold; the oldest recordings go first
    #[arg(long, env = "UPGRADE_EXPORTER_RECORD_MAX_SIZE", value_name = "SIZE", default_value = "256MiB")]
    record_max_size: ByteSize,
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
        let question = Question { ignore: self.accepted.patterns(), ..Question::default() };
        let tracker = Tracker::new(self.thresholds.into()).asking(question);
        let monitor = Monitor::new(tracker);
        let mut keepers = Vec::new();
        let feed = async {
            let connection = self.cluster.connect().await?;
            let mut stores = Vec::from_iter(self.record_dir.as_deref().map(Store::in_folder));
            if let Some(name) = self.cluster.state_configmap {
                stores.push(Store::named(name, &connection).await);
            }
            monitor.record(recorder(self.record, self.record_dir, self.record_max_size)?);
            keepers.extend(stores.into_iter().map(|store| Keeper::new(store, &monitor)));
            Ok(live::follow_and_keep(&monitor, connection, &mut keepers).await?)
        };
        let exit = host.run(&monitor, feed).await?;

        let last_saves = join_all(keepers.iter_mut().map(|keeper| keeper.save_now(&monitor)));
        if tokio::time::timeout(LAST_SAVE_WITHIN, last_saves).await.is_err() {
            tracing::warn!("the state could not be saved in time; the next exporter goes on from the one before");
        }
        Ok(exit)
    }
}

fn recorder(file: Option<PathBuf>, folder: Option<PathBuf>, limit: ByteSize) -> anyhow::Result<Recorder> {
    let failed = |path: &Path, error, remedy| anyhow!("cannot record to {}: {error}; {remedy}", path.display());
    match (file, folder) {
        (Some(path), _) if path == Path::new("-") => Ok(Recorder::Stream(Some(Writer::Stdout))),
        (Some(path), _) => Writer::append(&path)
            .map(|writer| Recorder::Stream(Some(writer)))
            .map_err(|error| failed(&path, error, "give --record a new file or an earlier recording")),
        (None, Some(path)) => Archive::open(&path, limit.as_u64())
            .map(|archive| Recorder::Archive(Box::new(archive)))
            .map_err(|error| failed(&path, error, "stop that one, or give each a --record-dir of its own")),
        (None, None) => Ok(Recorder::Off),
    }
}
