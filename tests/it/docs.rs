//! The docs name what exists.

use crate::support::exporter::{Exporter, run};
use crate::support::{read, repository};
use serde_json::Value;
use std::collections::BTreeSet;

pub fn metric_names(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with("openshift_upgrade_")).map(str::to_owned).collect()
}

/// A unit test keeps docs/metrics.md equal to the table behind the scrape.
pub fn assert_known_metrics(text: &str) {
    let known = metric_names(&read("docs/metrics.md"));
    let unknown: Vec<_> = metric_names(text).into_iter().filter(|name| !known.contains(name)).collect();
    assert!(unknown.is_empty(), "no such metrics: {unknown:?}");
}

pub fn scenarios() -> Vec<String> {
    let complaint = run(["demo", "?"], "").stderr;
    let listed = complaint.split_once("possible values: ").unwrap().1.split_once(']').unwrap().0;
    listed.split(", ").map(str::to_owned).collect()
}

fn pages() -> Vec<std::path::PathBuf> {
    let folders =
        ["docs", "alerts/runbooks"].into_iter().flat_map(|folder| std::fs::read_dir(repository(folder)).unwrap());
    folders
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|e| e == "md"))
        .chain([repository("README.md")])
        .collect()
}

fn anchors(page: &std::path::Path) -> BTreeSet<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches(['#', ' ']));
    headings.map(|heading| heading.to_lowercase().replace([',', '\''], "").replace(' ', "-")).collect()
}

#[test]
fn links_lead_somewhere_and_metrics_exist() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        assert_known_metrics(&text.replace("openshift_upgrade_.", ""));
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            assert!(anchor.is_empty() || anchors(&target).contains(anchor), "{}: {link}", page.display());
        }
    }
}

#[test]
fn every_flag_and_json_field_is_documented() {
    let help = ["serve", "status", "preflight", "wait", "history", "replay", "demo"]
        .map(|subcommand| run([subcommand, "--help"], "").stdout)
        .concat();
    let reference = ["commands", "model", "causes", "preflight", "recording", "simulator"]
        .map(|page| read(&format!("docs/{page}.md")))
        .concat();
    for flag in help.split([' ', '\n', ',', ']', '`']).filter(|word| word.starts_with("--")) {
        assert!(reference.contains(flag), "{flag}");
    }

    fn keys(value: &Value) -> Vec<&String> {
        match value {
            Value::Object(fields) => fields.iter().flat_map(|(key, field)| [vec![key], keys(field)].concat()).collect(),
            Value::Array(items) => items.iter().flat_map(keys).collect(),
            _ => Vec::new(),
        }
    }
    let reference = read("docs/json.md");
    let reports = ["blocked-drain", "healthy"].map(|scenario| Exporter::after_demo(scenario).report().0);
    for key in reports.iter().flat_map(keys) {
        assert!(reference.contains(&format!("`{key}`")), "{key}");
    }
    let (reference, readiness) = (read("docs/preflight.md"), Exporter::after_demo("not-ready").readiness());
    for key in keys(&readiness.0) {
        assert!(reference.contains(&format!("`{key}`")), "{key}");
    }
}
