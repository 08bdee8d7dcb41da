//! `oc get` tables, as they arrive in tickets.

use super::status;

const VERSION_HEADER: &str = "NAME      VERSION   AVAILABLE   PROGRESSING   SINCE   STATUS\n";
const OPERATORS: &str = "\
NAME                  VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE   MESSAGE
aro                   v2026.1   True        False         False      9d
dns                   4.19.14   True        False         False      9d
ingress               4.19.14   True        True          True       9d      The default ingress controller reports Degraded=True
kube-apiserver        4.20.2    True        False         False      9d
kube-scheduler        4.20.2    True        False         False      9d
machine-config        4.19.14   True        False         False      9d
network               4.19.14   True        False         False      9d
openshift-apiserver   4.20.2    True        False         False      2y10d
service-ca            4.20.2    True        False         False      9d
";

fn version(since: &str, message: &str) -> String {
    format!("{VERSION_HEADER}version   4.19.14   True        True          {since:7} {message}\n")
}

#[test]
fn every_way_of_pasting_gives_the_clean_result() {
    let clean =
        version("97m", "Working towards 4.20.2: 741 of 923 done (80% complete), waiting on ingress") + "\n" + OPERATORS;
    let lines = |change: &dyn Fn(&str) -> String| clean.lines().map(|line| change(line) + "\n").collect::<String>();
    let cells = |line: &str| {
        line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).map(str::to_owned).collect::<Vec<_>>()
    };
    let prefixed = |line: &str| match line.split(' ').next().unwrap() {
        "" | "NAME" => line.to_owned(),
        "version" => format!("clusterversion.config.openshift.io/{line}"),
        _ => format!("clusteroperator.config.openshift.io/{line}"),
    };
    let cut =
        |line: &str, width| line.as_bytes().chunks(width).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n");
    let pods = "$ oc get pods\nNAME    READY   STATUS    RESTARTS   AGE\nnetwork 1/1     Running   0          9d\n";
    let expected = status(&clean);
    assert_eq!(expected.standing(), "control_plane stalled ingress");
    assert!(expected.notes().contains("Pasted tables"));
    for (name, paste) in [
        ("prompts and other output", format!("[me@bastion ~]$ oc get clusterversion; oc get co\n{clean}{pods}$ ")),
        ("a code fence and prose", format!("We are stuck:\n```\n{clean}```\nAny ideas?")),
        ("a remark under the status", clean.replace("on ingress\n", "on ingress\nWe are waiting on support now.\n")),
        ("tabs", lines(&|line| cells(line).join("\t"))),
        ("collapsed spaces", lines(&|line| cells(line).join(" "))),
        ("a quoted mail", lines(&|line| format!("> {line}"))),
        ("a Markdown table", lines(&|line| format!("| {} |", cells(line).join(" | ")))),
        ("grep --color", clean.replace("True", "\x1b[01;31m\x1b[KTrue\x1b[m\x1b[K")),
        ("bare carriage returns", clean.replace('\n', "\r")),
        ("a log's times", lines(&|line| format!("Mar 01 12:00:00.5 {line}"))),
        ("grep -n", lines(&|line| format!("notes.txt:12:{line}"))),
        ("cut within the columns", lines(&|line| cut(&prefixed(line), 90))),
        ("kind prefixes", lines(&prefixed)),
        ("no headers", lines(&|line| if line.starts_with("NAME") { String::new() } else { line.to_owned() })),
        ("-w output", clean.replace("aro  ", "service-ca 4.19.14 True True False 9d\naro  ")),
        (
            "wrapped messages",
            clean.replace("waiting on ", "waiting on\n").replace("controller reports ", "controller\n   reports\n"),
        ),
        ("a terminal of 80 columns", lines(&|line| cut(line, 80))),
    ] {
        assert_eq!(status(&paste), expected, "{name}");
    }
}

#[test]
fn only_clear_cases_get_a_verdict() {
    for (since, message, standing) in [
        ("9m12s", "Working towards 4.20.2: 4 of 873 done (0% complete", "control_plane ok"),
        ("2h", "Working towards 4.20.2: 12% complete, waiting on etcd", "control_plane unknown etcd"),
        (
            "43m",
            "Unable to apply 4.20.2: wait has exceeded 40 minutes for these operators: etcd",
            "control_plane stalled etcd",
        ),
        ("1h", "Unable to apply 4.20.2: the cluster operator dns is degraded", "control_plane unknown dns"),
        ("3h1m", "Unable to apply 4.20.2: the cluster operator dns is degraded", "control_plane stalled dns"),
        ("10s", "Working towards example.com:5000/release:x: downloading update", "requested ok"),
        ("2h", "Unable to apply 4.20.2: it may not be safe to apply this update", "requested refused"),
        ("2m", "Reconciling 4.19.14: the cluster version is invalid", "requested refused"),
    ] {
        assert_eq!(status(&version(since, message)).standing(), standing, "{message}");
    }
    assert_eq!(
        status("version   False   True   40m   Unable to apply 4.20.2: an error occurred").standing(),
        "installing ok"
    );
    assert_eq!(status(OPERATORS).standing(), "control_plane unknown ingress");
}

#[test]
fn rows_that_were_filtered_out_are_not_done() {
    let report = status(&(version("20m", "Working towards 4.20.2") + "console 4.20.2 True False False 9d\n"));
    assert_eq!((report.standing().as_str(), &report.0["progressIsLowerBound"]), ("control_plane ok", &true.into()));
    assert!(report.progress() < 0.05 && report.notes().contains("only some operators"));
}

#[test]
fn empty_cells_are_placed_by_their_column_or_left_unknown() {
    let gaps = format!("{:32}{:26}True       9d", "monitoring", "True");
    let paste = OPERATORS
        .replace("kube-apiserver", "insights\nkube-apiserver")
        .replace("network ", &format!("{gaps}\nnetwork "));
    let aligned = status(&paste);
    assert_eq!(aligned.standing(), "control_plane unknown ingress,insights,monitoring");
    assert_eq!(aligned.subjects("operator_unhealthy"), ["ingress", "monitoring"]);
    let collapsed = status(&paste.replace(&gaps, "monitoring True True 9d"));
    assert_eq!(collapsed.subjects("operator_unhealthy"), ["ingress"]);
    assert!(collapsed.notes().contains("cells of monitoring are empty"));
}

#[test]
fn trailing_kubelets_tie_an_unfinished_pool_to_the_upgrade() {
    let paste = |updating: &str, kubelet: &str| {
        status(&format!(
            "version 4.20.2 True False 20h Cluster version is 4.20.2\n\
             master rendered-master-1 True False False 1 1 1 0 9d\n\
             worker rendered-worker-1 False {updating} False 1 0 0 0 9d\n\
             m-0 Ready control-plane,master 9d v1.33.5\n\
             w-0 Ready worker 9d {kubelet}\n"
        ))
    };
    assert_eq!(paste("False", "v1.32.9").standing(), "workers paused");
    assert_eq!(paste("True", "v1.32.9").standing(), "workers unknown");
    assert_eq!(paste("True", "v1.33.5").standing(), "idle ok");
}
