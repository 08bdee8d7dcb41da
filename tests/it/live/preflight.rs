//! Readiness on the real API server, with budgets whose statuses the real controller writes.

use super::causes::{deploy, make_room, path};
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::Cluster;
use crate::support::exporter::{Readiness, run};
use crate::support::process::{command, within};
use crate::support::text;
use serde_json::{Value, json};

const BUDGETS: &str = "/apis/policy/v1/namespaces/shop/poddisruptionbudgets";

fn preflight(server: &ApiServer, token: &str) -> Readiness {
    run(["preflight", "-o", "json", "--kubeconfig", server.kubeconfig("look", token).to_str().unwrap()], "").readiness()
}

fn is_evictable(server: &ApiServer, pod: &Value) -> bool {
    let eviction =
        json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}});
    server.try_request("POST", &format!("{}/eviction?dryRun=All", path(pod)), &eviction).0 == 201
}

#[test]
fn it_names_exactly_the_budgets_under_which_the_real_server_refuses_an_eviction() {
    need!("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl");
    let mut cluster = Cluster::now_at(0);
    let mut server = ApiServer::holding(&cluster);
    let _controllers = server.start_controllers();
    make_room(&server, "worker-0");
    let budgets = [
        ("all", 2, json!({"minAvailable": "100%"})),
        ("gone", 0, json!({"minAvailable": 1})),
        ("lone", 1, json!({"minAvailable": 1})),
        ("none", 2, json!({"maxUnavailable": 0})),
        ("rounded", 3, json!({"minAvailable": "67%"})),
        ("web", 2, json!({"maxUnavailable": 1})),
    ];
    let mut pods = Vec::new();
    for (name, replicas, mut spec) in budgets {
        let own = deploy(&server, &format!("shop/{name}"), replicas, "1Mi");
        for pod in &own {
            let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
            server.request("PATCH", &format!("{}/status", path(pod)), &json!({"status": status}));
        }
        pods.extend(own.into_iter().next().map(|pod| (name, pod)));
        spec["selector"] = json!({"matchLabels": {"app": name}});
        server.request("POST", BUDGETS, &json!({"metadata": {"name": name}, "spec": spec}));
    }

    let (token, blocking) = (server.account_token(), ["all", "lone", "none", "rounded"]);
    let expected =
        format!("blocked: {}", blocking.map(|name| format!("stalls budget_blocks_drain shop/{name}")).join(", "));
    within(60, &expected, || preflight(&server, &token).summary() == expected);
    within(30, "web allows an eviction", || is_evictable(&server, &pods[4].1));
    assert_eq!(
        Vec::from_iter(pods.iter().filter(|(_, pod)| !is_evictable(&server, pod)).map(|(name, _)| *name)),
        blocking
    );

    let exporter = server.serve(&token, &["--ignore", "shop/all,shop/none,shop/rounded"]);
    let finding = r#"readiness_finding{kind="budget_blocks_drain",subject="shop/lone",effect="stalls"}"#;
    within(30, finding, || exporter.metric(finding) == Some(1.0));
    assert_eq!(exporter.readiness().summary(), "blocked: stalls budget_blocks_drain shop/lone");
    assert_eq!(exporter.metric("forecast_seconds"), Some(4500.0));
    assert!(exporter.get("/").1.contains("shop/lone allows no disruption (1 healthy, 1 required), and never will"));
    server.request("PATCH", &format!("{BUDGETS}/lone"), &json!({"spec": {"minAvailable": 0}}));
    within(60, "it is ready", || exporter.metric(r#"readiness{readiness="ready"}"#) == Some(1.0));
    assert!(exporter.metric(finding).is_none() && server.pod_lists().is_empty());

    server.apply(cluster.begin(crate::support::cluster::NEW, 0));
    within(30, "the upgrade is seen", || exporter.readiness().summary() == "unknown");
    assert!(!exporter.get("/metrics").1.contains("readiness"));
}

#[test]
fn a_broken_webhook_is_named_where_that_may_be_read_and_what_may_not_is_said() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(0);
    let mut server = ApiServer::holding(&cluster);
    assert_eq!(preflight(&server, ADMIN_TOKEN).summary(), "ready");
    server.define(&[("operator.openshift.io", "KubeAPIServer")], "Cluster");
    cluster.add("operator.openshift.io/v1", "KubeAPIServer", "cluster", json!({}), json!({}));
    cluster.condition("KubeAPIServer", "cluster", "ValidatingAdmissionWebhookConfigurationError", "True", -60)["message"] =
        "a.example.com: unable to find service gate.policy\nb.example.com: dial tcp: i/o timeout".into();
    server.apply(&cluster);

    let token = server.account_token_with(&["no-webhook-check"]);
    within(30, "that is said to be forbidden", || {
        let readiness = preflight(&server, &token);
        readiness.summary() == "ready" && readiness.0["notChecked"].to_string().contains("no permission")
    });
    server.kubectl(&["apply", "-k", "deploy/remote"]);
    let expected = "blocked: stalls webhook_failing a.example.com, stalls webhook_failing b.example.com";
    within(30, expected, || preflight(&server, &token).summary() == expected);
}

#[test]
fn the_default_account_sees_databases_virtual_machines_and_admin_gates() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(0);
    let mut server = ApiServer::holding(&cluster);
    server.define(&[("kubevirt.io", "VirtualMachineInstance")], "Namespaced");
    cluster.add_database("lone", &["worker-0"]).add_database("pair", &["worker-0", "worker-1"]).add_admin_gates();
    cluster.version_says("Upgradeable", "False", -60, "AdminAckRequired", "APIs go away.");
    cluster.add_virtual_machine("erp", "worker-0", "LiveMigrate", false);
    server.apply(&cluster);
    let token = server.account_token();
    let expected = "blocked: refuses not_upgradeable version, stalls budget_blocks_drain shop/lone-primary, stalls vm_blocks_drain shop/erp";
    within(30, expected, || preflight(&server, &token).summary() == expected);
    assert!(preflight(&server, &token).0["findings"][0]["next"].to_string().contains("ack-4.19-apis"));
    assert_eq!(Vec::from_iter(server.pod_lists()), ["/api/v1/pods?labelSelector=cnpg.io%2Fcluster&resourceVersion=0"]);

    let token = server.account_token_with(&["no-drain-diagnosis", "no-virtual-machines"]);
    within(30, "it says what it could not check", || {
        let unchecked = preflight(&server, &token).0["notChecked"].to_string();
        ["no permission to read pods", "no permission to read virtualmachineinstances"]
            .iter()
            .all(|words| unchecked.contains(words))
    });
}

#[test]
fn it_is_blocked_exactly_when_the_real_oc_refuses_and_oc_takes_the_command_that_it_prints() {
    need!("etcd", "kube-apiserver", "oc");
    let mut cluster = Cluster::now_at(0);
    cluster
        .offer(&["4.19.15", "4.19.16", "4.20.2"], &[("4.19.16", "True"), ("4.19.17", "False"), ("4.19.18", "Unknown")]);
    cluster.cluster_version()["status"]["desired"] = json!({"version": "4.19.14"});
    let mut server = ApiServer::holding(&cluster);
    let kubeconfig = server.kubeconfig("oc", ADMIN_TOKEN);
    let oc_takes = |server: &ApiServer, arguments: &str| {
        let output = command("oc")
            .env("HOME", server.folder.path())
            .env("KUBECONFIG", &kubeconfig)
            .args(arguments.split(' '))
            .output()
            .unwrap();
        server.request(
            "PATCH",
            "/apis/config.openshift.io/v1/clusterversions/version",
            &json!({"spec": {"desiredUpdate": null}}),
        );
        output.status.success()
    };
    let ask = |to| {
        run(["preflight", "-o", "json", "--to", to, "--kubeconfig", kubeconfig.to_str().unwrap()], "").readiness().0
    };

    let taken = ["4.19.14", "4.19.15", "4.19.16", "4.20.2"];
    for to in taken.into_iter().chain(["4.19.17", "4.19.18", "4.19.51", "4.19.2", "4.21.0"]) {
        let (is_taken, is_blocked) =
            (oc_takes(&server, &format!("adm upgrade --to {to}")), ask(to)["readiness"] == "blocked");
        assert_eq!((is_taken, is_blocked), (taken.contains(&to), !taken.contains(&to)), "{to}");
    }
    for to in ["4.19.15", "4.19.17", "4.19.18"] {
        let printed = ask(to)["path"][0]["commands"][0].clone();
        assert!(oc_takes(&server, text(&printed).trim_start_matches("oc ")), "{printed}");
    }
    for state in ["Failing", "Invalid"] {
        server.apply(cluster.version_says(state, "True", 0, "Broken", "It is broken."));
        assert!(ask("4.19.15")["readiness"] == "blocked" && !oc_takes(&server, "adm upgrade --to 4.19.15"), "{state}");
        cluster.version_says(state, "False", 0, "", "");
    }
}
