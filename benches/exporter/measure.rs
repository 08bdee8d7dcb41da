//! Time, CPU and memory of a piece of work.

use std::time::{Duration, Instant};

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn median(runs: usize, mut measure: impl FnMut(usize) -> Duration) -> Duration {
    let mut times: Vec<_> = (0..runs).map(&mut measure).collect();
    times.sort();
    times[runs / 2]
}

pub fn cpu_time(pid: u32) -> Duration {
    let statistics = std::fs::read_to_string(format!("/proc/{pid}/schedstat")).unwrap();
    Duration::from_nanos(statistics.split(' ').next().unwrap().parse().unwrap())
}

/// `VmRSS` or `VmHWM` of a running process, in MiB.
pub fn memory(pid: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.lines().find(|line| line.starts_with(field))?.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}

/// Runs a command to its end, and gives its time and its peak memory in MiB.
pub fn run_measured(command: &mut std::process::Command) -> (Duration, f64) {
    let (start, mut peak) = (Instant::now(), 0.0);
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        peak = memory(child.id(), "VmHWM").unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(matches!(child.wait().unwrap().code(), Some(0 | 3 | 5)), "{command:?}");
    (start.elapsed(), peak)
}
