//! The binary under test.

use super::process::{Process, within};
use super::{http, items, text};
use serde_json::Value;
use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_openshift-upgrade-exporter");

/// With an empty environment, so that no test can reach the developer's own cluster. `EXPORTER_BINARY` names
/// another build, such as a release's.
pub fn binary() -> Command {
    let mut command = Command::new(std::env::var_os("EXPORTER_BINARY").unwrap_or(BINARY.into()));
    command.env_clear().env("HOME", "/nonexistent");
    command
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run<S: AsRef<OsStr>>(arguments: impl IntoIterator<Item = S>, stdin: impl AsRef<[u8]>) -> Outcome {
    let mut child =
        binary().args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut pipe, input) = (child.stdin.take().unwrap(), stdin.as_ref().to_vec());
    std::thread::spawn(move || pipe.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: output.status.code().unwrap_or_else(|| panic!("killed: {stderr}")), stdout, stderr }
}

impl Outcome {
    /// Also checks that the exit status matches the verdict.
    #[track_caller]
    pub fn report(&self) -> Report {
        let report = Report(serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}")));
        let code = match report.verdict() {
            "stalled" | "refused" => 3,
            "unknown" => 5,
            _ => 0,
        };
        assert_eq!(self.code, code);
        report
    }

    /// Also checks that the exit status matches the answer.
    #[track_caller]
    pub fn readiness(&self) -> Readiness {
        let readiness = Readiness(serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}")));
        let codes = [("ready", 0), ("blocked", 3), ("unknown", 5)];
        assert!(codes.contains(&(text(&readiness.0["readiness"]), self.code)), "{self:?}");
        readiness
    }

    #[track_caller]
    pub fn fails_with(&self, code: i32, words: &[&str]) {
        assert!(
            self.code == code && words.iter().all(|word| self.stderr.contains(word)),
            "expected {code} and {words:?}: {self:?}"
        );
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report(pub Value);

impl Report {
    pub fn verdict(&self) -> &str {
        text(&self.0["verdict"])
    }

    /// Such as `control_plane stalled dns,network`.
    pub fn standing(&self) -> String {
        let waiting: Vec<_> = items(&self.0["waitingOn"]).iter().map(text).collect();
        format!("{} {} {}", self.0["phase"].as_str().unwrap_or("null"), self.verdict(), waiting.join(","))
            .trim_end()
            .to_owned()
    }

    pub fn progress(&self) -> f64 {
        self.0["progress"].as_f64().unwrap()
    }

    pub fn operators(&self, state: &str) -> Vec<&str> {
        items(&self.0["operators"])
            .iter()
            .filter(|operator| operator["state"] == state)
            .map(|operator| text(&operator["name"]))
            .collect()
    }

    /// Such as `master 3/3, worker 0/2`.
    pub fn pools(&self) -> String {
        let pools = items(&self.0["pools"])
            .iter()
            .map(|pool| format!("{} {}/{}", text(&pool["name"]), pool["updated"], pool["total"]));
        pools.collect::<Vec<_>>().join(", ")
    }

    pub fn subjects(&self, kind: &str) -> Vec<&str> {
        items(&self.0["findings"])
            .iter()
            .filter(|finding| finding["kind"] == kind)
            .map(|finding| text(&finding["subject"]))
            .collect()
    }

    /// Each finding that holds the upgrade, as `KIND SUBJECT`.
    pub fn blockers(&self) -> Vec<String> {
        let blocking = items(&self.0["findings"]).iter().filter(|finding| finding["blocking"] == true);
        blocking.map(|finding| format!("{} {}", text(&finding["kind"]), text(&finding["subject"]))).collect()
    }

    /// The first finding, as `KIND SUBJECT REASON`.
    pub fn cause(&self) -> String {
        ["kind", "subject", "reason"].map(|field| self.0["findings"][0][field].as_str().unwrap_or("-")).join(" ")
    }

    pub fn first(&self, field: &str) -> &str {
        text(&self.0["findings"][0][field])
    }

    /// The names in the chain, such as `machine-config master master-1`.
    pub fn chain(&self) -> String {
        items(&self.0["chain"]).iter().map(|link| text(&link["name"])).collect::<Vec<_>>().join(" ")
    }

    pub fn operator(&self, name: &str) -> &Value {
        items(&self.0["operators"]).iter().find(|operator| operator["name"] == name).expect(name)
    }

    pub fn notes(&self) -> String {
        self.0["notes"].to_string()
    }
}

#[derive(Debug)]
pub struct Readiness(pub Value);

impl Readiness {
    /// Such as `blocked: stalls node_unavailable worker-0, advice pool_paused infra`.
    pub fn summary(&self) -> String {
        let words = |finding: &Value| ["effect", "kind", "subject"].map(|field| text(&finding[field])).join(" ");
        let findings: Vec<_> = items(&self.0["findings"]).iter().map(words).collect();
        format!("{}: {}", text(&self.0["readiness"]), findings.join(", ")).trim_end_matches([':', ' ']).to_owned()
    }
}

pub struct Exporter {
    pub process: Process,
    pub url: String,
}

impl Exporter {
    pub fn start<S: AsRef<OsStr>>(arguments: impl IntoIterator<Item = S>) -> Self {
        Self::spawn(binary().args(arguments).args(["--listen", "127.0.0.1:0"]))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let process = Process::spawn(command);
        let url = || {
            let log = process.log();
            let line = log.split_inclusive('\n').find(|line| line.contains("listening") && line.ends_with('\n'))?;
            Some(line.split('"').find(|word| word.starts_with("http"))?.trim_end_matches('/').to_owned())
        };
        within(30, "the exporter listens", || url().is_some());
        Self { url: url().unwrap(), process }
    }

    /// A demo that has played to its end, and holds that state.
    pub fn after_demo(scenario: &str) -> Self {
        let exporter = Self::start(["demo", scenario, "--speed", "1e9"]);
        within(30, "the demo ends", || exporter.process.log().contains("that is the end"));
        exporter
    }

    pub fn address(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        http::get(&format!("{}{path}", self.url))
    }

    pub fn report(&self) -> Report {
        Report(serde_json::from_str(&self.get("/api/v1/status").1).unwrap())
    }

    pub fn readiness(&self) -> Readiness {
        Readiness(serde_json::from_str(&self.get("/api/v1/readiness").1).unwrap())
    }

    /// `series` is written as in the scrape, without the common prefix.
    pub fn metric(&self, series: &str) -> Option<f64> {
        self.get("/metrics").1.lines().find_map(|line| {
            line.strip_prefix("openshift_upgrade_")?.strip_prefix(series)?.strip_prefix(' ')?.parse().ok()
        })
    }

    pub fn source_up(&self, resource: &str) -> Option<f64> {
        self.metric(&format!("exporter_source_up{{resource=\"{resource}\"}}"))
    }

    pub fn all_sources_are(&self, value: f64) -> bool {
        ["clusterversions", "clusteroperators", "machineconfigpools", "nodes"]
            .iter()
            .all(|resource| self.source_up(resource) == Some(value))
    }

    #[track_caller]
    pub fn reaches(&self, standing: &str) {
        within(45, standing, || self.report().standing() == standing);
    }
}
