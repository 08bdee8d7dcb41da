//! A node, and where it stands on its *trip*: its way from one configuration to the next.

use super::milestone::{Evidence, Step};
use crate::model::words::public_enum;
use jiff::Timestamp;

/// The pool of the masters.
pub const MASTER: &str = "master";
/// The pool of the nodes that no pool manages.
pub const NO_POOL: &str = "";

public_enum!(Activity { Draining = "draining", Updating = "updating", Rebooting = "rebooting" });

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeView {
    pub name: String,
    pub pool: String,
    pub is_master: bool,
    pub is_arbiter: bool,
    pub is_windows: bool,
    pub created_at: Option<Timestamp>,
    pub kubelet: String,
    /// What the node is on, in the terms of its pool's target. It is empty while the node joins, or if it is not shown.
    pub configuration: String,
    /// It changes whenever the node finishes a trip.
    pub fingerprint: u32,
    /// The machine-config daemon has written its state on the node.
    pub has_daemon: bool,
    /// The node is at rest, which it also is while it waits to be picked.
    pub is_done: bool,
    /// Set while the node is picked: it has been told to change, and has not finished.
    pub flight: Option<Flight>,
    pub failure: Option<Box<Failure>>,
    pub is_down: bool,
    pub ready_changed: Option<Timestamp>,
    pub is_cordoned: bool,
    pub cordoned_at: Option<Timestamp>,
    /// Why the node counts against its pool's `maxUnavailable`, apart from being updated.
    pub unavailability: Option<&'static str>,
    /// Known only if every reason for that has a time.
    pub unavailable_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flight {
    /// False if the node is at work without going anywhere, as when it joins or its daemon restarts.
    pub has_destination: bool,
    pub drain: Drain,
    pub is_about_to_reboot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drain {
    NotAsked,
    Awaited,
    Done,
    /// Before 4.11 only the cordon shows a drain, and nothing shows its end.
    Presumed,
}

/// The daemon has failed to update the node. It goes on saying so until the node is done.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// `Degraded` or `Unreconcilable`.
    pub state: &'static str,
    pub reason: String,
    /// The reason as a finding quotes it. It is kept, because shortening a long one for every scrape is slow.
    pub quote: String,
    pub is_of_drain: bool,
}

impl NodeView {
    pub fn is_picked(&self) -> bool {
        self.flight.is_some()
    }

    pub fn is_etcd_member(&self) -> bool {
        self.is_master || self.is_arbiter
    }

    pub fn is_degraded(&self) -> bool {
        self.failure.is_some()
    }

    /// Whether the node is Degraded only because its drain has taken an hour.
    pub fn has_slow_drain(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.is_of_drain)
    }

    pub fn drain(&self) -> Drain {
        self.flight.map_or(Drain::NotAsked, |flight| flight.drain)
    }

    /// The furthest step that a picked node shows.
    pub fn step(&self) -> Step {
        let back_since_cordon = self.ready_changed.zip(self.cordoned_at).is_some_and(|(ready, cordon)| ready > cordon);
        match self.drain() {
            Drain::Awaited => Step::Picked,
            _ if self.is_down => Step::WentDown,
            _ if back_since_cordon => Step::CameBack,
            Drain::Done => Step::Drained,
            Drain::NotAsked | Drain::Presumed => Step::Picked,
        }
    }

    /// How much of its trip the node has behind it, in tenths.
    pub fn tenths_of_trip(&self) -> u32 {
        let Some(flight) = self.flight else { return 0 };
        match self.step() {
            Step::CameBack => 9,
            Step::WentDown => 5,
            // A single node is not drained, and takes its API down with it. Its word that it will reboot is all that is seen.
            Step::Picked if flight.is_about_to_reboot => 5,
            Step::Drained => 3,
            _ => 0,
        }
    }

    pub fn evidence(&self, step: Step) -> Evidence {
        match step {
            Step::Picked => match (self.cordoned_at, self.ready_changed) {
                (Some(cordoned), _) => Evidence::At(cordoned),
                // The node may have been picked once it was Ready, but a person may also have rebooted it since.
                (None, Some(ready)) => Evidence::Before(ready),
                (None, None) => Evidence::Prompt,
            },
            // Nothing dates the end of a drain, but an update that fails does so at once.
            Step::Drained if self.failure.as_ref().is_some_and(|failure| !failure.is_of_drain) => Evidence::Prompt,
            Step::Drained => Evidence::AfterSteps(1),
            // A node finishes a minute or two after it is Ready. If it must go round again, it is picked then.
            _ => Evidence::condition(self.ready_changed),
        }
    }

    /// What a picked node at `step` is doing, and since when if the node itself can say.
    pub fn activity(&self, step: Step) -> (Activity, Option<Timestamp>) {
        if self.drain() == Drain::Awaited || (self.drain() == Drain::Presumed && step == Step::Picked) {
            (Activity::Draining, self.cordoned_at)
        } else if self.is_down {
            (Activity::Rebooting, self.ready_changed)
        } else if step == Step::CameBack {
            (Activity::Updating, self.ready_changed)
        } else if self.flight.is_some_and(|flight| flight.is_about_to_reboot) {
            (Activity::Rebooting, None)
        } else {
            (Activity::Updating, None)
        }
    }
}
