//! The release that is asked about: how far it is from the current one, and what the update service says of it.

use crate::model::explain::findings::wording::{after_colon, quote};
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::platform::upgrade;
use crate::model::view::ClusterView;
use crate::model::view::levels::VERSION;
use crate::resource::ClusterVersion;
use crate::resource::condition::Type;
use crate::snapshot::Snapshot;
use crate::{prose, version};
use semver::Version;

pub struct Target<'a> {
    pub name: &'a str,
    to: Version,
    /// `None` if the input does not show the current release, or shows only its image.
    from: Option<Version>,
}

impl<'a> Target<'a> {
    pub fn of(view: &ClusterView, name: &'a str) -> Option<Self> {
        Self::after(view.upgrade.target.as_deref().unwrap_or_default(), name)
    }

    pub fn after(from: &str, name: &'a str) -> Option<Self> {
        Some(Self { name, to: version::parse(name)?, from: version::parse(from) })
    }

    pub fn is_patch(&self) -> bool {
        self.from.as_ref().is_some_and(|from| (from.major, from.minor) == (self.to.major, self.to.minor))
    }

    /// A first hop has to leave the cluster's minor release.
    pub fn is_no_hop(&self) -> Option<Finding> {
        let from = self.from.as_ref().filter(|from| (from.major, from.minor) >= (self.to.major, self.to.minor))?;
        let message = format!("The cluster is at {from}, so {} is not on its way.", self.name);
        let finding =
            Finding::new(FindingKind::NotUpgradeable, Trouble::Precondition, VERSION, message, commands::UPGRADE);
        Some(finding.remedy("Leave `--via` out.").blocking(true))
    }

    pub fn findings(&self, view: &ClusterView, snapshot: &Snapshot) -> Vec<Finding> {
        let risk = || self.risk(upgrade::cluster_version(snapshot)?);
        Vec::from_iter(self.distance(view, snapshot).or_else(risk))
    }

    pub fn distance(&self, view: &ClusterView, snapshot: &Snapshot) -> Option<Finding> {
        let (from, to) = (self.from.as_ref()?, &self.to);
        let refusal = |message: String, remedy: &str| {
            let finding =
                Finding::new(FindingKind::NotUpgradeable, Trouble::Precondition, VERSION, message, commands::UPGRADE);
            finding.remedy(remedy).blocking(true)
        };
        let is_next_minor = if to.major == from.major {
            to.minor <= from.minor + 1
        } else {
            // The first release that may go on to 5.0 is 4.22.
            to.major == from.major + 1 && to.minor == 0 && (from.major, from.minor) >= (4, 22)
        };
        if from == to {
            Some(self.advice(format!("The cluster is already at {to}."), "Check the version that you asked about."))
        } else if to < from && self.is_patch() && view.upgrade.from.as_deref() == Some(self.name) {
            let message = format!("{to} is the release before this one, and a rollback is not supported.");
            Some(self.advice(message, "Prefer a newer release."))
        } else if to < from {
            Some(refusal(
                format!("{to} is older than {from}, and a cluster cannot go back."),
                "Choose a newer release.",
            ))
        } else if !is_next_minor {
            let message = format!("An update from {from} to {to} would skip a minor release.");
            let remedy = self.way_between(view, snapshot).map(|via| {
                format!("Go through {via}. With the workers paused they reboot once: `preflight --via {via} --to {to}` plans that.")
            });
            Some(refusal(message, remedy.as_deref().unwrap_or("Update to each minor release in turn.")))
        } else {
            None
        }
    }

    /// The odd release of a control-plane-only update: the newest that the cluster recommends, or else a placeholder.
    fn way_between(&self, view: &ClusterView, snapshot: &Snapshot) -> Option<String> {
        let from = view.upgrade.target.as_deref().filter(|from| version::parse(from) == self.from)?;
        if !version::is_even(from) || !version::is_even(self.name) || version::minors_behind(from, self.name) != Some(2)
        {
            return None;
        }
        let offers = upgrade::cluster_version(snapshot).into_iter().flat_map(|each| &each.status.available_updates);
        let between =
            offers.map(|offer| offer.version.as_str()).filter(|offer| version::minors_behind(from, offer) == Some(1));
        let placeholder = format!("{}.Z", version::minor_release(version::kubernetes_minor(from)? + 1)?);
        Some(version::newest(between).map_or(placeholder, str::to_owned))
    }

    /// The cluster-version operator only warns of a risk, so none of these refuses.
    fn risk(&self, cluster_version: &ClusterVersion) -> Option<Finding> {
        const ACCEPT: &str = "Read the risk. `oc adm upgrade` takes this release only with `--allow-not-recommended`.";
        let status = &cluster_version.status;
        let Some(update) = status.conditional_updates.iter().find(|update| update.release.version == self.name) else {
            status.conditions.when_true(Type::RetrievedUpdates)?;
            let is_offered = status.available_updates.iter().any(|release| release.version == self.name);
            let message = format!("The update service does not offer {} in this cluster's channel.", self.name);
            return (!is_offered)
                .then(|| self.advice(message, "Change the channel, or choose a release that it offers."));
        };
        let message = match update.conditions.get(Type::Recommended) {
            Some(recommended) if recommended.is_true() => return None,
            Some(recommended) if recommended.is_false() => {
                let (risk, why) = (quote(&recommended.reason), after_colon(&recommended.message));
                format!("{} has a known risk that applies to this cluster ({risk}){why}.", self.name)
            }
            _ => {
                let risks = prose::names(update.risks.iter().map(|risk| &risk.name), 5);
                format!("The cluster could not tell whether the known risks of {} apply to it: {risks}.", self.name)
            }
        };
        Some(Finding { next: commands::UPGRADE_WITH_RISKS, ..self.advice(message, ACCEPT) })
    }

    fn advice(&self, message: String, remedy: &str) -> Finding {
        Finding::new(FindingKind::UpdateRisk, Trouble::Risk, self.name, message, commands::UPGRADE).remedy(remedy)
    }
}
