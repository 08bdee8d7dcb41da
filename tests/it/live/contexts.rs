//! Several clusters from one terminal.

use crate::support::api_server::{ADMIN_TOKEN, ApiServer, write_contexts};
use crate::support::cluster::Cluster;
use crate::support::exporter::{BINARY, run};
use crate::support::process::{command, free_port, succeed};
use crate::support::{items, text};
use serde_json::{Value, json};

#[test]
fn one_table_has_the_worst_first_and_a_row_for_each_cluster_that_cannot_be_read() {
    need!("etcd", "kube-apiserver", "kubectl");
    let (mut cordoned, mut stuck) = (Cluster::now_at(0), Cluster::now_at(120));
    let servers =
        [cordoned.cordon("worker-0", -60), stuck.stick_on_ingress()].map(|cluster| ApiServer::holding(cluster));
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (admin, at) = (json!({"token": ADMIN_TOKEN}), |port| json!({"server": format!("http://127.0.0.1:{port}")}));
    let contexts = [
        ("prod-east", servers[0].address(), admin.clone()),
        ("prod-east/shop", servers[0].address(), admin.clone()),
        ("prod-west", servers[1].address(), admin.clone()),
        ("logged-out", servers[1].address(), json!({})),
        ("dead", at(free_port()), admin.clone()),
        ("mute", at(mute.local_addr().unwrap().port()), admin),
    ];
    let folder = servers[0].folder.path();
    let kubeconfig =
        write_contexts(&folder.join("fleet"), &contexts.map(|(name, cluster, user)| (name.into(), cluster, user)));
    let look = |flags: &[&str]| run([flags, &["--kubeconfig", &kubeconfig, "--deadline", "6s"]].concat(), "");
    let rows =
        |stdout: &str| Vec::from_iter(stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")));

    let all = look(&["status", "--all-contexts"]);
    let expected = [
        "5 clusters: 1 stalled, 3 unknown, 1 ok",
        "",
        "CLUSTER VERSIONS NEWER PATCH DONE VERDICT NO PROGRESS CAUSE",
        "prod-west 4.19.14 → 4.20.2 - 45% stalled 1h5",
        "dead - - - unknown - the API server cannot be reached",
        "logged-out - - - unknown - the kubeconfig has no credentials",
        "mute - - - unknown - no answer within 6s",
        "prod-east 4.19.14 - - ok - -",
    ];
    let table = rows(&all.stdout);
    assert!(all.code == 3 && expected.iter().zip(&table).all(|(start, row)| row.starts_with(start)), "{table:#?}");
    assert!(table[3].ends_with("operator_slow ingress") && all.stdout.contains("`oc login`"), "{table:#?}");

    let some = look(&["status", "--context", "prod-e*", "--context", "dead", "-o", "json"]);
    let clusters = serde_json::from_str::<Value>(&some.stdout).unwrap()["clusters"].take();
    assert_eq!(
        (some.code, Vec::from_iter(items(&clusters).iter().map(|row| text(&row["context"])))),
        (5, vec!["dead", "prod-east"])
    );
    assert!(clusters[0]["error"].is_string() && clusters[1]["report"]["cluster"]["name"] == "prod-east");
    assert_eq!(look(&["status", "--context", "prod-e*"]).code, 0);

    let ready = look(&["preflight", "--context", "prod-*", "-o", "markdown"]);
    let blocked = "| prod-east | 4.19.14 | - | blocked | 1h15m | 1 | stalls: node\\_unavailable worker-0 | would stall on worker-0 |\n| prod-west | 4.20.2 | - | unknown |";
    assert!(ready.code == 3 && ready.stdout.contains(blocked), "{ready:?}");

    look(&["status", "--context", "prod-*", "--context", "tset"]).fails_with(1, &["no context matches tset"]);
    look(&["status", "--all-contexts", "-o", "metrics"]).fails_with(2, &["one cluster"]);
    run(["wait", "--context", "a", "--context", "b"], "").fails_with(2, &["--context once"]);

    // `oc` finds its plugins as kubectl does.
    std::os::unix::fs::symlink(BINARY, folder.join("kubectl-upgrade_exporter")).unwrap();
    let mut kubectl = command("kubectl");
    let as_plugin =
        succeed(kubectl.env("PATH", folder).env("KUBECONFIG", &kubeconfig).args(["upgrade-exporter", "status"]));
    assert!(as_plugin.contains("prod-east (one)"), "{as_plugin}");
}
