//! Single requests, each with a deadline.
//!
//! Bodies are parsed here rather than by kube, which fails a whole list for one bad object and logs that list.

use super::connection::Connection;
use super::failure::{self, Failure};
use crate::resource::Object;
use crate::snapshot::{Change, Query, Scope};
use http_body_util::{BodyExt, Limited};
use kube::api::{ListParams, WatchParams};
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::time::Duration;
use tokio::time::timeout;

/// A page of full-size nodes is 1 MB, and the largest thing that the exporter ever holds.
const PAGE: u32 = 50;
/// Servers may ignore the page size.
const LARGEST_PAGE: usize = 256 << 20;

pub struct Listing {
    pub changes: Vec<Change>,
    pub resource_version: String,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    resource_version: String,
    r#continue: Option<String>,
}

impl Connection {
    pub(super) async fn list(&self, query: &Query) -> Result<Listing, Failure> {
        let scope = &query.scope;
        let field_selector = scope.node.as_ref().map(|node| format!("spec.nodeName={node}"));
        let mut parameters = ListParams { limit: Some(PAGE), field_selector, ..ListParams::default() };
        let mut changes = Vec::new();
        loop {
            let body = self.send(endpoint(scope).list(&parameters)).await?;
            let bytes =
                timeout(2 * self.options.request_timeout, read_all(body)).await.map_err(|_| Failure::Silent)??;
            let page: Page = serde_json::from_slice(&bytes).map_err(|_| Failure::Garbled)?;
            let objects = page.items.into_iter().flatten().map(|item| Object::from_json(scope.kind, item.get()));
            changes.extend(objects.map(|decoded| Change::from(decoded.map(|object| query.trim(object)))));
            match page.metadata.r#continue.filter(|token| !token.is_empty()) {
                None => return Ok(Listing { changes, resource_version: page.metadata.resource_version }),
                token if token == parameters.continue_token => return Err(Failure::Garbled),
                token => parameters.continue_token = token,
            }
        }
    }

    pub(super) async fn open_watch(&self, scope: &Scope, resource_version: &str) -> Result<Body, Failure> {
        let seconds = self.options.watch_timeout.as_secs().try_into().unwrap_or(u32::MAX);
        self.send(endpoint(scope).watch(&WatchParams::default().timeout(seconds), resource_version)).await
    }

    async fn send(&self, request: Result<http::Request<Vec<u8>>, kube::core::request::Error>) -> Result<Body, Failure> {
        let request = request.map_err(|_| Failure::Garbled)?.map(Body::from);
        let response =
            timeout(self.options.request_timeout, self.client.send(request)).await.map_err(|_| Failure::Silent)?;
        let response = response.map_err(|error| Failure::Unreachable(failure::describe(&error)))?;
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        let retry_after =
            response.headers().get(http::header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        Err(Failure::of_status(response.status().as_u16(), retry_after.map(Duration::from_secs)))
    }
}

/// Copies each frame as it comes; collecting them first would hold the page twice.
async fn read_all(body: Body) -> Result<Vec<u8>, Failure> {
    let (mut body, mut bytes) = (Limited::new(body, LARGEST_PAGE), Vec::new());
    while let Some(frame) = body.frame().await {
        bytes.extend_from_slice(&frame.map_err(|_| Failure::Interrupted)?.into_data().unwrap_or_default());
    }
    Ok(bytes)
}

fn endpoint(Scope { kind, namespace, .. }: &Scope) -> kube::core::Request {
    let root = if kind.api_version().contains('/') { "apis" } else { "api" };
    let scope = namespace.as_ref().map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default();
    kube::core::Request::new(format!("/{root}/{}/{scope}{}", kind.api_version(), kind.resource()))
}
