//! `history`: the last ten upgrades, or the post-mortem of one of them.

use super::exit::Exit;
use super::flags::{self, ClusterFlags};
use super::fleet::FleetFlags;
use super::runtime::block_on;
use super::terminal;
use crate::model::{History as Upgrades, Tracker};
use crate::monitor::{Monitor, keeper, live};
use crate::output::document::Document;
use crate::output::{history, postmortem};
use crate::prose;
use crate::source::state::Store;
use anyhow::{Context, anyhow};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter history
  openshift-upgrade-exporter history 4.20.2 -o markdown
  openshift-upgrade-exporter history recordings/state.json.gz
  openshift-upgrade-exporter history --state-configmap upgrade-exporter/east-state
  openshift-upgrade-exporter history --all-contexts -o markdown";

/// List the last ten upgrades, or print the post-mortem of one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct History {
    /// The release whose post-mortem to print, a state file (or its folder) to read instead of a cluster, or both
    #[arg(value_name = "VERSION|FILE", num_args = 0..=2)]
    arguments: Vec<String>,
    /// The form of the answer
    #[arg(short, long, env = "UPGRADE_EXPORTER_OUTPUT", value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    fleet: FleetFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

impl History {
    pub fn run(self) -> anyhow::Result<Exit> {
        let (releases, files): (Vec<_>, Vec<_>) = self.arguments.iter().partition(|each| flags::release(each).is_ok());
        let is_fleet = self.fleet.is_wanted(&self.cluster);
        if releases.len() > 1 || files.len() > 1 || (is_fleet && !files.is_empty()) {
            flags::usage_error("give one version at most, and either one state file or some contexts");
        }
        let release = releases.first().and_then(|release| flags::release(release).ok());
        if is_fleet {
            return self.of_fleet(release.as_deref());
        }
        let mut upgrades = block_on(self.read(files.first().map(PathBuf::from)))?;
        upgrades.cluster.name = self.cluster.name.cluster_name.clone().or(upgrades.cluster.name);
        match release {
            None => self.print(&upgrades, &history::document(&upgrades))?,
            Some(release) => {
                let known = prose::names(upgrades.upgrades.iter().filter_map(|each| each.target.as_ref()), 10);
                let known =
                    if known.is_empty() { "none is known at all".into() } else { format!("choose among {known}") };
                let account =
                    upgrades.find(&release).with_context(|| format!("no upgrade to {release} is known; {known}"))?;
                self.print(account, &postmortem::document(account, &upgrades.cluster, false))?;
            }
        }
        Ok(Exit::Success)
    }

    async fn read(&self, file: Option<PathBuf>) -> anyhow::Result<Upgrades> {
        if let Some(path) = file {
            return saved_in(if path.is_dir() { Store::in_folder(&path) } else { Store::File(path) }).await;
        }
        let (connection, monitor) = (self.cluster.connect().await?, Monitor::new(Tracker::default()));
        let Some(name) = self.cluster.state_configmap.clone() else {
            live::look_once(&monitor, connection, None).await?;
            return Ok(monitor.report().history);
        };
        // On a hub the state is of another cluster than the one at hand, which then has nothing to add.
        let saved = saved_in(Store::named(name.clone(), &connection).await).await?;
        let seen = live::look_once(&monitor, connection, Some(name)).await.map(|()| monitor.report().history);
        Ok(seen.ok().filter(|seen| seen.cluster.id == saved.cluster.id).unwrap_or(saved))
    }

    fn of_fleet(&self, release: Option<&str>) -> anyhow::Result<Exit> {
        let mut clusters = self.fleet.look(&self.cluster, None, &Tracker::default(), |monitor| {
            let mut history = monitor.report().history;
            history.upgrades.retain(|account| release.is_none_or(|release| account.is_to(release)));
            history
        })?;
        clusters.sort_by(|one, other| one.context.cmp(&other.context));
        self.print(&serde_json::json!({"clusters": clusters}), &history::of_fleet(&clusters))?;
        Ok(if clusters.iter().all(|row| row.error.is_none()) { Exit::Success } else { Exit::Unknown })
    }

    fn print(&self, data: &impl serde::Serialize, document: &Document) -> std::io::Result<()> {
        match self.output {
            Format::Text => terminal::show(document),
            Format::Markdown => terminal::markdown(document),
            Format::Json => terminal::json(data),
        }
    }
}

async fn saved_in(store: Store) -> anyhow::Result<Upgrades> {
    let found = store.read().await.and_then(|stored| keeper::decode(&stored));
    let remedy =
        "give a version such as 4.20.2, or the state that `serve` saves with --state-configmap or --record-dir";
    match found.map_err(|problem| anyhow!("cannot read the state in {store}: {problem}"))? {
        Some((state, _)) => Ok(Tracker::history_in(state)),
        None => Err(anyhow!("there is no saved state in {store}; {remedy}")),
    }
}
