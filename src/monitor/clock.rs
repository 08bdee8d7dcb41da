//! The exporter's own time. It does not follow steps of the wall clock, which would make or hide a stall.

use jiff::{SignedDuration, Timestamp};
use std::time::Instant;

/// Smaller differences come from reading the two clocks at different moments.
const SMALLEST_STEP: SignedDuration = SignedDuration::from_secs(5);
/// A step that has lasted this long was a correction.
const BELIEVED_AFTER: SignedDuration = SignedDuration::from_hours(1);

pub struct Clock {
    set_to: Timestamp,
    set_at: Instant,
    differs_since: Option<Instant>,
}

impl Clock {
    pub fn new(time: Timestamp, instant: Instant) -> Self {
        Self { set_to: time, set_at: instant, differs_since: None }
    }

    /// In whole microseconds, as recordings keep it.
    pub fn time(&self, instant: Instant) -> Timestamp {
        let time = self.set_to + instant.saturating_duration_since(self.set_at);
        Timestamp::from_microsecond(time.as_microsecond()).unwrap_or(time)
    }

    /// Follows a corrected `wall` clock only `at_rest`, when nothing is being timed. It never runs backward: it stands
    /// still until the wall clock has caught up.
    pub fn compare(&mut self, wall: Timestamp, instant: Instant, at_rest: bool, last_used: Timestamp) {
        let step = wall.duration_since(self.time(instant));
        if step.abs() < SMALLEST_STEP {
            self.differs_since = None;
            return;
        }
        let since = *self.differs_since.get_or_insert_with(|| {
            tracing::warn!("the system clock is off by {step:#} from the exporter's, which goes on at its own pace");
            instant
        });
        if at_rest && instant.saturating_duration_since(since) >= BELIEVED_AFTER.unsigned_abs() {
            (self.set_to, self.set_at) = (wall.max(last_used), instant);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    /// What it reads after each of `steps`, in which an hour passes and the wall clock is that many hours off.
    fn hours_read(steps: &[i64], at_rest: bool) -> Vec<i64> {
        let (begin, start) = (Timestamp::from_second(1_800_000_000).unwrap(), Instant::now());
        let (mut clock, mut last_used) = (Clock::new(begin, start), begin);
        let read = |(hour, off_by): (u64, &i64)| {
            let instant = start + Duration::from_hours(hour);
            let wall = begin + SignedDuration::from_hours(hour.cast_signed() + off_by);
            clock.compare(wall, instant, at_rest, last_used);
            last_used = clock.time(instant);
            last_used.duration_since(begin).as_hours()
        };
        (1..).zip(steps).map(read).collect()
    }

    #[test]
    fn in_an_upgrade_it_keeps_its_pace_whatever_the_wall_clock_does() {
        assert_eq!(hours_read(&[3, 3, 3, 0, -3, -3], false), [1, 2, 3, 4, 5, 6]);
    }

    #[test]
    fn at_rest_it_follows_a_step_that_lasts_and_never_runs_backward() {
        assert_eq!(hours_read(&[3, 0, 3, 3, 3], true), [1, 2, 3, 7, 8]);
        assert_eq!(hours_read(&[-3, -3, -3, -3, -3, -3], true), [1, 1, 1, 1, 2, 3]);
    }
}
