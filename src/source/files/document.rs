//! One JSON or YAML document: an object, a List or an array. Items are cut down one at a time, as they are parsed.

use super::bounded::{Bounded, MOST_VALUES, TOO_MANY};
use crate::resource::{Identity, Kind, Malformed, Object, admin_gates};
use jiff::Timestamp;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

const DEEPEST: usize = 128;
const MOST_ALIASED_VALUES: usize = 1_000_000;
const SAVE_AGAIN: &str = "save it again with `oc get … -o yaml`";

#[derive(Default)]
pub struct Document {
    pub items: Vec<Item>,
    /// `oc` writes a List's `kind` after its items, so one without it was cut short.
    lacks_its_end: bool,
    pub is_list: bool,
    /// It is a part of an object, without the name.
    pub is_fragment: bool,
}

/// Why a document cannot be read. Each has the rest of a sentence about it.
pub enum Flaw {
    Cut(String),
    Invalid(String),
    BeyondLimits(String),
}

pub struct Item {
    pub object: Result<Object, Malformed>,
    pub resource_version: Option<u64>,
    pub cluster_id: Option<String>,
    pub heartbeat: Option<Timestamp>,
    pub newest_time: Option<Timestamp>,
    /// The API server gives every object a uid, and ends every ClusterVersion with its versionHash.
    lacks_version_hash: bool,
}

/// The first JSON value of `text`, and its length.
pub fn json(text: &str) -> Result<(Document, usize), Flaw> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Document>();
    match values.next().unwrap_or_else(|| Ok(Document::default())) {
        Ok(document) => Ok((document, values.byte_offset())),
        Err(error) if error.is_eof() => Err(Flaw::Cut(format!("is truncated: its JSON ends too soon; {SAVE_AGAIN}"))),
        Err(error) if error.to_string().contains("recursion limit") => {
            Err(Flaw::BeyondLimits(format!("is nested deeper than the limit of {DEEPEST} levels")))
        }
        Err(error) if error.to_string().contains(TOO_MANY) => Err(too_many_values()),
        Err(error) => Err(Flaw::Invalid(format!("is not valid JSON ({error}); {SAVE_AGAIN}"))),
    }
}

fn too_many_values() -> Flaw {
    Flaw::BeyondLimits(format!(
        "has an object with more than the limit of {MOST_VALUES} values, aliases included, which no cluster writes; {SAVE_AGAIN}"
    ))
}

pub fn yaml(text: &str) -> Result<Document, Flaw> {
    // The size of the file bounds everything but nesting and aliases.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: 512 << 20,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_ALIASED_VALUES },
        strict_booleans: true,
        // A snippet could quote a pod or a secret.
        with_snippet: false,
    };
    let document: Document = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let detail = crate::prose::excerpt(&error.to_string(), 160);
        if error.to_string().contains(TOO_MANY) {
            too_many_values()
        } else if ["budget", "limit"].iter().any(|word| detail.contains(word)) {
            Flaw::BeyondLimits(format!(
                "is beyond the limits on nesting ({DEEPEST} levels) or aliases ({MOST_ALIASED_VALUES} values): {detail}"
            ))
        } else {
            Flaw::Invalid(format!("is truncated or not valid YAML ({detail}); {SAVE_AGAIN}"))
        }
    })?;
    let is_cut = |item: &Item| (item.lacks_version_hash || !text.ends_with('\n')) && item.lacks_its_last_fields();
    if document.lacks_its_end || (!document.is_list && !document.is_fragment && document.items.iter().any(is_cut)) {
        return Err(Flaw::Cut(format!("is truncated: it stops before its last fields; {SAVE_AGAIN}")));
    }
    Ok(document)
}

impl Document {
    pub fn may_be_cut(&self) -> bool {
        !self.is_list && self.items.iter().any(Item::lacks_its_last_fields)
    }

    fn add(&mut self, value: Value, list_of: Option<Kind>) {
        let kind = match value["kind"].as_str().filter(|kind| !kind.is_empty()) {
            Some(kind) => Kind::from_type(value["apiVersion"].as_str(), kind),
            None => list_of.or_else(|| kind_by_shape(&value)),
        };
        let Some(kind) = kind else { return };
        let metadata = Identity::of(&value).metadata;
        if kind == Kind::ConfigMap
            && ![admin_gates::GATES, admin_gates::ACKS].contains(&[&metadata.namespace, &metadata.name])
        {
            return;
        }
        self.items.push(Item {
            resource_version: metadata.resource_version.parse().ok(),
            cluster_id: value["spec"]["clusterID"]
                .as_str()
                .filter(|id| kind == Kind::ClusterVersion && !id.is_empty())
                .map(str::to_owned),
            heartbeat: if kind == Kind::Node { live_heartbeat(&value["status"]["conditions"]) } else { None },
            newest_time: newest(
                &value,
                &["lastTransitionTime", "startedTime", "completionTime", "creationTimestamp", "timeAdded"],
            ),
            lacks_version_hash: kind == Kind::ClusterVersion
                && value["metadata"]["uid"].is_string()
                && value["status"].get("versionHash").is_none(),
            object: Object::from_value(kind, value),
        });
    }
}

/// The heartbeat of a node that is not Ready says only when it died.
fn live_heartbeat(conditions: &Value) -> Option<Timestamp> {
    let is_ready = conditions.as_array()?.iter().any(|each| each["type"] == "Ready" && each["status"] == "True");
    if is_ready { newest(conditions, &["lastHeartbeatTime"]) } else { None }
}

impl Item {
    pub fn undated(object: Object) -> Self {
        Self {
            object: Ok(object),
            resource_version: None,
            cluster_id: None,
            heartbeat: None,
            newest_time: None,
            lacks_version_hash: false,
        }
    }

    /// Cut YAML is often still valid YAML, and would read as an install or as an operator with no version.
    fn lacks_its_last_fields(&self) -> bool {
        match &self.object {
            Ok(Object::ClusterVersion(version)) => !version.status.history.iter().any(|entry| entry.is_completed()),
            Ok(Object::ClusterOperator(operator)) => operator.version().is_none(),
            Ok(_) => false,
            Err(_) => true,
        }
    }
}

/// Insights archives and raw API lists leave `kind` out.
fn kind_by_shape(value: &Value) -> Option<Kind> {
    let telling_fields = [
        ("/spec/clusterID", Kind::ClusterVersion),
        ("/status/history/0/startedTime", Kind::ClusterVersion),
        ("/status/nodeInfo", Kind::Node),
        ("/status/machineCount", Kind::Pool),
        ("/status/versions", Kind::ClusterOperator),
        ("/status/relatedObjects", Kind::ClusterOperator),
        ("/spec/containers", Kind::Pod),
        ("/status/disruptionsAllowed", Kind::Budget),
        ("/spec/renewTime", Kind::Lease),
    ];
    telling_fields.into_iter().find_map(|(field, kind)| value.pointer(field).map(|_| kind))
}

fn newest(value: &Value, keys: &[&str]) -> Option<Timestamp> {
    match value {
        Value::Array(items) => items.iter().filter_map(|item| newest(item, keys)).max(),
        Value::Object(fields) => {
            let time = |(key, field): (&String, &Value)| match field {
                Value::String(text) if keys.contains(&key.as_str()) => text.parse().ok(),
                _ => newest(field, keys),
            };
            fields.iter().filter_map(time).max()
        }
        _ => None,
    }
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut document = Self::default();
        Contents { document: &mut document, list_of: None }.deserialize(input)?;
        Ok(document)
    }
}

struct Contents<'a> {
    document: &'a mut Document,
    list_of: Option<Kind>,
}

impl<'de> DeserializeSeed<'de> for Contents<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Contents<'_> {
    type Value = ();

    fn expecting(&self, output: &mut std::fmt::Formatter) -> std::fmt::Result {
        output.write_str("an object or a list of objects")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        // An item may itself be a List. It is read into a document of its own, so that only its objects are kept here.
        let mut item = Document::default();
        while items.next_element_seed(Contents { document: &mut item, list_of: self.list_of })?.is_some() {
            self.document.items.extend(std::mem::take(&mut item).items);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (mut fields, mut room) = (Map::new(), MOST_VALUES);
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "items" => {
                    let text = |key: &str| fields.get(key).and_then(Value::as_str);
                    let list_of =
                        text("kind").and_then(|kind| Kind::from_type(text("apiVersion"), kind.strip_suffix("List")?));
                    entries.next_value_seed(Contents { document: self.document, list_of })?;
                    self.document.is_list = true;
                }
                "apiVersion" | "kind" | "metadata" | "spec" | "status" | "data" => {
                    drop(fields.insert(key, entries.next_value_seed(Bounded(&mut room))?))
                }
                _ => drop(entries.next_value::<IgnoredAny>()?),
            }
        }
        self.document.lacks_its_end =
            self.document.is_list && fields.contains_key("apiVersion") && !fields.contains_key("kind");
        if !self.document.is_list {
            self.document.is_fragment = fields.get("metadata").is_none_or(|metadata| metadata.get("name").is_none());
            self.document.add(fields.into(), self.list_of);
        }
        Ok(())
    }
}
