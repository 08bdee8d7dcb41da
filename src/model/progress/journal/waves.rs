//! How long one wave of a pool's nodes takes.

use crate::model::view::ClusterView;
use jiff::SignedDuration;
use std::collections::BTreeMap;

// All lengths and times in this file are seconds.

/// Nodes that came back closer together than this were of one wave.
const QUICKEST_WAVE: i64 = 3 * 60;
/// Nodes that came back further apart than this did so for reasons of their own.
const SLOWEST_WAVE: i64 = 90 * 60;
/// A node that became Ready this soon after it was made has never rebooted.
const JOINS_WITHIN: i64 = 30 * 60;

const MOST_TIMED_TRIPS: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Waves {
    /// How long the pool's latest trips took, without those that were held up.
    pub timed_trips: Vec<i64>,
    /// What its nodes' Ready times showed at first sight. Later ones may be a blip's.
    pub by_reboots: Option<i64>,
}

impl Waves {
    pub(super) fn time_trip(&mut self, length: SignedDuration) {
        if self.timed_trips.len() >= MOST_TIMED_TRIPS {
            self.timed_trips.remove(0);
        }
        self.timed_trips.push(length.as_secs());
    }

    pub fn length(&self) -> Option<i64> {
        match self.timed_trips.len() {
            0 => self.by_reboots,
            count => Some((self.timed_trips.iter().sum::<i64>() / count as i64).max(1)),
        }
    }
}

/// The waves of each pool's last rollout, told from when its nodes last became Ready.
pub(super) fn by_reboots(view: &ClusterView) -> BTreeMap<&str, i64> {
    let mut returns: BTreeMap<(bool, &str), Vec<i64>> = BTreeMap::new();
    for node in view.nodes.iter() {
        let (Some(ready), false) = (node.ready_changed, node.is_down) else { continue };
        let created = node.created_at;
        if created.is_none_or(|created| ready.as_second() - created.as_second() > JOINS_WITHIN) {
            // In mid-rollout, the nodes that are on the target came back in this one, and the rest in the one before.

            let is_on_target = view.pool(&node.pool).is_some_and(|pool| pool.is_target(&node.configuration));
            returns.entry((is_on_target, &node.pool)).or_default().push(ready.as_second());
        }
    }
    // The nodes on the target are handled last, so that their wave length replaces that of the older rollout.
    returns.into_iter().filter_map(|((_, pool), times)| Some((pool, wave(times)?))).collect()
}

/// With k nodes out at once, the k-th next node comes back one wave later. `maxUnavailable` may have changed since, so k
/// is taken to be the least for which hardly any such gap is too short for a wave.
fn wave(mut returns: Vec<i64>) -> Option<i64> {
    returns.sort_unstable();
    let gaps = |at_once: usize| returns.iter().zip(&returns[at_once..]).map(|(earlier, later)| later - earlier);
    let is_too_few =
        |at_once: &usize| 10 * gaps(*at_once).filter(|gap| *gap < QUICKEST_WAVE).count() > returns.len() - at_once;
    let choices: Vec<usize> = (1..returns.len()).collect();
    let at_once = *choices.get(choices.partition_point(is_too_few))?;
    let mut gaps: Vec<i64> = gaps(at_once).collect();
    gaps.sort_unstable();
    Some(gaps[(gaps.len() - 1) / 2]).filter(|wave| *wave <= SLOWEST_WAVE)
}

#[cfg(test)]
mod tests {
    fn wave(minutes: &[i64]) -> Option<i64> {
        super::wave(minutes.iter().map(|minute| minute * 60).collect()).map(|seconds| seconds / 60)
    }

    #[test]
    fn a_wave_is_found_however_many_nodes_were_out_at_once() {
        assert_eq!(wave(&[0, 7, 15, 22, 29]), Some(7));
        assert_eq!(wave(&[0, 0, 1, 20, 21, 21, 40, 42, 43]), Some(20));
    }

    #[test]
    fn a_stray_reboot_changes_nothing_and_a_shared_blip_shows_no_pace() {
        assert_eq!(wave(&[0, 7, 14, 21, 9000]), Some(7));
        assert_eq!([wave(&[5, 5, 6, 6]), wave(&[0, 3000, 9000]), wave(&[3])], [None; 3]);
    }
}
