//! The last ten upgrades of a cluster. Its JSON form is a public contract.

use super::explain::cluster::Cluster;
use super::explain::timeline;
use super::progress::history::{self, Account, Outcome};
use super::progress::status::Status;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct History {
    pub cluster: Cluster,
    /// Newest first.
    pub upgrades: Vec<Account>,
    /// The requests that were withdrawn before anything was applied. Newest first.
    pub requests: Vec<Account>,
}

impl History {
    /// `present` is the cluster's status, with the account of the upgrade that brought it to rest.
    pub(super) fn of(cluster: Cluster, watched: Vec<Account>, present: Option<(&Status, Option<&Account>)>) -> Self {
        let upgrades = match present {
            Some((status, last)) => history::all(status, &watched, last),
            None => history::applied(&watched),
        };
        let requests = watched.into_iter().filter(|account| account.outcome == Outcome::Withdrawn);
        Self { cluster, upgrades: upgrades.into_iter().map(timeline::told).collect(), requests: requests.collect() }
    }

    /// The newest upgrade to `release`, or failing that the newest request for it.
    pub fn find(&self, release: &str) -> Option<&Account> {
        self.upgrades.iter().chain(&self.requests).find(|account| account.is_to(release))
    }

    pub fn last_finished(&self) -> Option<&Account> {
        self.upgrades.iter().find(|account| account.outcome == Outcome::Finished)
    }
}
