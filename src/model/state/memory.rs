//! Format 1 of the limits, of the episodes, and of the watching of each upgrade.

use super::common::{Period, is_false};
use super::journal::Journal;
use super::mirror::{Mirror, mirror, mirror_enum};
use crate::model::progress::status::clock;
use crate::model::progress::{episodes, history, memory, thresholds};
use jiff::{SignedDuration, Timestamp};

mirror! {
    Thresholds = thresholds::Thresholds {
        slow: Setting,
        stall: Setting,
        failing_stall: Setting,
        unseen_stall: SignedDuration,
        failing_after: SignedDuration,
        unknown: SignedDuration,
        drain: SignedDuration,
    }
    Setting = thresholds::Setting {
        general: SignedDuration,
        per_node_rollout: SignedDuration,
        overrides: Vec<(String, SignedDuration)>,
    }

    Memory = memory::Memory { journal: Journal, episodes: Episodes, watch: Option<Watch>, earlier: Vec<Earlier> }
    Earlier = memory::Earlier { watch: Watch, journal: Journal, episodes: Episodes }
    Watch = history::Watch {
        since: Timestamp,
        requests: Vec<(Option<String>, Timestamp)>,
        is_applied: bool,
        end: Option<(Outcome, Timestamp)>,
    }

    Episodes = episodes::Episodes { all: Vec<Episode>, sightings: Vec<Sighting>, verdict: Option<Verdict> }
    Episode = episodes::Episode {
        clock: Clock,
        verdict: Verdict,
        period: Period,
        slow_at: Option<Timestamp>,
        declared_at: Option<Timestamp>,
        holds_after: Option<Timestamp>,
        causes: Vec<Cause>,
    }
    Cause = episodes::Cause {
        waiting_on: Vec<String>,
        finding: Option<Finding>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        suspects: Vec<String>,
        #[serde(default, skip_serializing_if = "is_zero")]
        wording: u32,
        stood_for: SignedDuration,
    }
    #[serde(rename_all = "camelCase")]
    Finding = episodes::Explanation {
        kind: String,
        subject: String,
        reason: String,
        message: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        remedy: Option<String>,
        next: String,
        next_changes_cluster: bool,
        blocking: bool,
        operator: Option<String>,
        node: Option<String>,
        since: Option<Timestamp>,
    }
    Sighting = episodes::Sighting {
        at: Timestamp,
        kind: String,
        subject: String,
        message: String,
        #[serde(default, skip_serializing_if = "is_false")]
        is_suspect: bool,
        stood_for: SignedDuration,
    }
}

mirror_enum! {
    Clock = clock::ClockName { Request(release: Option<String>), ControlPlane, Pool(name: String) }
    #[serde(rename_all = "snake_case")]
    Verdict = clock::Verdict { Ok, Slow, Stalled, Refused, Paused, Unknown }
    #[serde(rename_all = "snake_case")]
    Outcome = history::Outcome { Unfinished, Finished, Replaced, Withdrawn }
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}
