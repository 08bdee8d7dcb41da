//! `serve`: the exporter itself.

use super::exit::Exit;
use super::flags::{ClusterFlags, IgnoreFlags, ThresholdFlags};
use super::hosting;
use super::hosting::{Host, SecurityFlags};
use crate::model::Tracker;
use crate::model::readiness::Question;
use crate::monitor::{Archive, Keeper, Monitor, Recorder, Recording, live};
use crate::source::recording::Writer;
use crate::source::state::Store;
use bytesize::ByteSize;
use futures_util::future::join_all;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tokio::time::timeout;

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
        let monitor = Monitor::new(tracker.clone());
        let mut keepers = Vec::new();
        let feed = async {
            let connection = self.cluster.connect().await?;
            let mut stores = Vec::from_iter(self.record_dir.as_deref().map(Store::in_folder));
            if let Some(name) = self.cluster.state_configmap {
                stores.push(Store::named(name, &connection).await);
            }
            let is_folder = self.record_dir.is_some();
            if let Some(path) = self.record_dir.or(self.record) {
                let open = move || if is_folder { in_folder(&path, self.record_max_size) } else { in_file(&path) };
                monitor.record(Recording::start(tracker, open).await.map_err(anyhow::Error::msg)?);
            }
            keepers.extend(stores.into_iter().map(|store| Keeper::new(store, &monitor)));
            Ok(live::follow_and_keep(&monitor, connection, &mut keepers).await?)
        };
        let exit = host.run(&monitor, feed).await?;

        let last_saves = join_all(keepers.iter_mut().map(|keeper| keeper.save_now(&monitor)));
        let (saved, recorded) =
            tokio::join!(timeout(LAST_SAVE_WITHIN, last_saves), timeout(LAST_SAVE_WITHIN, monitor.finish_recording()));
        if recorded.is_err() {
            tracing::warn!("the end of the recording could not be written in time");
        }
        if saved.is_err() {
            tracing::warn!("the state could not be saved in time; the next exporter goes on from the one before");
        }
        Ok(exit)
    }
}

fn in_file(path: &Path) -> Result<Recorder, String> {
    let writer = if path == Path::new("-") { Ok(Writer::Stdout) } else { Writer::append(path) };
    writer.map(|writer| Recorder::Stream(Some(writer))).map_err(|error| {
        format!("cannot record to {}: {error}; give --record a new file or an earlier recording", path.display())
    })
}

fn in_folder(path: &Path, limit: ByteSize) -> Result<Recorder, String> {
    Archive::open(path, limit.as_u64()).map(|archive| Recorder::Archive(Box::new(archive))).map_err(|error| {
        format!("cannot record to {}: {error}; stop that one, or give each a --record-dir of its own", path.display())
    })
}
