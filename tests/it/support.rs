//! Builders and servers. Every server binds to loopback and dies with the tests.

pub mod alertmanager;
pub mod api_server;
pub mod cluster;
pub mod control_plane;
pub mod exporter;
pub mod http;
pub mod journeys;
pub mod offers;
pub mod packing;
pub mod process;
pub mod prometheus;
pub mod stalls;
pub mod tape;
pub mod workloads;

/// Ends the test, loudly, if a program is missing. With `CI=true` that is a failure.
macro_rules! need {
    ($($program:literal),+) => {
        if !$crate::support::process::available(&[$($program),+]) {
            return;
        }
    };
}

pub fn repository(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub fn yaml(path: &str) -> serde_json::Value {
    serde_saphyr::from_str(&read(path)).unwrap()
}

pub fn items(value: &serde_json::Value) -> &[serde_json::Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}
