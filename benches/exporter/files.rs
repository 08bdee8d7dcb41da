//! `status`, on files and on a large must-gather.

use crate::measure::{median, run_measured, timed};
use crate::objects;
use crate::support::exporter::binary;
use crate::support::process::{command, find, succeed};
use serde_json::{Value, json};
use std::fs::File;
use std::io::Write;
use std::path::Path;

fn list(objects: &[Value], kind: &str) -> String {
    let items: Vec<_> = objects.iter().filter(|object| object["kind"] == kind).collect();
    serde_saphyr::to_string(&json!({"apiVersion": "v1", "items": items, "kind": "List"})).unwrap()
}

pub fn status() {
    let (cluster, folder) = (objects::cluster(), tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(format!("capture-{name}.yaml"));
    for (name, kind) in objects::FILES {
        let captured =
            std::env::var("CAPTURE").map(|capture| std::fs::read_to_string(format!("{capture}/{name}.yaml")).unwrap());
        std::fs::write(path(name), captured.unwrap_or_else(|_| list(&cluster.objects, kind))).unwrap();
    }
    std::fs::write(path("mc"), list(&[], "")).unwrap();
    let ours = || {
        let mut status = binary();
        status.args(["status", "--at", "now"]).args(objects::FILES.map(|(name, _)| path(name)));
        status
    };
    println!("status: {:.1?}", median(31, |_| timed(|| assert!(!ours().output().unwrap().stdout.is_empty()))));
    if find("oc").is_some() && std::env::var_os("CAPTURE").is_some() {
        let theirs = || {
            succeed(
                command("oc")
                    .env("KUBECONFIG", "/nonexistent")
                    .args(["adm", "upgrade", "status", "--mock-clusterversion"])
                    .arg(path("cv")),
            )
        };
        println!("oc adm upgrade status: {:.1?}", median(31, |_| timed(|| drop(theirs()))));
    } else {
        println!("oc adm upgrade status: not measured, as it needs oc and CAPTURE");
    }
    for nodes in [200, 2000] {
        std::fs::write(path("node"), list(&objects::workers(&cluster, 0..nodes), "Node")).unwrap();
        let (time, peak) = run_measured(&mut ours());
        println!(
            "status on {nodes} nodes ({} MB of YAML): {time:.2?}, peak {peak:.0} MiB",
            path("node").metadata().unwrap().len() / 1_000_000
        );
    }
}

struct MustGather(tar::Builder<flate2::write::GzEncoder<File>>);

impl MustGather {
    fn create(path: &Path) -> Self {
        Self(tar::Builder::new(flate2::write::GzEncoder::new(File::create(path).unwrap(), flate2::Compression::new(3))))
    }

    fn add(&mut self, name: &str, bytes: &[u8]) {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        self.0.append_data(&mut header, format!("must-gather/image/{name}"), bytes).unwrap();
    }

    fn add_cluster(&mut self, objects: &[Value]) {
        self.add("timestamp", b"2030-01-01 00:00:00 +0000 UTC m=+0.1\n");
        for (file, kind) in [
            ("config.openshift.io/clusterversions", "ClusterVersion"),
            ("config.openshift.io/clusteroperators", "ClusterOperator"),
            ("machineconfiguration.openshift.io/machineconfigpools", "MachineConfigPool"),
            ("core/nodes", "Node"),
        ] {
            self.add(&format!("cluster-scoped-resources/{file}.yaml"), list(objects, kind).as_bytes());
        }
    }

    fn finish(self) {
        self.0.into_inner().unwrap().finish().unwrap();
    }
}

/// Pods that come before their nodes cannot be sifted until the end.
pub fn archive_of_pods() {
    let (mut cluster, folder) = (objects::cluster(), tempfile::tempdir().unwrap());
    cluster.objects.extend(objects::workers(&cluster, 0..200));
    let mut pod = cluster.clone().add_pod("pod", "").clone();
    for (order, nodes_are_first) in [("after", true), ("before", false)] {
        let path = folder.path().join("must-gather.tar.gz");
        let mut archive = MustGather::create(&path);
        if nodes_are_first {
            archive.add_cluster(&cluster.objects);
        }
        for index in 0..50_000 {
            let name = format!("application-{index}-7d4b9c8f6d-x2k9p");
            pod["metadata"]["name"] = name.as_str().into();
            pod["metadata"]["labels"] = (0..6).map(|label| (format!("app.kubernetes.io/l{label}"), &*name)).collect();
            pod["metadata"]["ownerReferences"] = json!([{"kind": "ReplicaSet", "name": name}]);
            pod["spec"]["nodeName"] = format!("clone-{}", index % 200).into();
            pod["status"]["containerStatuses"] =
                json!([{"name": "main", "ready": true}, {"name": "proxy", "ready": true}]);
            archive.add(&format!("namespaces/shop/pods/{name}/{name}.yaml"), pod.to_string().as_bytes());
        }
        if !nodes_are_first {
            archive.add_cluster(&cluster.objects);
        }
        archive.finish();
        let (time, peak) = run_measured(binary().arg("status").arg(&path));
        println!("must-gather of 50,000 pods, {order} their nodes: {time:.2?}, peak {peak:.1} MiB");
    }
}

pub fn pastes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for rows in [10_000, 100_000] {
        let nodes: String =
            (0..rows).map(|index| format!("worker-{index} Ready worker 9d v1.33.5 and a remark ")).collect();
        std::fs::write(&file, format!("version 4.20.2 True False 9d Cluster version is 4.20.2 {nodes}")).unwrap();
        let (time, peak) = run_measured(binary().arg("status").arg(file.path()));
        println!("a paste of {rows} rows on one line: {time:.2?}, peak {peak:.0} MiB");
    }
}

pub fn archive() {
    let (mut cluster, folder) = (objects::cluster(), tempfile::tempdir().unwrap());
    let path = folder.path().join("must-gather.tar.gz");
    let mut archive = MustGather::create(&path);
    archive.add_cluster(&cluster.objects);
    // A node is in flight, so every pod must be parsed.
    let mut random = fastrand::Rng::with_seed(1);
    for index in 0..500 {
        let pod = cluster.add_pod(&format!("pod-{index}"), "elsewhere");
        pod["spec"]["volumes"] = (0..150)
            .map(|volume| json!({"name": format!("volume-{volume}"), "secret": {"secretName": "serving-certificate"}}))
            .collect();
        archive.add(
            &format!("namespaces/shop/pods/pod-{index}/pod-{index}.yaml"),
            serde_saphyr::to_string(pod).unwrap().as_bytes(),
        );
        let mut log = Vec::new();
        while log.len() < 4_000_000 {
            writeln!(log, "2026-03-01T00:00:00.{:09}Z I0301 1 controller.go:{}] synced \"openshift-monitoring/prometheus-k8s\" in {}ms", random.u32(..1_000_000_000), random.u8(..), random.u8(..)).unwrap();
        }
        archive.add(&format!("namespaces/shop/pods/pod-{index}/main/main/logs/current.log"), &log);
    }
    archive.finish();

    let (time, peak) = run_measured(binary().arg("status").arg(&path));
    let inflate = timed(|| {
        drop(std::io::copy(&mut flate2::read::GzDecoder::new(File::open(&path).unwrap()), &mut std::io::sink()))
    });
    let (gzip, _) = run_measured(command("gzip").arg("-dc").arg(&path));
    println!(
        "must-gather of 2 GB: {time:.2?}, peak {peak:.1} MiB; decompression alone {inflate:.2?}, `gzip -dc` {gzip:.2?}"
    );
}
