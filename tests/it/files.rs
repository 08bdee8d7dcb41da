//! `oc get -o yaml|json` output, as it is really saved.

use crate::support::cluster::Cluster;
use crate::support::exporter::{Outcome, run};
use crate::support::packing::gzip;
use serde_json::{Value, json};

const AT: &str = "2026-03-01T02:00:00Z";

fn cluster() -> Cluster {
    Cluster::new().stick_on_ingress().clone()
}

pub fn to_yaml(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap()
}

fn status(bytes: impl AsRef<[u8]>) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("dump.yaml"), bytes).unwrap();
    run(["status", folder.path().join("dump.yaml").to_str().unwrap(), "-o", "json", "--at", AT], "")
}

#[test]
fn every_way_of_saving_gives_the_clean_result() {
    let cluster = cluster();
    let (yaml, json) = (to_yaml(&cluster.list()), format!("{:#}\n", cluster.list()));
    let each = |write: fn(&Value) -> String, between: &str| {
        cluster.objects.iter().map(write).collect::<Vec<_>>().join(between)
    };
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    let foreign = json!({"apiVersion": "config.openshift.io/v1", "kind": "Node", "metadata": {"name": "worker-0"}, "status": {"conditions": 1}});

    let variants: [(&str, Vec<u8>); 16] = [
        ("YAML", yaml.clone().into()),
        ("JSON in a .yaml file", json.clone().into()),
        ("CRLF", yaml.replace('\n', "\r\n").into()),
        ("a BOM", format!("\u{feff}{json}").into()),
        ("UTF-16LE", utf16(&yaml.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&json, u16::to_be_bytes)),
        ("prompts", format!("[me@bastion ~]$ oc get co -o yaml\n{yaml}[me@bastion ~]$ ").into()),
        ("warnings", format!("W0301 02:00:00.1 1 x.go:1] slow\nWarning: v1 is old: {{\"a\": 1}}\n{json}").into()),
        ("a code fence", format!("Please look:\n```yaml\n{yaml}```\nThanks").into()),
        ("indented", yaml.lines().map(|line| format!("    {line}\n")).collect::<String>().into()),
        ("several documents", format!("---\n{}---\n{}", each(to_yaml, "---\n"), to_yaml(&foreign)).into()),
        ("YAML joined by cat", each(to_yaml, "").into()),
        ("concatenated JSON", each(Value::to_string, "").into()),
        ("a bare array", json!(cluster.objects).to_string().into()),
        ("unquoted booleans", yaml.replace("\"True\"", "True").replace("\"False\"", "false").into()),
        ("gzip", gzip(yaml.as_bytes())),
    ];
    let clean = cluster.status(120);
    assert_eq!(clean.standing(), "control_plane stalled ingress");
    for (name, bytes) in variants {
        assert_eq!(status(bytes).report(), clean, "{name}");
    }
}

#[test]
fn a_folder_is_searched_whatever_its_files_are_called() {
    let (cluster, folder) = (cluster(), tempfile::tempdir().unwrap());
    std::fs::create_dir(folder.path().join("deeper")).unwrap();
    for (index, object) in cluster.objects.iter().enumerate() {
        std::fs::write(
            folder.path().join(format!("deeper/{index}.{}", ["YAML", "yml", "Json"][index % 3])),
            to_yaml(object),
        )
        .unwrap();
    }
    for (name, text) in [("README.md", "notes"), ("empty.yaml", ""), ("photo.png", "\u{0}apiVersion")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let status = || run(["status", folder.path().to_str().unwrap(), "-o", "json", "--at", AT], "");
    assert_eq!(status().report(), cluster.status(120));
    std::fs::write(folder.path().join("cut.json"), &cluster.list().to_string()[..900]).unwrap();
    status().fails_with(1, &["cut.json", "truncated"]);
}

#[test]
fn a_folders_compressed_files_and_links_are_read_and_what_cannot_be_is_named() {
    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let link = |to: &std::path::Path, name: &str| std::os::unix::fs::symlink(to, folder.path().join(name)).unwrap();
    let version = to_yaml(cluster().cluster_version());
    std::fs::write(folder.path().join("version.yaml.gz"), gzip(version.as_bytes())).unwrap();
    std::fs::write(elsewhere.path().join("rest.yaml"), to_yaml(&cluster().remove("ClusterVersion").list())).unwrap();
    link(elsewhere.path(), "more");
    link(folder.path(), "loop");
    let status = || run(["status", folder.path().to_str().unwrap(), "-o", "json", "--at", AT], "").report();
    assert_eq!(status(), cluster().status(120));

    // Permissions would not stop a test that runs as root.
    link(&elsewhere.path().join("gone"), "lost+found");
    assert_eq!(status().standing(), "control_plane stalled ingress");
    assert!(status().notes().contains("lost+found"));
}

#[test]
fn unusable_input_names_the_file_and_the_cause() {
    let mut cluster = cluster();
    let (yaml, json, version) =
        (to_yaml(&cluster.list()), cluster.list().to_string(), to_yaml(cluster.cluster_version()));
    let cut_at_a_line_end =
        "kind: ClusterVersion\nmetadata:\n  name: version\n  uid: a\nstatus:\n  history:\n  - state: Partial\n";
    let middle = yaml[..yaml.len() / 2].rfind('\n').unwrap() + 1;
    for (text, cause) in [
        (" \n".to_owned(), "empty"),
        (yaml[..middle].to_owned(), "truncated"),
        (json[..json.len() / 2].to_owned(), "truncated"),
        (version[..version.find("state: Partial").unwrap() + 14].to_owned(), "truncated"),
        (cut_at_a_line_end.to_owned(), "truncated"),
        (cut_at_a_line_end.replace('\n', "\r\n"), "truncated"),
        (format!("{}Connection reset\n{}", &yaml[..middle], &yaml[middle..]), "interrupted"),
        ("error: You must be logged in to the server (Unauthorized)\n".to_owned(), "no OpenShift"),
        (json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}}).to_string(), "no OpenShift"),
        (json.clone() + &json.replace("\"one\"", "\"two\""), "two different clusters"),
        (json.replace("\"history\":[", "\"history\":[7,"), "ClusterVersion cannot be read"),
    ] {
        status(text).fails_with(1, &["dump.yaml", cause]);
    }
    let recording = crate::support::tape::Tape::start(Cluster::new().stick_on_ingress(), 60).text;
    run(["status", "-"], recording).fails_with(1, &["is a recording", "`replay`"]);
    run(["status", "/nonexistent.yaml"], "").fails_with(1, &["/nonexistent.yaml", "check the path"]);
}

#[test]
fn input_beyond_the_limits_is_refused() {
    let aliases =
        (1..12).map(|level| format!("  l{level}: &l{level} [{}]\n", vec![format!("*l{}", level - 1); 9].join(",")));
    status(format!("spec:\n  l0: &l0 x\n{}", aliases.collect::<String>())).fails_with(1, &["aliases"]);
    status(format!("spec: {}{}\n", "[".repeat(200), "]".repeat(200))).fails_with(1, &["nesting"]);
    status(format!("{{\"spec\": {}", "[".repeat(100_000))).fails_with(1, &["128 levels"]);
    status("a line of a log\n".repeat(600_000)).fails_with(1, &["no OpenShift", "8 MiB"]);
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(1 << 30).unwrap();
    run(["status", huge.path().to_str().unwrap()], "").fails_with(1, &["256 MiB"]);
}

#[test]
fn a_dump_without_the_cluster_version_or_the_operators_says_what_it_cannot_show() {
    let operators_only = cluster().remove("ClusterVersion").status(120);
    assert_eq!(operators_only.standing(), "control_plane unknown ingress");
    assert!(operators_only.notes().contains("no ClusterVersion"));
    let version_only = cluster().remove("ClusterOperator").status(120);
    assert_eq!(
        (version_only.standing().as_str(), &version_only.0["progress"]),
        ("control_plane unknown", &Value::Null)
    );
}

#[test]
fn an_object_larger_than_any_cluster_writes_is_refused_wherever_it_stands() {
    let numbers = "1,".repeat(250_000);
    for text in [
        format!(r#"{{"spec":[{numbers}1]}}"#),
        format!(r#"{{"items":[{{"items":[{{"spec":[{numbers}1]}}]}}]}}"#),
        format!("spec: [{numbers}1]\n"),
    ] {
        run(["status", "-"], text).fails_with(1, &["limit of 200000 values", "save it again"]);
    }
}
