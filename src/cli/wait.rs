//! `wait`: follows a live upgrade until it ends or sticks, for pipelines that upgrade clusters in waves.

use super::exit::Exit;
use super::flags::{self, ClusterFlags, ThresholdFlags};
use super::terminal;
use crate::model::report::{Freshness, Phase, Verdict};
use crate::model::{Report, Tracker};
use crate::monitor::{Monitor, live};
use crate::output::summary;
use crate::output::text;
use crate::prose::{self, printable};
use crate::resource::version;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jiff::SignedDuration;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  oc adm upgrade --to 4.20.2 && openshift-upgrade-exporter wait --expect 4.20.2 --timeout 6h
  openshift-upgrade-exporter wait --control-plane-only

Exit status:
  0 complete, or only paused pools remain; 3 stalled or refused; 4 timed out; 5 not allowed to see enough";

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
        let monitor = Monitor::new(Tracker::new(self.thresholds.into()));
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
        terminal::print("\n")?;
        terminal::show(&text::document(&monitor.report()))?;
        terminal::print(&format!("\n{}\n", printable(&conclusion)))?;
        Ok(exit)
    }
}

impl Goal {
    async fn reach(&self, monitor: &Monitor, bar: &ProgressBar) -> anyhow::Result<(Exit, String)> {
        let mut shown = None;
        loop {
            tokio::time::sleep(Duration::from_millis(250)).await;
            let report = monitor.report();
            let state = Some((report.standing(), report.progress.map(prose::percent)));
            if !bar.is_hidden() {
                bar.set_position((report.progress.unwrap_or(0.0) * 1000.0) as u64);
                let left = summary::time_left(&report).map(|left| format!("~{left} to go "));
                bar.set_message(format!("{}{}", left.unwrap_or_default(), summary::one_line(&report)));
            } else if state != shown && report.phase.is_some() {
                terminal::print(&format!("{:.0}  {}\n", report.at, summary::one_line(&report)))?;
                shown = state;
            }

            if let Some(outcome) = self.judge(&report) {
                return Ok(outcome);
            }
        }
    }

    fn judge(&self, report: &Report) -> Option<(Exit, String)> {
        let sees_enough = match report.freshness {
            Freshness::Current => true,
            Freshness::ControlPlaneOnly => self.control_plane_only,
            Freshness::Stale => false,
        };
        if !sees_enough {
            let remedy =
                format!("Cannot tell: reading {} is forbidden. Grant list and watch on it.", report.forbidden?);
            return Some((Exit::Unknown, remedy));
        }
        if let Some(conclusion) = self.success(report) {
            return Some((Exit::Success, conclusion));
        }
        self.failure(report).map(|conclusion| (Exit::Stuck, conclusion.into()))
    }

    fn success(&self, report: &Report) -> Option<String> {
        let target = report.target.as_deref()?;
        let is_the_goal = match &self.expect {
            Some(expect) => expect == target,
            None => report.request.is_none(),
        };
        if !is_the_goal {
            None
        } else if self.control_plane_only {
            (report.control_plane_progress == Some(1.0)).then(|| format!("The control plane is at {target}."))
        } else if report.phase == Some(Phase::Idle) {
            Some(format!("Complete: the cluster is at {target}."))
        } else if report.verdict == Verdict::Paused {
            Some(format!("Complete, except for paused pools, which are not yet at {target}."))
        } else {
            None
        }
    }

    fn failure(&self, report: &Report) -> Option<&'static str> {
        if report.verdict == Verdict::Stalled && self.may_expect(report.target.as_deref()) {
            return Some("The upgrade has stalled.");
        }
        let request = report.request.as_ref().filter(|request| request.refused)?;
        // A refused retarget leaves the running update alone, and that is the one to follow unless told otherwise.
        let is_the_goal = self.may_expect(request.release.as_deref())
            && (self.expect.is_some() || report.phase != Some(Phase::ControlPlane));
        let has_lasted = report.at.duration_since(report.refused_at?) >= self.refused_after;
        (is_the_goal && has_lasted).then_some("The release was refused.")
    }

    /// A release that was asked for by image has no version until it is accepted.
    fn may_expect(&self, release: Option<&str>) -> bool {
        let release = release.unwrap_or_default();
        self.expect.as_ref().is_none_or(|expect| expect == release) || version::parse(release).is_none()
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
