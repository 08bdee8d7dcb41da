//! Labels and label selectors.

use super::api::api_structs;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;

/// Labels packed into one allocation as `key NUL value NUL`: they are most of what is kept of a node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels(Box<str>);

impl Labels {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut parts = self.0.split_terminator('\0');
        std::iter::from_fn(move || parts.next().zip(parts.next()))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }
}

impl<K: AsRef<str>, V: AsRef<str>> FromIterator<(K, V)> for Labels {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(labels: I) -> Self {
        let mut packed = String::new();
        for (key, value) in labels {
            for part in [key.as_ref(), value.as_ref()] {
                packed.extend(part.split('\0'));
                packed.push('\0');
            }
        }
        Self(packed.as_str().into())
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        BTreeMap::<String, String>::deserialize(input).map(Self::from_iter)
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_map(self.iter())
    }
}

api_structs! {
    #[derive(Eq, Hash)]
    pub struct Selector {
        pub match_labels: Labels,
        pub match_expressions: Vec<Requirement>,
    }

    #[derive(Eq, Hash)]
    pub struct Requirement {
        pub key: String,
        pub operator: String,
        pub values: Vec<String>,
    }
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.keys().next().is_none()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.match_labels.iter().map(|(key, _)| key).chain(self.match_expressions.iter().map(|r| r.key.as_str()))
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.matches(labels))
    }
}

impl Requirement {
    fn matches(&self, labels: &Labels) -> bool {
        let value = labels.get(&self.key);
        let listed = value.is_some_and(|value| self.values.iter().any(|candidate| candidate == value));
        match self.operator.as_str() {
            "In" => listed,
            "NotIn" => !listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => false,
        }
    }
}
