//! Reads a Node, and what the machine-config daemon writes on it. Both kinds of pool share this.

use crate::model::view::node::{Drain, Failure, Flight, NodeView};
use crate::prose;
use crate::resource::Node;
use crate::resource::condition::Type;
use crate::resource::node::DaemonState;

pub fn read(node: &Node, pool: &str) -> NodeView {
    let (annotations, is_picked) = (&node.metadata.annotations, node.is_picked());
    let failure = || Failure {
        state: annotations.state.as_str(),
        reason: annotations.reason.clone(),
        quote: prose::quote(&annotations.reason),
        is_of_drain: annotations.reason.contains("failed to drain"),
    };
    NodeView {
        name: node.metadata.name.clone(),
        pool: pool.to_owned(),
        is_master: node.is_master(),
        is_arbiter: node.is_arbiter(),
        is_windows: node.is_windows(),
        created_at: node.metadata.creation_timestamp,
        kubelet: node.status.node_info.kubelet_version.clone(),
        configuration: annotations.current_config.clone(),
        fingerprint: fingerprint(&annotations.current_config, &annotations.current_image),
        has_daemon: annotations.state != DaemonState::Unset,
        is_done: annotations.state == DaemonState::Done && !is_picked,
        flight: is_picked.then(|| flight(node)),
        failure: node.is_degraded().then(|| Box::new(failure())),
        is_down: node.is_down(),
        ready_changed: node.status.conditions.changed(Type::Ready),
        is_cordoned: node.is_cordoned(),
        cordoned_at: node.cordoned_at(),
        unavailability: node.unavailability(),
        unavailable_since: node.unavailable_since(),
    }
}

fn flight(node: &Node) -> Flight {
    let annotations = &node.metadata.annotations;
    let has_new_configuration = annotations.current_config != annotations.desired_config;
    let drain = if node.awaits_drain() {
        Drain::Awaited
    } else if node.is_drained() {
        Drain::Done
    } else if annotations.desired_drain.is_empty() && node.is_cordoned() && has_new_configuration {
        Drain::Presumed
    } else {
        Drain::NotAsked
    };
    Flight {
        has_destination: has_new_configuration || annotations.current_image != annotations.desired_image,
        drain,
        is_about_to_reboot: annotations.post_config_action == "Rebooting",
    }
}

/// The saved state holds this checksum, so it must be the same in every release. The names would be most of the state.
fn fingerprint(configuration: &str, image: &str) -> u32 {
    let mut sum = flate2::Crc::new();
    sum.update(configuration.as_bytes());
    sum.update(image.as_bytes());
    sum.sum()
}
