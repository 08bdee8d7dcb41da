//! How long the upgrade has to go: this cluster's pace, blended with that of this upgrade so far.
//!
//! It depends on the work that is left and on the times of past progress, and not on the present. So the time left stands
//! still while nothing moves. All lengths here are seconds.

use super::Status;
use super::clock::Verdict;
use super::phase::Phase;
use super::pool::Pool;
use crate::model::progress::journal::when::When;
use crate::model::progress::pace::shares::Shares;
use crate::model::progress::pace::{Pace, Range, Wave, WaveBasis};
use crate::model::view::pool::MASTER;
use crate::model::words::whole_seconds;
use jiff::{SignedDuration, Timestamp};

/// An upgrade that is not over has something left.
const LEAST_LEFT: i64 = 60;
/// Until this much is done, the upgrade's own pace says nothing.
const PACE_SHOWS_FROM: f64 = 0.1;
/// If untimed nodes could add more than this, one time for the end would mislead.
const WIDEST_GUESS: i64 = 3 * 3600;

#[derive(Default)]
pub struct Estimate {
    pub end: Option<Timestamp>,
    /// Given until a node has been timed.
    pub range: Option<Between>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Between {
    #[serde(serialize_with = "whole_seconds")]
    pub earliest: Timestamp,
    #[serde(serialize_with = "whole_seconds")]
    pub latest: Timestamp,
}

impl Between {
    /// Of a time that is not certain, and has bounds.
    pub fn of(when: When) -> Option<Self> {
        (!when.is_certain()).then_some(Self { earliest: when.earliest?, latest: when.latest })
    }
}

impl Estimate {
    /// There is none for an upgrade that is not known to be moving, or whose end hangs on a fault.
    pub fn of(status: &Status) -> Option<Self> {
        let (situation, pace) = (&status.situation, status.pace());
        let is_moving = matches!(status.judgement.verdict, Verdict::Ok | Verdict::Slow) && !situation.time_is_a_guess();
        let is_failing = status.judgement.readings.iter().any(|reading| reading.clock.is_failing());
        if !is_moving || is_failing || !(status.is(Phase::ControlPlane) || status.is(Phase::Workers)) {
            return None;
        }
        let done = status.percent().control_plane?;
        let whole = Range::around(control_plane_length(status, &pace, done)?);
        let share_until_reboots = (Shares::of(situation.view).before_reboots() - done).max(0.0);
        let until_reboots =
            whole.times(if situation.journal.machine_config.has_begun() { 0.0 } else { share_until_reboots });

        let (mut left, mut guessed) = (whole.times(1.0 - done), None);
        if let Some(masters) = Pool::named(situation, MASTER).filter(|masters| masters.record.is_pending()) {
            match pace.wave(masters.view) {
                Wave { basis: WaveBasis::OwnNodes, length } => {
                    let pools = Pool::all(situation).filter(|pool| pool.is_control_plane());
                    left = until_reboots.then(length.times(pools.map(|pool| waves_left(pool)).sum()));
                }
                _ => guessed = Some(0),
            }
        }
        let is_to_roll = |pool: &Pool| pool.record.is_pending() && !pool.record.is_paused() && !pool.is_control_plane();
        for pool in Pool::all(situation).filter(is_to_roll) {
            let wave = pace.wave(pool.view);
            let rollout = wave.length.times(waves_left(pool));
            left = left.alongside(until_reboots.then(rollout));
            if wave.basis != WaveBasis::OwnNodes {
                guessed = guessed.max(Some(rollout.high - rollout.likely));
            }
        }

        let end = |seconds: i64| situation.now.checked_add(SignedDuration::from_secs(seconds.max(LEAST_LEFT))).ok();
        Some(Self {
            end: if guessed > Some(WIDEST_GUESS) { None } else { end(left.likely) },
            range: guessed
                .and(end(left.low).zip(end(left.high)))
                .map(|(earliest, latest)| Between { earliest, latest }),
        })
    }
}

/// The more is done, the more this upgrade's own pace counts.
fn control_plane_length(status: &Status, pace: &Pace, done: f64) -> Option<i64> {
    let started = status.situation.past(status.situation.view.upgrade.started)?;
    let at_work = pace.time_at_work(started, status.last_progress_of_phase()?) as f64;
    if done < PACE_SHOWS_FROM {
        return Some(pace.control_plane());
    }
    let trust = done.sqrt();
    Some((trust * at_work / done + (1.0 - trust) * pace.control_plane() as f64) as i64)
}

fn waves_left(pool: Pool) -> f64 {
    (1.0 - pool.share_done()) * pool.view.waves()
}
