//! Imports point inward, and the model stays pure.

fn assert_free_of(modules: &[&str], forbidden: &[&str]) {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| {
        let top = path.strip_prefix(&root).unwrap().iter().next().unwrap_or_default().to_string_lossy();
        path.is_file() && modules.contains(&top.trim_end_matches(".rs"))
    });
    let files: Vec<_> = files.collect();
    assert!(files.len() > modules.len(), "{modules:?} have moved");
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        for word in forbidden {
            assert!(!text.contains(word), "{} uses {word}", file.display());
        }
    }
}

#[test]
fn the_model_has_no_io_and_no_clock() {
    let outside =
        ["tokio", "kube::", "std::fs", "std::io", "std::env", "::now()", "tracing", "crate::source", "crate::output"];
    assert_free_of(&["model", "snapshot", "resource"], &outside);
}

#[test]
fn sources_do_not_know_the_model_and_outputs_do_not_know_the_sources() {
    assert_free_of(&["source"], &["crate::model", "crate::output", "crate::monitor"]);
    assert_free_of(&["output"], &["crate::source", "crate::snapshot", "crate::monitor", "::now()"]);
}
