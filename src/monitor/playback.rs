//! Feeds a monitor from a recording or a simulation, sped up. It can be paused, and moved to any moment.

use super::state::Monitor;
use crate::model::report::TimeSource;
use crate::output::page::Playback;
use crate::snapshot::{Batch, Change};
use jiff::{SignedDuration, Timestamp};
use std::convert::Infallible;
use std::time::Duration;
use tokio::time::{Instant, sleep};

const TICK: Duration = Duration::from_millis(50);

/// `open` gives the batches from the first on. The last state stays up, with its clock stopped.
pub async fn play<E, I: Iterator<Item = Result<Batch, E>>>(
    monitor: &Monitor,
    open: impl Fn() -> Result<I, E>,
    speed: f64,
) -> Result<Infallible, E> {
    let mut extent = None;
    for batch in open()? {
        let at = batch?.at;
        extent = Some(extent.map_or((at, at), |(first, last): (_, Timestamp)| (first, last.max(at))));
    }
    let (first, last) = extent.unwrap_or_default();
    monitor.state().playback = Some(Playback { first, last, speed, is_paused: false, is_at_end: false, wanted: None });

    let blank = monitor.state().tracker.clone();
    let (mut batches, mut now, mut shown) = (open()?.peekable(), first, None);
    loop {
        if shown > Some(now) {
            (batches, monitor.state().tracker) = (open()?.peekable(), blank.clone());
        }
        if shown != Some(now) {
            while let Some(batch) = batches.next_if(|batch| !batch.as_ref().is_ok_and(|batch| batch.at > now)) {
                let batch = batch?;
                monitor.pin_time(batch.at, TimeSource::Recording);
                monitor.state().apply(batch);
                monitor.state().log_change();
            }
            monitor.pin_time(now, TimeSource::Recording);
            monitor.state().log_change();
            if now == last {
                tracing::info!("that is the end; the last state stays up until you stop the process");
            }
            shown = Some(now);
        }

        let asleep = Instant::now();
        sleep(TICK).await;
        let mut state = monitor.state();
        let Some(playback) = &mut state.playback else { continue };
        // Months may lie between two upgrades of a folder.
        let starts_anew = |batch: &&Batch| matches!(batch.changes.first(), Some(Change::Start(_)));
        let next_start = batches.peek().and_then(|batch| batch.as_ref().ok()).filter(starts_anew);
        let next_day = next_start.map(|batch| batch.at).filter(|at| at.duration_since(now).as_hours() > 0);
        now = match playback.wanted.take() {
            Some(wanted) => wanted.clamp(first, last),
            None if playback.is_paused => now,
            None => next_day.or_else(|| later(now, asleep.elapsed(), speed)).map_or(last, |time| time.min(last)),
        };
        playback.is_at_end = now == last;
    }
}

fn later(time: Timestamp, elapsed: Duration, speed: f64) -> Option<Timestamp> {
    time.checked_add(SignedDuration::try_from_secs_f64(elapsed.as_secs_f64() * speed).ok()?).ok()
}
