//! The Helm chart: equal to the kustomization, and installed and upgraded on the real API server.

use crate::deploy::{
    COMPONENTS, Pod, STATES, WITHDRAWALS, assert_runs, copy_with, first, kustomize, server_with_monitoring,
};
use crate::support::alertmanager::Alertmanager;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::Cluster;
use crate::support::process::{command, succeed, throughout, within};
use crate::support::prometheus::Prometheus;
use crate::support::{items, read, repository, text, yaml};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::process::Command;

pub fn helm(verb: &str, settings: &[&str]) -> Command {
    let mut helm = command("helm");
    helm.env_clear().env("HOME", env!("CARGO_TARGET_TMPDIR"));
    helm.args([verb, "exporter", "--namespace=upgrade-exporter"]).arg(repository("deploy/chart"));
    helm.args(settings.iter().map(|setting| format!("--set={setting}")));
    helm
}

pub fn template(settings: &[&str]) -> Vec<Value> {
    serde_saphyr::from_multiple(&succeed(&mut helm("template", settings))).unwrap()
}

/// Gives the objects as the server then has them.
pub fn install(server: &ApiServer, settings: &[&str]) -> Vec<Value> {
    let mut upgrade = helm("upgrade", settings);
    upgrade.args(["--install", "--create-namespace", "--kubeconfig"]).arg(server.kubeconfig("admin", ADMIN_TOKEN));
    succeed(&mut upgrade);
    let kinds = "deployments,services,servicemonitors,prometheusrules,serviceaccounts,configmaps";
    let listed: Value =
        serde_json::from_str(&server.kubectl(&["get", kinds, "-n", "upgrade-exporter", "-o", "json"])).unwrap();
    let mut objects = items(&listed["items"]).to_vec();
    for labels in objects.iter_mut().filter_map(|object| object["metadata"]["labels"].as_object_mut()) {
        labels.remove("app.kubernetes.io/managed-by");
    }
    objects
}

pub fn token(server: &ApiServer, account: &str) -> String {
    server.kubectl(&["create", "token", "-n", "upgrade-exporter", account]).trim().to_owned()
}

/// Helm's namespace is the release's, and no object of it. Only Helm deletes a claim or the state unless told not to.
fn by_name(objects: Vec<Value>) -> BTreeMap<String, Value> {
    let named = objects.into_iter().filter(|object| object["kind"] != "Namespace").map(|mut object| {
        if object["kind"] == "PersistentVolumeClaim" || text(&object["metadata"]["name"]).contains("-state") {
            object["metadata"]["annotations"] = Value::Null;
        }
        if let Some(strategy) = object.pointer_mut("/spec/strategy").and_then(Value::as_object_mut) {
            strategy.retain(|_, value| !value.is_null());
        }
        (format!("{} {}", object["kind"], object["metadata"]["name"]), object)
    });
    named.collect()
}

#[track_caller]
fn assert_equal(chart: Vec<Value>, kustomized: Vec<Value>) {
    let (chart, kustomized) = (by_name(chart), by_name(kustomized));
    assert_eq!(Vec::from_iter(chart.keys()), Vec::from_iter(kustomized.keys()));
    chart.iter().for_each(|(name, object)| assert_eq!(object.to_string(), kustomized[name].to_string()));
}

#[test]
fn its_defaults_and_each_component_equal_the_kustomization() {
    need!("helm", "kubectl");
    for (copy, source) in
        [("rules.yaml", "alerts"), ("alertmanager.yaml", "alerts"), ("allowlist.yaml", "deploy/components/acm")]
    {
        let is_current = read(&format!("deploy/chart/files/{copy}")) == read(&format!("{source}/{copy}"));
        assert!(is_current, "cp {source}/{copy} deploy/chart/files");
    }
    let base = kustomize(&repository("deploy"));
    assert_equal(template(&[]), base.clone());
    assert_equal(template(&["consoleDashboard=true"]), [base, kustomize(&repository("deploy/console"))].concat());
    let values = yaml("deploy/chart/values.yaml");
    assert_eq!(values["components"].as_object().unwrap().len(), COMPONENTS.len() + WITHDRAWALS.len());
    for (value, is_on) in values["components"].as_object().unwrap() {
        let is_its_own = |name: &&&str| name.trim_start_matches("no-").replace('-', "") == value.to_lowercase();
        let folder = COMPONENTS.iter().chain(&WITHDRAWALS).find(is_its_own).unwrap();
        let mut kustomized = kustomize(copy_with(&[folder]).path());
        // Helm deletes a role that kustomize can only empty.
        let emptied =
            kustomized.iter().find(|object| object["rules"] == json!([])).map(|role| role["metadata"]["name"].clone());
        kustomized.retain(|object| Some(&object["metadata"]["name"]) != emptied.as_ref());
        assert_eq!(emptied.is_some(), *is_on == true);
        assert_equal(template(&[&format!("components.{value}={}", *is_on == false)]), kustomized);
    }
}

#[test]
fn its_values_reach_the_rules_as_the_script_would_put_them_and_wrong_ones_are_refused() {
    need!("helm");
    let objects = template(&[
        "alerts.pageSeverity=warning,alerts.runbookBase=https://example.com/books/,alerts.clusterLabel=site",
        "image.repository=mirror.example.com:5000/exporter",
    ]);
    let mut script = Command::new(repository("scripts/render-rules"));
    script.envs([
        ("PAGE_SEVERITY", "warning"),
        ("RUNBOOK_BASE", "https://example.com/books"),
        ("CLUSTER_LABEL", "site"),
    ]);
    assert_eq!(
        first(&objects, "PrometheusRule")["spec"],
        serde_saphyr::from_str::<Value>(&succeed(&mut script)).unwrap()["spec"]
    );
    assert_eq!(
        first(&objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]["image"],
        concat!("mirror.example.com:5000/exporter:", env!("CARGO_PKG_VERSION"))
    );

    let objects = template(&["openShiftUpdatePrecheck=true"]);
    let rules =
        items(&first(&objects, "PrometheusRule")["spec"]["groups"]).iter().flat_map(|group| items(&group["rules"]));
    let prechecks = rules.filter(|rule| rule["labels"]["openShiftUpdatePrecheck"] == "true");
    assert_eq!(Vec::from_iter(prechecks.map(|rule| text(&rule["alert"]))), ["OpenShiftUpgradeWouldStall"]);

    for (wrong, words) in [
        ("clustername=east", "clustername"),
        ("alerts.runbookBase=alerts/runbooks", "runbookBase"),
        ("image.repository=example.com/exporter:1", "repository"),
        ("thresholds.stallAfter=long", "stallAfter"),
        ("thresholds.stallAfter=90minuts", "stallAfter"),
        ("alerts.labels.severity=low", "severity"),
        ("alerts.pageSeverity=warning,alerts.pagerduty.secretName=a", "nothing would be sent"),
        ("components.recording=true,components.twoReplicas=true", "one writer"),
        ("remoteClusters[0].name=a,remoteClusters[1].name=a", "twice"),
        ("localCluster=false", "nothing to watch"),
    ] {
        let output = helm("template", &[wrong]).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(words), "{wrong}");
    }

    let example = &yaml("deploy/examples/application.yaml")["spec"]["source"];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, example["helm"]["valuesObject"].to_string()).unwrap();
    assert!(succeed(helm("template", &[]).arg("--values").arg(file.path())).contains("--cluster-name=prod-east"));
}

#[test]
fn it_takes_the_values_that_other_charts_take() {
    need!("helm");
    let objects = template(&[
        "resources.limits.memory=256Mi,nodeSelector.role=infra,tolerations[0].key=infra,podAnnotations.a=b",
        "affinity.nodeAffinity.x=y,components.twoReplicas=true,podLabels.team=a,podLabels.app\\.kubernetes\\.io/name=other",
        "env[0].name=HTTPS_PROXY,env[0].value=proxy,extraArgs[0]=--log-level=debug,thresholds.stallAfter=1hour 30min",
    ]);
    let pod = &first(&objects, "Deployment")["spec"]["template"];
    let (spec, container) = (&pod["spec"], &pod["spec"]["containers"][0]);
    assert_eq!(pod["metadata"]["labels"], json!({"app.kubernetes.io/name": "openshift-upgrade-exporter", "team": "a"}));
    assert_eq!(pod["metadata"]["annotations"], json!({"a": "b", "openshift.io/required-scc": "restricted-v2"}));
    assert_eq!(spec["nodeSelector"], json!({"kubernetes.io/os": "linux", "role": "infra"}));
    assert_eq!(
        [&spec["tolerations"], &spec["affinity"]],
        [&json!([{"key": "infra"}]), &json!({"nodeAffinity": {"x": "y"}})]
    );
    assert_eq!([&container["resources"]["limits"]["memory"], &container["env"][0]["value"]], ["256Mi", "proxy"]);
    assert_eq!(items(&container["args"]).last().unwrap(), "--log-level=debug");
}

#[test]
fn the_default_install_pages_with_the_cluster_the_node_and_the_budget_and_an_upgrade_keeps_its_state() {
    need!("etcd", "kube-apiserver", "kubectl", "helm", "prometheus", "alertmanager");
    let mut cluster = Cluster::now_at(120);
    cluster.reach_masters(40).pick("master-0", 41).add_pod("db", "master-0");
    cluster.finish("worker-0", 50).finish("worker-1", 60).add_budget("db", "db", 0);
    cluster.add_budget("another", "elsewhere", 0)["metadata"]["namespace"] = "dev-sandbox".into();
    let mut server = server_with_monitoring(&cluster);
    let installed = install(&server, &[]);
    let pod = Pod::run(&server, &installed, &token(&server, "openshift-upgrade-exporter"));
    within(60, "the cause", || pod.get("/metrics", "").1.contains("budget_at_zero"));

    let alertmanager = Alertmanager::start();
    let targets = json!([{"targets": [pod.exporter.address()]}]);
    let job = json!({"job_name": "any", "scheme": "https", "tls_config": {"ca_file": pod.ca_file()}, "static_configs": targets});
    let rules = first(&installed, "PrometheusRule")["spec"].clone();
    let prometheus = Prometheus::with_job(rules.clone(), &job, "1s", Some(&alertmanager.address));
    within(90, "the page", || {
        alertmanager.pagerduty().len() == 1 && alertmanager.sent().contains(&"Stalled, critical".into())
    });

    // In a pod it would be the cluster's ID. Here the kubeconfig's context names it.
    let title = "Cluster test: Upgrade to 4.20.2 has stalled on node master-0 → PDB shop/db (PDB allows no disruption)";
    let words = "Cause: PDB shop/db refuses to evict pod db from node master-0: it allows no disruption \
 (1 healthy, 1 required), and never will. Next: `oc get poddisruptionbudgets,pods -n shop -o wide`";
    let (slack, event) = (alertmanager.slack().pop().unwrap(), &alertmanager.pagerduty()[0]["payload"]);
    assert_eq!([&slack["title"], &event["summary"], &event["severity"]], [title, title, "critical"]);
    for body in [&slack["text"], &event["custom_details"]["firing"]].map(text) {
        assert!(body.starts_with("Last progress 1h ") && body.contains(words), "{body}");
    }

    drop(prometheus);
    let prometheus = Prometheus::with_job(rules, &job, "1s", Some(&alertmanager.address));
    let states = r#"count by (alertstate) (count_over_time(ALERTS{alertname="OpenShiftUpgradeStalled"}[5m]))"#;
    within(60, "a Prometheus without storage fires, and is never pending", || {
        prometheus.query(states, None) == ["firing=1"]
    });
    throughout(3, "the page is not repeated", || alertmanager.pagerduty().len() == 1);
    prometheus.assert_rules_are_healthy();

    let stalled_at =
        |pod: &Pod| serde_json::from_str::<Value>(&pod.get("/api/v1/status", "").1).unwrap()["stalledAt"].take();
    let before = stalled_at(&pod);
    pod.stop();
    let state = || {
        server.request("GET", &format!("{STATES}/openshift-upgrade-exporter-state"), &Value::Null)["binaryData"].take()
    };
    let saved = state();
    let upgraded =
        install(&server, &["clusterName=east", "components.recording=true", "thresholds.slowAfter=worker=40m"]);
    assert!(saved.is_object() && state() == saved);
    let pod = Pod::run(&server, &upgraded, &token(&server, "openshift-upgrade-exporter"));
    within(30, "it goes on with the same stall", || before.is_string() && stalled_at(&pod) == before);
    assert!(pod.get("/metrics", "").1.contains(r#"cluster_info{name="east",id="one"}"#));

    server.kubectl(&["apply", "--validate=strict", "-f", "deploy/examples/wait-job.yaml"]);
    let hub = install(&server, &["remoteClusters[0].name=metal", "components.recording=true"]);
    let own: Vec<_> = hub.into_iter().filter(|object| text(&object["metadata"]["name"]).ends_with("metal")).collect();
    // One server stands for both the hub and the remote cluster.
    let account = "openshift-upgrade-exporter-metal";
    let subject = format!("--serviceaccount=upgrade-exporter:{account}");
    server.kubectl(&["create", "clusterrolebinding", account, "--clusterrole=openshift-upgrade-exporter", &subject]);
    assert_runs(&server, &own, &token(&server, account));

    server.apply(cluster.finish_control_plane(120));
    let history = || pod.get("/api/v1/history", "").1;
    within(60, "the post-mortem", || history().contains(r#""outcome":"finished""#));
    let stall = &serde_json::from_str::<Value>(&history()).unwrap()["upgrades"][0]["stalls"][0];
    assert_eq!([&stall["cause"]["subject"], &stall["suspects"]], [&json!("shop/db"), &json!([])]);
    assert!(!history().contains("dev-sandbox"));
}
