//! `wait`: follows a live upgrade until it completes or stalls, for pipelines that upgrade clusters in waves.

mod goal;

use super::exit::Exit;
use super::flags::{self, ClusterFlags, ThresholdFlags};
use super::terminal;
use crate::model::Tracker;
use crate::model::report::Verdict;
use crate::monitor::{Monitor, live};
use crate::output::document::{self, Form};
use crate::output::{summary, text};
use crate::prose::{self, printable};
use goal::{Ending, Goal, Observed};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jiff::SignedDuration;
use serde_json::json;
use std::io::{self, Write};
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  oc adm upgrade --to 4.20.2 && openshift-upgrade-exporter wait --expect 4.20.2 --timeout 6h
  openshift-upgrade-exporter wait --start-timeout 10m --healthy-for 5m --fail-on-paused -o json

Exit status:
  0 complete, or only paused pools remain; 3 stalled, refused or unhealthy; 4 timed out; 5 cannot read enough";

/// Follow a live upgrade until it completes or stalls
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Wait {
    /// Give up after this long [default: never]
    #[arg(long, env = "UPGRADE_EXPORTER_TIMEOUT", value_name = "DURATION", value_parser = flags::positive_duration)]
    timeout: Option<SignedDuration>,
    /// With json, the progress goes to standard error, and one object to standard output at the end
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    goal: Goal,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Wait {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let connection = self.cluster.connect().await?;
        let monitor = Monitor::new(Tracker::new(self.thresholds.into()));
        let style = ProgressStyle::with_template("{bar:30} {wide_msg}")?.progress_chars("█▌░");
        let screen =
            if self.output == Format::Json { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::stdout() };
        let bar = ProgressBar::with_draw_target(Some(1000), screen).with_style(style);
        let timeout = self.timeout.map_or(Duration::MAX, SignedDuration::unsigned_abs);

        let ending = tokio::select! {
            Err(error) = live::follow(&monitor, connection, self.cluster.state_configmap) => Err(error.into()),
            ending = reach(&self.goal, &monitor, &bar, self.output) => ending,
            () = tokio::time::sleep(timeout) => Ok(self.goal.timed_out(&monitor.report())),
        };
        bar.finish_and_clear();
        let (Ending { outcome, exit, message }, report) = (ending?, monitor.report());
        if self.output == Format::Json {
            terminal::json(
                &json!({"outcome": outcome, "exitStatus": exit as u8, "message": message, "report": report}),
            )?;
        } else {
            terminal::print("\n")?;
            terminal::show(&text::document(&report))?;
            terminal::print(&format!("\n{}\n", printable(&message)))?;
        }
        Ok(exit)
    }
}

async fn reach(goal: &Goal, monitor: &Monitor, bar: &ProgressBar, output: Format) -> anyhow::Result<Ending> {
    let (mut shown, mut seen, mut reported) = (None, Observed::default(), None);
    let print = |text: &str| {
        if output == Format::Json { io::stderr().write_all(text.as_bytes()) } else { terminal::print(text) }
    };
    loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        let report = monitor.report();
        let state = Some((report.standing(), report.progress.map(prose::percent)));
        if !bar.is_hidden() {
            bar.set_position((report.progress.unwrap_or(0.0) * 1000.0) as u64);
            let left = summary::time_left(&report)
                .map(|left| format!("{} should be done in {left} ", summary::what_ends(&report)));
            bar.set_message(format!("{}{}", left.unwrap_or_default(), summary::one_line(&report)));
        } else if state != shown && report.phase.is_some() {
            let line = format!("{:.0}  {}\n", report.at, summary::one_line(&report));
            print(&line)?;
            shown = state;
        }

        // Each stall is reported once, and again if its cause changes.
        let stall = (report.verdict == Verdict::Stalled).then(|| report.cause().map(|cause| cause.subject.clone()));
        if goal.keep_waiting && stall.is_some() && stall != reported {
            let words = document::render(&text::document(&report), Form::Terminal { colour: false });
            bar.suspend(|| {
                print(&format!("\n{words}\nThe upgrade has stalled. Still waiting, because of --keep-waiting.\n\n"))
            })?;
        }
        reported = stall;

        if let Some(ending) = goal.judge(&report, &mut seen) {
            return Ok(ending);
        }
    }
}
