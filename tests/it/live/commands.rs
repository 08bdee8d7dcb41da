//! Each `oc get` and `oc describe` that a report or an alert suggests, run against the cluster that it is about.

use crate::support::api_server::{ADMIN_TOKEN, ApiServer, ESSENTIAL_KINDS};
use crate::support::cluster::{Cluster, LONG_AGO, NEW, OLD};
use crate::support::exporter::run;
use crate::support::process::find;
use crate::support::{items, read, repository, text};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::process::{Command, Output};

/// kubectl stands in for `oc`, whose `get` and `describe` are kubectl's.
fn shell(server: &ApiServer, command: &str) -> Output {
    Command::new("sh")
        .args(["-c", &format!(r#"oc() {{ "$KUBECTL" "$@"; }}; {command}"#)])
        .env("KUBECTL", find("kubectl").unwrap())
        .env("KUBECONFIG", server.kubeconfig("admin", ADMIN_TOKEN))
        .env("HOME", server.folder.path())
        .output()
        .unwrap()
}

fn assert_works(server: &ApiServer, command: &str) {
    let output = shell(server, command);
    assert!(output.status.success() && !output.stdout.is_empty(), "{command}: {output:?}");
}

fn only_reads(command: &str) -> bool {
    command.starts_with("oc get ") || command.starts_with("oc describe ")
}

fn quoted_commands(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').filter(|part| only_reads(part))
}

/// Runs what the report of `cluster` suggests, live and as a file without pods. Gives the kinds of finding.
fn follow_advice(server: &mut ApiServer, cluster: &Cluster, done: &mut BTreeSet<String>) -> Vec<String> {
    server.apply(cluster);
    let from_file = cluster.clone().remove("Pod").remove("PodDisruptionBudget").status(180);
    let mut kinds = Vec::new();
    for report in [server.status(ADMIN_TOKEN), from_file] {
        let findings = items(&report.0["findings"]);
        kinds.extend(findings.iter().map(|finding| text(&finding["kind"]).to_owned()));
        let of_notes = items(&report.0["notes"]).iter().flat_map(|note| quoted_commands(text(note)));
        for command in findings.iter().map(|finding| text(&finding["next"])).chain(of_notes) {
            if only_reads(command) && done.insert(command.to_owned()) {
                assert_works(server, command);
            }
        }
    }
    kinds
}

fn add_workloads(server: &ApiServer) {
    let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    for (resource, namespace, name) in [
        ("deployments", "openshift-ingress-operator", "ingress-operator"),
        ("deployments", "openshift-cluster-version", "cluster-version-operator"),
        ("daemonsets", "openshift-multus", "multus"),
    ] {
        server.add_namespace(namespace);
        let workload = json!({"metadata": {"name": name}, "spec": {"selector": {"matchLabels": {"a": "b"}}, "template": template}});
        server.request("POST", &format!("/apis/apps/v1/namespaces/{namespace}/{resource}"), &workload);
    }
    let service = json!({"namespace": "policy", "name": "gate"});
    let webhook = json!({"name": "a.example.com", "clientConfig": {"service": service}, "sideEffects": "None", "admissionReviewVersions": ["v1"]});
    let configuration = json!({"metadata": {"name": "gate"}, "webhooks": [webhook]});
    server.request("POST", "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", &configuration);

    server.define(&[("kubevirt.io", "VirtualMachineInstance")], "Namespaced");
    let machine =
        json!({"apiVersion": "kubevirt.io/v1", "kind": "VirtualMachineInstance", "metadata": {"name": "erp"}});
    server.request("POST", "/apis/kubevirt.io/v1/namespaces/shop/virtualmachineinstances", &machine);
}

#[test]
fn every_command_of_a_finding_an_alert_and_a_runbook_works() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(180);
    let mut server = ApiServer::holding(&cluster);
    add_workloads(&server);
    cluster.add_waiting_pod("openshift-ingress-operator/ingress-operator-1", "ImagePullBackOff", 11);
    cluster.add_pod("db", "worker-0");
    cluster.add_budget("db", "db", 0);
    let stalls: [fn(&mut Cluster) -> &mut Cluster; 8] = [
        |c| c.stick_on_ingress().deployment_fails("openshift-ingress-operator/ingress-operator", "is stuck", 20),
        |c| c.unmanage("Deployment", "openshift-ingress-operator", "ingress-operator").add_lease(11),
        |c| c.degraded("ingress", r#"failed calling webhook "a.example.com": timeout"#, 20),
        |c| {
            let hung = r#"DaemonSet "/openshift-multus/multus" rollout is not making progress"#;
            c.version_says("Failing", "False", 20, "", "").waits_on("network, unheard-of");
            c.update("ingress", 20).set("ingress", "Degraded", "False", 20).degraded("network", hung, 20)
        },
        |c| c.set("network", "Degraded", "False", 30).reach_workers(60).pick("worker-0", 61),
        |c| c.cordon("worker-1", LONG_AGO).degrade("worker-0", 70).pause("worker", true, 70),
        |c| {
            let owner =
                json!({"apiVersion": "kubevirt.io/v1", "kind": "VirtualMachineInstance", "name": "erp", "uid": "1"});
            c.object("Pod", "db")["metadata"]["ownerReferences"] = json!([owner]);
            c
        },
        |c| c.pause("worker", false, 70).finish("worker-0", 70),
    ];
    let (mut done, mut kinds) = (BTreeSet::new(), BTreeSet::new());
    for stall in stalls {
        kinds.extend(follow_advice(&mut server, stall(&mut cluster), &mut done));
    }
    let expected = "drain_blocked node_degraded node_slow node_unavailable operator_slow operator_unhealthy \
                    operator_unmanaged pod_failing pool_paused version_operator_silent \
                    webhook_failing workload_stuck";
    assert!(expected.split(' ').all(|kind| kinds.contains(kind)), "{kinds:?}");

    // What is asked of someone who has already pasted the obvious.
    for paste in [
        "$ oc describe mcp worker\nStatus: True\nType: Degraded\n",
        crate::pastes::forms::REFUSAL,
        r#"error when evicting pod "db-0" (will retry after 5s): Cannot evict pod"#,
    ] {
        let next = run(["status", "-", "-o", "json"], paste).report().0["next"].take();
        assert!(only_reads(text(&next)) && shell(&server, text(&next)).status.success(), "{next}");
    }

    let runbooks = std::fs::read_dir(repository("alerts/runbooks")).unwrap();
    let runbooks: String = runbooks.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    let rules = read("alerts/rules.yaml");
    let fixed = quoted_commands(&rules).filter(|command| !command.contains("{{"));
    for command in fixed.chain(runbooks.lines().filter(|line| only_reads(line))) {
        let command = command.replace("NAMESPACE", "shop").replace("clusteroperator NAME", "clusteroperator dns");
        let output = shell(&server, &command);
        assert!(output.status.success(), "{command}: {output:?}");
    }
}

#[test]
fn a_hosted_cluster_is_never_sent_to_pools_or_to_a_cluster_version_operator_that_it_lacks() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut server = ApiServer::plain();
    server.define(&ESSENTIAL_KINDS, "Cluster");
    let mut cluster = Cluster::now_at(180);
    cluster.remove("MachineConfigPool").remove("machine-config").begin(NEW, 0).update_through("machine-api", 10);
    cluster.version_says("Failing", "True", 20, "UpdatePayloadFailed", "Could not update role");
    let mut done = BTreeSet::new();
    cluster.add_pod("db", "worker-0");
    follow_advice(&mut server, &cluster, &mut done);
    assert_eq!(server.status(ADMIN_TOKEN).first("next"), "oc describe clusterversion version");

    // What is asked for before anything is known of the cluster.
    let complaint = run(["status", "-"], "{}").stderr;
    let dump = shell(&server, quoted_commands(&complaint).next().unwrap()).stdout;
    assert_eq!(
        run(["status", "-", "-o", "json"], dump).report().cause(),
        "version_operator_failing version manifest_rejected"
    );

    let rows = ["dns", "kube-apiserver", "kube-scheduler", "network", "openshift-apiserver", "service-ca"];
    let paste =
        rows.map(|name| format!("{name} {} True False False 5h\n", if name == "dns" { OLD } else { NEW })).concat();
    let notes: Value = run(["status", "-", "-o", "json"], paste).report().0["notes"].take();
    let commands: Vec<_> = items(&notes).iter().flat_map(|note| quoted_commands(text(note))).collect();
    assert!(commands.contains(&"oc get clusterversion,co,nodes -o json"), "{commands:?}");
    commands.iter().for_each(|command| assert_works(&server, command));
}
