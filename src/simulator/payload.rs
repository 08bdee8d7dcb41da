//! The operators of a release, in run-level order. Times follow one real 4.20 upgrade, and not the model's shares.

use super::plan::Plan;

pub const MACHINE_CONFIG: &str = "machine-config";

/// How an operator shows its work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// It never goes Progressing.
    Quiet,
    Plain,
    StaticPods,
    /// Its own version moves early, and its operand's at the end.
    ApiServer,
    Dns,
    Network,
    MachineConfig,
}

#[derive(Clone, Copy, Debug)]
pub struct Component {
    pub name: &'static str,
    pub level: u8,
    /// network and dns go by the plan's pace instead, and machine-config by the masters.
    pub minutes: f64,
    pub style: Style,
}

const ALL: &[(&str, u8, f64, Style)] = &[
    ("config-operator", 10, 1.0, Style::Plain),
    ("etcd", 20, 7.0, Style::StaticPods),
    ("kube-apiserver", 20, 28.0, Style::StaticPods),
    ("kube-controller-manager", 25, 5.0, Style::StaticPods),
    ("kube-scheduler", 25, 6.0, Style::Quiet),
    ("cloud-controller-manager", 26, 2.0, Style::Quiet),
    ("control-plane-machine-set", 30, 1.5, Style::Plain),
    ("machine-api", 30, 5.0, Style::Plain),
    ("authentication", 50, 7.5, Style::Plain),
    ("cloud-credential", 50, 1.5, Style::Quiet),
    ("cluster-autoscaler", 50, 2.0, Style::Quiet),
    ("console", 50, 9.0, Style::Plain),
    ("csi-snapshot-controller", 50, 1.5, Style::Plain),
    ("image-registry", 50, 5.5, Style::Plain),
    ("ingress", 50, 6.5, Style::Plain),
    ("insights", 50, 1.0, Style::Quiet),
    ("kube-storage-version-migrator", 50, 2.5, Style::Plain),
    ("machine-approver", 50, 1.0, Style::Plain),
    ("marketplace", 50, 2.0, Style::Quiet),
    ("monitoring", 50, 8.5, Style::Plain),
    ("node-tuning", 50, 3.0, Style::Plain),
    ("openshift-apiserver", 50, 10.0, Style::ApiServer),
    ("openshift-controller-manager", 50, 4.0, Style::Plain),
    ("openshift-samples", 50, 1.5, Style::Quiet),
    ("operator-lifecycle-manager", 50, 2.0, Style::Quiet),
    ("operator-lifecycle-manager-catalog", 50, 3.0, Style::Plain),
    ("operator-lifecycle-manager-packageserver", 50, 4.5, Style::Plain),
    ("service-ca", 50, 2.5, Style::Plain),
    ("storage", 50, 6.0, Style::Plain),
    ("olm", 51, 1.0, Style::Quiet),
    ("dns", 70, 0.0, Style::Dns),
    ("network", 70, 0.0, Style::Network),
    (MACHINE_CONFIG, 80, 0.0, Style::MachineConfig),
];

const NOT_ON_HOSTED: [&str; 11] = [
    "config-operator",
    "etcd",
    "cloud-controller-manager",
    "control-plane-machine-set",
    "machine-api",
    "authentication",
    "cloud-credential",
    "cluster-autoscaler",
    "machine-approver",
    "marketplace",
    MACHINE_CONFIG,
];

pub fn components(plan: &Plan) -> Vec<Component> {
    let minor = plan.release.minor;
    let is_shipped = |name: &str| match name {
        _ if plan.masters == 0 && NOT_ON_HOSTED.contains(&name) => false,
        "olm" => minor >= 18,
        "control-plane-machine-set" => minor >= 12,
        _ => true,
    };
    let level = |name: &str, usual: u8| match name {
        "config-operator" if minor < 14 => 30,
        "control-plane-machine-set" if minor < 14 => 31,
        "etcd" if minor < 10 => 12,
        "openshift-apiserver" if minor < 10 => 30,
        "kube-storage-version-migrator" if minor < 10 => 40,
        _ => usual,
    };
    let shipped = ALL.iter().filter(|(name, ..)| is_shipped(name));
    let mut components: Vec<_> = shipped
        .map(|&(name, usual, minutes, style)| Component { name, level: level(name, usual), minutes, style })
        .collect();
    components.extend(plan.stranger.map(|level| Component {
        name: "novel-service",
        level,
        minutes: 4.0,
        style: Style::Plain,
    }));
    components.sort_by_key(|component| component.level);
    components
}
