//! `status --all-contexts`.

use crate::measure::run_measured;
use crate::objects;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer, write_contexts};
use crate::support::exporter::binary;
use serde_json::json;

/// Every tenth never answers. The rest lead to one real API server, as different users.
pub fn a_hundred() {
    let server = ApiServer::holding(&objects::cluster());
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let context = |index: usize| {
        let mut cluster = server.address();
        if index % 10 == 9 {
            cluster["server"] = format!("https://{}", mute.local_addr().unwrap()).into();
        }
        (format!("cluster-{index}"), cluster, json!({"token": ADMIN_TOKEN, "username": format!("user-{index}")}))
    };
    let kubeconfig = write_contexts(&server.folder.path().join("fleet"), &Vec::from_iter((0..100).map(context)));
    let mut status = binary();
    status.args(["status", "--all-contexts", "--kubeconfig", &kubeconfig]);
    let (time, peak) = run_measured(&mut status);
    let table = String::from_utf8(status.stdout(std::process::Stdio::piped()).output().unwrap().stdout).unwrap();
    println!("{} in {time:.1?} with a deadline of 15s, peak {peak:.1} MiB", table.lines().next().unwrap());
}
