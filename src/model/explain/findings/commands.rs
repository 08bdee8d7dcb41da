//! The commands that findings suggest. Every name in them is made safe for a shell.

use crate::model::platform::homes::Home;
use crate::model::view::ClusterView;
use crate::prose::shell_word;
use crate::resource::node::NODE_POOL;
use crate::resource::{Kind, UNNAMED};
use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Command {
    #[serde(rename = "next")]
    pub text: Cow<'static, str>,
    #[serde(rename = "nextChangesCluster")]
    pub changes_cluster: bool,
}

impl Command {
    const fn fixed(text: &'static str) -> Self {
        Self { text: Cow::Borrowed(text), changes_cluster: false }
    }
}

fn reads(text: String) -> Command {
    Command { text: text.into(), changes_cluster: false }
}

fn changes(text: String) -> Command {
    Command { text: text.into(), changes_cluster: true }
}

pub const UPGRADE: Command = Command::fixed("oc adm upgrade");
pub const UPGRADE_WITH_RISKS: Command = Command::fixed("oc adm upgrade --include-not-recommended");
pub const ADMIN_GATES: Command = Command::fixed("oc get configmap admin-gates -n openshift-config-managed -o yaml");
pub const NODES: Command = Command::fixed("oc get nodes");
pub const MASTERS: Command = Command::fixed("oc get nodes -l node-role.kubernetes.io/master --show-labels");
pub const IMAGE_BUILDS: Command = Command::fixed("oc get machineosbuilds");
pub const HISTORY: Command = Command::fixed("oc get clusterversion version -o jsonpath='{.status.history}'");
pub const OVERRIDES: Command = Command::fixed("oc get clusterversion version -o jsonpath='{.spec.overrides}'");
pub const DESCRIBE_VERSION: Command = Command::fixed("oc describe clusterversion version");
/// A webhook has no object of its own, and its name need not resemble its configuration's.
pub const WEBHOOKS: Command = Command::fixed(
    "oc get validatingwebhookconfigurations,mutatingwebhookconfigurations -o \
     'custom-columns=KIND:.kind,NAME:.metadata.name,WEBHOOKS:.webhooks[*].name,IN:.webhooks[*].clientConfig.service.namespace'",
);

pub const NODE_STATES: Command = Command::fixed(
    "oc get nodes -o \
     'custom-columns=NAME:.metadata.name,STATE:.metadata.annotations.machineconfiguration\\.openshift\\.io/state'",
);
pub const SIGNATURES: Command = Command::fixed("oc get configmaps -n openshift-config-managed --show-labels");

/// A hosted cluster's cluster-version operator runs in its management cluster.
pub fn version_operator(view: &ClusterView) -> Command {
    if view.is_hosted {
        DESCRIBE_VERSION
    } else {
        Command::fixed("oc logs -n openshift-cluster-version deployment/cluster-version-operator --tail=100")
    }
}

/// Pools get a command of their own: with one kind that the cluster lacks, `oc get` prints nothing at all.
pub fn dump(view: &ClusterView) -> Command {
    if view.is_hosted {
        Command::fixed("oc get clusterversion,co,nodes -o json")
    } else {
        Command::fixed("oc get clusterversion,co,nodes -o json; oc get mcp -o json")
    }
}

pub fn describe_operator(name: &str) -> Command {
    if name == UNNAMED {
        Command::fixed("oc get clusteroperators")
    } else {
        reads(format!("oc describe clusteroperator {}", shell_word(name)))
    }
}

pub fn pods_of_operator(view: &ClusterView, name: &str) -> Command {
    Home::of(name, view.operators.levels).map_or_else(|| describe_operator(name), |home| pods_in(&home.namespace()))
}

pub fn pods_in(namespace: &str) -> Command {
    reads(format!("oc get pods -n {} -o wide", shell_word(namespace)))
}

pub fn log_of_operator(view: &ClusterView, name: &str) -> Command {
    let Some(home) = Home::of(name, view.operators.levels) else { return describe_operator(name) };
    reads(format!("oc logs -n {} deployment/{} --all-containers --tail=100", home.namespace(), home.deployment))
}

/// `kind` is as `oc` takes it.
pub fn describe(kind: &str, namespace: &str, name: &str) -> Command {
    reads(format!("oc describe {kind}{} {}", option("-n", namespace), shell_word(name)))
}

pub fn scc(name: &str) -> Command {
    reads(format!("oc get securitycontextconstraints {} -o yaml", shell_word(name)))
}

pub fn log_of_last_run(namespace: &str, pod: &str, container: &str) -> Command {
    reads(format!(
        "oc logs{} {}{} --previous --tail=100",
        option("-n", namespace),
        shell_word(pod),
        option("-c", container)
    ))
}

/// A pasted row may lack its namespace. It was then listed from the current project, where the command works too.
fn option(flag: &str, value: &str) -> String {
    if value.is_empty() { String::new() } else { format!(" {flag} {}", shell_word(value)) }
}

pub fn describe_pool(name: &str) -> Command {
    reads(format!("oc describe machineconfigpool {}", shell_word(name)))
}

pub fn nodes_of_node_pool(name: &str) -> Command {
    reads(format!("oc get nodes -l {NODE_POOL}={}", shell_word(name)))
}

pub fn pause(pool: &str) -> Command {
    set_paused(pool, true)
}

pub fn unpause(pool: &str) -> Command {
    set_paused(pool, false)
}

fn set_paused(pool: &str, paused: bool) -> Command {
    changes(format!(
        r#"oc patch machineconfigpool {} --type merge -p '{{"spec":{{"paused":{paused}}}}}'"#,
        shell_word(pool)
    ))
}

pub fn upgrade_to(release: &str, is_recommended: bool) -> Command {
    let flag = if is_recommended { "" } else { " --allow-not-recommended" };
    changes(format!("oc adm upgrade --to {}{flag}", shell_word(release)))
}

pub fn upgrade_to_image(image: &str) -> Command {
    changes(format!("oc adm upgrade --allow-explicit-upgrade --to-image {}", shell_word(image)))
}

/// For the management cluster. `object` is a kind and a name.
pub fn set_release(object: [&str; 2], image: &str) -> Command {
    let patch = serde_json::json!({"spec": {"release": {"image": image}}}).to_string();
    changes(format!(
        "oc patch {} {} -n NAMESPACE --type merge -p {}",
        object[0],
        shell_word(object[1]),
        shell_word(&patch)
    ))
}

pub fn acknowledge(keys: &[&str]) -> Command {
    let data: serde_json::Value = keys.iter().map(|key| (*key, "true")).collect();
    let patch = serde_json::json!({"data": data}).to_string();
    changes(format!("oc -n openshift-config patch cm admin-acks --type=merge --patch {}", shell_word(&patch)))
}

pub fn set_channel(channel: &str) -> Command {
    changes(format!("oc adm upgrade channel {}", shell_word(channel)))
}

pub fn describe_node(name: &str) -> Command {
    reads(format!("oc describe node {}", shell_word(name)))
}

pub fn pods_on(node: &str) -> Command {
    reads(format!("oc get pods -A --field-selector spec.nodeName={}", shell_word(node)))
}

pub fn daemon_logs(node: &str) -> Command {
    let namespace = "-n openshift-machine-config-operator";
    let pod =
        format!("oc get pods {namespace} -l k8s-app=machine-config-daemon -o name --field-selector spec.nodeName=");
    reads(format!("oc logs {namespace} -c machine-config-daemon --tail=100 $({pod}{})", shell_word(node)))
}

pub fn budgets_in(namespace: &str) -> Command {
    if namespace.is_empty() {
        return Command::fixed("oc get poddisruptionbudgets -A");
    }
    reads(format!("oc get poddisruptionbudgets,pods -n {} -o wide", shell_word(namespace)))
}

/// `key` is `NAME` or `NAMESPACE/NAME`.
pub fn as_yaml(kind: Kind, key: &str) -> Command {
    let object = match key.split_once('/') {
        Some((namespace, name)) => format!("{} -n {}", shell_word(name), shell_word(namespace)),
        None => shell_word(key).into(),
    };
    reads(format!("oc get {} {object} -o yaml", kind.resource()))
}

pub fn conversion_of(definition: &str) -> Command {
    reads(format!("oc get customresourcedefinition {} -o jsonpath='{{.spec.conversion}}'", shell_word(definition)))
}

pub fn list(kind: Kind) -> Command {
    reads(format!("oc get {} -A -o json", kind.resource()))
}
