//! What an exporter gets to see of a simulated cluster, through outages and restarts.

use super::api::{Api, MINUTE, Seconds};
use super::plan::{BlindSpot, Plan};
use crate::resource::Kind;
use crate::snapshot::{Batch, Change, Loss, Origin, Scope, Sight, Snapshot, Touched};

const BOOKMARK_EVERY: Seconds = 2 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Whole,
    Partial,
    /// The exporter has just begun, with an empty memory.
    Restarted,
    NotRunning,
}

pub struct Observer {
    blind_spots: Vec<BlindSpot>,
    has_pool_api: bool,
    lags: [Seconds; 4],
    /// The events that are on their way, each with when it arrives.
    in_transit: Vec<(Seconds, Kind, Change)>,
    /// `None` while the exporter is not running.
    seen: Option<Snapshot>,
    pub batches: Vec<Batch>,
}

impl Observer {
    pub fn new(plan: &Plan) -> Self {
        Self {
            blind_spots: plan.blind_spots.clone(),
            has_pool_api: plan.masters > 0,
            lags: plan.timing.watches_lag_by,
            in_transit: Vec::new(),
            seen: None,
            batches: Vec::new(),
        }
    }

    pub fn observe(&mut self, api: &mut Api, is_api_up: bool) -> View {
        let (now, at) = (api.now, api.true_time(api.now));
        for change in api.changes.drain(..) {
            let Touched::Object(kind, _) = change.touches() else { continue };
            self.in_transit.push((
                now + place(kind).and_then(|place| self.lags.get(place)).unwrap_or(&0),
                kind,
                change,
            ));
        }
        if self.blind_spots.iter().any(|spot| spot.is_restart && (spot.at..spot.at + spot.length).contains(&now)) {
            if self.seen.take().is_some() {
                self.batches.push(Batch::blind(at, Loss::not_running()));
            }
            return View::NotRunning;
        }

        let is_starting = self.seen.is_none();
        let mut seen = self.seen.take().unwrap_or_default();
        let mut changes = if is_starting {
            vec![Change::Start(Origin::Simulation), Change::Named("demo".into())]
        } else {
            Vec::new()
        };
        let mut is_whole = true;
        for &kind in Kind::ALL {
            let scope = Scope::all(kind);
            if !is_api_up || self.is_hidden(kind, now) {
                is_whole = false;
                changes.push(lost(kind, "the API server cannot be reached"));
            } else if kind == Kind::Pool && !self.has_pool_api {
                changes.push(Change::Absent(scope));
            } else if matches!(seen.sight(&scope), Some(Sight::Current { .. })) {
                let arrived = self.in_transit.extract_if(.., |(arrives, of, _)| *of == kind && *arrives <= now);
                changes.extend(arrived.map(|(.., change)| change));
            } else {
                self.in_transit.retain(|(_, of, _)| *of != kind);
                changes.extend(seen.reconcile(&scope, api.list(kind)));
                changes.push(Change::Synced(scope));
            }
        }

        let batch = Batch { at, changes: seen.news(changes) };
        if !batch.changes.is_empty() || now % BOOKMARK_EVERY == 0 {
            seen.apply(batch.clone());
            self.batches.push(batch);
        }
        self.seen = Some(seen);
        match (is_starting, is_whole) {
            (true, _) => View::Restarted,
            (false, true) => View::Whole,
            (false, false) => View::Partial,
        }
    }

    fn is_hidden(&self, kind: Kind, now: Seconds) -> bool {
        let lateness = |spot: &BlindSpot| place(kind).map_or(0, |place| spot.late[place]);
        self.blind_spots.iter().any(|spot| (spot.at..spot.at + spot.length + lateness(spot)).contains(&now))
    }
}

fn place(kind: Kind) -> Option<usize> {
    Kind::watched().position(|watched| watched == kind)
}

fn lost(kind: Kind, why: &str) -> Change {
    Change::Lost(Scope::all(kind), Loss { forbidden: false, why: why.into() })
}
