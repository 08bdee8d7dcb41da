//! A real Alertmanager with the shipped routing, whose waits alone are shortened, and a listener for its receivers.

use super::process::{Process, command, free_port, within};
use super::{http, text, yaml};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

pub struct Alertmanager {
    _process: Process,
    _folder: tempfile::TempDir,
    pub address: String,
    received: Arc<Mutex<Vec<Value>>>,
}

impl Alertmanager {
    pub fn start() -> Self {
        Self::with(|listener| {
            let mut config = yaml("alerts/alertmanager.yaml");
            for receiver in
                config["receivers"].as_array_mut().unwrap().iter_mut().filter(|each| each["slack_configs"].is_array())
            {
                receiver["slack_configs"][0]["api_url"] = listener.into();
            }
            config
        })
    }

    /// `config` is given the listener's URL.
    pub fn with(config: impl FnOnce(&str) -> Value) -> Self {
        let received: Arc<Mutex<Vec<Value>>> = Arc::default();
        let inbox = Arc::clone(&received);
        let listener = http::serve(move |_, body, stream| {
            inbox.lock().unwrap().push(serde_json::from_str(body).unwrap());
            http::respond(stream, 200, "", "ok");
        });
        let mut config = config(&listener);
        config["global"] = json!({"pagerduty_url": listener});
        (config["route"]["group_wait"], config["route"]["group_interval"]) = ("1s".into(), "2s".into());
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        let address = format!("127.0.0.1:{}", free_port());
        let flags =
            ["--config.file=config.json", "--storage.path=data", "--cluster.listen-address=", "--web.listen-address"];
        let process = Process::spawn(command("alertmanager").current_dir(&folder).args(flags).arg(&address));
        within(60, "Alertmanager is ready", || http::get(&format!("http://{address}/-/ready")).0 == 200);
        Self { _process: process, _folder: folder, address, received }
    }

    pub fn post(&self, alerts: &Value) {
        let request = http::agent(None).post(format!("http://{}/api/v2/alerts", self.address));
        assert_eq!(http::outcome(request.content_type("application/json").send(alerts.to_string())).0, 200);
    }

    /// Each message's one attachment. With `for` cut to seconds, the rule for an exporter never seen can fire at the start.
    pub fn slack(&self) -> Vec<Value> {
        let received = self.received.lock().unwrap();
        let attachments = received.iter().map(|sent| sent["attachments"][0].clone()).filter(Value::is_object);
        attachments.filter(|each| !text(&each["footer"]).contains("ExporterGone")).collect()
    }

    pub fn pagerduty(&self) -> Vec<Value> {
        self.received.lock().unwrap().iter().filter(|sent| sent["routing_key"].is_string()).cloned().collect()
    }

    /// The name of the alert in each payload of a webhook receiver, after that receiver's name.
    pub fn webhooks(&self) -> Vec<String> {
        let received = self.received.lock().unwrap();
        let payloads = received.iter().filter(|sent| sent["receiver"].is_string());
        payloads
            .map(|sent| format!("{} {}", text(&sent["receiver"]), text(&sent["commonLabels"]["alertname"])))
            .collect()
    }

    /// Each Slack message as `ALERT, SEVERITY`.
    pub fn sent(&self) -> Vec<String> {
        self.slack().iter().map(|message| text(&message["footer"]).replace("OpenShiftUpgrade", "")).collect()
    }
}
