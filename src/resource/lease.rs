//! A Lease. The cluster-version operator's is its only heartbeat, from 4.11 on.

use super::api::{self, NamespacedName, Need, Path, Resource, api_structs};
use jiff::Timestamp;

api_structs! {
    pub struct Lease {
        pub metadata: NamespacedName,
        pub spec: Spec,
    }

    pub struct Spec {
        /// `HOSTNAME_UUID`. A clean exit empties it.
        pub holder_identity: String,
        pub renew_time: Option<Timestamp>,
    }
}

impl Resource for Lease {
    const PATH: Path = Path::built_in::<k8s_openapi::api::coordination::v1::Lease>();
    const NEED: Need = Need::Optional;

    fn key(&self) -> String {
        api::key(&self.metadata.namespace, &self.metadata.name)
    }
}

impl Lease {
    pub fn holding_host(&self) -> Option<&str> {
        self.spec.holder_identity.rsplit_once('_').map(|(host, _)| host)
    }
}
