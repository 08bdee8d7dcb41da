//! Objects from and to JSON. A failure stays confined to one object, and keeps that object's name.

use super::api::{api_structs, key};
use super::kinds::{Kind, Object};
use super::message;
use serde_json::Value;

/// An object that could not be decoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Malformed {
    pub kind: Kind,
    pub key: String,
    pub why: String,
}

api_structs! {
    /// What names an object, readable even when the rest of it is not.
    pub struct Identity {
        pub metadata: IdentityMetadata,
    }

    pub struct IdentityMetadata {
        pub name: String,
        pub namespace: String,
        pub resource_version: String,
    }
}

impl Identity {
    pub fn of(object: &Value) -> Self {
        let field = |name: &str| object["metadata"][name].as_str().unwrap_or_default().to_owned();
        let metadata = IdentityMetadata {
            name: field("name"),
            namespace: field("namespace"),
            resource_version: field("resourceVersion"),
        };
        Self { metadata }
    }

    pub fn key(&self) -> String {
        key(&self.metadata.namespace, &self.metadata.name)
    }
}

impl Object {
    /// Decodes without building the whole tree, which matters for 20 kB nodes; odd input takes the slower path.
    pub fn from_json(kind: Kind, json: &str) -> Result<Self, Malformed> {
        match Self::decode(kind, &mut serde_json::Deserializer::from_str(json)) {
            Ok(object) => Ok(object),
            Err(_) => Self::from_value(kind, serde_json::from_str(json).unwrap_or_default()),
        }
    }

    pub fn from_value(kind: Kind, mut value: Value) -> Result<Self, Malformed> {
        normalize(&mut value);
        Self::decode(kind, &value).map_err(|error| {
            let key = Some(Identity::of(&value).key()).filter(|key| !key.is_empty());
            // serde quotes the offending value.
            let mut why =
                if kind.holds_secrets() { "a field has an unexpected type".into() } else { error.to_string() };
            message::clean(&mut why);
            Malformed { kind, key: key.unwrap_or_else(|| "unnamed".into()), why: why.chars().take(200).collect() }
        })
    }

    fn decode<'de, D: serde::Deserializer<'de>>(kind: Kind, input: D) -> Result<Self, D::Error> {
        let object = Self::deserialize(kind, input)?;
        if object.key().is_empty() {
            return Err(serde::de::Error::custom("metadata.name is missing"));
        }
        Ok(object)
    }

    /// The object as the API would write it, without empty fields.
    pub fn to_value(&self) -> Value {
        let mut value = self.serialize().expect("objects have string keys only");
        drop_empty(&mut value);
        value["apiVersion"] = self.kind().api_version().into();
        value["kind"] = self.kind().name().into();
        value
    }
}

/// In these maps an empty string is a value, as in `node-role.kubernetes.io/master: ""`.
fn is_label_map(key: &str) -> bool {
    matches!(key, "labels" | "matchLabels" | "annotations")
}

/// Undoes what encoders and editors do to an object: explicit nulls, empty times, and scalars that lost their quotes.
fn normalize(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalize),
        Value::Object(fields) => fields.retain(|key, field| {
            match field {
                Value::Null => return false,
                Value::String(text) => return !text.is_empty(),
                Value::Bool(yes) if key == "status" => *field = if *yes { "True" } else { "False" }.into(),
                Value::Object(labels) if is_label_map(key) => labels.values_mut().for_each(|label| match label {
                    Value::Null => *label = "".into(),
                    Value::Bool(_) | Value::Number(_) => *label = label.to_string().into(),
                    _ => {}
                }),
                _ => normalize(field),
            }
            true
        }),
        _ => {}
    }
}

fn drop_empty(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        Value::Object(fields) => fields.retain(|key, field| {
            if !matches!(key.as_str(), "labels" | "matchLabels") {
                drop_empty(field);
            }
            !(field.is_null() || *field == "" || field.as_array().is_some_and(Vec::is_empty))
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn decode(kind: Kind, value: Value) -> Result<Object, Malformed> {
        Object::from_json(kind, &value.to_string())
    }

    #[test]
    fn nulls_empty_times_and_unknown_values_decode() {
        let condition = json!({"type": "Novel", "status": "Perhaps", "lastTransitionTime": ""});
        let status = json!({"versions": null, "conditions": [condition], "novel": 1});
        let object = decode(Kind::ClusterOperator, json!({"metadata": {"name": "dns"}, "status": status}));
        assert_eq!(object.unwrap().key(), "dns");
    }

    #[test]
    fn a_wrong_type_names_the_object() {
        let error = decode(Kind::Pool, json!({"metadata": {"name": "infra"}, "status": {"machineCount": "many"}}));
        assert_eq!(error.unwrap_err().key, "infra");
    }

    #[test]
    fn a_malformed_pod_is_not_quoted() {
        let error = decode(Kind::Pod, json!({"metadata": {"name": "db"}, "spec": "hunter2"})).unwrap_err();
        assert!(!error.why.contains("hunter2"), "{}", error.why);
    }

    #[test]
    fn a_heartbeat_does_not_change_a_node() {
        let node = |beat: &str| {
            let ready = json!({"type": "Ready", "status": "True", "lastHeartbeatTime": beat});
            decode(Kind::Node, json!({"metadata": {"name": "a"}, "status": {"conditions": [ready]}})).unwrap()
        };
        assert_eq!(node("2026-01-01T00:00:00Z"), node("2026-01-01T00:05:00Z"));
    }

    #[test]
    fn empty_labels_and_empty_selectors_survive_a_round_trip() {
        for (kind, value) in [
            (Kind::Node, json!({"metadata": {"name": "a", "labels": {"node-role.kubernetes.io/master": ""}}})),
            (Kind::Budget, json!({"metadata": {"name": "a"}, "spec": {"selector": {}}})),
        ] {
            let object = decode(kind, value).unwrap();
            assert_eq!(decode(kind, object.to_value()).unwrap(), object);
        }
    }
}
