//! `replay`: a recording, as a post-mortem, as a stream of reports, or served again.

use super::exit::Exit;
use super::flags::{self, ThresholdFlags};
use super::hosting::{self, Host, SecurityFlags};
use super::runtime::block_on;
use super::status::Format;
use super::terminal;
use crate::model::report::TimeSource;
use crate::model::{Report, Tracker};
use crate::monitor::{Monitor, playback};
use crate::output::metrics;
use crate::output::postmortem::Postmortem;
use crate::snapshot::Batch;
use crate::source::compression;
use crate::source::recording::Reader;
use anyhow::{anyhow, bail};
use jiff::{SignedDuration, Timestamp};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter replay upgrade.jsonl
  openshift-upgrade-exporter replay upgrade.jsonl --every 5m -o json | jq -r .verdict
  openshift-upgrade-exporter replay upgrade.jsonl --listen 127.0.0.1:10187 --speed 300";

/// Print a post-mortem of a recording, or serve it again, sped up
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Replay {
    /// A file that `serve --record` wrote; - is standard input
    file: PathBuf,
    /// Report at the first event, this often after it, and at the last
    #[arg(long, env = "UPGRADE_EXPORTER_EVERY", value_name = "DURATION")]
    #[arg(default_value = "1m", value_parser = flags::positive_duration)]
    every: SignedDuration,
    /// text is a post-mortem, json one report a line, and metrics one scrape after another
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
    security: SecurityFlags,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

impl Replay {
    pub fn run(self) -> anyhow::Result<Exit> {
        let failed = |error: &dyn std::fmt::Display| anyhow!("{}: {error}", self.file.display());
        let input = open(&self.file).map_err(|error| failed(&format!("{error}; check the path")))?;
        let mut batches = Reader::new(input).map(|batch| batch.map_err(|error| failed(&error))).peekable();
        if batches.peek().is_none() {
            bail!(failed(&"it holds no recorded event; record one with `serve --record FILE`"));
        }
        if let Some(address) = self.listen {
            let monitor = Monitor::new(Tracker::new(self.thresholds.into()), None);
            let feed = playback::play(&monitor, batches, self.speed);
            return block_on(async { Host::bind(address, self.security).await?.run(&monitor, feed).await });
        }

        let tracker = Tracker::new(self.thresholds.into());
        let mut out = BufWriter::new(io::stdout().lock());
        match self.output {
            Format::Json => reports(tracker, batches, self.every, false, |report| {
                writeln!(out, "{}", serde_json::to_string(report)?)
            })?,
            Format::Metrics => reports(tracker, batches, self.every, false, |report| {
                writeln!(out, "{}", metrics::render(report, None))
            })?,
            Format::Text => {
                let mut postmortem = Postmortem::new(&mut out);
                reports(tracker, batches, self.every, true, |report| postmortem.observe(report))?;
                postmortem.close()?;
            }
        }
        out.flush()?;
        Ok(Exit::Success)
    }
}

fn open(path: &Path) -> io::Result<impl BufRead + use<>> {
    let input: Box<dyn Read> = if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let input = compression::decompressed(input)?;
    Ok(BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(input)))
}

/// Each report includes the events of its own instant. `at_each_change` adds one wherever an event changes the standing.
fn reports(
    mut tracker: Tracker,
    batches: impl Iterator<Item = anyhow::Result<Batch>>,
    every: SignedDuration,
    at_each_change: bool,
    mut emit: impl FnMut(&Report) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut emit = |tracker: &Tracker, at| emit(&tracker.report(at, TimeSource::Recording));
    let (mut due, mut last, mut standing) = (None, None, None);
    for batch in batches {
        let batch = batch?;
        if let Some(last) = last
            && at_each_change
            && last < batch.at
        {
            let before = standing.replace(tracker.standing(last));
            if before != standing {
                emit(&tracker, last)?;
            }
        }
        let due: &mut Timestamp = due.get_or_insert(batch.at);
        while *due < batch.at {
            emit(&tracker, *due)?;
            standing = at_each_change.then(|| tracker.standing(*due));
            *due = due.checked_add(every).unwrap_or(Timestamp::MAX);
        }
        last = Some(batch.at);
        tracker.apply(batch);
    }
    let Some(last) = last else { return Ok(()) };
    terminal::warn(&tracker.warnings(last));
    Ok(emit(&tracker, last)?)
}
