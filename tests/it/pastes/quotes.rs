//! Where a quoted message ends, and what the commands and sentences around it say.

use super::{operators, status, text_report};
use crate::support::cluster::{NEW, OLD};
use crate::support::exporter::run;

const WORKING: &str = "Working towards 4.20.2: 700 of 900 done (77% complete)\n\n";
const AT_REST: &str = "$ oc adm upgrade\nCluster version is 4.19.14\n\n";

#[test]
fn a_message_in_inline_code_ends_with_its_closing_mark() {
    let message = "StaticPodsDegraded: pod/kube-scheduler-master-0 is waiting";
    for (open, close) in [("`", "`"), ("{{", "}}"), ("<code>", "</code>")] {
        let text = text_report(&format!("{WORKING}It says {open}{message}{close} but etcd looks fine."));
        assert!(text.contains("is waiting") && !text.contains("looks fine"), "{text}");
    }
}

#[test]
fn a_quoted_string_and_an_eviction_error_end_before_what_follows() {
    let yaml = "$ oc get co/machine-config -o yaml extension: lastSyncError: 'pool master has not progressed to latest \
                configuration, retrying' worker: all 3 nodes are fine";
    let eviction = "error when evicting pods/\"db-0\" -n \"shop\" (will retry after 5s): Cannot evict pod as it would \
                    violate the pod's disruption budget. Closing this ticket.";
    for (paste, quoted, remark) in [(yaml, "retrying", "nodes are fine"), (eviction, "Cannot evict", "Closing")] {
        let text = text_report(&format!("{WORKING}{paste}"));
        assert!(text.contains(quoted) && !text.contains(remark), "{text}");
    }
}

#[test]
fn a_word_of_a_message_is_not_taken_for_a_key() {
    for word in ["versions:", "status:", "conditions:", "channel:"] {
        let paste =
            format!("{AT_REST}Upgradeable=False\n\n  Reason: Odd\n  Message: Check these {word} The widget is old\n");
        let text = run(["preflight", "-"], paste).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(text.contains("The widget is old"), "{word} {text}");
    }
}

#[test]
fn the_sentence_for_upgradeable_false_is_read_alone_in_either_wording() {
    for verb in ["should not", "cannot"] {
        let paste =
            format!("Cluster operator storage {verb} be upgraded between minor versions: The driver is too old.");
        let outcome = run(["preflight", "-", "-o", "json"], paste);
        assert!(
            outcome.stdout.contains("not_upgradeable") && outcome.stdout.contains("driver is too old"),
            "{}",
            outcome.stdout
        );
    }
}

#[test]
fn a_request_is_read_in_each_wording_until_the_cluster_moves_on() {
    let image = format!("mirror.example.com/release@sha256:{}", "a".repeat(64));
    let lines = [
        format!("Requested update to release image {image}"),
        format!("Updating to release image {image}"),
        format!("Updating to latest version {NEW}"),
        format!("Updating to {NEW}"),
    ];
    for line in lines {
        let paste = format!("{AT_REST}$ oc adm upgrade --to-latest\n{line}\n");
        assert!(status(&paste).standing().starts_with("requested"), "{line}");
        let later = format!("{paste}$ oc adm upgrade\nCluster version is {NEW}\n");
        assert_eq!(status(&later).standing(), "idle ok", "{line}");
    }
    let remark =
        format!("version {OLD} True False 9d Cluster version is {OLD}\n\nUpdating to {NEW} is planned for May.");
    assert_eq!(status(&remark).standing(), "idle ok");
}

#[test]
fn a_drain_that_fails_in_a_log_is_not_a_degraded_node() {
    let report =
        status("node worker-1: Drain failed. Waiting 1 minute then retrying. Error message from drain: timed out");
    assert_eq!(report.subjects("node_slow"), ["worker-1"]);
    assert!(report.subjects("node_degraded").is_empty());
    assert!(report.first("next").contains("spec.nodeName=worker-1"), "{}", report.first("next"));
}

#[test]
fn pools_without_operators_keep_their_counts_or_are_unknown() {
    let pools =
        "master rendered-master-1 False True False 3 2 2 0 9d\nworker rendered-worker-1 False True False 5 1 1 0 9d\n";
    let node = |name, kubelet| format!("{name} Ready control-plane,master 9d {kubelet}\n");
    let nodes = node("master-0", "v1.33.5") + &node("master-1", "v1.33.5") + &node("master-2", "v1.32.8");
    assert!(text_report(&format!("{WORKING}{pools}{nodes}")).contains("master 2/3, worker 1/5"));
    assert!(text_report(&format!("{WORKING}{pools}")).contains("master unknown, worker unknown"));
}

#[test]
fn a_table_from_before_the_end_is_the_past_although_the_status_said_done_too_early() {
    let row = |version| format!("version {version} True False 5m Cluster version is {NEW}\n");
    let paste = format!("{}$ oc adm upgrade\nCluster version is {NEW}\n{}{}", row(OLD), operators(OLD, &[]), row(NEW));
    let report = status(&paste);
    assert_eq!(report.standing(), "idle ok");
    assert!(report.operators("ignored").is_empty());
}

#[test]
fn a_rows_age_outweighs_a_timestamp_when_nothing_dates_the_paste() {
    let table = operators(NEW, &["machine-config 4.19.14 False True True 6h"]);
    let described = "$ oc get co machine-config -o yaml\n  - lastTransitionTime: \"2020-01-01T10:00:00Z\"\n    status: \"False\"\n    type: Available\n";
    assert_eq!(run(["status", "-", "-o", "json"], table + described).report().verdict(), "stalled");
}

#[test]
fn an_operator_with_no_version_and_no_message_does_not_lead() {
    let rows =
        ["ingress 4.19.14 True False False 9d", "marketplace False False False 9h", "dns 4.19.14 True False False 9d"];
    assert_eq!(status(&operators(NEW, &rows)).first("subject"), "ingress");
}
