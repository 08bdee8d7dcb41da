//! Status conditions, as every kind writes them.

use super::api::{api_enum, api_structs};
use jiff::Timestamp;

api_enum!(Type {
    Available,
    Degraded,
    Progressing,
    Failing,
    Invalid,
    ReleaseAccepted,
    Updated,
    Updating,
    NodeDegraded,
    RenderDegraded,
    ImageBuildDegraded,
    Ready,
    PodScheduled,
    DiskPressure,
    NetworkUnavailable,
    Upgradeable,
    UpgradeableAdminAckRequired,
    UpgradeableClusterVersionOverrides,
    UpgradeableDeletesInProgress,
    RetrievedUpdates,
    Recommended,
    DisruptionAllowed,
    LiveMigratable,
    MutatingAdmissionWebhookConfigurationError,
    ValidatingAdmissionWebhookConfigurationError,
    CRDConversionWebhookConfigurationError,
});
api_enum!(Status { True, False, Unknown });

impl Type {
    pub fn named(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or(Self::Other)
    }
}

impl From<bool> for Status {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

api_structs! {
    pub struct Condition {
        pub r#type: Type,
        pub status: Status,
        pub reason: String,
        pub message: String,
        /// Moves only when `status` does, never on a new reason or message.
        pub last_transition_time: Option<Timestamp>,
    }
}

impl Condition {
    pub fn new(r#type: Type, holds: bool, since: Option<Timestamp>) -> Self {
        Self { r#type, status: holds.into(), last_transition_time: since, ..Self::default() }
    }

    pub fn is_true(&self) -> bool {
        self.status == Status::True
    }

    pub fn is_false(&self) -> bool {
        self.status == Status::False
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Conditions(pub Vec<Condition>);

impl Conditions {
    pub fn get(&self, r#type: Type) -> Option<&Condition> {
        self.0.iter().find(|condition| condition.r#type == r#type)
    }

    pub fn when_true(&self, r#type: Type) -> Option<&Condition> {
        self.get(r#type).filter(|condition| condition.is_true())
    }

    pub fn when_false(&self, r#type: Type) -> Option<&Condition> {
        self.get(r#type).filter(|condition| condition.is_false())
    }

    /// When the condition last turned True, if it is True.
    pub fn true_since(&self, r#type: Type) -> Option<Timestamp> {
        self.when_true(r#type)?.last_transition_time
    }

    /// When the condition last turned False, if it is False.
    pub fn false_since(&self, r#type: Type) -> Option<Timestamp> {
        self.when_false(r#type)?.last_transition_time
    }

    pub fn changed(&self, r#type: Type) -> Option<Timestamp> {
        self.get(r#type)?.last_transition_time
    }

    /// Keeps the conditions of `types`, and their text only where `text_in_use`, so that chatter changes nothing.
    pub(super) fn keep(&mut self, types: &[Type], text_in_use: impl Fn(&Condition) -> bool) {
        self.0.retain(|condition| types.contains(&condition.r#type));
        self.0.shrink_to_fit();
        for condition in self.0.iter_mut().filter(|condition| !text_in_use(condition)) {
            (condition.reason, condition.message) = Default::default();
        }
    }

    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().flat_map(|condition| [&mut condition.reason, &mut condition.message])
    }
}
