//! Run levels: the order in which a release updates its operators. No API object exposes them.

pub const MACHINE_CONFIG: &str = "machine-config";
/// The name that the cluster-version operator goes by among the others.
pub const VERSION: &str = "version";
pub const DEFAULT_LEVEL: u8 = 50;

/// The run levels of one target release.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Levels {
    release: (u64, u64),
}

impl Levels {
    /// A target whose version is unknown is taken for a current release.
    pub fn of(target: Option<&str>) -> Self {
        Self { release: target.and_then(crate::version::parse).map_or((u64::MAX, 0), |v| (v.major, v.minor)) }
    }

    pub fn is_before(self, minor: u64) -> bool {
        self.release < (4, minor)
    }

    pub fn level(self, operator: &str) -> u8 {
        self.known(operator).unwrap_or(DEFAULT_LEVEL)
    }

    /// The level of an operator that some release is known to ship.
    pub fn known(self, operator: &str) -> Option<u8> {
        let before = |minor| self.is_before(minor);
        Some(match operator {
            "config-operator" if before(14) => 30,
            "config-operator" => 10,
            "etcd" if before(10) => 12,
            "etcd" | "kube-apiserver" => 20,
            "kube-controller-manager" | "kube-scheduler" => 25,
            "cloud-controller-manager" => 26,
            "control-plane-machine-set" if before(14) => 31,
            "machine-api" | "cluster-api" | "control-plane-machine-set" => 30,
            "openshift-apiserver" if before(10) => 30,
            "baremetal" => 31,
            "kube-storage-version-migrator" if before(10) => 40,
            "authentication"
            | "cloud-credential"
            | "cluster-autoscaler"
            | "console"
            | "csi-snapshot-controller"
            | "image-registry"
            | "ingress"
            | "insights"
            | "kube-storage-version-migrator"
            | "machine-approver"
            | "marketplace"
            | "monitoring"
            | "node-tuning"
            | "openshift-apiserver"
            | "openshift-controller-manager"
            | "openshift-samples"
            | "operator-lifecycle-manager"
            | "operator-lifecycle-manager-catalog"
            | "operator-lifecycle-manager-packageserver"
            | "platform-operators-aggregated"
            | "service-ca"
            | "service-catalog-apiserver"
            | "service-catalog-controller-manager"
            | "storage" => DEFAULT_LEVEL,
            "olm" => 51,
            "dns" | "network" => 70,
            MACHINE_CONFIG => 80,
            _ => return None,
        })
    }
}

/// Operators that go Progressing whenever a node comes or goes, so that their times say nothing about an upgrade.
pub fn blinks(operator: &str) -> bool {
    matches!(
        operator,
        "cluster-autoscaler"
            | "console"
            | "control-plane-machine-set"
            | "csi-snapshot-controller"
            | "dns"
            | "image-registry"
            | "ingress"
            | "kube-storage-version-migrator"
            | "network"
            | "node-tuning"
            | "olm"
            | "openshift-controller-manager"
            | "operator-lifecycle-manager-packageserver"
            | "service-ca"
            | "storage"
    )
}

pub fn is_networking(operator: &str) -> bool {
    matches!(operator, "dns" | "network")
}
