//! Where each operator runs. Its `relatedObjects` cannot say: they list namespaces that it only reads, too.

use crate::model::view::levels::{Levels, MACHINE_CONFIG, VERSION};

const PREFIX: &str = "openshift-";

/// Namespaces are written without `openshift-`.
pub struct Home {
    pub operator: &'static str,
    namespace: &'static str,
    pub deployment: &'static str,
    /// Where its operands run, apart from its own namespace.
    operands: &'static [&'static str],
}

const fn home(
    operator: &'static str,
    namespace: &'static str,
    deployment: &'static str,
    operands: &'static [&'static str],
) -> Home {
    Home { operator, namespace, deployment, operands }
}

/// Of operators that share a namespace, the one with most operands there is first.
const HOMES: &[Home] = &[
    home(VERSION, "cluster-version", "cluster-version-operator", &[]),
    home("config-operator", "config-operator", "openshift-config-operator", &[]),
    home("etcd", "etcd-operator", "etcd-operator", &["etcd"]),
    home("kube-apiserver", "kube-apiserver-operator", "kube-apiserver-operator", &["kube-apiserver"]),
    home(
        "kube-controller-manager",
        "kube-controller-manager-operator",
        "kube-controller-manager-operator",
        &["kube-controller-manager"],
    ),
    home("kube-scheduler", "kube-scheduler-operator", "openshift-kube-scheduler-operator", &["kube-scheduler"]),
    home(
        "cloud-controller-manager",
        "cloud-controller-manager-operator",
        "cluster-cloud-controller-manager-operator",
        &["cloud-controller-manager"],
    ),
    home("machine-api", "machine-api", "machine-api-operator", &[]),
    home("baremetal", "machine-api", "cluster-baremetal-operator", &[]),
    home("cluster-autoscaler", "machine-api", "cluster-autoscaler-operator", &[]),
    home("control-plane-machine-set", "machine-api", "control-plane-machine-set-operator", &[]),
    home("cluster-api", "cluster-api-operator", "capi-operator", &["cluster-api"]),
    home(
        "authentication",
        "authentication-operator",
        "authentication-operator",
        &["authentication", "oauth-apiserver"],
    ),
    home("cloud-credential", "cloud-credential-operator", "cloud-credential-operator", &[]),
    home("console", "console-operator", "console-operator", &["console"]),
    home("storage", "cluster-storage-operator", "cluster-storage-operator", &["cluster-csi-drivers"]),
    home("csi-snapshot-controller", "cluster-storage-operator", "csi-snapshot-controller-operator", &[]),
    home("image-registry", "image-registry", "cluster-image-registry-operator", &[]),
    home("ingress", "ingress-operator", "ingress-operator", &["ingress", "ingress-canary"]),
    home("insights", "insights", "insights-operator", &[]),
    home("marketplace", "marketplace", "marketplace-operator", &[]),
    home(
        "kube-storage-version-migrator",
        "kube-storage-version-migrator-operator",
        "kube-storage-version-migrator-operator",
        &["kube-storage-version-migrator"],
    ),
    home("machine-approver", "cluster-machine-approver", "machine-approver", &[]),
    home("monitoring", "monitoring", "cluster-monitoring-operator", &["user-workload-monitoring"]),
    home("node-tuning", "cluster-node-tuning-operator", "cluster-node-tuning-operator", &[]),
    home("openshift-apiserver", "apiserver-operator", "openshift-apiserver-operator", &["apiserver"]),
    home(
        "openshift-controller-manager",
        "controller-manager-operator",
        "openshift-controller-manager-operator",
        &["controller-manager", "route-controller-manager"],
    ),
    home("openshift-samples", "cluster-samples-operator", "cluster-samples-operator", &[]),
    home("operator-lifecycle-manager", "operator-lifecycle-manager", "olm-operator", &[]),
    home("operator-lifecycle-manager-catalog", "operator-lifecycle-manager", "catalog-operator", &[]),
    home("operator-lifecycle-manager-packageserver", "operator-lifecycle-manager", "package-server-manager", &[]),
    home("service-ca", "service-ca-operator", "service-ca-operator", &["service-ca"]),
    home("olm", "cluster-olm-operator", "cluster-olm-operator", &["catalogd", "operator-controller"]),
    home("dns", "dns-operator", "dns-operator", &["dns"]),
    home(
        "network",
        "network-operator",
        "network-operator",
        &[
            "ovn-kubernetes",
            "sdn",
            "multus",
            "network-node-identity",
            "network-diagnostics",
            "network-console",
            "cloud-network-config-controller",
        ],
    ),
    home(MACHINE_CONFIG, "machine-config-operator", "machine-config-operator", &[]),
];

const CLUSTER_API_BEFORE_4_22: Home = home("cluster-api", "cluster-api", "cluster-capi-operator", &[]);

/// The operands of those that share another's namespace, by how their names begin.
const LODGERS: &[(&str, &str)] = &[
    ("metal3", "baremetal"),
    ("ironic-", "baremetal"),
    ("cluster-autoscaler-", "cluster-autoscaler"),
    ("csi-snapshot-", "csi-snapshot-controller"),
    ("packageserver", "operator-lifecycle-manager-packageserver"),
];

impl Home {
    pub fn of(operator: &str, release: Levels) -> Option<&'static Self> {
        if operator == CLUSTER_API_BEFORE_4_22.operator && release.is_before(22) {
            return Some(&CLUSTER_API_BEFORE_4_22);
        }
        HOMES.iter().find(|home| home.operator == operator)
    }

    /// The home of the operator that a workload or a pod belongs to.
    pub fn owning(namespace: &str, name: &str) -> Option<&'static Self> {
        let namespace = namespace.strip_prefix(PREFIX)?;
        let mut sharing = HOMES.iter().filter(|home| home.namespace == namespace || home.operands.contains(&namespace));
        let claims = |home: &&Home| {
            name.starts_with(home.deployment)
                || LODGERS.iter().any(|(opening, operator)| *operator == home.operator && name.starts_with(opening))
        };
        sharing.clone().find(claims).or(sharing.next())
    }

    pub fn namespace(&self) -> String {
        format!("{PREFIX}{}", self.namespace)
    }

    /// Where a pod is that the operator names without a namespace.
    pub fn operand_namespace(&self) -> String {
        let has_operands_at_home = self.operands.is_empty() || self.operator == "monitoring";
        if has_operands_at_home { self.namespace() } else { format!("{PREFIX}{}", self.operands[0]) }
    }

    /// The operator's own namespace comes first.
    pub fn namespaces(&self) -> impl Iterator<Item = String> {
        [&self.namespace].into_iter().chain(self.operands).map(|namespace| format!("{PREFIX}{namespace}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn cluster_api_moves_in_4_22() {
        let namespace = |release| Home::of("cluster-api", Levels::of(Some(release))).unwrap().namespace();
        assert_eq!(["4.21.3", "4.22.0"].map(namespace), ["openshift-cluster-api", "openshift-cluster-api-operator"]);
    }

    #[test]
    fn each_operator_owns_its_own_deployment_even_in_a_shared_namespace() {
        for home in HOMES {
            assert!(home.operator == VERSION || Levels::of(None).known(home.operator).is_some(), "{}", home.operator);
            assert_eq!(Home::owning(&home.namespace(), home.deployment).unwrap().operator, home.operator);
        }
    }

    #[test]
    fn operands_belong_to_their_operator_and_applications_to_none() {
        let owner = |namespace, name| Home::owning(namespace, name).map(|home| home.operator);
        assert_eq!(owner("openshift-machine-api", "machine-api-controllers-1"), Some("machine-api"));
        assert_eq!(owner("openshift-machine-api", "metal3-1"), Some("baremetal"));
        assert_eq!(owner("openshift-multus", "multus-1"), Some("network"));
        assert_eq!(owner("multus", "multus-1"), None);
    }
}
