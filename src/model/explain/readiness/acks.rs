//! The admin acks that are due. The ClusterVersion quotes a gate's text, but only the ConfigMaps have its key.

use crate::model::explain::findings::{Finding, commands};
use crate::model::platform::upgrade;
use crate::model::view::ClusterView;
use crate::prose;
use crate::resource::admin_gates::{ACKS, ConfigMap, GATES};
use crate::resource::condition::Type;
use crate::resource::{Kind, api};
use crate::snapshot::{Scope, Snapshot};
use crate::version::Minor;

pub fn scopes(snapshot: &Snapshot) -> Vec<Scope> {
    if upgrade::conditions(snapshot).when_false(Type::Upgradeable).is_none() {
        return Vec::new();
    }
    [GATES, ACKS].map(|[namespace, name]| Scope::one(Kind::ConfigMap, namespace, name)).into()
}

/// Each key with its text. A gate applies only while the cluster is on the minor release that its key begins with.
pub fn due<'a>(view: &ClusterView, snapshot: &'a Snapshot) -> Vec<(&'a str, &'a str)> {
    let [gates, acks] =
        [GATES, ACKS].map(|[namespace, name]| snapshot.objects::<ConfigMap>().get(&api::key(namespace, name)));
    let Some((gates, minor)) = gates.zip(view.upgrade.target.as_deref().and_then(Minor::of)) else { return Vec::new() };
    let is_acknowledged = |key: &str| acks.and_then(|acks| acks.data.get(key)).is_some_and(|answer| answer == "true");
    let due = gates.data.iter().filter(|(key, _)| key.starts_with(&format!("ack-{minor}-")) && !is_acknowledged(key));
    due.map(|(key, text)| (key.as_str(), text.as_str())).collect()
}

/// Lists every gate that the command acknowledges, so that nobody agrees to a text that they have not seen.
pub fn with_command(finding: Finding, due: &[(&str, &str)]) -> Finding {
    let keys: Vec<_> = due.iter().map(|(key, _)| *key).collect();
    let items = due.iter().map(|(key, text)| format!("{key}: {}.", prose::quote(text))).collect();
    let finding = finding.remedy("Do what each of these gates asks, and then acknowledge it.");
    Finding { next: commands::acknowledge(&keys), items, ..finding }
}
