//! When each run level, operator and pool began and ended, for showing. Reports and post-mortems both go by this.

use super::Journal;
use crate::model::view::milestone::{Step, Subject};
use crate::model::view::pool::MASTER;
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub struct Times<'a> {
    journal: &'a Journal,
    /// Of each run level.
    last_finishes: BTreeMap<u8, Option<Timestamp>>,
}

impl<'a> Times<'a> {
    pub fn of(journal: &'a Journal) -> Self {
        let mut times = Self { journal, last_finishes: BTreeMap::new() };
        for (name, record) in &journal.control_plane.operators {
            let last = times.operator_finished(name).max(times.last_finish(record.level..=record.level));
            times.last_finishes.insert(record.level, last);
        }
        times
    }

    pub fn operator_finished(&self, name: &str) -> Option<Timestamp> {
        if self.journal.upgrade.is_invisible_in_versions {
            return None;
        }
        self.journal.reached.time(&Subject::Operator(name.to_owned()), Step::Finished)
    }

    pub fn pool_began(&self, name: &str) -> Option<Timestamp> {
        let began = self.journal.reached.time(&Subject::Pool(name.to_owned()), Step::Began);
        began.or(self.journal.machine_config.turn.and_then(|turn| turn.roughly()))
    }

    pub fn pool_finished(&self, name: &str) -> Option<Timestamp> {
        let is_pending = self.journal.pools.get(name)?.is_pending();
        if is_pending { None } else { self.journal.reached.time(&Subject::Pool(name.to_owned()), Step::Finished) }
    }

    /// Whether this run level's turn has come.
    pub fn has_had_turn(&self, level: u8) -> bool {
        self.journal.reached.furthest(&Subject::Upgrade) >= Some(Step::Turn(level))
            || self.journal.upgrade.completed.is_some()
            || self.last_finish(level..=u8::MAX).is_some()
    }

    /// When its turn came, or where nobody saw that, when the level below finished.
    pub fn level_began(&self, level: u8) -> Option<Timestamp> {
        if !self.has_had_turn(level) {
            return None;
        }
        let Some(below) = self.levels().filter(|other| *other < level).max() else {
            return self.journal.upgrade.started;
        };
        let finish_below = self.last_finish(below..=below);
        // A turn that was found at the first look may have only a latest time, which must not be shown as its start.
        let turn = self.journal.reached.when(&Subject::Upgrade, Step::Turn(level)).filter(|turn| turn.is_certain());
        turn.map(|turn| turn.latest).max(finish_below)
    }

    /// When these run levels began.
    pub fn levels_began(&self, levels: &RangeInclusive<u8>) -> Option<Timestamp> {
        self.level_began(self.levels().filter(|level| levels.contains(level)).min()?)
    }

    /// When the upgrade went on from them. The last of all end with the masters, although a worker can hold machine-config.
    pub fn levels_ended(&self, levels: &RangeInclusive<u8>) -> Option<Timestamp> {
        let last_finish = self.last_finish(levels.clone());
        match self.levels().filter(|level| level > levels.end()).min() {
            Some(next) => self.level_began(next).max(last_finish),
            None => last_finish.into_iter().chain(self.pool_finished(MASTER)).min(),
        }
    }

    fn last_finish(&self, levels: RangeInclusive<u8>) -> Option<Timestamp> {
        self.last_finishes.range(levels).filter_map(|(_, finished)| *finished).max()
    }

    fn levels(&self) -> impl Iterator<Item = u8> {
        self.last_finishes.keys().copied()
    }

    pub fn operators_in(&self, levels: RangeInclusive<u8>) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let operators = self.journal.control_plane.operators.iter();
        operators.filter(move |(_, record)| levels.contains(&record.level)).map(|(name, _)| name.as_str())
    }
}
