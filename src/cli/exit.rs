//! Exit statuses.

use crate::model::readiness::Answer;
use crate::model::report::Verdict;

/// A public contract. clap exits with 2 on a usage error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Success = 0,
    Unreadable = 1,
    Stuck = 3,
    TimedOut = 4,
    Unknown = 5,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Stalled | Verdict::Refused => Self::Stuck,
            Verdict::Unknown => Self::Unknown,
            Verdict::Ok | Verdict::Slow | Verdict::Paused => Self::Success,
        }
    }
}

impl From<Answer> for Exit {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Blocked => Self::Stuck,
            Answer::Unknown => Self::Unknown,
            Answer::Ready => Self::Success,
        }
    }
}
