//! What a real Alertmanager sends with the example routing.

use crate::support::alertmanager::Alertmanager;
use crate::support::process::{throughout, within};
use crate::support::text;
use serde_json::{Value, json};

fn alert(name: &str, severity: &str, (label, cluster): (&str, &str)) -> Value {
    let labels = json!({"alertname": name, "severity": severity, label: cluster});
    json!({"labels": labels, "annotations": {"summary": format!("{name} {label}={cluster}")}})
}

#[test]
fn it_mutes_only_what_the_same_clusters_upgrade_explains() {
    need!("alertmanager");
    let alertmanager = Alertmanager::start();
    let mut alerts = Vec::new();
    for label in ["cluster", "managed_cluster", "site"] {
        alerts.push(alert("OpenShiftUpgradeInProgress", "info", (label, "a")));
        alerts.push(alert("ClusterOperatorDegraded", "warning", (label, "b")));
    }
    alerts.extend([
        alert("OpenShiftUpgradeStalled", "critical", ("cluster", "a")),
        alert("OpenShiftUpgradeSlow", "warning", ("cluster", "a")),
        alert("ClusterOperatorDegraded", "warning", ("cluster", "a")),
        alert("KubeNodeNotReady", "warning", ("cluster", "a")),
        alert("OpenShiftUpgradeStalled", "critical", ("cluster_name", "a")),
        alert("OpenShiftUpgradeSlow", "warning", ("cluster_name", "b")),
        alert("OpenShiftUpgradeStalled", "critical", ("site", "a")),
        alert("OpenShiftUpgradeStalled", "warning", ("site", "b")),
    ]);
    alertmanager.post(&alerts.into());
    let titles = || {
        let mut titles: Vec<_> = alertmanager.slack().iter().map(|each| text(&each["title"]).to_owned()).collect();
        titles.sort();
        titles
    };
    let expected = [
        "ClusterOperatorDegraded cluster=b",
        "ClusterOperatorDegraded managed_cluster=b",
        "ClusterOperatorDegraded site=b",
        "KubeNodeNotReady cluster=a",
        "OpenShiftUpgradeSlow cluster_name=b",
        "OpenShiftUpgradeStalled cluster=a",
        "OpenShiftUpgradeStalled cluster_name=a",
        "OpenShiftUpgradeStalled site=a",
        "OpenShiftUpgradeStalled site=b",
    ];
    within(30, "the notifications", || titles().len() >= expected.len() && alertmanager.pagerduty().len() == 3);
    throughout(2, "no more", || titles().len() == expected.len());
    assert_eq!(titles(), expected);
}

#[test]
fn every_title_names_the_cluster_and_the_clusters_words_mention_nobody() {
    need!("alertmanager");
    let alertmanager = Alertmanager::start();
    let mut page = alert("OpenShiftUpgradeAny", "critical", ("job", "any"));
    let runbook = "https://wiki.example.com/Any.md";
    page["annotations"] = json!({"cluster": "east", "summary": "It is <gone>.", "description": "<!channel> & *b*", "runbook_url": runbook});
    alertmanager.post(&json!([page]));
    within(30, "both", || alertmanager.slack().len() == 1 && alertmanager.pagerduty().len() == 1);
    let (slack, event) = (&alertmanager.slack()[0], &alertmanager.pagerduty()[0]["payload"]);
    assert_eq!(
        ["title", "text", "title_link", "color"].map(|field| text(&slack[field])),
        ["Cluster east: It is &lt;gone&gt;.", "&lt;!channel&gt; &amp; *b*", runbook, "danger"]
    );
    assert_eq!(
        ["summary", "severity", "source"].map(|field| text(&event[field])),
        ["Cluster east: It is <gone>.", "critical", "east"]
    );
    assert_eq!(event["custom_details"]["firing"], "<!channel> & *b*");
}
