//! A PodDisruptionBudget, and the API server's rules for evicting under one.

use super::api::{self, Need, Path, Resource, api_structs};
use super::labels::Selector;
use super::pod::Pod;

api_structs! {
    pub struct Budget {
        pub metadata: Metadata,
        pub spec: Spec,
        pub status: Status,
    }

    pub struct Metadata {
        pub name: String,
        pub namespace: String,
    }

    pub struct Spec {
        /// Empty matches every pod; missing matches none.
        pub selector: Option<Selector>,
        pub unhealthy_pod_eviction_policy: String,
    }

    pub struct Status {
        pub disruptions_allowed: i32,
        pub current_healthy: i32,
        pub desired_healthy: i32,
    }
}

impl Resource for Budget {
    const PATH: Path = Path::built_in::<k8s_openapi::api::policy::v1::PodDisruptionBudget>();
    const NEED: Need = Need::Optional;

    fn key(&self) -> String {
        api::key(&self.metadata.namespace, &self.metadata.name)
    }
}

impl Budget {
    pub fn covers(&self, pod: &Pod) -> bool {
        self.metadata.namespace == pod.metadata.namespace
            && self.spec.selector.as_ref().is_some_and(|selector| selector.matches(&pod.metadata.labels))
    }

    /// Whether this budget, as the only one that covers `pod`, refuses its eviction.
    pub fn refuses(&self, pod: &Pod) -> bool {
        let met = self.status.desired_healthy > 0 && self.status.current_healthy >= self.status.desired_healthy;
        let exempt = !pod.is_ready() && (met || self.spec.unhealthy_pod_eviction_policy == "AlwaysAllow");
        self.status.disruptions_allowed <= 0 && !exempt
    }
}
