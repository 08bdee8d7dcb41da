//! Which file of the crate imports which.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};

/// Modules are named like `model::facts`, and the crate's root is the empty name.
pub type Sources = BTreeMap<String, String>;
pub type Graph = BTreeMap<String, BTreeSet<String>>;

pub fn sources() -> Sources {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(|path| {
        let name = path.strip_prefix(&root).unwrap().with_extension("").to_string_lossy().replace('/', "::");
        (if name == "main" { String::new() } else { name }, std::fs::read_to_string(path).unwrap())
    });
    files.collect()
}

/// Any path counts as an import of the deepest file that it names, in a `use`, an expression or a macro's input.
pub fn graph(sources: &Sources) -> Graph {
    let imports = |module: &str, text: &str| {
        let paths = paths_in(text.parse::<TokenStream>().unwrap());
        paths.iter().filter_map(|path| resolve(module, path, sources)).filter(|file| file != module).collect()
    };
    sources.iter().map(|(module, text)| (module.clone(), imports(module, text))).collect()
}

/// The files that are on a cycle, or that import one which is.
pub fn tangled(mut graph: Graph) -> Vec<String> {
    while let Some(leaf) = graph.iter().find(|(_, imports)| !imports.iter().any(|each| graph.contains_key(each))) {
        graph.remove(&leaf.0.clone());
    }
    graph.into_keys().collect()
}

fn paths_in(tokens: TokenStream) -> Vec<Vec<String>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut paths, mut prefix) = (Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let word_before = |distance| index.checked_sub(distance).map(|index| tokens[index].to_string());
        let continues_path = word_before(1).as_deref() == Some(":") && word_before(2).as_deref() == Some(":");
        match token {
            TokenTree::Ident(_) | TokenTree::Punct(_) if continues_path => {
                prefix.push(token.to_string());
                paths.push(prefix.clone());
            }
            TokenTree::Ident(name) => prefix = vec![name.to_string()],
            TokenTree::Group(group) if continues_path && group.delimiter() == Delimiter::Brace => {
                paths.extend(branches(group.stream()).into_iter().map(|rest| [prefix.clone(), rest].concat()));
            }
            // The `super` of a file's own unit tests is that file.
            TokenTree::Group(_) if word_before(1).as_deref() == Some("tests") => {}
            TokenTree::Group(group) => paths.extend(paths_in(group.stream())),
            _ => {}
        }
    }
    // `a::b` was only the start of `a::b::c`.
    let mut next = paths.clone().into_iter().skip(1);
    paths.retain(|path| next.next().is_none_or(|longer| longer[..longer.len() - 1] != path[..]));
    paths
}

/// The paths within the braces of a `use`.
fn branches(tokens: TokenStream) -> Vec<Vec<String>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let items = tokens.split(|token| token.to_string() == ",");
    let paths = items.flat_map(|item| match item {
        [name] => vec![vec![name.to_string()]],
        _ => paths_in(item.iter().cloned().collect()),
    });
    paths.collect()
}

fn resolve(module: &str, path: &[String], sources: &Sources) -> Option<String> {
    let mut file = module.to_owned();
    for (index, segment) in path.iter().enumerate() {
        let child = format!("{file}::{segment}").trim_start_matches("::").to_owned();
        file = match segment.as_str() {
            "crate" => String::new(),
            "super" => file.rsplit_once("::").map_or("", |(parent, _)| parent).to_owned(),
            "self" => file,
            _ if sources.contains_key(&child) => child,
            _ if index == 0 => return None,
            _ => break,
        };
    }
    Some(file)
}
