//! A MachineConfigPool, and the rule by which a node belongs to one.

use super::api::{Name, Need, Path, Resource, api_structs, non_empty};
use super::condition::{Condition, Conditions, Type};
use super::labels::{Labels, Selector};
use super::node::Node;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

pub const MASTER: &str = "master";
pub const WORKER: &str = "worker";
pub const ARBITER: &str = "arbiter";
/// From the most specific to the most general.
const FAULTS: [Type; 4] = [Type::NodeDegraded, Type::ImageBuildDegraded, Type::RenderDegraded, Type::Degraded];

api_structs! {
    pub struct Pool {
        pub metadata: Name,
        pub spec: Spec,
        pub status: Status,
    }

    pub struct Spec {
        pub paused: bool,
        pub max_unavailable: Option<IntOrString>,
        pub node_selector: Selector,
        pub configuration: Name,
    }

    pub struct Status {
        pub configuration: Name,
        pub machine_count: u32,
        pub updated_machine_count: u32,
        pub degraded_machine_count: u32,
        pub unavailable_machine_count: u32,
        pub conditions: Conditions,
        /// A paste did not give the counts, so their zeros mean nothing.
        #[serde(skip)]
        pub uncounted: bool,
        /// A paste counts the nodes that are on the target release.
        #[serde(skip)]
        pub counts_the_release: bool,
        /// A paste has the command that shows it in full.
        #[serde(skip)]
        pub was_described: bool,
    }
}

impl Resource for Pool {
    const PATH: Path = Path {
        api_version: "machineconfiguration.openshift.io/v1",
        kind: "MachineConfigPool",
        resource: "machineconfigpools",
    };
    const NEED: Need = Need::Expected;

    fn key(&self) -> String {
        self.metadata.name.clone()
    }

    fn messages(&mut self) -> Vec<&mut String> {
        self.status.conditions.texts().collect()
    }

    fn slim(mut self) -> Self {
        let types = [&FAULTS[..], &[Type::Updated, Type::Updating]].concat();
        let is_fault = |condition: &Condition| condition.is_true() && FAULTS.contains(&condition.r#type);
        self.status
            .conditions
            .keep(&types, |condition| is_fault(condition) || says_paused(condition) || says_building(condition));
        self
    }
}

impl Pool {
    /// The rendered configuration that nodes move to. 4.1 has it in the status only.
    pub fn target(&self) -> Option<&str> {
        non_empty(&self.spec.configuration.name).or(non_empty(&self.status.configuration.name))
    }

    /// The status names the target only once every node is on it.
    pub fn is_rolling_out(&self) -> bool {
        self.target() != non_empty(&self.status.configuration.name)
    }

    /// Whether the controller's last word is that the pool is paused. It takes a moment to answer a change of the spec.
    pub fn says_paused(&self) -> bool {
        self.status.conditions.0.iter().any(says_paused)
    }

    /// The condition in which a layered pool says that it waits for its image, or that the build was interrupted.
    pub fn image_build(&self) -> Option<&Condition> {
        self.status.conditions.0.iter().find(|condition| says_building(condition))
    }

    /// The machine-config operator finishes only when these pools have.
    pub fn is_control_plane(&self) -> bool {
        matches!(self.metadata.name.as_str(), MASTER | ARBITER)
    }

    /// How many of `total` nodes may be out at once: a percentage rounds down, and 0 means 1.
    pub fn max_unavailable(&self, total: u32) -> u32 {
        let wanted = match &self.spec.max_unavailable {
            Some(IntOrString::Int(count)) => u32::try_from(*count).ok(),
            Some(IntOrString::String(text)) => match text.strip_suffix('%') {
                Some(percent) => percent.parse::<u32>().ok().map(|percent| percent.saturating_mul(total) / 100),
                None => text.parse().ok(),
            },
            None => None,
        };
        if self.metadata.name == ARBITER { 1 } else { wanted.unwrap_or(1).max(1) }
    }

    /// The most specific condition that says the pool is degraded; `Degraded` itself often has no text.
    pub fn fault(&self) -> Option<&Condition> {
        FAULTS.into_iter().find_map(|r#type| self.status.conditions.when_true(r#type))
    }
}

fn says_building(condition: &Condition) -> bool {
    let message = &condition.message;
    condition.r#type == Type::Updating && message.contains("image build") && !message.contains("completed successfully")
}

fn says_paused(condition: &Condition) -> bool {
    condition.r#type == Type::Updating && condition.is_false() && condition.message.starts_with("Pool is paused")
}

/// The pool that manages `node`, as the machine-config controller decides it.
pub fn owner<'a>(node: &Node, pools: impl Iterator<Item = &'a Pool>) -> Option<&'a str> {
    if node.is_windows() {
        return None;
    }
    let (built_in, custom) = selecting(&node.metadata.labels, pools);
    match custom[..] {
        [_, _, ..] => None,
        _ if built_in.contains(&MASTER) => Some(MASTER),
        [only] => Some(only),
        [] => built_in.first().copied(),
    }
}

/// The built-in and the custom pools whose selectors match these labels.
pub fn selecting<'a>(labels: &Labels, pools: impl Iterator<Item = &'a Pool>) -> (Vec<&'a str>, Vec<&'a str>) {
    pools
        .filter(|pool| !pool.spec.node_selector.is_empty() && pool.spec.node_selector.matches(labels))
        .map(|pool| pool.metadata.name.as_str())
        .partition(|name| matches!(*name, MASTER | WORKER))
}
