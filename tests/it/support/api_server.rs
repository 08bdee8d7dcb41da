//! One test's use of a real API server, with schemaless stand-ins for OpenShift's CRDs.

use super::cluster::Cluster;
pub use super::control_plane::ADMIN_TOKEN;
use super::control_plane::ControlPlane;
use super::exporter::{Exporter, Report, run};
use super::process::{Process, command, succeed, within};
use super::{http, items, repository, text};
use serde_json::{Value, json};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub const ESSENTIAL_KINDS: [(&str, &str); 2] =
    [("config.openshift.io", "ClusterVersion"), ("config.openshift.io", "ClusterOperator")];
pub const POOL_KIND: (&str, &str) = ("machineconfiguration.openshift.io", "MachineConfigPool");

/// Starting is all CPU. One at a time leaves some for the tests that have deadlines to keep.
static STARTING: Mutex<()> = Mutex::new(());

/// What tests put into a server, apart from namespaces, which need a controller to go.
const COLLECTIONS: [&str; 15] = [
    "/apis/config.openshift.io/v1/clusterversions",
    "/apis/config.openshift.io/v1/clusteroperators",
    "/apis/machineconfiguration.openshift.io/v1/machineconfigpools",
    "/api/v1/nodes",
    "/apis/apps/v1/deployments",
    "/apis/apps/v1/replicasets",
    "/api/v1/pods",
    "/apis/policy/v1/poddisruptionbudgets",
    "/apis/coordination.k8s.io/v1/namespaces/openshift-cluster-version/leases",
    "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings?labelSelector=!kubernetes.io/bootstrapping",
    "/apis/rbac.authorization.k8s.io/v1/clusterroles?labelSelector=!kubernetes.io/bootstrapping",
    "/apis/rbac.authorization.k8s.io/v1/namespaces/upgrade-exporter/rolebindings",
    "/apis/rbac.authorization.k8s.io/v1/namespaces/upgrade-exporter/roles",
    "/api/v1/namespaces/upgrade-exporter/serviceaccounts",
    "/api/v1/namespaces/upgrade-exporter/configmaps",
];

pub struct ApiServer {
    /// `None` only while it is being dropped.
    control_plane: Option<ControlPlane>,
    /// For the test's own files.
    pub folder: tempfile::TempDir,
    pub port: u16,
    agent: ureq::Agent,
    applied: Vec<Value>,
    /// How much of the audit log earlier tests wrote.
    audited: usize,
    /// It has OpenShift's CRDs and no others, so another test can use it.
    is_usual: Cell<bool>,
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        let is_reusable = self.is_usual.get() && self.control_plane().api_server.is_some() && !std::thread::panicking();
        if is_reusable && self.empty() {
            self.control_plane.take().unwrap().keep_as_spare();
        }
    }
}

impl ApiServer {
    pub fn holding(cluster: &Cluster) -> Self {
        let mut server = ControlPlane::take_spare().map(Self::using).unwrap_or_else(|| {
            let server = Self::plain();
            server.define(&ESSENTIAL_KINDS, "Cluster");
            server.define(&[POOL_KIND], "Cluster");
            server
        });
        server.is_usual.set(true);
        server.apply(cluster);
        server
    }

    /// Kubernetes, not OpenShift.
    pub fn plain() -> Self {
        let mut server = Self::using(ControlPlane::new());
        server.start();
        server.add_namespace("shop");
        server
    }

    fn using(control_plane: ControlPlane) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("ca.crt"), &control_plane.ca).unwrap();
        Self {
            folder,
            port: control_plane.port,
            agent: http::agent(Some(&control_plane.ca)),
            applied: Vec::new(),
            audited: control_plane.audit_log().len(),
            is_usual: Cell::new(false),
            control_plane: Some(control_plane),
        }
    }

    pub fn control_plane(&self) -> &ControlPlane {
        self.control_plane.as_ref().unwrap()
    }

    /// Returns whether that worked. A finalizer can keep an object.
    fn empty(&self) -> bool {
        COLLECTIONS.iter().all(|collection| {
            let (api, kind) = collection.split('?').next().unwrap().rsplit_once('/').unwrap();
            let listed = || self.request("GET", collection, &Value::Null)["items"].take();
            for object in items(&listed()) {
                let namespace = object["metadata"]["namespace"].as_str().filter(|name| !api.ends_with(name));
                let namespace = namespace.map(|name| format!("/namespaces/{name}")).unwrap_or_default();
                let path =
                    format!("{api}{namespace}/{kind}/{}?gracePeriodSeconds=0", text(&object["metadata"]["name"]));
                self.try_request("DELETE", &path, &Value::Null);
            }
            items(&listed()).is_empty()
        })
    }

    pub fn start(&mut self) {
        let _turn = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        self.control_plane.as_mut().unwrap().spawn_api_server();
        within(120, "the API server is ready", || {
            let process = self.control_plane.as_mut().unwrap().api_server.as_mut().unwrap();
            assert_eq!(process.exit_status(), None, "the API server exited");
            self.try_request("GET", "/readyz", &Value::Null).0 == 200
        });
    }

    /// The real controller manager and scheduler. Only the kubelet's part is left to the test.
    pub fn start_controllers(&self) -> [Process; 2] {
        let kubeconfig = self.kubeconfig("controllers", ADMIN_TOKEN);
        // No others: with no kubelet, the node controller would mark every node as down.
        let controllers = ["--controllers=deployment,replicaset,disruption"];
        [("kube-controller-manager", &controllers[..]), ("kube-scheduler", &[])].map(|(program, flags)| {
            let unexposed = ["--leader-elect=false", "--secure-port=0", "--bind-address=127.0.0.1", "--kubeconfig"];
            Process::spawn(command(program).current_dir(&self.folder).args(unexposed).arg(&kubeconfig).args(flags))
        })
    }

    /// Each different request for pods that an exporter has made.
    pub fn pod_lists(&self) -> BTreeSet<String> {
        let log = self.control_plane().audit_log();
        let events = log[self.audited..].lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let own = events.filter(|event| event["userAgent"].to_string().contains("openshift-upgrade-exporter"));
        own.map(|event| text(&event["requestURI"]).replace("?&", "?")).collect()
    }

    pub fn add_namespace(&self, name: &str) {
        let (status, answer) = self.try_request("POST", "/api/v1/namespaces", &json!({"metadata": {"name": name}}));
        assert!(matches!(status, 201 | 409), "{answer}");
    }

    pub fn kill(&mut self) {
        self.control_plane.as_mut().unwrap().api_server = None;
    }

    pub fn try_request(&self, method: &str, path: &str, body: &Value) -> (u16, String) {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("https://127.0.0.1:{}{path}", self.port))
            .header("Authorization", format!("Bearer {ADMIN_TOKEN}"))
            .header(
                "Content-Type",
                if method == "PATCH" { "application/merge-patch+json" } else { "application/json" },
            );
        http::outcome(
            self.agent.run(request.body(if body.is_null() { String::new() } else { body.to_string() }).unwrap()),
        )
    }

    pub fn request(&self, method: &str, path: &str, body: &Value) -> Value {
        let (status, answer) = self.try_request(method, path, body);
        assert!((200..300).contains(&status), "{method} {path}: {status} {answer}");
        serde_json::from_str(&answer).unwrap()
    }

    pub fn define(&self, kinds: &[(&str, &str)], scope: &str) {
        self.is_usual.set(false);
        for (group, kind) in kinds {
            let plural = format!("{}s", kind.to_lowercase());
            let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
            let version = if *kind == "AlertmanagerConfig" { "v1beta1" } else { "v1" };
            let versions = json!([{"name": version, "served": true, "storage": true, "schema": schema}]);
            let initials = kind.matches(char::is_uppercase).collect::<String>().to_lowercase();
            let names = json!({"plural": plural, "kind": kind, "shortNames": [initials]});
            let spec = json!({"group": group, "scope": scope, "names": names, "versions": versions});
            let definition = json!({"metadata": {"name": format!("{plural}.{group}")}, "spec": spec});
            self.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &definition);
            within(30, kind, || {
                self.try_request("GET", &format!("/apis/{group}/{version}/{plural}"), &Value::Null).0 == 200
            });
        }
    }

    /// Makes the server hold exactly these objects. The ClusterVersion goes last, as it does in a real upgrade.
    pub fn apply(&mut self, cluster: &Cluster) {
        for object in cluster.objects.iter().rev().filter(|object| !self.applied.contains(object)) {
            let path = path_of(object);
            if let Some(namespace) = object["metadata"]["namespace"].as_str() {
                self.add_namespace(namespace);
            }
            if self.applied.iter().any(|old| path_of(old) == path) {
                self.request("PATCH", &path, object);
            } else {
                self.request("POST", path.rsplit_once('/').unwrap().0, object);
            }
            // The stand-in CRDs have no status subresource.
            if !text(&object["apiVersion"]).contains(".io/") && object["status"].is_object() {
                self.request("PATCH", &format!("{path}/status"), &json!({"status": object["status"]}));
            }
        }
        for path in self
            .applied
            .iter()
            .map(path_of)
            .filter(|path| !cluster.objects.iter().any(|object| path_of(object) == *path))
        {
            // No kubelet is there to confirm that a pod has ended.
            self.request("DELETE", &format!("{path}?gracePeriodSeconds=0"), &Value::Null);
        }
        self.applied.clone_from(&cluster.objects);
    }

    /// Writing the same `name` again replaces the file in one step, as the kubelet does with a Secret.
    pub fn kubeconfig(&self, name: &str, token: &str) -> PathBuf {
        write_kubeconfig(&self.folder.path().join(name), &self.address(), token)
    }

    /// As a kubeconfig has it.
    pub fn address(&self) -> Value {
        json!({"server": format!("https://127.0.0.1:{}", self.port), "certificate-authority": self.folder.path().join("ca.crt")})
    }

    pub fn kubectl(&self, arguments: &[&str]) -> String {
        let kubeconfig = self.kubeconfig("admin", ADMIN_TOKEN);
        succeed(
            command("kubectl")
                .current_dir(repository(""))
                .env("HOME", self.folder.path())
                .env("KUBECONFIG", kubeconfig)
                .args(arguments),
        )
    }

    /// Applies the shipped RBAC, and gives a token of the shipped ServiceAccount.
    pub fn account_token(&self) -> String {
        self.kubectl(&["apply", "-k", "deploy/remote"]);
        self.kubectl(&["create", "token", "-n", "upgrade-exporter", "openshift-upgrade-exporter"]).trim().to_owned()
    }

    /// The same, with the permissions that these components withdraw left out.
    pub fn account_token_with(&self, components: &[&str]) -> String {
        let token = self.account_token();
        for component in components {
            let role = format!("openshift-upgrade-exporter-{}", component.trim_start_matches("no-"));
            self.kubectl(&["patch", "clusterrole", &role, "-p", r#"{"rules": []}"#]);
        }
        token
    }

    /// One live look.
    pub fn status(&self, token: &str) -> Report {
        run(["status", "-o", "json", "--kubeconfig", self.kubeconfig("look", token).to_str().unwrap()], "").report()
    }

    pub fn serve(&self, token: &str, flags: &[&str]) -> Exporter {
        Exporter::start(
            [&["serve", "--kubeconfig", self.kubeconfig("exporter", token).to_str().unwrap()], flags].concat(),
        )
    }
}

pub fn write_kubeconfig(path: &Path, cluster: &Value, token: &str) -> PathBuf {
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    });
    std::fs::write(path.with_extension("new"), config.to_string()).unwrap();
    std::fs::rename(path.with_extension("new"), path).unwrap();
    path.into()
}

/// Each context is its name, its cluster and its user. The first is the current one.
pub fn write_contexts(path: &Path, contexts: &[(String, Value, Value)]) -> String {
    let first_alike = |(_, cluster, user): &(String, Value, Value)| {
        contexts.iter().find(|other| (&other.1, &other.2) == (cluster, user)).unwrap().0.clone()
    };
    let context = |each: &(String, Value, Value)| json!({"name": each.0, "context": {"cluster": first_alike(each), "user": first_alike(each), "namespace": each.0}});
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": contexts[0].0,
        "clusters": Value::from_iter(contexts.iter().map(|(name, cluster, _)| json!({"name": name, "cluster": cluster}))),
        "users": Value::from_iter(contexts.iter().map(|(name, _, user)| json!({"name": name, "user": user}))),
        "contexts": Value::from_iter(contexts.iter().map(context)),
    });
    std::fs::write(path, config.to_string()).unwrap();
    path.to_str().unwrap().to_owned()
}

fn path_of(object: &Value) -> String {
    let api_version = text(&object["apiVersion"]);
    let root = if api_version == "v1" { "api" } else { "apis" };
    let scope = object["metadata"]["namespace"]
        .as_str()
        .map(|namespace| format!("namespaces/{namespace}/"))
        .unwrap_or_default();
    format!(
        "/{root}/{api_version}/{scope}{}s/{}",
        text(&object["kind"]).to_lowercase(),
        text(&object["metadata"]["name"])
    )
}
