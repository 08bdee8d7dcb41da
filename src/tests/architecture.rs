//! Imports point inward, with no cycle, and the model stays pure.

use super::imports::{self, Sources};

/// Each may import only those before it.
const LAYERS: [&str; 23] = [
    "prose",
    "version",
    "resource",
    "snapshot",
    "model::words",
    "model::view",
    "model::platform",
    "model::progress::thresholds",
    "model::progress::journal",
    "model::progress::pace",
    "model::progress::status",
    "model::progress::episodes",
    "model::progress::history",
    "model::progress::memory",
    "model::progress::merging",
    "model::state",
    "model::explain::findings",
    "model::explain",
    "model::paste",
    "model",
    "output",
    "monitor",
    "server",
];

fn is_within(module: &str, layer: &str) -> bool {
    module == layer || module.starts_with(&format!("{layer}::"))
}

fn assert_never_imports(layer: &str, forbidden: &[&str]) {
    let graph = imports::graph(&imports::sources());
    assert!(graph.contains_key(layer), "{layer} has moved");
    for (module, imports) in graph.iter().filter(|(module, _)| is_within(module, layer)) {
        let wrong = imports.iter().find(|import| forbidden.iter().any(|layer| is_within(import, layer)));
        assert_eq!(wrong, None, "in {module}");
    }
}

/// Besides its own files.
fn assert_imports_only(layer: &str, allowed: &[&str]) {
    let graph = imports::graph(&imports::sources());
    assert!(graph.contains_key(layer), "{layer} has moved");
    for (module, imports) in graph.iter().filter(|(module, _)| is_within(module, layer)) {
        let is_allowed = |import: &&String| allowed.iter().chain([&layer]).any(|each| is_within(import, each));
        assert_eq!(imports.iter().find(|import| !is_allowed(import)), None, "in {module}");
    }
}

fn assert_never_mentions(layers: &[&str], words: &[&str]) {
    let sources = imports::sources();
    assert!(layers.iter().all(|layer| sources.contains_key(*layer)), "one of {layers:?} has moved");
    for (module, text) in sources.iter().filter(|(module, _)| layers.iter().any(|layer| is_within(module, layer))) {
        assert_eq!(words.iter().find(|word| text.contains(**word)), None, "in {module}");
    }
}

#[test]
fn no_file_imports_itself_through_others() {
    assert_eq!(imports::tangled(imports::graph(&imports::sources())), [""; 0]);
}

#[test]
fn a_cycle_is_seen_however_it_is_written() {
    let tangled = |child: &str| {
        let files = [("a", "mod b; mod c; pub use b::B;"), ("a::b", "use super::c::{self, C};"), ("a::c", child)];
        let sources: Sources = files.map(|(module, text)| (module.to_owned(), text.to_owned())).into();
        imports::tangled(imports::graph(&sources))
    };
    for cyclic in [
        "use super::B;",
        "use super::*;",
        "use crate::a::b::B;",
        "use crate::{other::X, a::{b}};",
        "fn f() { super::b::g() }",
        "fn f() { html! { p { (crate::a::b::g()) } } }",
    ] {
        assert_eq!(tangled(cyclic).len(), 3, "{cyclic}");
    }
    for clean in ["use std::b::B; // use super::B;", "const S: &str = \"super::b\";", "mod tests { use super::*; }"] {
        assert_eq!(tangled(clean), [""; 0], "{clean}");
    }
}

#[test]
fn each_layer_imports_only_those_before_it() {
    let place = |module: &str| LAYERS.iter().position(|layer| is_within(module, layer));
    let graph = imports::graph(&imports::sources());
    assert!(LAYERS.iter().all(|layer| graph.contains_key(*layer)), "a layer has moved");
    for (module, imports) in &graph {
        let Some(own) = place(module) else { continue };
        assert_eq!(imports.iter().find(|import| place(import) > Some(own)), None, "in {module}");
    }
}

#[test]
fn sources_do_not_know_the_model_and_outputs_know_only_the_report() {
    assert_never_imports("source", &["model", "output", "monitor"]);
    assert_never_imports("simulator", &["model", "source", "output", "monitor"]);
    assert_never_imports("model", &["source", "simulator", "cli"]);
    let insides = ["model::view", "model::platform", "model::progress", "model::explain", "model::paste"];
    assert_never_imports("output", &[&["source", "snapshot"], &insides[..]].concat());
}

#[test]
fn the_model_has_no_io_and_no_clock_and_does_not_ask_where_the_input_came_from() {
    let outside = ["tokio", "kube::", "std::fs", "std::io", "std::env", "::now()", "tracing"];
    assert_never_mentions(&["model", "snapshot", "resource"], &outside);
    assert_never_mentions(&["output"], &["::now()"]);
    assert_never_mentions(&["model::view", "model::progress", "model::explain", "model::paste"], &["Origin"]);
}

#[test]
fn the_code_that_keeps_time_reads_only_the_view() {
    assert_imports_only("model::view", &["version", "model::words"]);
    assert_imports_only("model::platform", &["prose", "version", "resource", "snapshot", "model::view"]);
    assert_imports_only("model::progress", &["version", "model::words", "model::view"]);
    assert_never_mentions(&["model::view", "model::progress"], &["k8s_openapi"]);
}

#[test]
fn the_code_that_keeps_time_does_not_know_of_hosted_clusters_or_pastes() {
    assert_never_mentions(
        &["model::progress"],
        &["hosted", "Hosted", "hypershift", "node_pool", "node pool", "paste", "Paste"],
    );
}
