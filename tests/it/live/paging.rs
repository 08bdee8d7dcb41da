//! kube-apiserver → exporter → Prometheus → Alertmanager → Slack and PagerDuty.

use crate::support::alertmanager::Alertmanager;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::Cluster;
use crate::support::exporter::{Exporter, binary};
use crate::support::process::{free_port, throughout, within};
use crate::support::prometheus::Prometheus;
use crate::support::text;
use serde_json::json;

#[test]
fn of_two_clusters_the_stalled_one_pages_once_and_resolves_and_the_healthy_one_is_silent() {
    need!("etcd", "kube-apiserver", "prometheus", "alertmanager");
    let mut stalled = Cluster::now_at(120);
    let mut server = ApiServer::holding(stalled.stick_on_ingress());
    let healthy = ApiServer::holding(
        Cluster::now_at(12).reach_masters(10).pick("master-0", 11).set("etcd", "Degraded", "True", 11),
    );
    let exporters = [("east", &server), ("east", &server), ("west", &healthy)]
        .map(|(name, server)| (name, server.serve(ADMIN_TOKEN, &[])));

    let alertmanager = Alertmanager::start();
    let targets: Vec<_> =
        exporters.iter().map(|(name, exporter)| (exporter.address(), json!({"cluster": name}))).collect();
    let prometheus = Prometheus::scraping(&targets, "1s", Some(&alertmanager.address));
    within(90, "a page arrives", || !alertmanager.pagerduty().is_empty() && !alertmanager.sent().is_empty());
    throughout(10, "it is the only one", || {
        alertmanager.pagerduty().len() == 1 && alertmanager.sent() == ["Stalled, critical"]
    });
    let message = &alertmanager.slack()[0];
    assert_eq!(message["title"], "Cluster east: Upgrade to 4.20.2 has stalled on ingress (no progress)");
    let body = text(&message["text"]);
    assert!(
        body.starts_with("Last progress 1h 5") && body.contains("-n openshift-ingress-operator -o wide` Remedy: "),
        "{body}"
    );
    let of_west = r#"count by (alertname) (ALERTS{cluster="west"})"#;
    within(30, "the other is only in progress", || prometheus.query(of_west, None) == ["OpenShiftUpgradeInProgress=1"]);

    server.apply(stalled.update("ingress", 120));
    within(90, "the page resolves", || alertmanager.pagerduty().len() == 2 && alertmanager.sent().len() == 2);
    assert_eq!(alertmanager.pagerduty()[1]["event_action"], "resolve");
    assert!(text(&alertmanager.slack()[1]["title"]).starts_with("Resolved: Cluster east"));
    prometheus.assert_rules_are_healthy();
}

/// The drain stays 26 minutes old. An exporter with shorter limits takes over, in place of time passing.
#[test]
fn a_stall_that_begins_as_a_blocked_drain_gives_one_ticket_and_one_page() {
    need!("etcd", "kube-apiserver", "prometheus", "alertmanager");
    let mut cluster = Cluster::now_at(67);
    cluster.reach_masters(40).pick("master-0", 41).add_pod("db", "master-0");
    cluster.finish("worker-0", 50).finish("worker-1", 60);
    cluster.add_budget("db", "db", 0);
    let server = ApiServer::holding(&cluster);
    let (address, kubeconfig) = (format!("127.0.0.1:{}", free_port()), server.kubeconfig("exporter", ADMIN_TOKEN));
    let serve = |limits: &[&str]| {
        Exporter::spawn(binary().args(["serve", "--listen", &address, "--kubeconfig"]).arg(&kubeconfig).args(limits))
    };
    let alertmanager = Alertmanager::start();
    let exporter = serve(&["--slow-after", "40m"]);
    let prometheus = Prometheus::scraping(&[(&address, json!({"cluster": "east"}))], "1s", Some(&alertmanager.address));
    let ticket = "DrainBlocked, warning";
    within(90, "the ticket", || alertmanager.sent() == [ticket]);
    let description = alertmanager.slack()[0].to_string();
    assert!(
        description.contains("The drain of node master-0 has been held up for 2") && description.contains("-n shop"),
        "{description}"
    );

    drop(exporter);
    let exporter = serve(&["--slow-after", "20m"]);
    let slow = r#"count(ALERTS{alertname="OpenShiftUpgradeSlow", alertstate="firing"})"#;
    within(90, "Slow fires", || !prometheus.query(slow, None).is_empty());
    throughout(8, "Slow is muted", || alertmanager.sent() == [ticket]);

    drop(exporter);
    let _exporter = serve(&["--slow-after", "20m", "--stall-after", "25m"]);
    within(90, "the page", || alertmanager.sent().len() > 1);
    throughout(8, "nothing else", || alertmanager.sent() == [ticket, "Stalled, critical"]);
    assert_eq!(alertmanager.pagerduty().len(), 1);
    let chain = "machine-config → pool master → node master-0 → PDB shop/db";
    assert!(text(&alertmanager.slack()[1]["text"]).contains(chain));
}
