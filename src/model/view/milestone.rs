//! A milestone is a step that a subject reaches once in an upgrade. There are finitely many, so nothing that repeats
//! can hide a stall.

use jiff::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Upgrade,
    Operator(String),
    Pool(String),
    Node(String),
}

/// In the order in which a subject reaches them. No subject has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Began,
    /// This run level's turn came.
    Turn(u8),
    /// An operator counts more updated pods than before.
    Counted,
    /// This many of an unfinished operator's versions are on the target.
    Versions(usize),
    Rendered,
    Picked,
    Drained,
    WentDown,
    CameBack,
    Finished,
}

/// What the cluster itself shows of when a step was reached.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// A time that nothing resets.
    At(Timestamp),
    /// A condition's time, which a later blip resets.
    Condition(Timestamp),
    /// The time of something that came later.
    Before(Timestamp),
    /// No time, but such a step comes close behind one that has.
    Prompt,
    /// A time that may well be of something else. It counts only if it follows the last dated step within a stall limit.
    Perhaps(Timestamp),
    /// No time. It is the last of this many steps, each of which may have been long.
    AfterSteps(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Milestone {
    pub subject: Subject,
    pub step: Step,
    pub evidence: Evidence,
}

impl Evidence {
    pub fn at(time: Option<Timestamp>) -> Self {
        time.map_or(Self::Prompt, Self::At)
    }

    pub fn condition(time: Option<Timestamp>) -> Self {
        time.map_or(Self::Prompt, Self::Condition)
    }
}

impl Milestone {
    pub fn of_operator(name: &str, step: Step, evidence: Evidence) -> Self {
        Self { subject: Subject::Operator(name.to_owned()), step, evidence }
    }

    pub fn of_pool(name: &str, step: Step, evidence: Evidence) -> Self {
        Self { subject: Subject::Pool(name.to_owned()), step, evidence }
    }
}
