//! The kube-apiserver operator's own object. Its conditions name the fail-closed webhooks that it cannot reach.

use super::api::{Name, Need, Path, Resource, api_structs};
use super::condition::{Condition, Conditions, Type};

pub const NAME: &str = "cluster";
const WEBHOOK_ERRORS: [Type; 3] = [
    Type::MutatingAdmissionWebhookConfigurationError,
    Type::ValidatingAdmissionWebhookConfigurationError,
    Type::CRDConversionWebhookConfigurationError,
];

api_structs! {
    pub struct KubeApiServer {
        pub metadata: Name,
        pub status: Status,
    }

    pub struct Status {
        pub conditions: Conditions,
    }
}

impl Resource for KubeApiServer {
    const PATH: Path =
        Path { api_version: "operator.openshift.io/v1", kind: "KubeAPIServer", resource: "kubeapiservers" };
    const NEED: Need = Need::Optional;

    fn key(&self) -> String {
        self.metadata.name.clone()
    }

    fn messages(&mut self) -> Vec<&mut String> {
        self.status.conditions.texts().collect()
    }

    fn slim(mut self) -> Self {
        self.status.conditions.keep(&WEBHOOK_ERRORS, Condition::is_true);
        self
    }
}

impl KubeApiServer {
    /// Each has a line `NAME: ERROR` for every webhook.
    pub fn webhook_errors(&self) -> impl Iterator<Item = &Condition> {
        WEBHOOK_ERRORS.into_iter().filter_map(|r#type| self.status.conditions.when_true(r#type))
    }
}
