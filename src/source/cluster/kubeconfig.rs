//! Finds the kubeconfig, and the contexts in it that were asked for.

use kube::config::{Kubeconfig, KubeconfigError};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use wildmatch::WildMatch;

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot use the kubeconfig {place}: {why}; check it with `oc config get-contexts`, or pass --kubeconfig and --context"
)]
pub struct Error {
    place: String,
    why: String,
}

#[derive(Clone)]
pub struct Found {
    place: String,
    pub(super) contents: Kubeconfig,
}

impl Found {
    /// `None` if none is given, and the usual places have none.
    pub fn search(given: Option<&Path>) -> Result<Option<Self>, Error> {
        let from_environment = std::env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty());
        let in_home = std::env::home_dir().map(|home| home.join(".kube/config")).filter(|path| path.exists());
        let (place, mut paths) = match (given, from_environment, in_home) {
            (Some(path), _, _) => (path.display().to_string(), vec![path.to_owned()]),
            (None, Some(paths), _) => {
                (format!("{} (from KUBECONFIG)", paths.display()), std::env::split_paths(&paths).collect())
            }
            (None, None, Some(path)) => (path.display().to_string(), vec![path]),
            (None, None, None) => return Ok(None),
        };
        // `oc` passes over a file that is missing, as long as one is there.
        if paths.iter().any(|path| path.exists()) {
            paths.retain(|path| path.exists());
        }
        let merge = |merged: Kubeconfig, path: &PathBuf| merged.merge(Kubeconfig::read_from(path)?);
        match paths.iter().try_fold(Kubeconfig::default(), merge) {
            Ok(contents) => Ok(Some(Self { place, contents })),
            Err(error) => Err(Error { place, why: describe(error) }),
        }
    }

    pub(super) fn error(&self, error: KubeconfigError) -> Error {
        Error { place: self.place.clone(), why: describe(error) }
    }

    /// The contexts that match any of `patterns`. `oc project` makes one for each namespace, and those count once.
    pub fn contexts(&self, patterns: &[String]) -> Result<Vec<String>, Error> {
        let mut all: Vec<_> = self.contents.contexts.iter().collect();
        let matches = |pattern: &String, name: &str| WildMatch::new(pattern).matches(name);
        if let Some(pattern) = patterns.iter().find(|pattern| !all.iter().any(|each| matches(pattern, &each.name))) {
            return Err(Error { place: self.place.clone(), why: format!("no context matches {pattern}") });
        }
        all.retain(|each| patterns.iter().any(|pattern| matches(pattern, &each.name)));
        all.sort_by_key(|each| Some(&each.name) != self.contents.current_context.as_ref());
        let mut seen = BTreeSet::new();
        all.retain(|each| each.context.as_ref().is_none_or(|context| seen.insert((&context.cluster, &context.user))));
        Ok(all.into_iter().map(|each| each.name.clone()).collect())
    }
}

fn describe(error: KubeconfigError) -> String {
    match error {
        // The parser quotes the lines around a mistake, and one of them may be the token.
        KubeconfigError::Parse(_) => "it is not a valid kubeconfig".into(),
        KubeconfigError::ReadConfig(cause, _) => cause.to_string(),
        other => other.to_string(),
    }
}
