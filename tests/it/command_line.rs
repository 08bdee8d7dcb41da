//! Flags, messages, and the terminal report.

use crate::support::cluster::Cluster;
use crate::support::exporter::{BINARY, Exporter, binary, run};
use crate::support::process::{command, succeed, within};

/// What the binary draws on a pseudo-terminal. `environment` is written like `NO_COLOR=1`.
pub fn on_a_terminal(arguments: &str, environment: &str) -> String {
    let line =
        format!("stty cols 120 rows 40; env -i TERM=xterm HOME=/nonexistent {environment} '{BINARY}' {arguments}");
    String::from_utf8(command("script").args(["-qc", &line, "/dev/null"]).output().unwrap().stdout).unwrap()
}

fn blocked_drain() -> Cluster {
    let mut cluster = Cluster::new();
    cluster.reach_masters(40).finish("master-0", 50).pick("master-1", 51).add_pod("db", "master-1");
    cluster.add_budget("db", "db", 0);
    cluster
}

#[test]
fn the_report_leads_with_how_far_whether_stuck_and_on_what() {
    let cluster = blocked_drain();
    let outcome = run(["status", "-", "--at", &cluster.time(120)], cluster.list().to_string());
    let expected = "\
Upgrade 4.19.14 → 4.20.2: 78% complete, started 2h00m ago
STALLED: no progress for 1h09m in the control plane
Waiting on machine-config → pool master → node master-1 → PDB shop/db

Cause      PDB shop/db refuses to evict pod db from node master-1: it allows no disruption (1 healthy, 1
           required), and never will.
Remedy     Ask the owner of the PDB to add a replica or to relax the PDB.
Next       oc get poddisruptionbudgets,pods -n shop -o wide
";
    assert!(outcome.stdout.starts_with(expected), "{}", outcome.stdout);
    assert!(crate::support::read("README.md").contains(expected), "the README shows this report");
    assert_eq!(outcome.code, 3);
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    need!("script");
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut cluster = blocked_drain();
    cluster.condition("ClusterOperator", "machine-config", "Degraded", "True", 60)["message"] = "\x1b[2Jcleared".into();
    std::fs::write(&file, cluster.list().to_string()).unwrap();
    let arguments = format!("status {} --at now", file.path().display());
    assert!(on_a_terminal(&arguments, "").contains("\x1b[31mSTALLED"));
    let plain = on_a_terminal(&arguments, "NO_COLOR=1");
    assert!(plain.contains("cleared") && !plain.contains('\x1b'), "{plain}");
}

#[test]
fn the_series_count_does_not_grow_with_the_node_count() {
    let series = |size: usize| {
        let mut cluster = Cluster::new();
        cluster.add_pool("metal", size).reach_workers(60);
        for node in (0..size).map(|index| format!("metal-{index}")) {
            cluster.pick(&node, 61).annotate(&node, &[("state", "Degraded")]);
        }
        run(["status", "-", "-o", "metrics", "--at", &cluster.time(200)], cluster.list().to_string())
            .stdout
            .lines()
            .count()
    };
    assert_eq!(series(10), series(100));
}

#[test]
fn set_up_mistakes_name_the_cause_and_the_remedy() {
    run(["status"], "").fails_with(1, &["no kubeconfig", "oc login"]);
    run(["status", "--kubeconfig", "/nonexistent/config"], "").fails_with(1, &["/nonexistent/config", "No such file"]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "users:\n- user:\n    token: s3cr3t\n   broken: [").unwrap();
    let broken = run(["status", "--kubeconfig", file.path().to_str().unwrap()], "");
    broken.fails_with(1, &["not a valid kubeconfig"]);
    assert!(!broken.stderr.contains("s3cr3t"));

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    run(["serve", "--web.listen-address", &taken.local_addr().unwrap().to_string()], "")
        .fails_with(1, &["already in use", "--listen"]);
}

#[test]
fn bad_flags_are_usage_errors_that_show_the_right_form() {
    for (arguments, words) in [
        ("status --at yesterday", "RFC 3339"),
        ("status --stall-after 45", "like 45m"),
        ("status --stall-after 45M", "months"),
        ("status --stall-after =2h", "network=2h"),
        ("replay x --every 0s", "longer than zero"),
        ("demo --speed 0", "above zero"),
        ("demo novel", "blocked-drain"),
        ("serve --listen 10187", "127.0.0.1:10187"),
        ("serve --tls-cert-file x", "--tls-key-file"),
    ] {
        run(arguments.split(' '), "").fails_with(2, &[words]);
    }
}

#[test]
fn it_has_the_habits_of_the_ecosystem() {
    assert_eq!(run(["--version"], "").stdout.trim(), concat!("openshift-upgrade-exporter ", env!("CARGO_PKG_VERSION")));
    for subcommand in ["help", "serve", "status", "wait", "replay", "demo", "completions"] {
        let arguments = if subcommand == "help" { vec!["--help"] } else { vec![subcommand, "--help"] };
        assert!(run(arguments, "").stdout.contains("Examples:"), "{subcommand}");
    }
    let script = run(["completions", "bash"], "").stdout;
    assert!(script.contains("--stall-after"));
    succeed(command("bash").args(["-n", "-c", &script]));

    let environment = [
        ("UPGRADE_EXPORTER_LISTEN", "127.0.0.1:0"),
        ("UPGRADE_EXPORTER_SPEED", "1e9"),
        ("UPGRADE_EXPORTER_STALL_AFTER", "ingress=9h"),
    ];
    let exporter = Exporter::spawn(binary().args(["demo", "operator-stall"]).envs(environment));
    within(30, "the demo ends", || exporter.process.log().contains("that is the end"));
    assert_eq!(exporter.report().verdict(), "slow");
    assert_eq!(exporter.metric(concat!("exporter_build_info{version=\"", env!("CARGO_PKG_VERSION"), "\"}")), Some(1.0));
    assert_eq!(exporter.get("/metrics").1.contains("\nprocess_resident_memory_bytes "), cfg!(target_os = "linux"));
}

#[test]
fn the_demo_prints_its_url_moves_at_once_and_says_that_it_is_simulated() {
    let mut exporter = Exporter::start(["demo"]);
    assert!(exporter.process.log().contains(&format!("Open {}/", exporter.url)));
    within(30, "the upgrade is under way", || exporter.report().0["phase"] == "control_plane");
    assert_eq!((exporter.metric("exporter_simulated"), &exporter.report().0["simulated"]), (Some(1.0), &true.into()));
    exporter.process.signal("INT");
    assert_eq!(exporter.process.exit_code(), Some(0));
}
