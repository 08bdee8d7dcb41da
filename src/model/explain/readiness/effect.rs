//! What a finding would do to the next upgrade.

use crate::model::explain::findings::{Finding, FindingKind};
use crate::model::words::public_enum;
use serde::{Serialize, Serializer};

public_enum!(Effect { Refuses = "refuses", Stalls = "stalls", Advice = "advice" });

impl Effect {
    pub fn of(finding: &Finding) -> Self {
        match finding.kind {
            _ if !finding.blocking => Self::Advice,
            FindingKind::NotUpgradeable | FindingKind::ReleaseRefused | FindingKind::UpdateRisk => Self::Refuses,
            _ => Self::Stalls,
        }
    }
}

pub(super) fn with_effects<S: Serializer>(findings: &[Finding], output: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct WithEffect<'a> {
        effect: Effect,
        #[serde(flatten)]
        finding: &'a Finding,
    }
    output.collect_seq(findings.iter().map(|finding| WithEffect { effect: Effect::of(finding), finding }))
}
