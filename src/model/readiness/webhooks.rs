//! Fail-closed webhooks that do not answer. The platform probes them, but degrades no operator for it.

use super::finding::{Effect, Finding, Kind, is_recent};
use crate::model::diagnosis::commands;
use crate::model::diagnosis::wording::after_colon;
use crate::model::status::situation::Situation;
use crate::resource::{self, KubeApiServer, kube_api_server};
use crate::snapshot::{Scope, Snapshot};

const REMEDY: &str = "Mend its service or remove it: it rejects whatever it covers, the update's own changes included.";

pub fn scope() -> Scope {
    Scope::named(resource::Kind::KubeApiServer, kube_api_server::NAME)
}

pub fn findings(situation: &Situation, snapshot: &Snapshot) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let servers = snapshot.objects::<KubeApiServer>();
    for condition in servers.iter().flat_map(|server| server.webhook_errors()) {
        let may_pass = is_recent(situation, condition.last_transition_time, situation.thresholds.failing_after);
        let lines = condition.message.lines().filter_map(|line| line.split_once(": "));
        let mut errors: Vec<_> = lines.filter(|(name, _)| !name.contains(' ')).collect();
        if errors.is_empty() {
            errors.push((resource::UNNAMED, &condition.message));
        }
        for (name, error) in errors {
            if findings.iter().all(|known| known.subject != name) {
                let message = format!("Webhook {name} fails closed and cannot be reached{}.", after_colon(error));
                let effect = Effect::stalls_if(!may_pass);
                findings.push(Finding::new(Kind::WebhookFailing, name, effect, message, REMEDY, commands::WEBHOOKS));
            }
        }
    }
    findings
}
