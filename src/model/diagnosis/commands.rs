//! The commands that findings suggest. Every name in them is made safe for a shell.

use crate::prose::shell_word;
use crate::resource::Kind;

pub const UPGRADE: &str = "oc adm upgrade";
pub const HISTORY: &str = "oc get clusterversion version -o jsonpath='{.status.history}'";
pub const VERSION_OPERATOR_LOGS: &str =
    "oc logs -n openshift-cluster-version deployment/cluster-version-operator --tail=100";

pub fn describe_operator(name: &str) -> String {
    format!("oc describe clusteroperator {}", shell_word(name))
}

pub fn pods_of_operator(name: &str) -> String {
    format!("oc get pods -A -o wide | grep -F -- {}", shell_word(name))
}

pub fn describe_pool(name: &str) -> String {
    format!("oc describe machineconfigpool {}", shell_word(name))
}

pub fn unpause(pool: &str) -> String {
    format!(r#"oc patch machineconfigpool {} --type merge -p '{{"spec":{{"paused":false}}}}'"#, shell_word(pool))
}

pub fn describe_node(name: &str) -> String {
    format!("oc describe node {}", shell_word(name))
}

pub fn pods_on(node: &str) -> String {
    format!("oc get pods -A --field-selector spec.nodeName={}", shell_word(node))
}

pub fn daemon_logs(node: &str) -> String {
    let namespace = "-n openshift-machine-config-operator";
    let pod =
        format!("oc get pods {namespace} -l k8s-app=machine-config-daemon -o name --field-selector spec.nodeName=");
    format!("oc logs {namespace} -c machine-config-daemon --tail=100 $({pod}{})", shell_word(node))
}

pub fn budgets_in(namespace: &str) -> String {
    format!("oc get poddisruptionbudgets,pods -n {} -o wide", shell_word(namespace))
}

/// `key` is `NAME` or `NAMESPACE/NAME`.
pub fn as_yaml(kind: Kind, key: &str) -> String {
    let object = match key.split_once('/') {
        Some((namespace, name)) => format!("{} -n {}", shell_word(name), shell_word(namespace)),
        None => shell_word(key).into(),
    };
    format!("oc get {} {object} -o yaml", kind.resource())
}
