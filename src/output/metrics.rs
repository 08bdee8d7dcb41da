//! The scrape, built afresh from one report so that series vanish with their objects.

mod families;
mod health;
mod process;
#[cfg(test)]
mod reference;

pub use health::Health;

use super::alert::LONGEST_LABEL;
use crate::model::Report;
use crate::prose;
use families::{FAMILIES, Family, Sample};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, NoLabelSet, prometheus_text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;
use std::collections::BTreeMap;

/// The classic format: promtool 2 cannot lint OpenMetrics.
pub const CONTENT_TYPE: &str = prometheus_text::CONTENT_TYPE;

/// `health` is absent when there is no running exporter to speak of, and so are the process's own metrics.
pub fn render(report: &Report, health: Option<&Health>) -> String {
    let process = health.and_then(|_| process::Usage::read());
    let scrape = families::Scrape { report, health, process };
    let mut registry = Registry::default();
    registry.register_collector(Box::new(Samples(
        FAMILIES.iter().map(|family| (family, (family.samples)(&scrape))).collect(),
    )));
    let mut text = String::with_capacity(16 << 10);
    prometheus_text::encode(&mut text, &registry).expect("writing to a String cannot fail");
    text
}

#[derive(Debug)]
struct Samples(Vec<(&'static Family, Vec<Sample>)>);

impl Collector for Samples {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        for (family, samples) in self.0.iter().filter(|(_, samples)| !samples.is_empty()) {
            let counter_name = family.name.strip_suffix("_total");
            let kind = if counter_name.is_some() { MetricType::Counter } else { MetricType::Gauge };
            let mut metric = encoder.encode_descriptor(counter_name.unwrap_or(family.name), family.help, None, kind)?;
            // One duplicate fails a whole scrape, and names from files can collide once they are made printable.
            let labelled = |sample: &Sample| {
                family
                    .labels
                    .iter()
                    .copied()
                    .zip(sample.0.iter().map(|value| prose::excerpt_within(value, LONGEST_LABEL)))
                    .collect()
            };
            let unique: BTreeMap<Vec<(&str, String)>, f64> =
                samples.iter().map(|sample| (labelled(sample), sample.1)).collect();
            for (labels, value) in &unique {
                let mut series = metric.encode_family(labels)?;
                match counter_name {
                    Some(_) => series.encode_counter::<NoLabelSet, _, f64>(value, None)?,
                    None => series.encode_gauge(value)?,
                }
            }
        }
        Ok(())
    }
}
