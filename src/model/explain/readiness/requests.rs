//! The commands that ask this cluster for each release of a plan.

use super::target::Target;
use crate::model::explain::findings::commands::{self, Command};
use crate::model::platform::offers::{Offer, Offers};
use crate::model::view::ClusterView;
use crate::version::Minor;

const ON_THE_MANAGEMENT_CLUSTER: &str =
    "Run this on the management cluster, with the HostedCluster's own NAME and NAMESPACE.";
const WITH_THE_DIGEST: &str = "Replace DIGEST with the release's digest, which `oc adm release info` prints.";

#[derive(Default)]
pub struct Request {
    pub commands: Vec<Command>,
    /// What to know before running them.
    pub note: Option<String>,
}

pub struct Requests<'a> {
    view: &'a ClusterView,
    offers: Option<Offers<'a>>,
    /// The minor release at which the plan ends.
    last: Minor,
    /// The channel as the hops so far leave it: its tier, such as `stable`, and its minor release.
    channel: Option<(&'a str, Minor)>,
    is_first: bool,
}

impl<'a> Requests<'a> {
    pub fn new(view: &'a ClusterView, offers: Option<Offers<'a>>, last: Minor) -> Self {
        // OKD's channels are named otherwise, and do not change with the minor release.
        let channel = offers.and_then(Offers::channel).and_then(|channel| channel.split_once('-'));
        let channel = channel.filter(|(tier, _)| ["stable", "fast", "eus", "candidate"].contains(tier));
        Self {
            view,
            offers,
            last,
            channel: channel.and_then(|(tier, minor)| Some((tier, Minor::of(minor)?))),
            is_first: true,
        }
    }

    /// The hops must be asked for in order. The update service speaks only of the first.
    pub fn next(&mut self, target: &Target) -> Request {
        let is_first = std::mem::replace(&mut self.is_first, false);
        let offer = self.offers.filter(|_| is_first).map_or(Offer::Unknown, |offers| offers.offer(target.name));
        if !target.is_within_reach() {
            return Request::default();
        }
        if self.view.is_hosted {
            return self.on_management_cluster([["hostedcluster", "NAME"]], target.name);
        }
        let commands = match offer {
            Offer::Unknown if self.offers.is_some_and(Offers::is_disconnected) => {
                let note = format!(
                    "No update service answers, so the release must be requested by its image. {WITH_THE_DIGEST}"
                );
                return Request {
                    commands: vec![commands::upgrade_to_image(&self.image(target.name))],
                    note: Some(note),
                };
            }
            Offer::Recommended => vec![commands::upgrade_to(target.name, true)],
            Offer::NotRecommended(..) => vec![commands::upgrade_to(target.name, false)],
            Offer::NotOffered | Offer::Unknown => match self.switch_channel(target, is_first) {
                Some(switch) => vec![switch, commands::upgrade_to(target.name, true)],
                None if matches!(offer, Offer::NotOffered) => Vec::new(),
                None => vec![commands::upgrade_to(target.name, true)],
            },
        };
        Request { commands, note: None }
    }

    /// For the node pools of a hosted cluster, once its control plane is at `release`.
    pub fn node_pools(&self, release: &str) -> Request {
        self.on_management_cluster(self.view.pools.keys().map(|pool| ["nodepool", pool]), release)
    }

    /// The management cluster overwrites a hosted cluster's channel and desired update.
    fn on_management_cluster<'b>(&self, objects: impl IntoIterator<Item = [&'b str; 2]>, release: &str) -> Request {
        let image = self.image(release);
        let note = if image.ends_with("DIGEST") {
            format!("{ON_THE_MANAGEMENT_CLUSTER} {WITH_THE_DIGEST}")
        } else {
            ON_THE_MANAGEMENT_CLUSTER.into()
        };
        Request {
            commands: objects.into_iter().map(|object| commands::set_release(object, &image)).collect(),
            note: Some(note),
        }
    }

    fn image(&self, release: &str) -> String {
        let repository = self.offers.and_then(Offers::repository).unwrap_or("REPOSITORY");
        self.offers
            .and_then(|offers| offers.image(release))
            .map_or(format!("{repository}@sha256:DIGEST"), str::to_owned)
    }

    /// `None` if the channel already reaches the target, or if no channel that does is known to exist.
    fn switch_channel(&mut self, target: &Target, is_first: bool) -> Option<Command> {
        let (tier, _) = self.channel.filter(|(_, reach)| *reach < target.minor() && !target.is_patch())?;
        let takes_several_hops = !is_first || target.minor() < self.last;
        let eus = (self.last.is_eus() && (takes_several_hops || tier == "eus")).then_some(("eus", self.last));
        let same_tier = (tier != "eus").then_some((tier, target.minor()));
        let listed = self.offers.filter(|_| is_first).map(Offers::listed_channels).unwrap_or_default();
        let mut candidates = [eus, same_tier, Some(("stable", target.minor()))].into_iter().flatten();
        let (tier, minor) =
            candidates.find(|(tier, minor)| listed.is_empty() || listed.contains(&format!("{tier}-{minor}")))?;
        self.channel = Some((tier, minor));
        Some(commands::set_channel(&format!("{tier}-{minor}")))
    }
}
