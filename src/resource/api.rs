//! What each kind's file declares, and the pieces of the API's shape that kinds share.

/// Where the API serves a kind.
#[derive(Clone, Copy)]
pub struct Path {
    pub api_version: &'static str,
    pub kind: &'static str,
    /// The plural that URLs, RBAC, metrics and recordings use.
    pub resource: &'static str,
}

impl Path {
    pub const fn built_in<R: k8s_openapi::Resource>() -> Self {
        Self { api_version: R::API_VERSION, kind: R::KIND, resource: R::URL_PATH_SEGMENT }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// Always watched. Nothing can be said about an upgrade without it.
    Essential,
    /// Always watched. Without it the answers are coarser, and some are unknown.
    Expected,
    /// Listed only when the model asks for it. It explains a verdict or feeds readiness, and never decides a verdict.
    Optional,
}

pub trait Resource: serde::de::DeserializeOwned {
    const PATH: Path;
    const NEED: Need;
    /// If true, no error may quote the object.
    const HOLDS_SECRETS: bool = false;

    /// `NAME`, or `NAMESPACE/NAME`.
    fn key(&self) -> String;

    /// Its free text, which may quote anything.
    fn messages(&mut self) -> Vec<&mut String> {
        Vec::new()
    }

    /// Drops what was decoded but is not in use, so that a change to it does not count as a change of the object.
    fn slim(self) -> Self {
        self
    }
}

pub fn key(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}/{name}") }
}

/// The API writes an unset string as empty or leaves it out; both mean unknown.
pub fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// Declares structs in the API's shape: camelCase, and every field optional.
macro_rules! api_structs {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $item
    )*};
}
pub(super) use api_structs;

/// Declares an enum of the API. It gains `Unset` for a missing value, and `Other` for one that is not listed.
macro_rules! api_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($variant,)+
            #[default]
            #[serde(rename = "")]
            Unset,
            #[serde(other)]
            Other,
        }

        impl $name {
            /// As the API writes it.
            #[allow(dead_code, reason = "not every enum is shown")]
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)+
                    Self::Unset => "",
                    Self::Other => "Other",
                }
            }
        }
    };
}
pub(super) use api_enum;

api_structs! {
    pub struct Name {
        pub name: String,
    }

    pub struct Owner {
        pub kind: String,
        pub name: String,
    }

    pub struct NamespacedName {
        pub name: String,
        pub namespace: String,
    }
}
