//! Gives a milestone its time. Watching, first sight and the return from an outage differ only here.

use jiff::{SignedDuration, Timestamp};

/// Clocks on different machines disagree a little; dropping the newest evidence for that would age the estimate.
const SKEW: SignedDuration = SignedDuration::from_mins(1);
/// A silent connection is noticed this late at most, so the outage began before it is said to.
const NOTICED_WITHIN: SignedDuration = SignedDuration::from_mins(2);

/// How what is seen now relates to what was seen before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Look {
    /// Nothing was seen before. The exporter is evicted in the upgrade that it watches, so this is routine.
    #[default]
    First,
    AfterOutage {
        since: Timestamp,
    },
    Watching,
}

impl Look {
    /// `self` is the look that is due. Takes it unless something is out of sight: only current data feeds the ledger.
    pub fn take(&mut self, lost_since: Option<Timestamp>) -> Option<Self> {
        let due = *self;
        match lost_since {
            None => {
                *self = Self::Watching;
                return Some(due);
            }
            Some(since) if due == Self::Watching => *self = Self::AfterOutage { since },
            Some(_) => {}
        }
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Dating {
    pub look: Look,
    pub now: Timestamp,
    /// When the upgrade started.
    pub started: Option<Timestamp>,
    /// More looks will follow.
    pub continues: bool,
}

impl Dating {
    /// The time of a milestone that was not known before. `own` is the cluster's time for it.
    pub fn date(self, own: Option<Timestamp>) -> Option<Timestamp> {
        match self.look {
            Look::First => self.plausible(own),
            Look::AfterOutage { since } => {
                let within_outage = self.plausible(own).filter(|own| since.duration_since(*own) <= NOTICED_WITHIN);
                within_outage.or(Some(self.now))
            }
            Look::Watching => Some(self.now),
        }
    }

    /// `own`, if it is within the upgrade and not in the future.
    pub fn plausible(self, own: Option<Timestamp>) -> Option<Timestamp> {
        let own = own?;
        let within_upgrade = self.started.is_none_or(|started| own >= started);
        (within_upgrade && own.duration_since(self.now) <= SKEW).then_some(own.min(self.now))
    }

    /// When the upgrade started. A watcher with no usable start counts from the moment it began to watch.
    pub fn start(self) -> Option<Timestamp> {
        self.plausible(self.started).or(self.continues.then_some(self.now))
    }

    pub fn at_first_sight(self) -> Self {
        Self { look: Look::First, ..self }
    }

    pub fn is_first(self) -> bool {
        self.look == Look::First
    }
}
