//! The alert rules, their tests and runbooks, and the Alertmanager example.

use crate::docs::{assert_known_metrics, scenarios};
use crate::support::process::{command, succeed};
use crate::support::prometheus::{scrapes_of, with_labels};
use crate::support::{items, read, repository, text, yaml};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub fn rules() -> Vec<Value> {
    items(&yaml("alerts/rules.yaml")["groups"]).iter().flat_map(|group| items(&group["rules"]).to_vec()).collect()
}

#[test]
fn the_rules_pass_their_own_tests_and_the_routing_example_is_valid() {
    need!("promtool", "amtool");
    succeed(command("promtool").args(["check", "rules", "--lint-fatal"]).arg(repository("alerts/rules.yaml")));
    succeed(command("promtool").args(["test", "rules"]).arg(repository("alerts/tests.yaml")));
    let config = repository("alerts/alertmanager.yaml");
    succeed(command("amtool").arg("check-config").arg(&config));
    for (name, severity, receiver) in [
        ("OpenShiftUpgradeStalled", "critical", "pager"),
        ("OpenShiftUpgradeStalled", "warning", "tickets"),
        ("OpenShiftUpgradeInProgress", "info", "nobody"),
        ("etcdMembersDown", "critical", "Critical"),
    ] {
        let labels = [format!("alertname={name}"), format!("severity={severity}")];
        assert_eq!(
            succeed(command("amtool").args(["config", "routes", "test", "--config.file"]).arg(&config).args(labels))
                .trim(),
            receiver
        );
    }
}

#[test]
fn every_alert_has_real_metrics_a_runbook_a_firing_test_and_a_near_miss() {
    let tests = yaml("alerts/tests.yaml");
    for rule in rules() {
        let name = text(&rule["alert"]);
        assert_known_metrics(&rule.to_string());
        assert!(!text(&rule["expr"]).contains("job"), "{name} depends on a job name");
        assert!(read("docs/alerts.md").contains(name), "{name} is not in docs/alerts.md");

        let runbook = read(&format!("alerts/runbooks/{name}.md"));
        assert!(rule["annotations"]["runbook_url"].is_null(), "{name} has a link that leads nowhere");
        let headings = [&format!("# {name}\n"), "## Meaning", "## Impact", "## Diagnosis", "## Mitigation"];
        assert!(headings.iter().all(|heading| runbook.contains(heading)), "{name}'s runbook");

        let checks = items(&tests["tests"])
            .iter()
            .flat_map(|test| items(&test["alert_rule_test"]))
            .filter(|check| check["alertname"] == name);
        let expected: Vec<_> = checks.map(|check| items(&check["exp_alerts"])).collect();
        let fires = expected
            .iter()
            .copied()
            .flatten()
            .any(|alert| alert["exp_labels"]["severity"] == rule["labels"]["severity"]);
        assert!(fires && expected.iter().any(|alerts| alerts.is_empty()), "{name} lacks a firing test or a near miss");
    }
}

/// The table in docs/alerts.md is the expectation: which alerts each scenario raises, and at which minute.
#[test]
fn the_unmodified_rules_page_when_the_docs_say_over_every_scenario() {
    need!("promtool");
    let docs = read("docs/alerts.md");
    for scenario in scenarios() {
        let row = docs.lines().find(|line| line.starts_with(&format!("| `{scenario}` |"))).expect(&scenario);
        let documented =
            row.split('|').nth(3).unwrap().split(',').map(str::trim).filter(|cell| *cell != "none").map(|cell| {
                let [name, severity, "at", minute] = cell.split(' ').collect::<Vec<_>>()[..] else { panic!("{cell}") };
                let labels = format!(
                    r#"{{alertname="OpenShiftUpgrade{name}", severity="{}"}}"#,
                    severity.trim_matches(['(', ')'])
                );
                json!({"labels": labels, "value": minute.parse::<f64>().unwrap()})
            });

        let scrapes = scrapes_of(&scenario);
        let mut series: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (minute, scrape) in scrapes.iter().enumerate() {
            for (name, value) in &scrape.samples {
                let values = series.entry(name).or_insert_with(|| vec!["_".into(); scrapes.len() + 1]);
                values[minute] =
                    (if name.contains("_timestamp_seconds") { value - scrapes[0].at } else { *value }).to_string();
                values[minute + 1] = "stale".into();
            }
        }
        let input: Vec<_> = series
            .iter()
            .map(|(name, values)| json!({"series": with_labels(name, r#"pod="a""#), "values": values.join(" ")}))
            .collect();
        let first_firing = r#"min by (alertname, severity) (min_over_time(timestamp(ALERTS{alertstate="firing", severity!="info"})[2d:1m])) / 60"#;
        let check = json!({"expr": first_firing, "eval_time": format!("{}m", scrapes.len() - 1), "exp_samples": documented.collect::<Vec<_>>()});
        let test = json!({"name": scenario, "interval": "1m", "input_series": input, "promql_expr_test": [check]});
        let file = tempfile::Builder::new().prefix(&scenario).tempfile().unwrap();
        std::fs::write(
            &file,
            json!({"rule_files": [repository("alerts/rules.yaml")], "evaluation_interval": "1m", "tests": [test]})
                .to_string(),
        )
        .unwrap();
        succeed(command("promtool").args(["test", "rules"]).arg(file.path()));
    }
}

#[test]
fn the_prometheus_rule_is_generated_from_the_rule_file() {
    let script = || std::process::Command::new(repository("scripts/render-rules"));
    let rendered = succeed(script().env_remove("RUNBOOK_BASE").env_remove("PAGE_SEVERITY").env_remove("CLUSTER_LABEL"));
    assert_eq!(
        rendered,
        read("deploy/common/prometheusrule.yaml"),
        "run scripts/render-rules > deploy/common/prometheusrule.yaml"
    );
    assert_eq!(yaml("deploy/common/prometheusrule.yaml")["spec"], yaml("alerts/rules.yaml"));

    let named = succeed(script().env("CLUSTER_LABEL", "site"));
    assert!(
        named.contains("$labels.site $externalLabels.cluster $externalLabels.site ") && !named.contains("cluster_name")
    );
    assert!(!script().env("RUNBOOK_BASE", "alerts/runbooks").output().unwrap().status.success());
    let custom = succeed(script().env("RUNBOOK_BASE", "https://example.com/books/").env("PAGE_SEVERITY", "warning"));
    assert!(
        custom.contains("runbook_url: https://example.com/books/OpenShiftUpgradeStalled.md")
            && !custom.contains("critical")
    );
}
