//! `replay`: a recording, as a post-mortem, as a stream of reports, or served again.

use super::exit::Exit;
use super::flags::{NameFlags, ThresholdFlags};
use super::hosting::{Host, SecurityFlags};
use super::runtime::block_on;
use super::status::Format;
use super::{flags, hosting, terminal};
use crate::model::report::{Cluster, TimeSource};
use crate::model::{Report, Tracker};
use crate::monitor::{Monitor, playback};
use crate::output::document::Document;
use crate::output::{metrics, postmortem, text};
use crate::prose;
use crate::snapshot::{Batch, Change, Origin};
use crate::source::recording::Input;
use anyhow::ensure;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::net::SocketAddr;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter replay recordings -o markdown
  openshift-upgrade-exporter replay upgrade.jsonl --every 5m -o json | jq -r .verdict
  openshift-upgrade-exporter replay upgrade.jsonl --listen 127.0.0.1:10187 --speed 300";

/// Print a post-mortem of a recording, or serve it again, sped up
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Replay {
    /// A file that `serve --record` wrote, or the folder of `--record-dir`; - is standard input
    file: PathBuf,
    /// With json or metrics, report at the first event, this often after it, and at the last
    #[arg(long, env = "UPGRADE_EXPORTER_EVERY", value_name = "DURATION")]
    #[arg(default_value = "1m", value_parser = flags::positive_duration)]
    every: SignedDuration,
    /// text and markdown are a post-mortem, json one report a line, and metrics one scrape after another
    #[arg(short, long, env = "UPGRADE_EXPORTER_OUTPUT", value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Serve the recording on this address instead of printing it
    #[arg(long, visible_alias = "web.listen-address", value_name = "ADDR", value_parser = hosting::address)]
    listen: Option<SocketAddr>,
    /// With --listen, how many times faster than life
    #[arg(long, env = "UPGRADE_EXPORTER_SPEED", value_name = "FACTOR")]
    #[arg(default_value = "60", value_parser = flags::speed)]
    speed: f64,
    #[command(flatten)]
    name: NameFlags,
    #[command(flatten)]
    security: SecurityFlags,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

impl Replay {
    pub fn run(self) -> anyhow::Result<Exit> {
        let input = Input::at(&self.file);
        let input = if self.listen.is_some() { input.rereadable()? } else { input };
        let open = |input: &Input| {
            let named = |mut batch: Batch| {
                batch.changes.extend(self.name.cluster_name.clone().map(Change::Named));
                batch
            };
            let mut batches = input.batches()?.map(move |batch| Ok(named(batch?))).peekable();
            let remedy = "record one with `serve --record-dir DIR`";
            ensure!(batches.peek().is_some(), "{}: it holds no recorded event; {remedy}", self.file.display());
            Ok(batches)
        };

        let tracker = Tracker::new(self.thresholds.into());
        if let Some(address) = self.listen {
            let monitor = Monitor::new(tracker);
            let feed = playback::play(&monitor, || open(&input), self.speed);
            return block_on(async { Host::bind(address, self.security).await?.run(&monitor, feed).await });
        }
        for (index, input) in input.by_cluster()?.iter().enumerate() {
            let (tracker, batches) = (tracker.clone(), open(input)?);
            let is_prose = matches!(self.output, Format::Text | Format::Markdown);
            terminal::print(if index > 0 && is_prose { "\n\n" } else { "" })?;
            match self.output {
                Format::Json => reports(tracker, batches, self.every, |report| Ok(serde_json::to_string(report)?))?,
                Format::Metrics => reports(tracker, batches, self.every, |report| Ok(metrics::render(report, None)))?,
                Format::Text => postmortems(tracker, batches, terminal::show)?,
                Format::Markdown => postmortems(tracker, batches, terminal::markdown)?,
            }
        }
        Ok(Exit::Success)
    }
}

/// Each report includes the events of its own instant.
fn reports(
    mut tracker: Tracker,
    batches: impl Iterator<Item = anyhow::Result<Batch>>,
    every: SignedDuration,
    render: impl Fn(&Report) -> io::Result<String>,
) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut emit = |tracker: &Tracker, at| writeln!(out, "{}", render(&tracker.report(at, TimeSource::Recording))?);
    let (mut due, mut last) = (None, Timestamp::MIN);
    for batch in batches {
        let batch = batch?;
        // Months may lie between two upgrades of a folder.
        let starts_anew = matches!(batch.changes.first(), Some(Change::Start(_))) && tracker.open_upgrade().is_none();
        if starts_anew && batch.at.duration_since(last).as_hours() >= 24 {
            due = None;
        }
        let due: &mut Timestamp = due.get_or_insert(batch.at);
        while *due < batch.at {
            emit(&tracker, *due)?;
            *due = due.checked_add(every).unwrap_or(Timestamp::MAX);
        }
        last = batch.at;
        tracker.apply(batch);
    }
    terminal::warn(&tracker.warnings(last));
    emit(&tracker, last)?;
    Ok(out.flush()?)
}

/// One for each upgrade. Damage ends the reading, but what came before it is still told.
fn postmortems(
    mut tracker: Tracker,
    mut batches: impl Iterator<Item = anyhow::Result<Batch>>,
    show: fn(&Document) -> io::Result<()>,
) -> anyhow::Result<()> {
    let (mut documents, mut last) = (Vec::new(), None);
    let (mut skipped, mut cluster) = (BTreeSet::new(), Cluster::default());
    let mut tell = |account: Option<_>, cluster: &Cluster, tracker: &Tracker, skipped: &mut BTreeSet<String>| {
        let Some(account) = account else { return };
        let mut document = postmortem::document(&account, cluster, tracker.snapshot().origin == Origin::Simulation);
        if !skipped.is_empty() {
            let names = prose::names(std::mem::take(skipped), 10);
            document.gap();
            document.field(
                "Note",
                format!("These could not be decoded for some time, so their part may be missing: {names}."),
            );
        }
        documents.push(document);
    };
    let outcome = batches.try_for_each(|batch| {
        let (batch, upgrade) = (batch?, tracker.upgrades_seen());
        // A start forgets the cluster's name until the next listing.
        if tracker.cluster().id.is_some() || cluster.id.is_none() {
            cluster = tracker.cluster();
        }
        if tracker.is_of_another_cluster(&batch) {
            tell(tracker.latest_account(), &cluster, &tracker, &mut skipped);
        }
        last = Some(batch.at);
        tracker.apply(batch);
        if tracker.upgrades_seen() != upgrade {
            tell(tracker.previous_account(), &cluster, &tracker, &mut skipped);
        }
        skipped.extend(tracker.snapshot().malformed.keys().map(|(kind, key)| format!("{} {key}", kind.name())));
        Ok(())
    });
    let Some(last) = last else { return outcome };
    terminal::warn(&tracker.warnings(last));
    tell(tracker.latest_account(), &tracker.cluster(), &tracker, &mut skipped);
    if documents.is_empty() {
        terminal::print("No upgrade ran in this recording. At its end:\n\n")?;
        documents.push(text::document(&tracker.report(last, TimeSource::Recording)));
    }
    for (index, document) in documents.iter().enumerate() {
        terminal::print(if index > 0 { "\n\n" } else { "" })?;
        show(document)?;
    }
    outcome
}
