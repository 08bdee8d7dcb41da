//! A real Prometheus, which scrapes exporters or holds a replayed upgrade.

use super::exporter::run;
use super::process::{Process, command, free_port, succeed, within};
use super::{http, items, text, yaml};
use serde_json::{Value, json};

pub struct Prometheus {
    _process: Process,
    _folder: tempfile::TempDir,
    url: String,
}

/// One scrape: its time, and each series with its value.
pub struct Scrape {
    pub at: f64,
    pub samples: Vec<(String, f64)>,
}

/// A demo scenario's scrapes, a minute apart.
pub fn scrapes_of(scenario: &str) -> Vec<Scrape> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("recording.jsonl");
    assert_eq!(run(["demo", scenario, "--save", file.to_str().unwrap()], "").code, 0);
    let output = run(["replay", file.to_str().unwrap(), "-o", "metrics"], "").stdout;
    let scrapes = output.split_terminator("\n\n").map(|scrape| {
        let lines = scrape.lines().filter(|line| !line.starts_with('#')).map(|line| line.rsplit_once(' ').unwrap());
        let samples: Vec<(String, f64)> =
            lines.map(|(series, value)| (series.to_owned(), value.parse().unwrap())).collect();
        Scrape {
            at: samples.iter().find(|(series, _)| series.starts_with("openshift_upgrade_report_timestamp")).unwrap().1,
            samples,
        }
    });
    scrapes.filter(|scrape| scrape.at % 60.0 == 0.0).collect()
}

/// `labels` is written like `pod="a"`.
pub fn with_labels(series: &str, labels: &str) -> String {
    match series.split_once('{') {
        Some((name, "}")) => format!("{name}{{{labels}}}"),
        Some((name, rest)) => format!("{name}{{{labels},{rest}"),
        None => format!("{series}{{{labels}}}"),
    }
}

impl Prometheus {
    /// Scrapes each address with its labels. The shipped rules run with only their waits shortened.
    pub fn scraping(targets: &[(&str, Value)], every: &str, alertmanager: Option<&str>) -> Self {
        let targets: Vec<_> =
            targets.iter().map(|(address, labels)| json!({"targets": [address], "labels": labels})).collect();
        Self::with_job(
            yaml("alerts/rules.yaml"),
            &json!({"job_name": "any", "static_configs": targets}),
            every,
            alertmanager,
        )
    }

    pub fn with_job(mut rules: Value, job: &Value, every: &str, alertmanager: Option<&str>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for rule in
            rules["groups"].as_array_mut().unwrap().iter_mut().flat_map(|group| group["rules"].as_array_mut().unwrap())
        {
            if rule["alert"] != "OpenShiftUpgradeStalled" {
                rule["for"] = "4s".into();
            }
        }
        std::fs::write(
            folder.path().join("rules.json"),
            rules.to_string().replace("[1d:1m]", "[10m:1s]").replace("< 5 * 60", "< 4"),
        )
        .unwrap();
        let config = json!({
            "global": {"scrape_interval": every, "evaluation_interval": every},
            "rule_files": ["rules.json"],
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": Vec::from_iter(alertmanager)}]}]},
            "scrape_configs": [job],
        });
        Self::start(folder, &config)
    }

    /// Holds each timeline under its labels, moved in time so that all of them end at `end`.
    pub fn holding(timelines: &[(&str, &[Scrape])], end: f64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut lines = String::new();
        for (labels, scrapes) in timelines {
            let shift = end - scrapes.last().unwrap().at;
            for (scrape, (series, value)) in
                scrapes.iter().flat_map(|scrape| scrape.samples.iter().map(move |sample| (scrape, sample)))
            {
                let value = if series.contains("_timestamp_seconds") { value + shift } else { *value };
                lines += &format!("{} {value} {}\n", with_labels(series, labels), scrape.at + shift);
            }
        }
        std::fs::write(folder.path().join("samples"), lines + "# EOF\n").unwrap();
        succeed(command("promtool").current_dir(&folder).args([
            "tsdb",
            "create-blocks-from",
            "openmetrics",
            "samples",
            "data",
        ]));
        Self::start(folder, &json!({}))
    }

    fn start(folder: tempfile::TempDir, config: &Value) -> Self {
        std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        let address = format!("127.0.0.1:{}", free_port());
        let flags = [
            "--config.file=config.json",
            "--storage.tsdb.path=data",
            // An alert that is not sent again lasts four times this, which must outlast a restart.
            "--rules.alert.resend-delay=6s",
            "--web.listen-address",
            &address,
        ];
        let process = Process::spawn(command("prometheus").current_dir(&folder).args(flags));
        let url = format!("http://{address}");
        within(60, "Prometheus is ready", || http::get(&format!("{url}/-/ready")).0 == 200);
        Self { _process: process, _folder: folder, url }
    }

    pub fn api(&self, endpoint: &str, parameters: &[(&str, &str)]) -> Value {
        let request =
            http::agent(None).get(format!("{}/api/v1/{endpoint}", self.url)).query_pairs(parameters.iter().copied());
        let (status, body) = http::outcome(request.call());
        assert_eq!(status, 200, "{parameters:?}: {body}");
        serde_json::from_str::<Value>(&body).unwrap()["data"].take()
    }

    /// Each result as its label values, in the order of their names, and its value: `a/b=1`.
    pub fn query(&self, query: &str, time: Option<f64>) -> Vec<String> {
        let answer =
            self.api("query", &[("query", query), ("time", &time.map(|time| time.to_string()).unwrap_or_default())]);
        let row = |row: &Value| {
            let labels: Vec<_> = row["metric"].as_object().unwrap().values().map(text).collect();
            format!("{}={}", labels.join("/"), text(&row["value"][1]))
        };
        let mut rows: Vec<_> = items(&answer["result"]).iter().map(row).collect();
        if !query.starts_with("sort") {
            rows.sort();
        }
        rows
    }

    pub fn assert_rules_are_healthy(&self) {
        let groups = self.api("rules", &[]);
        for rule in items(&groups["groups"]).iter().flat_map(|group| items(&group["rules"])) {
            assert_eq!(rule["health"], "ok", "{rule}");
            assert!(!rule["alerts"].to_string().contains("error expanding template"), "{rule}");
        }
    }
}
