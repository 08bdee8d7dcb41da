//! When one pool was paused.

use super::dating::Dating;
use super::when::{Period, When};
use crate::model::view::pool::PoolView;

const MOST_PAUSES: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Pauses {
    pub state: PauseState,
    /// When the pool was paused with no node in flight. Its clock stands still then.
    pub periods: Vec<Period>,
    /// When it was given the pause of its first period, which may be long before the render.
    pub first_paused: Option<When>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PauseState {
    #[default]
    NeverPaused,
    /// Its status says so, and its spec has not been seen to.
    SaidPaused,
    Paused,
    /// Its spec was seen to change, so a status that still says "paused" is only late.
    Unpaused,
}

impl Pauses {
    pub fn is_paused(&self) -> bool {
        matches!(self.state, PauseState::SaidPaused | PauseState::Paused)
    }

    /// `has_nodes_waiting` says that the pool is rolling and has no node in flight. `progress` is its last.
    pub(super) fn observe(&mut self, pool: &PoolView, has_nodes_waiting: bool, progress: Option<When>, dating: Dating) {
        let was_paused = self.is_paused();
        self.state = match self.state {
            _ if pool.paused => PauseState::Paused,
            PauseState::Paused | PauseState::Unpaused => PauseState::Unpaused,
            _ if pool.says_paused => PauseState::SaidPaused,
            _ => PauseState::NeverPaused,
        };

        if self.is_paused() && !was_paused && self.periods.is_empty() {
            self.first_paused = Some(if dating.is_first() { When::until(dating.now) } else { dating.unseen() });
        }

        let (stands_still, earliest) = (self.is_paused() && has_nodes_waiting, dating.unseen().earliest);
        let changed = pool.pause_changed.filter(|changed| Some(*changed) >= earliest);
        let at = dating.began(changed).or(earliest).unwrap_or(dating.now);
        match self.periods.last_mut().filter(|pause| pause.until.is_none()) {
            Some(pause) if !stands_still => pause.until = Some(at),
            // A pool that was paused already has stood still since its last progress, however uncertain that is.
            None if stands_still && was_paused => {
                let since = progress.and_then(|progress| progress.earliest).map_or(at, |moved| moved.min(at));
                self.periods.push(Period { since, until: None });
            }
            None if stands_still => self.periods.push(Period { since: at, until: None }),
            _ => {}
        }
        if self.periods.len() > MOST_PAUSES {
            self.periods.remove(0);
            self.first_paused = None;
        }
    }
}
