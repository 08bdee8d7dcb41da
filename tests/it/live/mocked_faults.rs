//! Faults that a real API server cannot be made to produce. They all strike the operators' list and watch.

use crate::support::api_server::write_kubeconfig;
use crate::support::cluster::Cluster;
use crate::support::exporter::Exporter;
use crate::support::http::{respond, serve};
use crate::support::process::{throughout, within};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    GoneAsStatus,
    GoneAsEvent,
    TimeoutAsEvent,
    ClosesAtOnce,
    Throttles,
    SecondPageBreaks,
    MuteWatches,
}

struct State {
    cluster: Cluster,
    fault: Option<Fault>,
    requests: Vec<Instant>,
    lists: usize,
}

struct Mock {
    state: Arc<Mutex<State>>,
    exporter: Exporter,
    _folder: tempfile::TempDir,
}

impl Mock {
    fn start() -> Self {
        Self::with_flags(&[])
    }

    fn with_flags(flags: &[&str]) -> Self {
        let cluster = Cluster::now_at(20).stick_on_ingress().clone();
        let state = Arc::new(Mutex::new(State { cluster, fault: None, requests: Vec::new(), lists: 0 }));
        let shared = Arc::clone(&state);
        let url = serve(move |target, _, stream| answer(&shared, target, stream));
        let folder = tempfile::tempdir().unwrap();
        let kubeconfig = write_kubeconfig(&folder.path().join("kubeconfig"), &json!({"server": url}), "token");
        let exporter = Exporter::start([&["serve", "--kubeconfig", kubeconfig.to_str().unwrap()], flags].concat());
        exporter.reaches("control_plane ok ingress");
        Self { state, exporter, _folder: folder }
    }

    /// Strikes until sight is lost and for five seconds more, while ingress is deleted unseen. Gives the requests made.
    fn strike_and_recover(&self, fault: Fault) -> Vec<Instant> {
        let is_up = || self.exporter.source_up("clusteroperators") == Some(1.0);
        let mut state = self.state.lock().unwrap();
        state.cluster.remove("ingress");
        (state.fault, state.requests) = (Some(fault), Vec::new());
        drop(state);
        within(15, "sight is lost", || !is_up());
        throughout(5, "sight stays lost, and no operator is", || {
            !is_up() && self.exporter.report().operators("updated").len() == 9
        });

        let requests = self.state.lock().unwrap().requests.clone();
        assert!(requests.len() < 20, "{} requests is a hot loop", requests.len());
        self.state.lock().unwrap().fault = None;
        within(35, "sight is back", is_up);
        let report = self.exporter.report();
        assert_eq!(report.standing(), "control_plane ok ingress", "a deleted operator is still owed");
        assert_eq!(report.operators("awaited"), [""; 0]);
        requests
    }
}

fn answer(state: &Mutex<State>, target: &str, stream: &mut std::net::TcpStream) {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let is_struck = path.ends_with("clusteroperators");
    let fault = || if is_struck { state.lock().unwrap().fault } else { None };
    if is_struck {
        state.lock().unwrap().requests.push(Instant::now());
    }
    let error = |code: u16| format!("{}\n", json!({"type": "ERROR", "object": {"kind": "Status", "code": code}}));
    let second_page = query.contains("continue=");
    match (query.contains("watch=true"), fault()) {
        (_, Some(Fault::Throttles)) => respond(stream, 429, "Retry-After: 3\r\n", ""),
        (true, Some(Fault::GoneAsStatus | Fault::SecondPageBreaks)) => respond(stream, 410, "", "gone"),
        (true, Some(Fault::GoneAsEvent)) => respond(stream, 200, "", &error(410)),
        (true, Some(Fault::TimeoutAsEvent)) => respond(stream, 200, "", &error(504)),
        (true, Some(Fault::MuteWatches)) => {
            respond(stream, 200, "", "");
            std::thread::sleep(Duration::from_secs(60));
        }
        (true, _) => {
            respond(stream, 200, "", "");
            let opened = Instant::now();
            let asked = query.split('&').find_map(|pair| pair.strip_prefix("timeoutSeconds=")?.parse().ok());
            while fault().is_none() && opened.elapsed() < Duration::from_secs(asked.unwrap()) {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
        (false, Some(Fault::SecondPageBreaks)) if second_page => {
            respond(stream, 200, "Content-Length: 999\r\n", r#"{"items":["#)
        }
        (false, _) => {
            let mut state = state.lock().unwrap();
            state.lists += usize::from(is_struck);
            let of_kind =
                |object: &&Value| path.ends_with(&format!("/{}s", object["kind"].as_str().unwrap().to_lowercase()));
            let objects: Vec<_> = state.cluster.objects.iter().filter(of_kind).collect();
            let (items, next) = if second_page || objects.is_empty() {
                (objects.get(1..).unwrap_or_default(), "")
            } else {
                (&objects[..1], "more")
            };
            respond(
                stream,
                200,
                "",
                &json!({"metadata": {"resourceVersion": "1", "continue": next}, "items": items}).to_string(),
            );
        }
    }
}

#[test]
fn gone_as_an_http_status_leads_to_a_relist() {
    Mock::start().strike_and_recover(Fault::GoneAsStatus);
}

#[test]
fn gone_as_an_event_leads_to_a_relist() {
    Mock::start().strike_and_recover(Fault::GoneAsEvent);
}

#[test]
fn any_other_error_event_leads_to_a_relist() {
    Mock::start().strike_and_recover(Fault::TimeoutAsEvent);
}

#[test]
fn a_server_that_closes_at_once_is_out_of_sight_and_not_hammered() {
    Mock::start().strike_and_recover(Fault::ClosesAtOnce);
}

#[test]
fn an_interrupted_relist_drops_nothing_and_keeps_nothing_deleted() {
    Mock::start().strike_and_recover(Fault::SecondPageBreaks);
}

#[test]
fn one_429_costs_neither_sight_nor_a_relist() {
    let mock = Mock::start();
    let counts = || mock.state.lock().map(|state| (state.requests.len(), state.lists)).unwrap();
    throughout(3, "the watch is proven", || mock.exporter.all_sources_are(1.0));
    let (requests, lists) = counts();
    mock.state.lock().unwrap().fault = Some(Fault::Throttles);
    within(15, "a watch is refused", || counts().0 > requests);
    std::thread::sleep(Duration::from_millis(500));
    mock.state.lock().unwrap().fault = None;
    throughout(6, "it stays in sight", || mock.exporter.all_sources_are(1.0));
    assert!(counts().0 > requests + 1 && counts().1 == lists, "{:?} after {requests} and {lists}", counts());
}

#[test]
fn too_many_requests_is_honoured() {
    let requests = Mock::start().strike_and_recover(Fault::Throttles);
    assert!(requests.windows(2).all(|pair| pair[1] - pair[0] >= Duration::from_secs(3)), "{requests:?}");
}

#[test]
fn a_server_that_lists_but_whose_watches_never_speak_or_end_is_out_of_sight_until_they_do() {
    let mock = Mock::with_flags(&["--watch-timeout", "2s", "--request-timeout", "2s"]);
    let is_up = || mock.exporter.source_up("clusteroperators") == Some(1.0);
    mock.state.lock().unwrap().fault = Some(Fault::MuteWatches);
    within(30, "sight is lost", || !is_up());
    throughout(8, "no new watch is taken for proof", || !is_up());
    mock.state.lock().unwrap().fault = None;
    within(35, "sight is back", is_up);
}
