//! The manifests, on the real API server.

use crate::docs::metric_names;
use crate::support::api_server::ApiServer;
use crate::support::cluster::Cluster;
use crate::support::exporter::{Exporter, binary};
use crate::support::process::{command, succeed, within};
use crate::support::{http, items, read, repository, text, yaml};
use serde_json::{Value, json};

pub const STATES: &str = "/api/v1/namespaces/upgrade-exporter/configmaps";
pub const COMPONENTS: [&str; 5] = ["recording", "two-replicas", "bearer-token", "platform-monitoring", "acm"];
/// Each withdraws a permission that is granted by default.
pub const WITHDRAWALS: [&str; 4] = ["no-drain-diagnosis", "no-virtual-machines", "no-admin-acks", "no-webhook-check"];

/// A copy of deploy/ with some components switched on, the way a user does it.
pub fn copy_with(components: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    succeed(std::process::Command::new("cp").arg("-R").arg(repository("deploy/.")).arg(folder.path()));
    for file in ["kustomization.yaml", "remote/kustomization.yaml"] {
        let switch = |line: &str| {
            if components.iter().any(|name| line.ends_with(name)) { line.replace("# ", "") } else { line.to_owned() }
        };
        std::fs::write(
            folder.path().join(file),
            read(&format!("deploy/{file}")).lines().map(|line| switch(line) + "\n").collect::<String>(),
        )
        .unwrap();
    }
    folder
}

pub fn kustomize(folder: &std::path::Path) -> Vec<Value> {
    serde_saphyr::from_multiple(&succeed(command("kubectl").arg("kustomize").arg(folder))).unwrap()
}

pub fn acm_allowlist() -> Vec<String> {
    let list: Value =
        serde_saphyr::from_str(text(&yaml("deploy/components/acm/allowlist.yaml")["data"]["uwl_metrics_list.yaml"]))
            .unwrap();
    items(&list["names"]).iter().map(|name| text(name).to_owned()).collect()
}

/// Their stand-ins have no schemas.
pub fn server_with_monitoring(cluster: &Cluster) -> ApiServer {
    let server = ApiServer::holding(cluster);
    let kinds = [("monitoring.coreos.com", "PrometheusRule"), ("monitoring.coreos.com", "ServiceMonitor")];
    server.define(&kinds, "Namespaced");
    server
}

#[test]
#[ignore = "needs prometheus-operator's CRDs: see docs/development.md"]
fn every_variant_fits_the_real_monitoring_schemas() {
    need!("etcd", "kube-apiserver", "kubectl");
    let (server, folder) = (ApiServer::plain(), std::env::var("MONITORING_CRDS").expect("MONITORING_CRDS"));
    for file in ["prometheusrules.yaml", "servicemonitors.yaml", "alertmanagerconfigs.yaml"] {
        server.kubectl(&["create", "-f", &format!("{folder}/{file}")]);
    }
    server.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]);
    for variant in ["deploy", "deploy/hub"] {
        apply(&server, &repository(variant));
    }
    for components in COMPONENTS.chunks(1).chain([&COMPONENTS[1..]]) {
        apply(&server, copy_with(components).path());
    }
    let mut chart = command("helm");
    chart.args([
        "template",
        "--namespace=upgrade-exporter",
        "--set=remoteClusters[0].name=a,openShiftUpdatePrecheck=true",
        "--set=alerts.test=true,alerts.slack.secretName=slack,alerts.pagerduty.secretName=pagerduty",
    ]);
    let file = server.folder.path().join("chart.yaml");
    std::fs::write(&file, succeed(chart.arg(repository("deploy/chart")))).unwrap();
    server.kubectl(&["apply", "--validate=strict", "-f", file.to_str().unwrap()]);
}

/// Warnings count, so the namespace's restricted pod security level checks the pod too.
pub fn apply(server: &ApiServer, folder: &std::path::Path) -> Vec<Value> {
    let applied = server.kubectl(&[
        "apply",
        "--validate=strict",
        "--warnings-as-errors",
        "-o",
        "json",
        "-k",
        folder.to_str().unwrap(),
    ]);
    items(&serde_json::from_str::<Value>(&applied).unwrap()["items"]).to_vec()
}

pub fn first<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind).expect(kind)
}

fn is_state(object: &Value) -> bool {
    object["kind"] == "ConfigMap" && text(&object["metadata"]["name"]).contains("state")
}

fn leaves_with_its_pod(volume: &Value) -> bool {
    volume["secret"].is_object() || volume["persistentVolumeClaim"].is_object()
}

/// A Deployment's own arguments, run with its mounts in a folder.
pub struct Pod {
    pub exporter: Exporter,
    ca: String,
    root: tempfile::TempDir,
}

impl Pod {
    pub fn run(server: &ApiServer, objects: &[Value], token: &str) -> Self {
        let [deployment, service, monitor] =
            ["Deployment", "Service", "ServiceMonitor"].map(|kind| first(objects, kind));
        let (pod, endpoint) = (&deployment["spec"]["template"]["spec"], &monitor["spec"]["endpoints"][0]);
        let (root, container) = (tempfile::tempdir().unwrap(), &pod["containers"][0]);
        let (mut command, mut ca, kubeconfig) = (binary(), String::new(), server.kubeconfig("account", token));
        for mount in items(&container["volumeMounts"]) {
            let folder = root.path().join(&text(&mount["mountPath"])[1..]);
            std::fs::create_dir_all(&folder).unwrap();
            let secret = &items(&pod["volumes"]).iter().find(|volume| volume["name"] == mount["name"]).unwrap()["secret"]
                ["secretName"];
            if secret.is_null() {
                assert_eq!(
                    deployment["spec"]["strategy"],
                    json!({"type": "Recreate"}),
                    "two pods would share the folder"
                );
            } else if *secret
                == service["metadata"]["annotations"]["service.beta.openshift.io/serving-cert-secret-name"]
            {
                ca = http::issue_certificate(&folder);
            } else if *secret == endpoint["authorization"]["credentials"]["name"] {
                std::fs::write(folder.join(text(&endpoint["authorization"]["credentials"]["key"])), "scrape").unwrap();
            } else {
                assert_eq!(text(secret), format!("kubeconfig-{}", text(&endpoint["relabelings"][0]["replacement"])));
                std::fs::copy(&kubeconfig, folder.join("kubeconfig")).unwrap();
            }
        }
        assert_eq!(pod["serviceAccountName"], first(objects, "ServiceAccount")["metadata"]["name"]);
        command.env("KUBECONFIG", &kubeconfig);
        let here = |argument: &Value| {
            text(argument).replace("=/", &format!("={}/", root.path().display())).replace("=:10187", "=127.0.0.1:0")
        };
        let exporter = Exporter::spawn(command.args(items(&container["args"]).iter().map(here)));
        Self { exporter, ca, root }
    }

    pub fn get(&self, path: &str, token: &str) -> (u16, String) {
        let request = http::agent(Some(&self.ca)).get(format!("{}{path}", self.exporter.url));
        http::outcome(request.header("Authorization", token).call())
    }

    pub fn ca_file(&self) -> std::path::PathBuf {
        let path = self.root.path().join("ca.crt");
        std::fs::write(&path, &self.ca).unwrap();
        path
    }

    pub fn stop(mut self) {
        self.exporter.process.signal("TERM");
        assert_eq!(self.exporter.process.exit_code(), Some(0));
    }
}

/// Runs a Deployment, and scrapes it as its ServiceMonitor says.
pub fn assert_runs(server: &ApiServer, objects: &[Value], token: &str) {
    let [deployment, service, monitor] = ["Deployment", "Service", "ServiceMonitor"].map(|kind| first(objects, kind));
    let (pod, endpoint) = (&deployment["spec"]["template"]["spec"], &monitor["spec"]["endpoints"][0]);
    assert_eq!(
        endpoint["tlsConfig"]["serverName"],
        format!("{}.{}.svc", text(&service["metadata"]["name"]), text(&service["metadata"]["namespace"]))
    );
    assert_eq!(monitor["spec"]["selector"]["matchLabels"], service["metadata"]["labels"]);
    assert_eq!(service["spec"]["selector"], deployment["spec"]["template"]["metadata"]["labels"]);
    assert!(
        pod["tolerations"].is_null() && items(&pod["volumes"]).iter().all(leaves_with_its_pod),
        "it could block a drain"
    );

    let (running, container) = (Pod::run(server, objects, token), &pod["containers"][0]);
    let get = |path: &str, token: &str| running.get(path, token);
    for probe in ["readinessProbe", "livenessProbe"] {
        within(30, probe, || get(text(&container[probe]["httpGet"]["path"]), "").0 == 200);
    }
    let state =
        format!("{STATES}/{}", text(&objects.iter().find(|object| is_state(object)).unwrap()["metadata"]["name"]));
    within(30, "the state is saved", || server.request("GET", &state, &Value::Null)["binaryData"].is_object());
    // Long enough for a forbidden watch to show.
    std::thread::sleep(std::time::Duration::from_secs(1));
    let scrape = get("/metrics", "Bearer scrape").1;
    assert_eq!(
        scrape.lines().filter(|line| line.contains("source_up{") && line.ends_with(" 1.0")).count(),
        4,
        "{scrape}"
    );
    assert!(scrape.contains("recording_up 1"), "{}", running.exporter.process.log());
    assert!(scrape.contains("verdict{verdict=\"stalled\"} 1"));
    assert_eq!(get("/metrics", "").0 == 401, endpoint["authorization"].is_object());
}

#[test]
fn every_variant_applies_strictly_and_runs_under_its_own_account() {
    need!("etcd", "kube-apiserver", "kubectl");
    let server = server_with_monitoring(Cluster::now_at(120).stick_on_ingress());
    let base = apply(&server, &repository("deploy"));
    let token = server.kubectl(&["create", "token", "-n", "upgrade-exporter", "openshift-upgrade-exporter"]);
    assert_runs(&server, &base, token.trim());
    assert!(!base.iter().any(|object| object["kind"] == "PodDisruptionBudget"));
    let [rules @ .., budgets, lease] = items(&first(&base, "ClusterRole")["rules"]) else { panic!("no rules") };
    assert_eq!(
        [&lease["resources"], &lease["resourceNames"], &lease["verbs"]],
        [&json!(["leases"]), &json!(["version"]), &json!(["get"])]
    );
    assert_eq!([&budgets["resources"], &budgets["verbs"]], [&json!(["poddisruptionbudgets"]), &json!(["list"])]);
    let writes = json!([{"apiGroups": [""], "resources": ["configmaps"], "resourceNames": ["openshift-upgrade-exporter-state"], "verbs": ["get", "patch"]}]);
    assert_eq!(first(&base, "Role")["rules"], writes);
    assert!(rules.iter().all(|rule| rule["verbs"] == json!(["list", "watch"])));
    assert_eq!(
        rules.iter().flat_map(|rule| items(&rule["resources"])).collect::<Vec<_>>(),
        ["clusterversions", "clusteroperators", "machineconfigpools", "nodes"]
    );

    assert_eq!(
        std::fs::read_dir(repository("deploy/components")).unwrap().count(),
        COMPONENTS.len() + WITHDRAWALS.len()
    );
    let mut applied = Vec::new();
    for components in COMPONENTS.chunks(1).chain([&COMPONENTS[1..]]) {
        applied = apply(&server, copy_with(components).path());
        assert!(applied.len() > base.len() || components == ["bearer-token"], "{components:?} added nothing");
        if components == ["recording"] {
            assert_runs(&server, &applied, token.trim());
        }
    }
    assert_runs(&server, &applied, token.trim());
    assert!(applied.iter().any(|object| object["subjects"][0]["namespace"] == "openshift-monitoring"));
    assert_eq!(first(&applied, "Namespace")["metadata"]["labels"]["openshift.io/cluster-monitoring"], "true");
    assert_eq!(
        [
            &first(&applied, "Deployment")["spec"]["replicas"],
            &first(&applied, "PodDisruptionBudget")["spec"]["maxUnavailable"]
        ],
        [2, 1]
    );

    apply(&server, &repository("deploy/remote"));
    let hub = apply(&server, &repository("deploy/hub"));
    for cluster in ["prod-east", "prod-west"] {
        let own: Vec<_> =
            hub.iter().filter(|object| text(&object["metadata"]["name"]).ends_with(cluster)).cloned().collect();
        assert_eq!(first(&own, "ServiceMonitor")["spec"]["endpoints"][0]["relabelings"][0]["replacement"], cluster);
        // One server stands for both the hub and the remote cluster, so the hub's account gets the remote one's rights too.
        let account = text(&first(&own, "ServiceAccount")["metadata"]["name"]);
        let subject = format!("--serviceaccount=upgrade-exporter:{account}");
        server.kubectl(&[
            "create",
            "clusterrolebinding",
            account,
            "--clusterrole=openshift-upgrade-exporter",
            &subject,
        ]);
        assert_runs(&server, &own, server.kubectl(&["create", "token", "-n", "upgrade-exporter", account]).trim());
    }
}

#[test]
fn the_example_of_thresholds_takes_effect_once_uncommented() {
    need!("kubectl");
    let (folder, shipped) = (copy_with(&[]), read("deploy/kustomization.yaml"));
    let uncommented = shipped.replace("# patches:", "patches:").replace("\n#   ", "\n  ");
    std::fs::write(folder.path().join("kustomization.yaml"), uncommented).unwrap();
    let objects = kustomize(folder.path());
    let variables = items(&first(&objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]["env"]);

    let mut cluster = Cluster::new();
    std::fs::write(folder.path().join("dump"), cluster.reach_workers(60).list().to_string()).unwrap();
    let mut status = binary();
    status.envs(variables.iter().map(|each| (text(&each["name"]), text(&each["value"]))));
    let report = succeed(status.args(["status", "dump", "--at", &cluster.time(110)]).current_dir(&folder));
    assert!(report.contains("stalled after 1h30m") && report.contains("prod-east"), "{report}");
}

#[test]
fn an_overlay_sets_the_image_and_adds_any_component_in_the_namespace() {
    need!("kubectl");
    let (deploy, overlay) = (copy_with(&[]), tempfile::tempdir().unwrap());
    let base = format!("../{}", deploy.path().file_name().unwrap().display());
    for (component, namespace) in
        COMPONENTS.iter().chain(&WITHDRAWALS).flat_map(|name| [(name, None), (name, Some("other"))])
    {
        let images = json!([{"name": "openshift-upgrade-exporter", "newName": "example.com/mine", "newTag": "1"}]);
        let components = [format!("{base}/components/{component}")];
        let file = json!({"resources": [base], "components": components, "images": images, "namespace": namespace});
        std::fs::write(overlay.path().join("kustomization.yaml"), file.to_string()).unwrap();
        let (objects, namespace) = (kustomize(overlay.path()), namespace.unwrap_or("upgrade-exporter"));
        assert_eq!(
            first(&objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]["image"],
            "example.com/mine:1"
        );
        for object in &objects {
            let is_namespaced = !text(&object["kind"]).starts_with("Cluster") && object["kind"] != "Namespace";
            assert!(!is_namespaced || object["metadata"]["namespace"] == namespace, "{object}");
            let account = &object["subjects"][0];
            assert!(account["name"] != "openshift-upgrade-exporter" || account["namespace"] == namespace, "{object}");
        }
    }
}

#[test]
fn on_a_hub_each_exporter_records_to_a_claim_of_its_own() {
    need!("kubectl");
    let folder = copy_with(&[]);
    let hub = folder.path().join("hub");
    let for_all = read("deploy/hub/kustomization.yaml") + "components: [../components/recording]\n";
    std::fs::write(hub.join("kustomization.yaml"), for_all).unwrap();
    assert!(!command("kubectl").arg("kustomize").arg(&hub).output().unwrap().status.success());

    std::fs::write(hub.join("kustomization.yaml"), read("deploy/hub/kustomization.yaml")).unwrap();
    for file in ["prod-east", "prod-west"].map(|name| hub.join(format!("clusters/{name}/kustomization.yaml"))) {
        let shipped = std::fs::read_to_string(&file).unwrap();
        std::fs::write(file, shipped.replace("# - ../../../components/recording", "- ../../../components/recording"))
            .unwrap();
    }
    let objects = kustomize(&hub);
    let of_kind = |kind: &'static str| objects.iter().filter(move |object| object["kind"] == kind);
    let volumes = of_kind("Deployment").flat_map(|each| items(&each["spec"]["template"]["spec"]["volumes"]));
    let used: Vec<_> = volumes.filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str()).collect();
    assert_eq!(used, ["openshift-upgrade-exporter-prod-east", "openshift-upgrade-exporter-prod-west"]);
    assert_eq!(Vec::from_iter(of_kind("PersistentVolumeClaim").map(|claim| text(&claim["metadata"]["name"]))), used);
}

#[test]
fn the_acm_hub_gets_the_rules_and_the_fleet_dashboard_where_it_looks() {
    need!("kubectl");
    let objects = kustomize(&repository("deploy/acm-hub"));
    let [dashboard, rules] = &objects[..] else { panic!("{objects:?}") };
    assert!(objects.iter().all(|each| each["metadata"]["namespace"] == "open-cluster-management-observability"));
    assert_eq!(rules["metadata"]["name"], "thanos-ruler-custom-rules");
    assert_eq!(rules["data"]["custom_rules.yaml"], read("alerts/rules.yaml"));
    assert_eq!(dashboard["metadata"]["labels"]["grafana-custom-dashboard"], "true");
}

#[test]
fn the_acm_allowlist_is_what_the_rules_and_the_fleet_dashboard_use() {
    let mut used = metric_names(&(json!(crate::alerts::rules()).to_string() + &read("dashboards/fleet.json")));
    // For users' own rules and reports.
    used.insert("openshift_upgrade_cause_info".into());
    assert_eq!(acm_allowlist(), Vec::from_iter(used));
}
