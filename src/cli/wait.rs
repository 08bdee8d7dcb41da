//! `wait`: follows a live upgrade until it ends or sticks, for pipelines that upgrade clusters in waves.

use super::exit::Exit;
use super::flags::{self, ClusterFlags, ThresholdFlags};
use super::terminal;
use crate::model::Report;
use crate::model::report::{Phase, SourceState, Verdict};
use crate::monitor::{Monitor, live};
use crate::output::summary::{self, Standing};
use crate::output::text;
use crate::prose::{self, printable};
use crate::resource::{Kind, version};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jiff::{SignedDuration, Timestamp};
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  oc adm upgrade --to 4.20.2 && openshift-upgrade-exporter wait --expect 4.20.2 --timeout 6h
  openshift-upgrade-exporter wait --control-plane-only

Exit status:
  0 complete, or only paused pools remain; 3 stalled or refused; 4 timed out; 5 not allowed to see enough";

/// An API server that is starting says 403 for a moment too.
const FORBIDDEN_FOR: SignedDuration = SignedDuration::from_secs(45);

/// Follow a live upgrade until it ends or sticks
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Wait {
    /// Give up after this long [default: never]
    #[arg(long, env = "UPGRADE_EXPORTER_TIMEOUT", value_name = "DURATION", value_parser = flags::positive_duration)]
    timeout: Option<SignedDuration>,
    #[command(flatten)]
    goal: Goal,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

#[derive(clap::Args)]
struct Goal {
    /// Wait for an upgrade to this version, even if it has not begun
    #[arg(long, env = "UPGRADE_EXPORTER_EXPECT", value_name = "VERSION")]
    expect: Option<String>,
    /// Succeed when the control plane is done, without waiting for workers
    #[arg(long, env = "UPGRADE_EXPORTER_CONTROL_PLANE_ONLY", value_parser = clap::builder::FalseyValueParser::new())]
    control_plane_only: bool,
    /// How long a release may stay refused; the cluster keeps retrying
    #[arg(long, env = "UPGRADE_EXPORTER_REFUSED_AFTER", value_name = "DURATION")]
    #[arg(default_value = "10m", value_parser = flags::duration)]
    refused_after: SignedDuration,
}

impl Wait {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let connection = self.cluster.connect().await?;
        let monitor = Monitor::new(self.thresholds.into(), None);
        let style = ProgressStyle::with_template("{bar:30} {wide_msg}")?.progress_chars("█▌░");
        let bar = ProgressBar::with_draw_target(Some(1000), ProgressDrawTarget::stdout()).with_style(style);
        let timeout = self.timeout.map_or(Duration::MAX, SignedDuration::unsigned_abs);

        let outcome = tokio::select! {
            Err(error) = live::follow(&monitor, connection) => Err(error.into()),
            outcome = self.goal.reach(&monitor, &bar) => outcome,
            () = tokio::time::sleep(timeout) => Ok((Exit::TimedOut, self.goal.timed_out(&monitor.report()))),
        };
        bar.finish_and_clear();
        let (exit, conclusion) = outcome?;
        let report = text::render(&monitor.report(), terminal::wants_colour(&std::io::stdout()));
        terminal::print(&format!("\n{report}\n{}\n", printable(&conclusion)))?;
        Ok(exit)
    }
}

impl Goal {
    async fn reach(&self, monitor: &Monitor, bar: &ProgressBar) -> anyhow::Result<(Exit, String)> {
        let (mut shown, mut refused_since) = (None, None);
        loop {
            tokio::time::sleep(Duration::from_millis(250)).await;
            let report = monitor.report();
            let state = Some((Standing::of(&report), report.progress.map(prose::percent)));
            if !bar.is_hidden() {
                bar.set_position((report.progress.unwrap_or(0.0) * 1000.0) as u64);
                let left = summary::time_left(&report).map(|left| format!("~{left} to go "));
                bar.set_message(format!("{}{}", left.unwrap_or_default(), summary::one_line(&report)));
            } else if state != shown && report.phase.is_some() {
                terminal::print(&format!("{:.0}  {}\n", report.at, summary::one_line(&report)))?;
                shown = state;
            }

            refused_since =
                refused_since.or(report.refused_at).or(Some(report.at)).filter(|_| report.verdict == Verdict::Refused);
            if let Some(outcome) = self.judge(&report, refused_since) {
                return Ok(outcome);
            }
        }
    }

    fn judge(&self, report: &Report, refused_since: Option<Timestamp>) -> Option<(Exit, String)> {
        let lasted =
            |since: Option<Timestamp>, span| since.is_some_and(|since| report.at.duration_since(since) >= span);
        let only_pools_can_tell =
            !self.control_plane_only && matches!(report.phase, Some(Phase::Idle | Phase::Workers));
        let needed = |kind: Kind| kind.is_essential() || (kind == Kind::Pool && only_pools_can_tell);
        // Nothing is concluded from stale data, least of all success.
        if let Some(source) =
            report.lost_sources().find(|source| Kind::from_resource(source.resource).is_some_and(needed))
        {
            let hopeless = source.state == SourceState::Forbidden && lasted(source.lost_at, FORBIDDEN_FOR);
            let remedy = format!("Cannot tell: reading {} is forbidden. Grant list and watch on it.", source.resource);
            return hopeless.then_some((Exit::Unknown, remedy));
        }

        let target = report.target.as_deref().unwrap_or_default();
        let expected = self.expect.as_deref().is_none_or(|expect| expect == target);
        // A release that was asked for by image has no version until it is accepted.
        let maybe_expected = expected || version::parse(target).is_none();
        let (exit, conclusion) = match (report.phase?, report.verdict) {
            (_, Verdict::Unknown) => return None,
            (Phase::Idle, _) if expected && !self.control_plane_only => {
                (Exit::Success, format!("Complete: the cluster is at {target}."))
            }
            (Phase::Workers, Verdict::Paused) if expected => {
                (Exit::Success, format!("Complete, except for paused pools, which are not yet at {target}."))
            }
            (Phase::Workers | Phase::Idle, _) if expected && self.control_plane_only => {
                (Exit::Success, format!("The control plane is at {target}."))
            }
            (_, Verdict::Stalled) if maybe_expected => (Exit::Stuck, "The upgrade has stalled.".into()),
            (_, Verdict::Refused) if maybe_expected && lasted(refused_since, self.refused_after) => {
                (Exit::Stuck, "The release was refused.".into())
            }
            _ => return None,
        };
        Some((exit, conclusion))
    }

    fn timed_out(&self, report: &Report) -> String {
        match &self.expect {
            Some(expect) if report.target.as_ref() != Some(expect) => {
                format!("Timed out: no upgrade to {expect} has begun.")
            }
            _ => "Timed out before the upgrade ended.".into(),
        }
    }
}
