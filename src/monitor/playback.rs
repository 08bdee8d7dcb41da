//! Feeds a monitor from a recording or a simulation, sped up.

use super::state::Monitor;
use crate::model::report::TimeSource;
use crate::snapshot::Batch;
use jiff::SignedDuration;
use std::convert::Infallible;
use std::time::Duration;
use tokio::time::{Instant, sleep};

const TICK: Duration = Duration::from_millis(50);

/// The last state stays up, with its clock stopped.
pub async fn play<E>(
    monitor: &Monitor,
    batches: impl Iterator<Item = Result<Batch, E>>,
    speed: f64,
) -> Result<Infallible, E> {
    let began = Instant::now();
    let mut origin = None;
    for batch in batches {
        let batch = batch?;
        let origin = *origin.get_or_insert(batch.at);
        loop {
            let played = SignedDuration::try_from_secs_f64(began.elapsed().as_secs_f64() * speed).ok();
            let now =
                played.and_then(|played| origin.checked_add(played).ok()).map_or(batch.at, |now| now.min(batch.at));
            monitor.pin_time(now, TimeSource::Recording);
            if now == batch.at {
                break;
            }
            monitor.state().log_change();
            sleep(TICK).await;
        }
        monitor.state().apply(batch);
        monitor.state().log_change();
        tokio::task::yield_now().await;
    }
    tracing::info!("that is the end; the last state stays up until you stop the process");
    std::future::pending().await
}
