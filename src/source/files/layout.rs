//! Which files of a folder or an archive can matter, told from their paths.

use crate::resource::Kind;
use crate::resource::admin_gates::{ACKS, GATES};
use jiff::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Cluster-scoped objects in a must-gather.
    Gathered,
    /// Budgets, virtual machines and admin gates in a must-gather, which matter at rest too.
    Readiness,
    /// Pods or the cluster-version operator's Lease in a must-gather.
    Workload,
    /// The machine-config controller's log in a must-gather.
    DrainLog,
    Timestamp,
    /// Anything else in a must-gather's resource folders.
    GatheredNoise,
    /// Objects in an Insights archive.
    Insights,
    /// Pods or budgets in an Insights archive.
    InsightsWorkload,
    /// A file that someone saved, which may hold anything.
    Loose,
    /// An archive within the folder or archive, which is not opened.
    Archive,
    Noise,
}

pub fn role(path: &str) -> Role {
    let path = path.to_ascii_lowercase();
    let path = [".gz", ".xz", ".bz2", ".zst"].iter().find_map(|suffix| path.strip_suffix(suffix)).unwrap_or(&path);
    let (stem, extension) =
        path.rsplit_once('.').filter(|(_, extension)| !extension.contains(['/', '\\'])).unwrap_or((path, ""));
    let parts: Vec<&str> = stem.split(['/', '\\']).collect();
    let is_document = matches!(extension, "yaml" | "yml" | "json");
    let below = |folder| parts.iter().position(|part| *part == folder).map(|index| &parts[index + 1..]);

    // macOS archives carry a binary `._NAME` beside each file.
    if parts.iter().any(|part| part.starts_with("._") || matches!(*part, "__macosx" | ".git")) {
        return Role::Noise;
    }
    if let Some(rest) = below("cluster-scoped-resources") {
        let wanted = |group: &str, resource: &str| {
            let of_group = |kind: &Kind| kind.api_version().split_once('/').map_or("core", |(group, _)| group) == group;
            Kind::watched().chain([Kind::KubeApiServer]).filter(of_group).any(|kind| kind.resource() == resource)
        };
        return match rest {
            [group, resource] | [group, resource, _] if is_document && wanted(group, resource) => Role::Gathered,
            _ => Role::GatheredNoise,
        };
    }
    match (below("namespaces").unwrap_or_default(), &parts[..]) {
        ([_, "core", "pods", ..], _) if is_document => Role::Workload,
        // Insights keeps logs in a pod's folder too.
        ([_, "pods", pod, file], _) if is_document && pod == file => Role::Workload,
        ([_, "policy", "poddisruptionbudgets", ..] | [_, "kubevirt.io", "virtualmachineinstances", ..], _) if is_document => Role::Readiness,
        ([namespace, "core", "configmaps", name], _) if is_document && [GATES, ACKS].contains(&[namespace, name]) => Role::Readiness,
(["openshift-cluster-version", "coordination.k8s.io", "leases", ..], _) if is_document => Role::Workload,
        (["openshift-machine-config-operator", "pods", _, "machine-config-controller", .., "logs", "current"], _) => {
            Role::DrainLog
        }
        ([_, _, ..], _) => Role::GatheredNoise,
        (_, [.., "timestamp"]) if extension.is_empty() => Role::Timestamp,
        (_, [.., "config", "version"] | [.., "config", "clusteroperator" | "node" | "machineconfigpools", _])
            // Early archives have no extensions, and a node's name may seem to.
            if extension == "json" || !(is_document || matches!(extension, "txt" | "log")) =>
        {
            Role::Insights
        }
        (_, [.., "config", "pod" | "pdbs", _, _]) if extension == "json" => Role::InsightsWorkload,
        _ if is_document || matches!(extension, "txt" | "out" | "md" | "") => Role::Loose,
        _ if matches!(extension, "tar" | "tgz" | "txz" | "tbz2" | "zip" | "7z" | "rar") => Role::Archive,
        _ => Role::Noise,
    }
}

/// A line of a must-gather's `timestamp` file, such as `2024-02-27 16:16:13.123 +0100 CET m=+0.2`.
pub fn gather_time(line: &str) -> Option<Timestamp> {
    let mut words = line.split_whitespace();
    format!("{}T{}{}", words.next()?, words.next()?, words.next()?).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_can_matter_is_picked_from_a_must_gather() {
        for (path, expected) in [
            ("cluster-scoped-resources/config.openshift.io/clusterversions.yaml", Role::Gathered),
            ("cluster-scoped-resources/core/nodes/ip-10-0-0-1.ec2.internal.yaml", Role::Gathered),
            ("cluster-scoped-resources/config.openshift.io/nodes.yaml", Role::GatheredNoise),
            (
                "cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigs/00-master.yaml",
                Role::GatheredNoise,
            ),
            ("namespaces/shop/core/pods.yaml", Role::Workload),
            ("namespaces/shop/pods/db-0/db-0.yaml", Role::Workload),
            ("namespaces/shop/policy/poddisruptionbudgets/db.yaml", Role::Readiness),
            ("namespaces/shop/core/secrets.yaml", Role::GatheredNoise),
            ("namespaces/shop/core/secrets/pull.yaml", Role::GatheredNoise),
            ("namespaces/policy/core/secrets/pull.yaml", Role::GatheredNoise),
            ("namespaces/shop/pods/db-0/db/db/logs/current.log", Role::GatheredNoise),
            ("namespaces/shop/pods/virt-launcher-a/virt-launcher.json", Role::GatheredNoise),
            ("config/version", Role::Insights),
            ("config/node/ip-10-0-0-1.ec2.internal", Role::Insights),
            ("timestamp", Role::Timestamp),
            ("._timestamp", Role::Noise),
        ] {
            assert_eq!(role(&format!("must-gather.local.1/image.sha256-0/{path}")), expected, "{path}");
        }
    }

    #[test]
    fn the_gather_time_honours_its_zone() {
        assert_eq!(gather_time("2024-02-27 21:46:13.5 +0530 IST m=+0.2"), "2024-02-27T16:16:13.5Z".parse().ok());
    }
}
