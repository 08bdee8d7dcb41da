//! The target: whether `oc` would take it, `latest`, the skew rules, and the commands that ask for it.

use super::{ask, preflight};
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::run;
use crate::support::{items, text};
use serde_json::json;

fn commands(cluster: &Cluster, flags: &[&str]) -> Vec<String> {
    let readiness = ask(cluster, flags).0;
    let hops = items(&readiness["path"]).iter().filter(|step| step["kind"] != "unpause");
    hops.flat_map(|step| items(&step["commands"])).map(|command| text(command).to_owned()).collect()
}

#[test]
fn a_risk_blocks_until_it_is_accepted_by_name_and_the_command_has_the_flag() {
    let mut cluster = Cluster::new();
    cluster.offer(&["4.19.15"], &[("4.19.16", "False"), ("4.19.17", "Unknown")]);
    for to in ["4.19.16", "4.19.17"] {
        let outcome = preflight(&cluster, &["--to", to]);
        assert!(
            outcome.code == 3
                && outcome.stdout.starts_with(&format!("BLOCKED: the upgrade 4.19.14 → {to} is not recommended"))
        );
        for name in ["Leak", to, "update_risk", "update_risk=Leak"] {
            assert_eq!(ask(&cluster, &["--to", to, "--ignore", name]).summary(), "ready", "{name}");
        }
        assert_eq!(commands(&cluster, &["--to", to]), [format!("oc adm upgrade --to {to} --allow-not-recommended")]);
    }
    assert_eq!(commands(&cluster, &["--to", "4.19.15"]), ["oc adm upgrade --to 4.19.15"]);
    assert_eq!(commands(&cluster, &["--to", "4.19.51"]), [""; 0]);
}

#[test]
fn only_the_first_hop_is_held_against_the_update_service() {
    let mut cluster = Cluster::new().back_to_even();
    cluster.offer(&["4.19.14"], &[]);
    assert_eq!(ask(&cluster, &["--via", "4.19.14", "--to", NEW]).summary(), "ready");
    assert_eq!(ask(&cluster, &["--via", "4.19.41", "--to", NEW]).summary(), "blocked: refuses update_risk 4.19.41");
}

#[test]
fn latest_is_the_newest_recommended_patch_and_without_one_the_cluster_is_ready() {
    let mut cluster = Cluster::new();
    let first_line =
        |cluster: &Cluster| preflight(cluster, &["--to", "latest"]).stdout.lines().next().unwrap().to_owned();
    cluster.cordon("worker-0", -60);
    assert!(first_line(&cluster).starts_with("READY: no target was chosen"));
    assert!(first_line(cluster.offer(&[NEW], &[])).starts_with("READY: the cluster is up to date"));
    cluster.offer(&["4.19.99", NEW, "4.19.100"], &[("4.19.101", "False")]);
    assert_eq!(first_line(&cluster), "BLOCKED: the upgrade 4.19.14 → 4.19.100 would stall on worker-0");
    preflight(&cluster, &["--via", NEW, "--to", "latest"]).fails_with(2, &["give --to a version"]);

    let report = cluster.status(0).0;
    assert_eq!(
        json!([report["channel"], report["newestPatch"], report["upToDate"]]),
        json!(["stable-4.19", "4.19.100", false])
    );
    let scrape = run(["status", "-", "-o", "metrics"], cluster.list().to_string()).stdout;
    assert!(
        scrape.contains(r#"channel="stable-4.19",newest_patch="4.19.100"} 1"#) && scrape.contains("patch_available 1")
    );
}

#[test]
fn a_disconnected_cluster_is_asked_by_image_and_a_hosted_one_through_its_management_cluster() {
    let mut cluster = Cluster::new();
    cluster.offer(&[], &[]).version_says("RetrievedUpdates", "False", -60, "RemoteFailed", "");
    cluster.cluster_version()["status"]["desired"] = json!({"image": "mirror.example.com/release@sha256:01"});
    assert_eq!(ask(&cluster, &["--to", NEW]).summary(), "ready");
    assert_eq!(
        commands(&cluster, &["--to", NEW]),
        ["oc adm upgrade --allow-explicit-upgrade --to-image 'mirror.example.com/release@sha256:DIGEST'"]
    );

    let mut hosted = Cluster::new().hosted();
    let patch =
        r#"-n NAMESPACE --type merge -p '{"spec":{"release":{"image":"registry.example.com/release:4.20.3"}}}'"#;
    assert_eq!(
        commands(hosted.offer(&["4.20.3"], &[]), &["--to", "4.20.3"]),
        [format!("oc patch hostedcluster NAME {patch}"), format!("oc patch nodepool apps {patch}")]
    );
}

#[test]
fn a_channel_is_offered_only_if_it_is_listed_or_known_to_exist() {
    for (from, channel, listed, flags, expected) in [
        ("4.18.30", "stable-4.18", &[][..], "--via 4.19.1 --to 4.20.1", "eus-4.20"),
        ("4.18.30", "fast-4.18", &["fast-4.19", "fast-4.20"], "--via 4.19.1 --to 4.20.1", "fast-4.19 eus-4.20"),
        ("4.18.30", "eus-4.20", &[], "--via 4.19.1 --to 4.20.1", ""),
        ("4.19.14", "stable-4.19", &[], "--via 4.20.1 --to 4.21.1", "stable-4.20 stable-4.21"),
        ("4.20.1", "eus-4.20", &[], "--to 4.21.1", "stable-4.21"),
        ("4.20.1", "stable-4.20", &["stable-4.20"], "--to 4.21.1", ""),
        ("4.22.1", "eus-4.22", &[], "--via 5.0.1 --via 5.1.1 --to 5.2.1", "eus-5.2"),
        ("4.18.0-okd-scos.1", "stable-scos-4", &[], "--via 4.19.0-okd-scos.1 --to 4.20.0-okd-scos.1", ""),
    ] {
        let mut cluster = Cluster::new().at_release(from);
        let version = cluster.cluster_version();
        (version["spec"]["channel"], version["status"]["desired"]) = (channel.into(), json!({"channels": listed}));
        let commands = commands(&cluster, &Vec::from_iter(flags.split(' ')));
        let channels = commands.iter().filter_map(|command| command.strip_prefix("oc adm upgrade channel "));
        assert_eq!(Vec::from_iter(channels).join(" "), expected, "{channel} {flags}");
    }
}

#[test]
fn paused_workers_may_trail_as_far_as_each_release_allows() {
    for (from, flags, answer) in [
        ("4.20.1", "--via 4.21.1 --to 4.22.1", "ready"),
        ("4.21.1", "--via 4.22.1 --to 4.23.1", "blocked"),
        ("4.21.1", "--via 4.22.1 --to 5.0.1", "blocked"),
        ("4.22.1", "--via 4.23.1 --to 5.0.1", "ready"),
        ("4.22.1", "--via 5.0.1 --to 5.1.1", "ready"),
        ("4.22.1", "--via 5.0.1 --via 5.1.1 --to 5.2.1", "ready"),
        ("4.22.1", "--via 5.0.1 --to 5.2.1", "blocked"),
        ("4.23.1", "--to 5.1.1", "blocked"),
        ("5.1.1", "--via 5.2.1 --to 5.3.1", "blocked"),
        ("5.2.1", "--via 5.3.1,5.4.1 --to 5.5.1", "ready"),
    ] {
        assert_eq!(
            ask(&Cluster::new().at_release(from), &Vec::from_iter(flags.split(' '))).0["readiness"],
            answer,
            "{from} {flags}"
        );
    }
    let cluster = Cluster::new().at_release("4.22.1");
    assert!(
        text(&ask(&cluster, &["--to", "5.2.1"]).0["findings"][0]["remedy"])
            .contains("--via 5.0.Z --via 5.1.Z --to 5.2.1")
    );
    preflight(&cluster, &["--via", "5.1.1", "--via", "5.0.1", "--to", "5.2.1"])
        .fails_with(2, &["oldest to the newest"]);
}

#[test]
fn an_admin_ack_comes_with_the_command_for_exactly_the_keys_that_are_due() {
    let mut cluster = Cluster::new();
    cluster.version_says("Upgradeable", "False", -60, "AdminAckRequired", "APIs go away.").add_admin_gates();
    let finding = &ask(&cluster, &["--to", NEW]).0["findings"][0];
    assert_eq!(
        finding["next"],
        r#"oc -n openshift-config patch cm admin-acks --type=merge --patch '{"data":{"ack-4.19-apis":"true"}}'"#
    );
    assert_eq!(
        [&finding["items"], &finding["nextChangesCluster"]],
        [&json!(["ack-4.19-apis: APIs go away."]), &json!(true)]
    );
}

#[test]
fn the_operators_that_olm_names_stand_one_to_a_line() {
    for message in [
        "CSVs blocking 4.20.0:\n- a/one is too old\n- b/two is too old",
        "CSVs blocking upgrade: a/one is too old,b/two is too old",
    ] {
        let mut cluster = Cluster::new();
        let condition = cluster.condition("ClusterOperator", "console", "Upgradeable", "False", -60);
        (condition["reason"], condition["message"]) = ("IncompatibleOperatorsInstalled".into(), message.into());
        for format in ["text", "markdown"] {
            let report = preflight(&cluster, &["-o", format]).stdout;
            assert!(report.contains("\n  - a/one is too old\n  - b/two is too old\n"), "{report}");
        }
    }
}
