//! The one object that the exporter writes.

use super::connection::Connection;
use super::failure::Failure;
use super::page::Page;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{GetParams, Patch, PatchParams};
use serde_json::json;
use tokio::time::timeout;

impl Connection {
    pub async fn config_map(&self, namespace: &str, name: &str) -> Result<ConfigMap, Failure> {
        let mut page = Page::new(self.send(false, endpoint(namespace).get(name, &GetParams::default())).await?);
        timeout(self.options.request_timeout, page.value()).await.map_err(|_| Failure::Silent)?
    }

    /// A patch of one key leaves alone whatever `oc apply` or Argo CD keeps in the object.
    pub async fn set_binary_data(
        &self,
        namespace: &str,
        name: &str,
        resource_version: &str,
        key: &str,
        bytes: Vec<u8>,
    ) -> Result<(), Failure> {
        let patch = json!({"metadata": {"resourceVersion": resource_version}, "binaryData": {key: ByteString(bytes)}});
        let request = endpoint(namespace).patch(name, &PatchParams::default(), &Patch::Merge(patch));
        self.send(false, request).await.map(drop)
    }
}

fn endpoint(namespace: &str) -> kube::core::Request {
    kube::core::Request::new(format!("/api/v1/namespaces/{namespace}/configmaps"))
}
