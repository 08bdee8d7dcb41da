//! The platform's sentences outside table rows.

use super::{status, text_report};

pub const ADM_UPGRADE: &str = "\
$ oc adm upgrade
Failing=True:

  Reason: ClusterOperatorDegraded
  Message: Cluster operator monitoring is degraded

info: An upgrade is in progress. Unable to apply 4.20.2: wait has exceeded 40 minutes for these operators: monitoring

Upstream is unset, so the cluster will use an appropriate default.
Channel: stable-4.20 (available channels: fast-4.20, stable-4.20)
";

pub const REFUSAL: &str = r#"$ oc adm upgrade
Cluster version is 4.19.14

ReleaseAccepted=False

  Reason: RetrievePayload
  Message: Retrieving payload failed version="4.20.2" image="mirror.example.com/release@sha256:0a1b" failure=The update cannot be verified: unable to verify sha256:0a1b against keyrings: verifier-public-key-redhat
"#;

pub const UPGRADE_STATUS: &str = "\
= Control Plane =
Update to 4.20.2 successfully completed at 2026-03-01T06:00:00Z (duration: 1h5m)

= Worker Upgrade =

WORKER POOL   ASSESSMENT   COMPLETION   STATUS
worker        Degraded     25% (1/4)    3 Available, 0 Progressing, 1 Draining, 1 Degraded

Worker Pool Nodes: worker
NAME      ASSESSMENT   PHASE      VERSION   EST   MESSAGE
rack-b2   Degraded     Draining   4.19.14   ?     failed to drain node: rack-b2 after 1 hour. Please see machine-config-controller logs
rack-b3   Outdated     Pending    4.19.14   ?
";

pub const GATHER_SUMMARY: &str = r#"ClusterID: 00000000-0000-4000-8000-000000000000
ClusterVersion: Updating to "4.20.2" from "4.19.14" for 7 hours: Unable to apply 4.20.2: the cluster operator etcd is degraded
ClusterOperators:
	clusteroperator/etcd is degraded because EtcdMembersDegraded: 2 of 3 members are available, rack-a1 is unhealthy
"#;

pub const DESCRIBED_OPERATOR: &str = "\
Name:         image-registry
Namespace:
Labels:       <none>
API Version:  config.openshift.io/v1
Kind:         ClusterOperator
Status:
  Conditions:
    Last Transition Time:  2026-03-01T09:00:00Z
    Message:               The deployment does not have available replicas
    Reason:                NoReplicasAvailable
    Status:                False
    Type:                  Available
  Versions:
    Name:     operator
    Version:  4.19.14
";

pub const DESCRIBED_POOL: &str = r#"$ oc describe mcp master
Status:
  Conditions:
    Last Transition Time:  2026-03-01T08:00:00Z
    Message:               Node rack-a2 is reporting: "unexpected on-disk state validating against rendered-master-9f: content mismatch for file /etc/chrony.conf"
    Reason:                1 nodes are reporting degraded status on sync
    Status:                True
    Type:                  NodeDegraded
  Degraded Machine Count:  1
  Machine Count:           3
  Ready Machine Count:     0
  Updated Machine Count:   1
"#;

pub const JQ: &str = "\
2026-02-01T00:00:00Z Available True Done applying 4.19.14
2026-03-01T08:00:00Z Failing True Cluster operator console is not available
2026-03-01T07:00:00Z Progressing True Unable to apply 4.20.2: the cluster operator console is not available
";

pub const PODS: &str = "\
version 4.19.14 True True 4h Working towards 4.20.2: 700 of 923 done (75% complete), waiting on ingress
ingress 4.19.14 True True True 9d
$ oc get pods -n openshift-ingress
NAME                     READY   STATUS             RESTARTS      AGE
router-default-7c-aaaa   1/1     Running            0             9d
router-default-8d-bbbb   0/1     CrashLoopBackOff   41 (2m ago)   3h
";

pub const ALL: [&str; 8] =
    [ADM_UPGRADE, REFUSAL, UPGRADE_STATUS, GATHER_SUMMARY, DESCRIBED_OPERATOR, DESCRIBED_POOL, JQ, PODS];

#[test]
fn each_form_gives_its_standing_its_cause_and_its_releases() {
    let expected = [
        "control_plane stalled monitoring; operator_unhealthy monitoring; null 4.20.2",
        "requested refused; release_refused 4.20.2; 4.19.14 4.20.2",
        "workers stalled; node_degraded rack-b2; null 4.20.2",
        "control_plane stalled etcd; operator_unhealthy etcd; 4.19.14 4.20.2",
        "null unknown; operator_unhealthy image-registry; null 4.19.14",
        "null unknown; node_degraded rack-a2; null null",
        "control_plane stalled console; operator_unhealthy console; 4.19.14 4.20.2",
        "control_plane stalled ingress; pod_failing openshift-ingress/router-default-8d-bbbb; 4.19.14 4.20.2",
    ];
    let read = ALL.map(status).map(|report| {
        let [from, target] = ["from", "target"].map(|field| report.0[field].as_str().unwrap_or("null").to_owned());
        format!("{}; {} {}; {from} {target}", report.standing(), report.first("kind"), report.first("subject"))
    });
    assert_eq!(read, expected);
}

#[test]
fn the_stated_reason_is_shown() {
    for (paste, reason) in [
        (DESCRIBED_POOL, "content mismatch for file /etc/chrony.conf"),
        (GATHER_SUMMARY, "rack-a1 is unhealthy"),
        (UPGRADE_STATUS, "failed to drain node"),
        (REFUSAL, "against keyrings"),
    ] {
        assert!(text_report(paste).contains(reason), "{}", text_report(paste));
    }
}

#[test]
fn a_lone_message_is_unknown_and_names_its_suspect() {
    for (message, suspect) in [
        (r#"Node rack-c1 is reporting: "failed to pull the OS image: no route to host""#, "rack-c1"),
        (r#"error when evicting pods/"db-0" -n "shop" (will retry after 5s): Cannot evict pod"#, "db-0"),
        ("EtcdMembersDegraded: 2 of 3 members are available", "etcd"),
        ("Cluster operator storage is degraded", "storage"),
        ("Working towards 4.20.2: 700 of 923 done (75% complete), waiting on dns", "dns"),
        ("router-default-8d-bbbb 0/1 ImagePullBackOff 0 3h", "router-default-8d-bbbb"),
    ] {
        let (report, text) = (status(message), text_report(message));
        assert_eq!(report.verdict(), "unknown", "{message}");
        assert!(report.0["next"].is_string() && text.contains(suspect) && !text.contains(" Cause "), "{text}");
    }
}

#[test]
fn next_is_not_the_command_that_was_pasted() {
    for (paste, pasted) in [
        (REFUSAL, "oc adm upgrade"),
        (DESCRIBED_OPERATOR, "oc describe clusteroperator"),
        (DESCRIBED_POOL, "oc describe machineconfigpool"),
        (PODS, "oc get pods"),
    ] {
        let next = status(paste).0["next"].take();
        assert!(!next.as_str().unwrap().starts_with(pasted), "{next}");
    }
}

#[test]
fn an_old_paste_is_not_aged_against_today() {
    let paste = "2021-05-01T07:00:00Z Progressing True Working towards 4.7.9: 12% complete, waiting on etcd\n";
    let report = crate::support::exporter::run(["status", "-", "-o", "json"], paste).report();
    assert_eq!((&report.0["at"], report.verdict()), (&"2021-05-01T07:00:00Z".into(), "unknown"));
}

#[test]
fn what_is_not_known_is_not_given_as_zero() {
    let old_table = "version 4.1.9 True True 5h Working towards 4.1.11: 88% complete, waiting on machine-config\n\
                     master rendered-master-1 False True True\n";
    let last_operator =
        "version 4.19.14 True True 2h Working towards 4.20.2\nmachine-config 4.19.14 True True False 9d\n";
    for paste in ALL.into_iter().chain([old_table, last_operator]) {
        let text = text_report(paste);
        assert!(!text.contains("0/0") && !text.contains("at least 0%"), "{text}");
    }
    assert_eq!(status(old_table).0["pools"][0]["counted"], false);
}
