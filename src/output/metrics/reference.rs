//! Generates docs/metrics.md from the table that drives the scrape.

use super::families::FAMILIES;

const INTRODUCTION: &str = "# Metrics

<!-- Generated from src/output/metrics/families.rs by `UPDATE=1 cargo test metrics_reference`. -->

An unknown value is an absent series. The number of series does not grow with the number of nodes. Labels hold names and
closed sets; only `openshift_upgrade_alert_info` quotes the cluster. No label value reaches 600 bytes. Names that end in `_total` are counters; the rest are
gauges. The `process_*` metrics exist on Linux only. [The model](model.md) explains the values.

| Name | Labels | Meaning |
|---|---|---|
";

#[test]
fn metrics_reference_is_current() {
    let rows = FAMILIES.iter().map(|family| {
        let labels: Vec<_> = family.labels.iter().map(|label| format!("`{label}`")).collect();
        format!("| `{}` | {} | {} |\n", family.name, labels.join(", "), family.help)
    });
    let expected = INTRODUCTION.to_owned() + &rows.collect::<String>();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/metrics.md");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected, "run `UPDATE=1 cargo test metrics_reference`");
}

#[test]
fn no_label_collides_with_a_target_label() {
    let reserved =
        ["namespace", "pod", "container", "service", "endpoint", "job", "instance", "node", "cluster", "prometheus"];
    assert!(!FAMILIES.iter().flat_map(|family| family.labels).any(|label| reserved.contains(label)));
}
