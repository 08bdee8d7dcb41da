//! Causes that the real controller manager and scheduler produce, and what each permission adds.

use crate::support::alertmanager::Alertmanager;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::Cluster;
use crate::support::exporter::run;
use crate::support::process::{throughout, within};
use crate::support::prometheus::Prometheus;
use crate::support::{items, text};
use serde_json::{Value, json};

/// Creates a Deployment whose pods hold a password, and gives them once the scheduler has had its say.
pub fn deploy(server: &ApiServer, key: &str, replicas: usize, memory: &str) -> Vec<Value> {
    let (namespace, name) = key.split_once('/').unwrap();
    let container = json!({
        "name": "main", "image": "example", "args": ["--password=hunter2"],
        "env": [{"name": "PASSWORD", "value": "hunter2"}], "resources": {"requests": {"memory": memory}},
    });
    let template = json!({"metadata": {"labels": {"app": name}, "annotations": {"key": "hunter2"}}, "spec": {"containers": [container]}});
    let spec = json!({"replicas": replicas, "progressDeadlineSeconds": 2, "selector": {"matchLabels": {"app": name}}, "template": template});
    server.add_namespace(namespace);
    let path = format!("/apis/apps/v1/namespaces/{namespace}/deployments");
    server.request("POST", &path, &json!({"metadata": {"name": name}, "spec": spec}));
    let pods = || {
        let path = format!("/api/v1/namespaces/{namespace}/pods?labelSelector=app%3D{name}");
        let list = server.request("GET", &path, &Value::Null);
        Vec::from_iter(items(&list["items"]).iter().filter(|pod| pod["status"]["conditions"].is_array()).cloned())
    };
    within(90, "the scheduler has seen every pod", || pods().len() == replicas);
    pods()
}

pub fn path(pod: &Value) -> String {
    format!("/api/v1/namespaces/{}/pods/{}", text(&pod["metadata"]["namespace"]), text(&pod["metadata"]["name"]))
}

/// The kubelet's part: a node with room for small pods.
pub fn make_room(server: &ApiServer, node: &str) {
    let room = json!({"memory": "8Gi", "cpu": "4", "pods": "110"});
    server.request("PATCH", &format!("/api/v1/nodes/{node}/status"), &json!({"status": {"allocatable": room}}));
    server.request("PATCH", &format!("/api/v1/nodes/{node}"), &json!({"spec": {"taints": []}}));
}

#[test]
fn a_page_names_the_pod_that_the_real_scheduler_could_not_place_and_never_its_password() {
    need!(
        "etcd",
        "kube-apiserver",
        "kube-controller-manager",
        "kube-scheduler",
        "kubectl",
        "prometheus",
        "alertmanager"
    );
    let mut cluster = Cluster::now_at(120);
    let server = ApiServer::holding(cluster.stick_on_ingress().degraded("ingress", "deadline exceeded", 20));
    let _controllers = server.start_controllers();
    make_room(&server, "worker-0");
    let pod = &deploy(&server, "openshift-ingress/router-default", 1, "64Gi")[0];
    // Only its age is made up: a pod gets five minutes to be placed.
    let mut conditions = pod["status"]["conditions"].clone();
    conditions[0]["lastTransitionTime"] = cluster.time(15).into();
    server.request("PATCH", &format!("{}/status", path(pod)), &json!({"status": {"conditions": conditions}}));

    let token = server.account_token();
    let recording = server.folder.path().join("stall.jsonl");
    let exporter = server.serve(&token, &["--record", recording.to_str().unwrap(), "--log-level", "trace"]);
    let name = text(&pod["metadata"]["name"]);
    let cause = format!("pod_failing openshift-ingress/{name} unschedulable");
    within(60, &cause, || exporter.report().cause() == cause);
    assert!(exporter.report().first("message").contains("1 Insufficient memory"), "{:?}", exporter.report());

    let alertmanager = Alertmanager::start();
    let _prometheus =
        Prometheus::scraping(&[(exporter.address(), json!({"cluster": "east"}))], "1s", Some(&alertmanager.address));
    within(90, "a page arrives", || !alertmanager.pagerduty().is_empty());
    let page = alertmanager.pagerduty()[0].to_string();
    let chain = format!("Waiting on ingress → pod openshift-ingress/{name}. Cause: ");
    let next = format!("Next: `oc describe pod -n openshift-ingress {name}`");
    assert!(
        ["Cluster east: ", &chain, "1 Insufficient memory", &next].iter().all(|words| page.contains(words)),
        "{page}"
    );

    let namespaces = ["ingress-canary", "ingress-operator", "ingress"];
    let from_cache = namespaces.map(|name| format!("/api/v1/namespaces/openshift-{name}/pods?resourceVersion=0"));
    assert_eq!(Vec::from_iter(server.pod_lists()), from_cache);

    let kubeconfig = server.kubeconfig("look", &token);
    let mut outputs = ["/", "/metrics", "/api/v1/status"].map(|path| exporter.get(path).1).to_vec();
    outputs.push(std::fs::read_to_string(&recording).unwrap());
    for format in ["text", "json", "metrics"] {
        outputs
            .push(run(["status", "--details", "-o", format, "--kubeconfig", kubeconfig.to_str().unwrap()], "").stdout);
        outputs.push(run(["replay", recording.to_str().unwrap(), "-o", format], "").stdout);
    }
    assert!(pod.to_string().contains("hunter2") && !exporter.process.log().contains("hunter2"));
    for output in outputs {
        assert!(output.contains(name) && !output.contains("hunter2"), "{output}");
    }
}

#[test]
fn a_real_missed_deadline_is_its_operators_and_needs_no_permission() {
    need!("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl");
    let mut cluster = Cluster::now_at(120);
    let mut server = ApiServer::holding(cluster.stick_on_ingress());
    let _controllers = server.start_controllers();
    let key = "openshift-ingress-operator/ingress-operator";
    deploy(&server, key, 1, "1Gi");
    let progressing = || {
        let path = "/apis/apps/v1/namespaces/openshift-ingress-operator/deployments/ingress-operator";
        let conditions = server.request("GET", path, &Value::Null)["status"]["conditions"].take();
        items(&conditions).iter().find(|each| each["type"] == "Progressing" && each["status"] == "False").cloned()
    };
    within(60, "the deadline passes", || progressing().is_some());
    // The cluster-version operator's part.
    let missed = progressing().unwrap();
    let why = format!("is Progressing=False: {}: {}", text(&missed["reason"]), text(&missed["message"]));
    server.apply(cluster.deployment_fails(key, &why, 20));

    let report = server.status(&server.account_token_with(&["no-drain-diagnosis"]));
    assert_eq!(report.standing(), "control_plane stalled ingress");
    assert_eq!(report.cause(), format!("workload_stuck {key} rollout_stuck"));
    assert!(report.notes().contains("would let this report name a failing pod of ingress"), "{report:?}");
}

#[test]
fn a_budget_is_blamed_exactly_while_the_real_server_refuses_the_eviction() {
    need!("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler");
    let mut cluster = Cluster::now_at(120);
    let mut server = ApiServer::holding(cluster.reach_workers(60));
    let controllers = server.start_controllers();
    make_room(&server, "worker-0");
    let pods = deploy(&server, "shop/db", 2, "1Gi");
    server.apply(cluster.pick("worker-0", 61));
    let kubelet_says = |pod: &Value, ready: bool| {
        let state = if ready { json!({"running": {}}) } else { json!({"waiting": {"reason": "CrashLoopBackOff"}}) };
        let container = json!({"name": "main", "ready": ready, "restartCount": 9, "state": state});
        let condition = json!({"type": "Ready", "status": if ready { "True" } else { "False" }});
        let status = json!({"phase": "Running", "conditions": [condition], "containerStatuses": [container]});
        server.request("PATCH", &format!("{}/status", path(pod)), &json!({"status": status}));
    };
    kubelet_says(&pods[0], true);
    kubelet_says(&pods[1], false);
    let budgets = "/apis/policy/v1/namespaces/shop/poddisruptionbudgets";
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}});
    server.request("POST", budgets, &json!({"metadata": {"name": "db"}, "spec": spec}));
    let assert_agrees = |cause: &str, is_refused: bool| {
        within(60, cause, || server.status(ADMIN_TOKEN).cause() == cause);
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pods[0]["metadata"]["name"]}});
        let (status, answer) =
            server.try_request("POST", &format!("{}/eviction?dryRun=All", path(&pods[0])), &eviction);
        assert_eq!(status, if is_refused { 429 } else { 201 }, "{answer}");
    };

    assert_agrees("drain_blocked shop/db sick_replica", true);
    assert!(server.status(ADMIN_TOKEN).chain().ends_with(text(&pods[1]["metadata"]["name"])));
    kubelet_says(&pods[1], true);
    assert_agrees("node_slow worker-0 draining", false);
    drop(controllers);
    server.request("PATCH", &format!("{budgets}/db"), &json!({"spec": {"minAvailable": 0}}));
    assert_agrees("drain_blocked shop/db budget_outdated", true);

    let on_node = "/api/v1/pods?fieldSelector=spec.nodeName%3Dworker-0&resourceVersion=0";
    assert_eq!(Vec::from_iter(server.pod_lists()), ["/api/v1/namespaces/shop/pods?resourceVersion=0", on_node]);
}

#[test]
fn the_first_releases_role_loses_only_detail_and_no_pod_is_listed_while_all_is_well() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(120);
    cluster.begin(crate::support::cluster::NEW, 0).update_through("machine-api", 10).add_lease(11);
    let server = ApiServer::holding(&cluster);
    let token = server.account_token_with(&["no-drain-diagnosis"]);
    let patient = server.serve(ADMIN_TOKEN, &["--slow-after", "3h", "--stall-after", "4h"]);
    within(30, "a verdict", || patient.report().verdict() == "ok");
    throughout(3, "no pod is listed", || server.pod_lists().is_empty());
    assert_eq!(server.status(&token).cause(), "version_operator_silent version lease_expired");

    let first_role = r#"[{"op": "remove", "path": "/rules/4"}, {"op": "remove", "path": "/rules/3"}]"#;
    server.kubectl(&["patch", "clusterrole", "openshift-upgrade-exporter", "--type=json", "-p", first_role]);
    let exporter = server.serve(&token, &[]);
    let says = |words| exporter.report().notes().contains(words);
    within(60, "it says what each permission would add", || says("`get` on the Lease") && says("`list` on pods"));
    assert_eq!(exporter.report().cause(), "version_operator_silent version no_progress");
    let scrape = exporter.get("/metrics").1;
    let sources: Vec<_> =
        scrape.lines().filter(|line| line.starts_with("openshift_upgrade_exporter_source_up")).collect();
    assert!(sources.len() == 4 && exporter.all_sources_are(1.0), "{sources:?}");
}

#[test]
fn the_default_account_names_a_virtual_machine_once_the_cluster_has_that_api_and_a_failing_download() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(120);
    cluster.drain_with_pod()["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "kubevirt.io/v1", "kind": "VirtualMachineInstance", "name": "erp", "uid": "1"}]);
    let mut server = ApiServer::holding(&cluster);
    let token = server.account_token();
    within(30, "a missing API is no fault", || {
        server.status(&token).cause() == "drain_blocked shop/db vm_not_migrated"
    });

    server.define(&[("kubevirt.io", "VirtualMachineInstance")], "Namespaced");
    cluster.add_virtual_machine("erp", "worker-0", "LiveMigrate", false);
    cluster.request("4.20.3").version_says("ReleaseAccepted", "False", 100, "RetrievePayload", "DeadlineExceeded");
    cluster.add_waiting_pod("openshift-cluster-version/version-4.20.3-a1b2c", "ErrImagePull", 119);
    server.apply(&cluster);
    let report = server.status(&token).0.to_string();
    assert!(["vm_not_migratable", "manifest unknown"].iter().all(|words| report.contains(words)), "{report}");
    assert!(!report.contains("hunter2"));
}
