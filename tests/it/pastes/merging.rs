//! What pieces of evidence add up to.

use super::{operators, status, text_report};
use crate::files::to_yaml;
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::run;

#[test]
fn only_a_whole_and_healthy_list_on_one_version_is_ok_without_a_cluster_version() {
    assert_eq!(status(&operators(NEW, &[])).standing(), "idle ok");
    for paste in [
        operators(NEW, &["ingress 4.20.2 True False True 9d"]),
        operators(NEW, &["console 4.20.2 False False False 2h"]),
        operators(NEW, &["network 4.20.2 True True False 9d"]),
        operators(NEW, &[]) + "worker rendered-worker-1 False True True 3 0 0 1 9d\n",
        "dns 4.20.2 True False False 9d\nnetwork 4.20.2 True False False 9d\n".into(),
        "worker rendered-worker-1 True False False 3 3 3 0 9d\n".into(),
    ] {
        assert_eq!(status(&paste).verdict(), "unknown", "{paste}");
    }
}

#[test]
fn an_operators_own_words_or_the_masters_kubelets_show_an_upgrade() {
    let by_message = status("machine-config 4.19.14 True True False 9d Working towards 4.20.2\n");
    assert_eq!(
        (by_message.standing().as_str(), &by_message.0["target"]),
        ("control_plane unknown machine-config", &NEW.into())
    );
    let by_kubelets = status("m-0 Ready master 9d v1.33.5\nm-1 NotReady,SchedulingDisabled master 9d v1.32.9\n");
    assert_eq!((by_kubelets.0["phase"].as_str(), by_kubelets.first("subject")), (Some("control_plane"), "m-1"));
}

#[test]
fn one_operators_yaml_adds_to_the_rows_beside_it_and_in_another_file() {
    let mut cluster = Cluster::new();
    cluster.degraded("ingress", "no router can be placed", 20);
    let yaml = to_yaml(cluster.object("ClusterOperator", "ingress"));
    let rows = operators(NEW, &["ingress 4.19.14 True True False 9d", "machine-config 4.19.14 True False False 9d"]);
    let together = status(&format!("{rows}$ oc get co ingress -o yaml\n{yaml}"));
    assert_eq!(together.operators("updated").len(), 11);
    assert!(together.first("message").contains("no router can be placed"), "{together:?}");

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("1.txt"), rows).unwrap();
    std::fs::write(folder.path().join("2.yaml"), yaml).unwrap();
    let apart = run(["status", folder.path().to_str().unwrap(), "-o", "json", "--at", "2026-03-01T12:00:00Z"], "");
    assert_eq!(apart.report(), together);
}

#[test]
fn a_failure_from_a_log_goes_to_the_only_node_that_it_can_be_of() {
    let paste = "master rendered-master-1 False True True 3 1 1 1 9d\n\
                 m-0 Ready master 9d v1.33.5\n\
                 m-1 Ready,SchedulingDisabled master 9d v1.32.9\n\n\
                 E0301 09:00:00.1 2211 writer.go:226] Marking Degraded due to: no space left on device\n";
    let report = status(paste);
    assert_eq!(report.subjects("node_degraded"), ["m-1"]);
    assert!(report.first("message").contains("no space left on device"));
}

#[test]
fn a_likely_victim_is_a_suspect_and_not_the_cause() {
    let paste = "version 4.19.14 True True 5h Unable to apply 4.20.2: the cluster operator console is degraded\n\
                 console 4.20.2 True False True 9d RouteHealthDegraded: the route is not admitted\n";
    assert_eq!(status(paste).0["causeIsSuspect"], true);
    assert!(text_report(paste).contains("Suspect "));
}
