//! The list of kinds, and an object of any of them.

use super::api::{Need, Path, Resource};
use super::message;
use serde::{Deserialize, Deserializer};
use std::sync::Arc;

/// A type that an [`Object`] can hold.
pub trait Variant: Sized {
    const KIND: Kind;

    fn within(object: &Object) -> Option<&Arc<Self>>;
}

macro_rules! kinds {
    ($($kind:ident($type:ty),)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind {
            $($kind),+
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind),+];

            fn path(self) -> Path {
                match self { $(Self::$kind => <$type>::PATH),+ }
            }

            pub fn need(self) -> Need {
                match self { $(Self::$kind => <$type>::NEED),+ }
            }

            pub(super) fn holds_secrets(self) -> bool {
                match self { $(Self::$kind => <$type>::HOLDS_SECRETS),+ }
            }
        }

        /// Shared, so that the layers above can keep an object without copying it.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Object {
            $($kind(Arc<$type>)),+
        }

        impl Object {
            pub fn kind(&self) -> Kind {
                match self { $(Self::$kind(_) => Kind::$kind),+ }
            }

            /// `NAME`, or `NAMESPACE/NAME`.
            pub fn key(&self) -> String {
                match self { $(Self::$kind(object) => object.key()),+ }
            }

            pub(super) fn deserialize<'de, D: Deserializer<'de>>(kind: Kind, input: D) -> Result<Self, D::Error> {
                Ok(match kind { $(Kind::$kind => <$type>::deserialize(input)?.slim().into()),+ })
            }

            pub(super) fn serialize(&self) -> serde_json::Result<serde_json::Value> {
                match self { $(Self::$kind(object) => serde_json::to_value(object.as_ref())),+ }
            }
        }

        $(
            impl From<$type> for Object {
                /// Every object enters here, whatever its source.
                fn from(mut object: $type) -> Self {
                    object.messages().into_iter().for_each(message::clean);
                    Self::$kind(Arc::new(object))
                }
            }

            impl Variant for $type {
                const KIND: Kind = Kind::$kind;

                fn within(object: &Object) -> Option<&Arc<Self>> {
                    if let Object::$kind(object) = object { Some(object) } else { None }
                }
            }
        )+
    };
}

kinds! {
    ClusterVersion(super::cluster_version::ClusterVersion),
    ClusterOperator(super::cluster_operator::ClusterOperator),
    Pool(super::pool::Pool),
    Node(super::node::Node),
    Pod(super::pod::Pod),
    Budget(super::budget::Budget),
    Lease(super::lease::Lease),
    KubeApiServer(super::kube_api_server::KubeApiServer),
    Eviction(super::eviction::Eviction),
    VirtualMachine(super::virtual_machine::VirtualMachine),
    ConfigMap(super::admin_gates::ConfigMap),
}

impl Kind {
    pub fn watched() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied().filter(|kind| kind.need() != Need::Optional)
    }

    pub fn is_essential(self) -> bool {
        self.need() == Need::Essential
    }

    pub fn api_version(self) -> &'static str {
        self.path().api_version
    }

    pub fn name(self) -> &'static str {
        self.path().kind
    }

    pub fn resource(self) -> &'static str {
        self.path().resource
    }

    pub fn from_resource(resource: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.resource() == resource)
    }

    /// The group matters: `config.openshift.io` has a kind named Node too.
    pub fn from_type(api_version: Option<&str>, name: &str) -> Option<Self> {
        let matches = |kind: &Self| {
            kind.name() == name && api_version.is_none_or(|version| group(version) == group(kind.api_version()))
        };
        Self::ALL.iter().copied().find(matches)
    }
}

fn group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
