//! The banner of a served replay, with its controls.

use crate::model::Report;
use crate::output::summary::clock_time;
use jiff::Timestamp;
use maud::{Markup, html};

#[derive(Clone, Copy, Debug)]
pub struct Playback {
    pub first: Timestamp,
    pub last: Timestamp,
    pub speed: f64,
    pub is_paused: bool,
    pub is_at_end: bool,
    /// The moment that someone has moved it to, until it is there.
    pub wanted: Option<Timestamp>,
}

impl Playback {
    /// At its end, a replay starts again from its beginning.
    pub fn play(&mut self) {
        self.is_paused = false;
        if self.is_at_end {
            self.wanted = Some(self.first);
        }
    }
}

pub fn render(report: &Report, playback: &Playback) -> Markup {
    let (action, label, state) = if playback.is_at_end {
        ("play", "Play again", "at its end".into())
    } else if playback.is_paused {
        ("play", "Play", "paused".into())
    } else {
        ("pause", "Pause", format!("{} times faster than life", playback.speed))
    };
    let (now, wanted) = (clock_time(report.at), playback.wanted.unwrap_or(report.at));
    html! {
        div #replay .banner {
            p {
                @if report.simulated { strong { "Simulated." } " This is a replay, and not of a real cluster: " }
                @else { strong { "Replay." } " This is a recording, and not the cluster as it is now: " }
                (now) ", " (state) "."
            }
            p.controls {
                button type="button" data-replay=(action) { (label) }
                input type="range" aria-label="Moment of the replay" aria-valuetext=(now) step="60"
                    min=(playback.first.as_second()) max=(playback.last.as_second() + 59) value=(wanted.as_second());
                output aria-hidden="true" { (wanted.strftime("%m-%d %H:%M")) }
            }
        }
    }
}
