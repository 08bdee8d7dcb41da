//! A real etcd and kube-apiserver. Starting them takes longer than most tests, so one test passes them on to the next.

use super::http;
use super::process::{Process, command, free_port};
use serde_json::json;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

pub const ADMIN_TOKEN: &str = "admin-s3cr3t";

static SPARES: Mutex<Vec<Spare>> = Mutex::new(Vec::new());

pub struct ControlPlane {
    /// `None` while it is stopped.
    pub api_server: Option<Process>,
    pub etcd: Process,
    pub etcd_url: String,
    pub port: u16,
    pub ca: String,
    pub home: tempfile::TempDir,
}

/// A static is never dropped, so a shell waits for the tests to end and then cleans up.
struct Spare {
    control_plane: ControlPlane,
    undertaker: Child,
}

impl ControlPlane {
    /// With only etcd running.
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(home.path().join(name), text).unwrap();
        let ca = http::issue_certificate(home.path());
        write("tokens.csv", &format!("{ADMIN_TOKEN},admin,admin,system:masters\n"));
        let pod_lists = json!({"level": "Metadata", "verbs": ["list"], "resources": [{"resources": ["pods"]}]});
        write(
            "audit.json",
            &json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [pod_lists]}).to_string(),
        );
        let accounts = rcgen::KeyPair::generate().unwrap();
        write("accounts.key", &accounts.serialize_pem());
        write("accounts.pub", &accounts.public_key_pem());
        let [etcd_url, peer_url] = [free_port(), free_port()].map(|port| format!("http://127.0.0.1:{port}"));
        let etcd = Process::spawn(command("etcd").current_dir(&home).args([
            "--unsafe-no-fsync",
            &format!("--listen-client-urls={etcd_url}"),
            &format!("--advertise-client-urls={etcd_url}"),
            &format!("--listen-peer-urls={peer_url}"),
        ]));
        Self { api_server: None, etcd, etcd_url, port: free_port(), ca, home }
    }

    pub fn spawn_api_server(&mut self) {
        // Go otherwise spends much of the start on collecting garbage.
        self.api_server =
            Some(Process::spawn(command("kube-apiserver").current_dir(&self.home).env("GOGC", "400").args([
                &format!("--etcd-servers={}", self.etcd_url),
                &format!("--secure-port={}", self.port),
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--tls-cert-file=tls.crt",
                "--tls-private-key-file=tls.key",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-account-key-file=accounts.pub",
                "--service-account-signing-key-file=accounts.key",
                "--disable-admission-plugins=ServiceAccount",
                "--audit-policy-file=audit.json",
                "--audit-log-path=audit.log",
            ])));
    }

    pub fn audit_log(&self) -> String {
        std::fs::read_to_string(self.home.path().join("audit.log")).unwrap_or_default()
    }

    pub fn take_spare() -> Option<Self> {
        let Spare { control_plane, mut undertaker } = SPARES.lock().unwrap().pop()?;
        undertaker.kill().unwrap();
        undertaker.wait().unwrap();
        Some(control_plane)
    }

    pub fn keep_as_spare(self) {
        let processes = self.api_server.iter().chain([&self.etcd]).map(|process| process.id().to_string());
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"read -r _; kill -9 "$@"; rm -rf "$0""#]).arg(self.home.path()).args(processes);
        let undertaker = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        SPARES.lock().unwrap().push(Spare { control_plane: self, undertaker });
    }
}
