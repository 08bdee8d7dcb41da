//! One look at each of several contexts, for `status`, `preflight` and `history`.

use super::flags::{self, ClusterFlags};
use super::runtime::block_on;
use crate::model::Tracker;
use crate::model::report::TimeSource;
use crate::monitor::{Monitor, live};
use crate::output::fleet::Row;
use crate::prose;
use crate::source::cluster::{Connection, Found, Options};
use crate::source::state::ObjectName;
use anyhow::Context;
use futures_util::StreamExt;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::{SignedDuration, Timestamp};
use std::num::NonZeroUsize;

#[derive(clap::Args)]
#[command(next_help_heading = "Several clusters")]
pub struct FleetFlags {
    /// Look at every context of the kubeconfig, and print one table
    #[arg(long)]
    all_contexts: bool,
    /// How many clusters to look at at once
    #[arg(long, env = "UPGRADE_EXPORTER_CONCURRENCY", value_name = "NUMBER", default_value = "48")]
    concurrency: NonZeroUsize,
    /// How long each cluster may take
    #[arg(long, env = "UPGRADE_EXPORTER_DEADLINE", value_name = "DURATION")]
    #[arg(default_value = "15s", value_parser = flags::positive_duration)]
    deadline: SignedDuration,
}

impl FleetFlags {
    pub fn is_wanted(&self, cluster: &ClusterFlags) -> bool {
        self.all_contexts || cluster.context.len() > 1 || cluster.context.iter().any(|name| name.contains(['*', '?']))
    }

    /// Only `answer` is kept of each cluster, so memory is bound by the concurrency.
    pub fn look<T>(
        &self,
        cluster: &ClusterFlags,
        at: Option<Timestamp>,
        tracker: &Tracker,
        answer: impl Fn(&Monitor) -> T,
    ) -> anyhow::Result<Vec<Row<T>>> {
        let found = Found::search(cluster.options(None).kubeconfig.as_deref())?
            .context("no kubeconfig was found; run `oc login`, set KUBECONFIG or pass --kubeconfig")?;
        let contexts =
            if self.all_contexts { found.contexts(&["*".into()]) } else { found.contexts(&cluster.context) }?;
        let style = ProgressStyle::with_template("Looking {wide_bar} {pos} of {len} clusters")?;
        let bar = ProgressBar::new(contexts.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);

        let row = async |context: String| {
            let monitor = Monitor::new(tracker.clone());
            at.inspect(|at| monitor.pin_time(*at, TimeSource::Given));
            let options = Options { name: None, ..cluster.options(Some(context.clone())) };
            let outcome = self.look_at(&found, options, cluster.state_configmap.clone(), &monitor).await;
            bar.inc(1);
            let error = outcome.as_ref().err().map(|error| format!("{error:#}"));
            Row { context, report: outcome.is_ok().then(|| answer(&monitor)), error }
        };
        let rows = futures_util::stream::iter(contexts).map(row);
        block_on(async { Ok(rows.buffer_unordered(self.concurrency.get()).collect().await) })
    }

    async fn look_at(
        &self,
        found: &Found,
        options: Options,
        state: Option<ObjectName>,
        monitor: &Monitor,
    ) -> anyhow::Result<()> {
        let look = async {
            match live::look_once(monitor, Connection::open_from(found, options).await?, state).await {
                // The row already says which cluster it is.
                Err(live::Error::Unreadable { failure, .. }) => Err(failure.into()),
                outcome => Ok(outcome?),
            }
        };
        match tokio::time::timeout(self.deadline.unsigned_abs(), look).await {
            Ok(outcome) => outcome,
            // Only the evidence below the verdict is missing.
            Err(_) if monitor.is_ready() => Ok(()),
            Err(_) => {
                anyhow::bail!(
                    "no answer within {}; check the network, or raise --deadline",
                    prose::duration(self.deadline)
                )
            }
        }
    }
}
