//! The commands that findings suggest. Every name in them is made safe for a shell.

use crate::model::facts::Facts;
use crate::model::facts::homes::Home;
use crate::prose::shell_word;
use crate::resource::{Kind, UNNAMED};

pub const UPGRADE: &str = "oc adm upgrade";
pub const UPGRADE_WITH_RISKS: &str = "oc adm upgrade --include-not-recommended";
pub const ADMIN_GATES: &str = "oc get configmap admin-gates -n openshift-config-managed -o yaml";
pub const NODES: &str = "oc get nodes";
pub const HISTORY: &str = "oc get clusterversion version -o jsonpath='{.status.history}'";
pub const OVERRIDES: &str = "oc get clusterversion version -o jsonpath='{.spec.overrides}'";
pub const DESCRIBE_VERSION: &str = "oc describe clusterversion version";
/// A webhook has no object of its own, and its name need not resemble its configuration's.
pub const WEBHOOKS: &str = "oc get validatingwebhookconfigurations,mutatingwebhookconfigurations -o \
     'custom-columns=KIND:.kind,NAME:.metadata.name,WEBHOOKS:.webhooks[*].name,IN:.webhooks[*].clientConfig.service.namespace'";

pub const NODE_STATES: &str = "oc get nodes -o \
     'custom-columns=NAME:.metadata.name,STATE:.metadata.annotations.machineconfiguration\\.openshift\\.io/state'";
pub const SIGNATURES: &str = "oc get configmaps -n openshift-config-managed --show-labels";

pub fn changes_cluster(command: &str) -> bool {
    ![UPGRADE, UPGRADE_WITH_RISKS].contains(&command)
        && !["oc get ", "oc describe ", "oc logs "].iter().any(|reads| command.starts_with(reads))
}

/// A hosted cluster's cluster-version operator runs in its management cluster.
pub fn version_operator(facts: &Facts) -> &'static str {
    if facts.is_hosted() {
        DESCRIBE_VERSION
    } else {
        "oc logs -n openshift-cluster-version deployment/cluster-version-operator --tail=100"
    }
}

/// Pools get a command of their own: with one kind that the cluster lacks, `oc get` prints nothing at all.
pub fn dump(facts: &Facts) -> &'static str {
    if facts.is_hosted() {
        "oc get clusterversion,co,nodes -o json"
    } else {
        "oc get clusterversion,co,nodes -o json; oc get mcp -o json"
    }
}

pub fn describe_operator(name: &str) -> String {
    if name == UNNAMED {
        "oc get clusteroperators".into()
    } else {
        format!("oc describe clusteroperator {}", shell_word(name))
    }
}

pub fn pods_of_operator(name: &str) -> String {
    Home::of(name).map_or_else(|| describe_operator(name), |home| pods_in(&home.namespace()))
}

pub fn pods_in(namespace: &str) -> String {
    format!("oc get pods -n {} -o wide", shell_word(namespace))
}

pub fn log_of_operator(name: &str) -> String {
    let Some(home) = Home::of(name) else { return describe_operator(name) };
    format!("oc logs -n {} deployment/{} --all-containers --tail=100", home.namespace(), home.deployment)
}

/// `kind` is as `oc` takes it.
pub fn describe(kind: &str, namespace: &str, name: &str) -> String {
    format!("oc describe {kind}{} {}", option("-n", namespace), shell_word(name))
}

pub fn log_of_last_run(namespace: &str, pod: &str, container: &str) -> String {
    format!("oc logs{} {}{} --previous --tail=100", option("-n", namespace), shell_word(pod), option("-c", container))
}

/// A pasted row may lack its namespace. It was then listed from the current project, where the command works too.
fn option(flag: &str, value: &str) -> String {
    if value.is_empty() { String::new() } else { format!(" {flag} {}", shell_word(value)) }
}

pub fn describe_pool(name: &str) -> String {
    format!("oc describe machineconfigpool {}", shell_word(name))
}

pub fn unpause(pool: &str) -> String {
    format!(r#"oc patch machineconfigpool {} --type merge -p '{{"spec":{{"paused":false}}}}'"#, shell_word(pool))
}

pub fn acknowledge(gate: &str) -> String {
    format!(r#"oc patch configmap admin-acks -n openshift-config --type merge -p '{{"data":{{"{gate}":"true"}}}}'"#)
}

pub fn uncordon(node: &str) -> String {
    format!("oc adm uncordon {}", shell_word(node))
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
    if namespace.is_empty() {
        return "oc get poddisruptionbudgets -A".into();
    }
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
