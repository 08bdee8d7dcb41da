//! Fail-closed webhooks that do not answer. The platform probes them, but degrades no operator for it.

use crate::model::explain::findings::wording::after_colon;
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::progress::status::situation::Situation;
use crate::resource::condition::Type;
use crate::resource::{Kind, KubeApiServer, UNNAMED, kube_api_server};
use crate::snapshot::{Scope, Snapshot};

pub fn scope() -> Scope {
    Scope::named(Kind::KubeApiServer, kube_api_server::NAME)
}

pub fn findings(situation: &Situation, snapshot: &Snapshot) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let servers = snapshot.objects::<KubeApiServer>();
    for condition in servers.iter().flat_map(|server| server.webhook_errors()) {
        let since = condition.last_transition_time;
        let may_pass = situation.is_recent(since, situation.thresholds.failing_after);
        let lines = condition.message.lines().filter_map(|line| line.split_once(": "));
        let mut errors: Vec<_> = lines.filter(|(name, _)| !name.contains(' ')).collect();
        if errors.is_empty() {
            errors.push((UNNAMED, &condition.message));
        }
        for (name, error) in errors {
            if findings.iter().all(|known| known.subject != name) {
                findings.push(unreachable(condition.r#type, name, error).since(since).blocking(!may_pass));
            }
        }
    }
    findings
}

/// A conversion webhook goes by the name of its CustomResourceDefinition.
fn unreachable(condition: Type, name: &str, error: &str) -> Finding {
    let finding = |who: String, next| {
        let message = format!("{who} cannot be reached{}.", after_colon(error));
        Finding::new(FindingKind::WebhookFailing, Trouble::Unreachable, name, message, next)
    };
    if condition == Type::CRDConversionWebhookConfigurationError {
        finding(format!("The conversion webhook of CRD {name}"), commands::conversion_of(name))
            .remedy("Bring the webhook's service back. Do not delete the CRD, because that deletes all of its objects.")
    } else {
        finding(format!("Webhook {name} fails closed and"), commands::WEBHOOKS)
            .remedy("Bring the webhook's service back. Until then it rejects every request that it covers, including those of the update.")
    }
}
