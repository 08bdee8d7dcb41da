//! What `scripts/release` writes. Building it takes too long for every run:
//! `scripts/release dist && RELEASE=$PWD/dist scripts/test --test it release:: -- --ignored`, as root.

use crate::support::api_server::ApiServer;
use crate::support::cluster::Cluster;
use crate::support::exporter::Exporter;
use crate::support::process::{command, succeed, within};
use crate::support::{http, items, read, text, yaml};
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// From the range that OpenShift gives a namespace, with the root group.
const ARBITRARY_USER: &str = "1000680000:0";

fn artifact(part: &str, suffix: &str) -> PathBuf {
    let folder = std::env::var("RELEASE").expect("RELEASE names the folder that scripts/release wrote");
    let mut paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_it = |name: &str| name.contains(part) && name.ends_with(suffix);
    paths.find(|path| is_it(path.file_name().unwrap().to_str().unwrap())).expect(suffix)
}

fn unpack(archive: &Path, into: &Path) {
    succeed(command("tar").args(["--strip-components=1", "-xf"]).arg(archive).current_dir(into));
}

#[test]
fn the_manifests_and_the_image_name_the_crates_version() {
    for file in ["deploy/kustomization.yaml", "deploy/hub/kustomization.yaml"] {
        assert_eq!(yaml(file)["images"][0]["newTag"], VERSION, "{file}");
    }
    assert_eq!(["version", "appVersion"].map(|field| yaml("deploy/chart/Chart.yaml")[field].take()), [VERSION; 2]);
    assert!(read("Containerfile").contains(&format!("ARG VERSION={VERSION}\n")));
}

#[test]
#[ignore = "needs a release: see docs/development.md"]
fn the_sums_hold_the_binary_runs_the_demo_and_the_bill_lists_what_is_linked() {
    succeed(command("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(artifact("", "SUMS").parent().unwrap()));
    let folder = tempfile::tempdir().unwrap();
    unpack(&artifact("-linux-", ".tar.gz"), folder.path());
    assert!(
        ["LICENSE", "completions/_openshift-upgrade-exporter"].iter().all(|file| folder.path().join(file).exists())
    );
    let mut demo = Command::new(folder.path().join("openshift-upgrade-exporter"));
    Exporter::spawn(demo.args(["demo", "blocked-drain", "--speed", "1e9", "--listen", "localhost:0"]))
        .reaches("control_plane stalled machine-config");

    assert!(succeed(command("helm").arg("template").arg(artifact("", ".tgz"))).contains("OpenShiftUpgradeStalled"));

    let bill: Value = serde_json::from_slice(&std::fs::read(artifact("", ".cdx.json")).unwrap()).unwrap();
    let has = |name: &str| items(&bill["components"]).iter().any(|component| component["name"] == name);
    assert!(has("rustls") && has("kube") && !has("proptest") && bill["metadata"]["component"]["version"] == VERSION);
}

/// It has no kubeconfig, and finds the cluster as a pod does.
#[test]
#[ignore = "needs a release, and root: see docs/development.md"]
fn the_image_runs_with_the_shipped_arguments_under_an_arbitrary_user() {
    need!("etcd", "kube-apiserver", "kubectl", "buildah");
    let server = ApiServer::holding(Cluster::now_at(120).stick_on_ingress());
    let folder = tempfile::tempdir().unwrap();
    let [manifests, tls, account] = ["manifests", "tls", "account"].map(|name| folder.path().join(name));
    [&manifests, &tls, &account].iter().for_each(|path| std::fs::create_dir(path).unwrap());
    unpack(&artifact("manifests", ".tar.gz"), &manifests);
    let rendered = server.kubectl(&["kustomize", manifests.join("deploy").to_str().unwrap()]);
    let objects: Vec<Value> = serde_saphyr::from_multiple(&rendered).unwrap();
    let deployment = objects.iter().find(|object| object["kind"] == "Deployment").unwrap();
    let container = &deployment["spec"]["template"]["spec"]["containers"][0];

    let ca = http::issue_certificate(&tls);
    std::fs::write(account.join("token"), server.account_token()).unwrap();
    std::fs::write(account.join("namespace"), "upgrade-exporter").unwrap();
    std::fs::copy(server.folder.path().join("ca.crt"), account.join("ca.crt")).unwrap();
    std::fs::set_permissions(folder.path(), std::fs::Permissions::from_mode(0o755)).unwrap();
    let buildah = || {
        let mut buildah = command("buildah");
        buildah.args(["--storage-driver=vfs", "--root=storage", "--runroot=run"]).current_dir(&folder);
        buildah
    };
    succeed(buildah().args([
        "from",
        "--name=exporter",
        &format!("oci-archive:{}", artifact("", ".oci.tar").display()),
    ]));
    let image: Value = serde_json::from_str(&succeed(buildah().args(["inspect", "exporter"]))).unwrap();
    let config = &image["OCIv1"]["config"];
    assert_eq!(config["Labels"]["org.opencontainers.image.version"], VERSION);

    let mut run = buildah();
    run.args(["run", "--isolation=chroot", "--cap-drop=all", "--user", ARBITRARY_USER])
        .args(["--env=KUBERNETES_SERVICE_HOST=127.0.0.1", &format!("--env=KUBERNETES_SERVICE_PORT={}", server.port)])
        .arg(format!("--volume={}:{}:ro", tls.display(), text(&container["volumeMounts"][0]["mountPath"])))
        .arg(format!("--volume={}:/var/run/secrets/kubernetes.io/serviceaccount:ro", account.display()))
        .args(["exporter", "--", text(&config["Entrypoint"][0])])
        .args(items(&container["args"]).iter().map(|argument| text(argument).replace("=:10187", "=127.0.0.1:0")));
    let exporter = Exporter::spawn(&mut run);
    let get = |path: &str| http::outcome(http::agent(Some(&ca)).get(format!("{}{path}", exporter.url)).call());
    within(30, "it is ready", || get("/readyz").0 == 200);
    assert!(get("/metrics").1.contains("verdict{verdict=\"stalled\"} 1"));
    exporter.process.signal("TERM");
    within(30, "it stops", || get("/healthz").0 != 200);
}
