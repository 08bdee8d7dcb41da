//! Speed and memory, on a real API server. docs/performance.md has the method and the figures.
//!
//! `cargo bench -- serve events status archive` picks parts; `CAPTURE=DIR` uses a real cluster's objects.

#[path = "../../tests/it"]
#[allow(dead_code, unused_macros, reason = "the benchmark uses a part of the tests' support")]
mod it {
    pub mod support;
}
mod files;
mod objects;
mod serving;

use it::support;
use std::time::{Duration, Instant};

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] = [
        ("serve", serving::by_size),
        ("events", serving::many_events),
        ("status", files::status),
        ("archive", files::archive),
    ];
    for (_, part) in parts.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|each| each == name)) {
        part();
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(runs: usize, mut measure: impl FnMut(usize) -> Duration) -> Duration {
    let mut times: Vec<_> = (0..runs).map(&mut measure).collect();
    times.sort();
    times[runs / 2]
}

/// `VmRSS` or `VmHWM` of a running process, in MiB.
fn memory(pid: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.lines().find(|line| line.starts_with(field))?.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}

/// Runs a command to its end, and gives its time and its peak memory in MiB.
fn run_measured(command: &mut std::process::Command) -> (Duration, f64) {
    let (start, mut peak) = (Instant::now(), 0.0);
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        peak = memory(child.id(), "VmHWM").unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(matches!(child.wait().unwrap().code(), Some(0 | 3)), "{command:?}");
    (start.elapsed(), peak)
}
