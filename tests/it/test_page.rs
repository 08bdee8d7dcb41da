//! From `helm install` with `alerts.test=true` to a page, on the real API server, Prometheus and Alertmanager.

use crate::chart::{helm, install, template, token};
use crate::deploy::{Pod, STATES, first, server_with_monitoring};
use crate::support::alertmanager::Alertmanager;
use crate::support::api_server::ADMIN_TOKEN;
use crate::support::cluster::Cluster;
use crate::support::process::{command, succeed, within};
use crate::support::prometheus::Prometheus;
use crate::support::{items, text, yaml};
use serde_json::{Value, json};

/// prometheus-operator's part: an AlertmanagerConfig in Alertmanager's own form. `secret` reads the key of a Secret.
fn converted(value: &Value, secret: &impl Fn(&Value) -> String) -> Value {
    let field = |(name, value): (&String, &Value)| {
        let matchers = || {
            let matcher =
                |each: &Value| format!("{} {} {}", text(&each["name"]), text(&each["matchType"]), each["value"]);
            Value::from_iter(items(value).iter().map(matcher))
        };
        match name.as_str() {
            "matchers" => (name.clone(), matchers()),
            "sourceMatch" | "targetMatch" => (name.replace("Match", "_matchers"), matchers()),
            "apiURL" => ("api_url".into(), secret(value).into()),
            "routingKey" => ("routing_key".into(), secret(value).into()),
            "details" => {
                (name.clone(), items(value).iter().map(|each| (text(&each["key"]), each["value"].clone())).collect())
            }
            _ => {
                let words =
                    name.chars().map(|c| if c.is_uppercase() { format!("_{}", c.to_lowercase()) } else { c.into() });
                (words.collect(), converted(value, secret))
            }
        }
    };
    match value {
        Value::Object(fields) => fields.iter().map(field).collect(),
        Value::Array(all) => all.iter().map(|each| converted(each, secret)).collect(),
        plain => plain.clone(),
    }
}

#[test]
fn the_charts_routing_is_that_of_the_example() {
    need!("helm");
    let objects = template(&["alerts.slack.secretName=url,alerts.pagerduty.secretName=key"]);
    let secret = |selector: &Value| {
        if selector["name"] == "url" { "https://slack.example.com/your-webhook" } else { "your-integration-key" }
            .to_owned()
    };
    let (mut chart, example) =
        (converted(&first(&objects, "AlertmanagerConfig")["spec"], &secret), yaml("alerts/alertmanager.yaml"));
    // Both are Alertmanager's default, or the stock root's, and have to be spelled out in an AlertmanagerConfig.
    chart["receivers"][2]["pagerduty_configs"][0].as_object_mut().unwrap().remove("send_resolved");
    chart["route"].as_object_mut().unwrap().remove("repeat_interval");
    assert_eq!(chart["route"], example["route"]["routes"][0]);
    for list in ["receivers", "inhibit_rules"] {
        assert_eq!(items(&chart[list]), &items(&example[list])[..3]);
    }
}

#[test]
fn a_test_page_arrives_and_an_uninstall_keeps_the_state() {
    need!("etcd", "kube-apiserver", "kubectl", "helm", "prometheus", "alertmanager");
    let server = server_with_monitoring(&Cluster::now_at(0));
    server.define(&[("monitoring.coreos.com", "AlertmanagerConfig")], "Namespaced");
    let settings = [
        "clusterName=east,alerts.test=true,alerts.labels.team=platform",
        "alerts.slack.secretName=slack,alerts.pagerduty.secretName=pagerduty",
    ];
    let installed = install(&server, &settings);
    let pod = Pod::run(&server, &installed, &token(&server, "openshift-upgrade-exporter"));
    let path = "/apis/monitoring.coreos.com/v1beta1/namespaces/upgrade-exporter/alertmanagerconfigs/openshift-upgrade-exporter";
    let alertmanager = Alertmanager::with(|listener| {
        let secret = |selector: &Value| match [text(&selector["name"]), text(&selector["key"])] {
            ["slack", "url"] => listener.to_owned(),
            ["pagerduty", "routingKey"] => "key".to_owned(),
            other => panic!("no such Secret: {other:?}"),
        };
        let mut config = converted(&server.request("GET", path, &Value::Null)["spec"], &secret);
        config["route"] = json!({"receiver": "nobody", "group_by": ["namespace"], "routes": [config["route"]]});
        config
    });

    let targets = json!([{"targets": [pod.exporter.address()], "labels": {"namespace": "upgrade-exporter"}}]);
    let job = json!({"job_name": "any", "scheme": "https", "tls_config": {"ca_file": pod.ca_file()}, "static_configs": targets, "label_value_length_limit": 600});
    let prometheus = Prometheus::with_job(
        first(&installed, "PrometheusRule")["spec"].clone(),
        &job,
        "1s",
        Some(&alertmanager.address),
    );
    within(90, "the test page", || alertmanager.pagerduty().len() == 1 && alertmanager.sent() == ["Test, critical"]);
    let title = "Cluster east: This is a test page from the upgrade exporter.";
    assert_eq!([&alertmanager.slack()[0]["title"], &alertmanager.pagerduty()[0]["payload"]["summary"]], [title; 2]);
    assert_eq!(prometheus.query(r#"count by (team) (ALERTS{alertname="OpenShiftUpgradeTest"})"#, None), ["platform=1"]);
    prometheus.assert_rules_are_healthy();

    let state = || {
        server.request("GET", &format!("{STATES}/openshift-upgrade-exporter-state"), &Value::Null)["binaryData"].take()
    };
    within(30, "the state is saved", || state().is_object());
    pod.stop();
    let (saved, kubeconfig) = (state(), server.kubeconfig("admin", ADMIN_TOKEN));
    let mut uninstall = command("helm");
    uninstall.env_clear().env("HOME", server.folder.path());
    succeed(uninstall.args(["uninstall", "exporter", "--namespace=upgrade-exporter", "--kubeconfig"]).arg(&kubeconfig));
    let notes = succeed(helm("install", &[]).arg("--kubeconfig").arg(&kubeconfig));
    assert!(state() == saved && notes.contains("alerts.test=true"), "{notes}");
}
