//! A time axis, for the chart and the timeline.

use jiff::Timestamp;
use maud::{Markup, html};

/// In minutes.
const STEPS: [i64; 14] = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 4320, 10_080];
/// More would collide on a phone.
const MOST_TICKS: i64 = 4;
/// In percent of the axis, so that the shortest bar can still be seen.
const THINNEST: f64 = 0.4;

pub struct Axis {
    pub start: Timestamp,
    pub end: Timestamp,
    /// Whatever has not ended is drawn up to here. Only a gap goes on beyond it.
    pub last_seen: Timestamp,
}

impl Axis {
    /// From 0 to 100.
    pub fn place(&self, time: Timestamp) -> f64 {
        let length = self.end.duration_since(self.start).as_secs_f64().max(1.0);
        (time.duration_since(self.start).as_secs_f64() / length * 100.0).clamp(0.0, 100.0)
    }

    /// Round times of day, in UTC.
    pub fn ticks(&self) -> impl Iterator<Item = Timestamp> {
        let (start, end) = (self.start.as_second(), self.end.as_second());
        let least = (end - start) / MOST_TICKS;
        let step =
            STEPS.iter().map(|minutes| minutes * 60).find(|step| *step >= least).unwrap_or(least / 86_400 * 86_400);
        (start / step + 1..=end / step).filter_map(move |count| Timestamp::from_second(count * step).ok())
    }

    pub fn bar(&self, class: &str, since: Timestamp, until: Option<Timestamp>) -> Markup {
        let left = self.place(since).min(100.0 - THINNEST);
        let width = (self.place(until.unwrap_or(self.last_seen)) - left).max(THINNEST);
        html! { rect.(class) x=(format!("{left:.1}%")) width=(format!("{width:.1}%")) height="100%" {} }
    }

    /// The picture has no viewBox, so its text is never stretched.
    pub fn labels(&self) -> Markup {
        let is_long = self.end.duration_since(self.start).as_hours() >= 12;
        let format = |tick: Timestamp| if is_long && tick.as_second() % 86_400 == 0 { "%b %-d" } else { "%H:%M" };
        html! {
            svg.ticks aria-hidden="true" {
                @for tick in self.ticks() { text x=(format!("{:.1}%", self.place(tick))) y="12" { (tick.strftime(format(tick))) } }
            }
        }
    }
}
