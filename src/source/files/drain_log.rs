//! The evictions that still fail at the end of the machine-config controller's log.

use crate::resource::api::{NamespacedName, key};
use crate::resource::{Eviction, mentions};
use jiff::Timestamp;
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::LazyLock;

const LONGEST_LINE: u64 = 64 << 10;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed")
}

static NODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"node (?<node>[a-z0-9.-]+): Drain (?:failed|has been failing)"));
static EVICTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[Ee]victed pod (?<key>[a-z0-9-]+/[a-z0-9.-]+)"));

/// The log is streamed, as it has no limit on its size.
pub fn read(input: &mut dyn Read) -> io::Result<Vec<Eviction>> {
    let (mut input, mut bytes, mut failing) = (BufReader::new(input), Vec::new(), BTreeMap::new());
    while (&mut input).take(LONGEST_LINE).read_until(b'\n', &mut bytes)? > 0 {
        let line = String::from_utf8_lossy(&bytes);
        if line.contains("error when evicting") {
            note_failures(&line, &mut failing);
        } else if line.contains("victed pod ")
            && let Some(evicted) = EVICTED.captures(&line)
        {
            failing.remove(&evicted["key"]);
        }
        bytes.clear();
    }
    Ok(failing.into_values().collect())
}

/// Each try says why it failed. Only the line that ends an attempt names the node, and it says just that time ran out.
fn note_failures(line: &str, failing: &mut BTreeMap<String, Eviction>) {
    // A must-gather puts the time before each line.
    let time: Option<Timestamp> = line.split(' ').next().and_then(|word| word.parse().ok());
    let node = NODE.captures(line);
    for failure in mentions::failed_evictions(line) {
        let metadata = NamespacedName { name: failure.pod, namespace: failure.namespace };
        let eviction = failing.entry(key(&metadata.namespace, &metadata.name)).or_default();
        (eviction.metadata, eviction.last_tried) = (metadata, time);
        match &node {
            Some(node) => node["node"].clone_into(&mut eviction.node),
            None => eviction.error = failure.error,
        }
    }
}
