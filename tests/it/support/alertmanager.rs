//! A real Alertmanager with the shipped routing, whose waits alone are shortened, and a webhook behind it.

use super::process::{Process, command, free_port};
use super::{http, text, yaml};
use serde_json::Value;
use std::sync::{Arc, Mutex};

pub struct Alertmanager {
    _process: Process,
    _folder: tempfile::TempDir,
    pub address: String,
    received: Arc<Mutex<Vec<Value>>>,
}

impl Alertmanager {
    pub fn start() -> Self {
        let received: Arc<Mutex<Vec<Value>>> = Arc::default();
        let inbox = Arc::clone(&received);
        let webhook = http::serve(move |_, body, stream| {
            inbox.lock().unwrap().push(serde_json::from_str(body).unwrap());
            http::respond(stream, 200, "", "");
        });
        let mut config = yaml("alerts/alertmanager.yaml");
        for receiver in config["receivers"].as_array_mut().unwrap().iter_mut().filter(|each| each["name"] != "nobody") {
            receiver["webhook_configs"][0]["url"] = webhook.clone().into();
        }
        for route in ["/route", "/route/routes/1"] {
            let route = config.pointer_mut(route).unwrap();
            (route["group_wait"], route["group_interval"]) = ("1s".into(), "2s".into());
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        let address = format!("127.0.0.1:{}", free_port());
        let flags =
            ["--config.file=config.json", "--storage.path=data", "--cluster.listen-address=", "--web.listen-address"];
        let process = Process::spawn(command("alertmanager").current_dir(&folder).args(flags).arg(&address));
        Self { _process: process, _folder: folder, address, received }
    }

    /// Those about some cluster. With `for` cut to seconds, the rule for an exporter never seen can fire at the start.
    pub fn notifications(&self) -> Vec<Value> {
        let received = self.received.lock().unwrap();
        received.iter().filter(|sent| sent["groupLabels"]["cluster"].is_string()).cloned().collect()
    }

    /// Each notification as `RECEIVER STATUS ALERT`.
    pub fn sent(&self) -> Vec<String> {
        let line =
            |sent: &Value| [&sent["receiver"], &sent["status"], &sent["groupLabels"]["alertname"]].map(text).join(" ");
        self.notifications().iter().map(line).collect()
    }

    pub fn description(&self, index: usize) -> String {
        text(&self.notifications()[index]["alerts"][0]["annotations"]["description"]).to_owned()
    }
}
