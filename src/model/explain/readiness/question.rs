//! What someone asks of the next upgrade.

use crate::model::explain::findings::Finding;
use jiff::SignedDuration;
use wildmatch::WildMatch;

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub to: Option<String>,
    /// The target is the newest recommended patch of the cluster's own minor release.
    pub to_latest: bool,
    pub way: Way,
    pub window: Option<SignedDuration>,
    pub ignore: Vec<Ignore>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Way {
    #[default]
    Direct,
    /// A control-plane-only update through these releases, with the workers paused until the end.
    Via(Vec<String>),
    /// Only the rollout of the pools that are paused.
    Unpause,
}

/// `KIND`, `SUBJECT` or `KIND=SUBJECT`, in which `*` stands for any text.
#[derive(Clone, Debug)]
pub struct Ignore(pub String);

impl Question {
    pub(super) fn ignores(&self, finding: &Finding) -> bool {
        self.ignore.iter().any(|ignore| ignore.matches(finding))
    }
}

impl Ignore {
    pub fn matches(&self, finding: &Finding) -> bool {
        let matches = |pattern: &str, text: &str| WildMatch::new(pattern).matches(text);
        let names_it =
            |pattern: &str| finding.alias.iter().chain([&finding.subject]).any(|name| matches(pattern, name));
        match self.0.split_once('=') {
            Some((kind, subject)) => matches(kind, finding.kind.as_str()) && names_it(subject),
            None => self.0 == finding.kind.as_str() || names_it(&self.0),
        }
    }
}
