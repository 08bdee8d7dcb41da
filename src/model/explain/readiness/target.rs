//! The release that was asked about: how far it is from the current one, and what the update service says of it.

use crate::model::explain::findings::wording::after_colon;
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::platform::offers::{Offer, Offers};
use crate::model::view::ClusterView;
use crate::model::view::levels::VERSION;
use crate::snapshot::Snapshot;
use crate::version::Minor;
use crate::{prose, version};
use semver::Version;

pub struct Target<'a> {
    pub name: &'a str,
    to: Version,
    /// `None` if the input does not show the current release, or shows only its image.
    from: Option<Version>,
}

impl<'a> Target<'a> {
    pub fn after(from: &str, name: &'a str) -> Option<Self> {
        Some(Self { name, to: version::parse(name)?, from: version::parse(from) })
    }

    pub fn minor(&self) -> Minor {
        Minor::from(&self.to)
    }

    pub fn is_patch(&self) -> bool {
        self.from.as_ref().map(Minor::from) == Some(self.minor())
    }

    /// Whether one update goes there, as far as the two versions can tell.
    pub fn is_within_reach(&self) -> bool {
        self.from.as_ref().is_none_or(|from| *from < self.to && Minor::from(from).leads_to(self.minor()))
    }

    /// A first hop has to leave the cluster's minor release.
    pub fn is_no_hop(&self) -> Option<Finding> {
        let from = self.from.as_ref().filter(|from| Minor::from(*from) >= self.minor())?;
        Some(refusal(
            format!("The cluster is at {from}, so it would not pass through {}.", self.name),
            "Leave it out of `--via`.",
        ))
    }

    pub fn findings(&self, view: &ClusterView, snapshot: &Snapshot) -> Vec<Finding> {
        let offers = Offers::of(view, snapshot);
        match self.distance(view, offers) {
            Some(finding) if finding.blocking || self.from.as_ref() == Some(&self.to) => vec![finding],
            advice => advice.into_iter().chain(offers.and_then(|offers| self.not_offered(offers, view))).collect(),
        }
    }

    pub fn distance(&self, view: &ClusterView, offers: Option<Offers>) -> Option<Finding> {
        let (from, to) = (self.from.as_ref()?, &self.to);
        if self.is_within_reach() {
            None
        } else if from == to {
            Some(self.finding(
                Trouble::Risk,
                format!("The cluster is already at {to}."),
                "Check the version that you asked about.",
            ))
        } else if to < from && self.is_patch() && view.upgrade.from.as_deref() == Some(self.name) {
            let message = format!("{to} is the release before this one, and a rollback is not supported.");
            Some(self.finding(Trouble::Risk, message, "Choose a newer release."))
        } else if to < from {
            Some(refusal(
                format!("{to} is older than {from}, and a cluster cannot go back."),
                "Choose a newer release.",
            ))
        } else {
            let message = format!("An update from {from} to {to} would skip a minor release.");
            let remedy = self.way_between(from.into(), offers).map(|hops| {
                let (through, flags) = (hops.join(" and "), hops.join(" --via "));
                format!("Go through {through}. With the workers paused they reboot once: `preflight --via {flags} --to {to}` plans that.")
            });
            Some(refusal(message, remedy.as_deref().unwrap_or("Update to each minor release in turn.")))
        }
    }

    /// The releases in between, if the workers may stay paused through them: the newest recommended, or a placeholder.
    fn way_between(&self, from: Minor, offers: Option<Offers>) -> Option<Vec<String>> {
        let (kubelets, mut minor, mut hops) = (from.kubernetes()?, from, Vec::new());
        while !minor.leads_to(self.minor()) {
            minor = minor.next();
            if !minor.accepts_kubelets(kubelets) || minor > self.minor() {
                return None;
            }
            hops.push(offers.and_then(|offers| offers.newest_in(minor)).map_or(format!("{minor}.Z"), str::to_owned));
        }
        self.minor().accepts_kubelets(kubelets).then_some(hops)
    }

    /// The cluster itself would only warn of these, but `oc adm upgrade --to` refuses them.
    fn not_offered(&self, offers: Offers, view: &ClusterView) -> Option<Finding> {
        let name = self.name;
        let (update, recommended) = match offers.offer(name) {
            Offer::Recommended | Offer::Unknown => return None,
            Offer::NotRecommended(update, recommended) => (update, recommended),
            Offer::NotOffered => {
                let channel =
                    offers.channel().map_or("this cluster's channel".into(), |channel| format!("channel {channel}"));
                let message = format!("The update service does not offer {name} in {channel}.");
                let mut remedy = String::from(
                    "Check the version. If it is in another channel, switch to that one and run `preflight` again.",
                );
                if !view.is_hosted {
                    remedy += " No flag makes `oc adm upgrade --to` take it; only `--to-image` with `--allow-explicit-upgrade` does.";
                }
                return Some(self.finding(Trouble::NotOffered, message, &remedy).blocking(true));
            }
        };
        let declared: Vec<_> = update.risks.iter().map(|risk| risk.name.as_str()).collect();
        let (message, risk) = if recommended.is_false() {
            let (risk, why) = (prose::quote(&recommended.reason), after_colon(&recommended.message));
            let alias = declared.iter().find(|declared| **declared == risk);
            (format!("{name} has a known risk that applies to this cluster ({risk}){why}."), alias)
        } else {
            let message = format!(
                "The cluster could not tell whether the known risks of {name} apply to it: {}.",
                prose::names(&declared, 5)
            );
            (message, declared.first().filter(|_| declared.len() == 1))
        };
        let mut remedy = format!(
            "Read the risk. To accept it, run `preflight` with `--ignore {}`",
            prose::shell_word(risk.unwrap_or(&name))
        );
        remedy += if view.is_hosted { "." } else { ", and `oc adm upgrade` with `--allow-not-recommended`." };
        let finding = self.finding(Trouble::Risk, message, &remedy).blocking(true);
        Some(Finding { next: commands::UPGRADE_WITH_RISKS, alias: risk.map(|risk| (*risk).to_owned()), ..finding })
    }

    fn finding(&self, reason: Trouble, message: String, remedy: &str) -> Finding {
        Finding::new(FindingKind::UpdateRisk, reason, self.name, message, commands::UPGRADE).remedy(remedy)
    }
}

pub fn refusal(message: String, remedy: &str) -> Finding {
    let finding = Finding::new(FindingKind::NotUpgradeable, Trouble::Precondition, VERSION, message, commands::UPGRADE);
    finding.remedy(remedy).blocking(true)
}
