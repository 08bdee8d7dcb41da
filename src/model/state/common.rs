//! The times, steps and faults that every part of format 1 is made of.

use super::mirror::{Mirror, mirror, mirror_enum};
use crate::model::progress::journal::{faults, when};
use crate::model::view::milestone;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct When {
    /// The epoch stands for "any time before".
    earliest: Timestamp,
    pub latest: Timestamp,
}

impl Mirror<when::When> for When {
    fn save(when: &when::When) -> Self {
        Self { earliest: when.earliest.unwrap_or(Timestamp::UNIX_EPOCH), latest: when.latest }
    }

    fn restore(self) -> when::When {
        when::When { earliest: Some(self.earliest).filter(|time| *time > Timestamp::UNIX_EPOCH), latest: self.latest }
    }
}

mirror! {
    Period = when::Period { since: Timestamp, until: Option<Timestamp> }
    Fault = faults::Fault { since: Option<Timestamp>, cleared_at: Option<Timestamp> }
}

mirror_enum! {
    Subject = milestone::Subject { Upgrade, Operator(name: String), Pool(name: String), Node(name: String) }
    Step = milestone::Step {
        Began, Turn(level: u8), Counted, Versions(count: usize), Rendered, Picked, Drained, WentDown, CameBack, Finished,
    }
}

pub fn is_false(flag: &bool) -> bool {
    !flag
}
