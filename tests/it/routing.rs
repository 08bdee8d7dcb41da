//! What a real Alertmanager sends with the example routing.

use crate::support::alertmanager::Alertmanager;
use crate::support::process::{throughout, within};
use crate::support::{items, text, yaml};
use itertools::Itertools;
use serde_json::{Value, json};

fn alert(name: &str, severity: &str, (label, cluster): (&str, &str)) -> Value {
    let labels = json!({"alertname": name, "severity": severity, label: cluster});
    json!({"labels": labels, "annotations": {"summary": format!("{name} {label}={cluster}")}})
}

/// OpenShift's stock configuration, with its receivers filled in, and the example merged into it as its comment says.
fn merged_into_stock(listener: &str) -> Value {
    let example = yaml("alerts/alertmanager.yaml");
    let is_ours = |receiver: &&Value| text(&receiver["name"]).starts_with(char::is_lowercase);
    let ours = items(&example["receivers"]).iter().filter(is_ours).map(|receiver| {
        serde_json::from_str(&receiver.to_string().replace("https://slack.example.com/your-webhook", listener)).unwrap()
    });
    let stock =
        ["Default", "Watchdog", "Critical"].map(|name| json!({"name": name, "webhook_configs": [{"url": listener}]}));
    let routes = json!([
        example["route"]["routes"][0],
        {"matchers": ["alertname = Watchdog"], "receiver": "Watchdog"},
        {"matchers": ["severity = critical"], "receiver": "Critical"},
    ]);
    json!({
        "route": {"receiver": "Default", "group_by": ["namespace"], "routes": routes},
        "inhibit_rules": example["inhibit_rules"],
        "receivers": Value::from_iter(stock.into_iter().chain(ours)),
    })
}

#[test]
fn merged_into_the_stock_configuration_it_keeps_clusters_apart_and_leaves_other_alerts_alone() {
    need!("alertmanager");
    let alertmanager = Alertmanager::with(merged_into_stock);
    let mut alerts = [
        alert("OpenShiftUpgradeStalled", "critical", ("cluster", "a")),
        alert("OpenShiftUpgradeStalled", "critical", ("cluster", "b")),
        alert("OpenShiftUpgradeStalled", "warning", ("cluster", "c")),
        alert("etcdMembersDown", "critical", ("cluster", "a")),
        alert("etcdMembersDown", "warning", ("cluster", "a")),
        alert("KubeNodeNotReady", "warning", ("cluster", "a")),
    ];
    alerts.iter_mut().for_each(|alert| alert["labels"]["namespace"] = "one".into());
    alertmanager.post(&json!(alerts));
    let counts = || [alertmanager.pagerduty().len(), alertmanager.slack().len(), alertmanager.webhooks().len()];
    within(30, "the notifications", || counts() == [2, 3, 2]);
    throughout(2, "no more", || counts() == [2, 3, 2]);
    let summaries = alertmanager.pagerduty().into_iter().map(|event| text(&event["payload"]["summary"]).to_owned());
    assert_eq!(
        summaries.sorted().collect_vec(),
        ["OpenShiftUpgradeStalled cluster=a", "OpenShiftUpgradeStalled cluster=b"]
    );
    assert_eq!(
        alertmanager.webhooks().into_iter().sorted().collect_vec(),
        ["Critical etcdMembersDown", "Default KubeNodeNotReady"]
    );
}

#[test]
fn it_mutes_only_what_the_same_clusters_upgrade_explains() {
    need!("alertmanager");
    let alertmanager = Alertmanager::with(|listener| {
        let mut config = merged_into_stock(listener);
        // So that the platform's alerts show here too, one by one.
        (config["route"]["receiver"], config["route"]["group_by"]) = ("tickets".into(), json!(["..."]));
        config
    });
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
        alert("OpenShiftUpgradeStalled", "critical", ("site", "b")),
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
    within(30, "the notifications", || titles().len() >= expected.len() && alertmanager.pagerduty().len() == 4);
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
