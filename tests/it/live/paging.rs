//! kube-apiserver → exporter → Prometheus → Alertmanager → a webhook.

use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::Cluster;
use crate::support::process::{Process, command, free_port, throughout, within};
use crate::support::prometheus::Prometheus;
use crate::support::{http, items, text, yaml};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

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

    let received: Arc<Mutex<Vec<Value>>> = Arc::default();
    let inbox = Arc::clone(&received);
    let webhook = http::serve(move |_, body, stream| {
        inbox.lock().unwrap().push(serde_json::from_str(body).unwrap());
        http::respond(stream, 200, "", "");
    });
    let mut config = yaml("alerts/alertmanager.yaml");
    for receiver in
        config["receivers"].as_array_mut().unwrap().iter_mut().filter(|receiver| receiver["name"] != "nobody")
    {
        receiver["webhook_configs"][0]["url"] = webhook.clone().into();
    }
    for route in ["/route", "/route/routes/1"] {
        let route = config.pointer_mut(route).unwrap();
        (route["group_wait"], route["group_interval"]) = ("1s".into(), "2s".into());
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    let address = format!("127.0.0.1:{}", free_port());
    let flags = [
        "--config.file=config.json",
        "--storage.path=data",
        "--cluster.listen-address=",
        "--web.listen-address",
        &address,
    ];
    let _alertmanager = Process::spawn(command("alertmanager").current_dir(&folder).args(flags));

    let targets: Vec<_> =
        exporters.iter().map(|(name, exporter)| (exporter.address(), json!({"cluster": name}))).collect();
    let prometheus = Prometheus::scraping(&targets, "1s", Some(&address));
    // With `for` cut to seconds, the rule for an exporter never seen can fire before the first scrape.
    let notifications = || -> Vec<Value> {
        received.lock().unwrap().iter().filter(|sent| sent["groupLabels"]["cluster"].is_string()).cloned().collect()
    };
    within(90, "a page arrives", || !notifications().is_empty());
    throughout(20, "it is the only notification", || notifications().len() == 1);
    let page = &notifications()[0];
    let [alert] = items(&page["alerts"]) else { panic!("{page}") };
    assert_eq!(page["receiver"], "pager");
    assert_eq!(
        alert["labels"],
        json!({"alertname": "OpenShiftUpgradeStalled", "cluster": "east", "job": "any", "severity": "critical"})
    );
    let description = text(&alert["annotations"]["description"]);
    assert!(
        description.contains("to 4.20.2 has stalled, with no progress for 1h 5")
            && description.contains("operator ingress."),
        "{description}"
    );
    assert_eq!(
        prometheus.query(r#"count by (alertname) (ALERTS{cluster="west"})"#, None),
        ["OpenShiftUpgradeInProgress=1"]
    );

    server.apply(stalled.update("ingress", 120));
    within(90, "the page resolves", || notifications().len() == 2);
    assert_eq!(notifications()[1]["status"], "resolved");
    prometheus.assert_rules_are_healthy();
}
