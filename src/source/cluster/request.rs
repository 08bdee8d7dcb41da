//! Single requests, each with a deadline.
//!
//! Bodies are parsed here rather than by kube, which fails a whole list for one bad object and logs that list.

use super::connection::Connection;
use super::failure::{self, Failure};
use crate::resource::{Kind, Object};
use crate::snapshot::Change;
use http_body_util::{BodyExt, Limited};
use kube::api::{ListParams, WatchParams};
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::time::Duration;
use tokio::time::timeout;

pub(super) const ANSWER_WITHIN: Duration = Duration::from_secs(15);
const BODY_WITHIN: Duration = Duration::from_secs(30);
/// A page of full-size nodes is 2 MB, and the largest thing that the exporter ever holds.
const PAGE: u32 = 100;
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
    pub(super) async fn list(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        fields: Option<String>,
    ) -> Result<Listing, Failure> {
        let mut parameters = ListParams { limit: Some(PAGE), field_selector: fields, ..ListParams::default() };
        let mut changes = Vec::new();
        loop {
            let body = self.send(endpoint(kind, namespace).list(&parameters)).await?;
            let bytes = timeout(BODY_WITHIN, read_all(body)).await.map_err(|_| Failure::Silent)??;
            let page: Page = serde_json::from_slice(&bytes).map_err(|_| Failure::Garbled)?;
            changes
                .extend(page.items.into_iter().flatten().map(|item| Change::from(Object::from_json(kind, item.get()))));
            match page.metadata.r#continue.filter(|token| !token.is_empty()) {
                None => return Ok(Listing { changes, resource_version: page.metadata.resource_version }),
                token if token == parameters.continue_token => return Err(Failure::Garbled),
                token => parameters.continue_token = token,
            }
        }
    }

    pub(super) async fn open_watch(&self, kind: Kind, resource_version: &str, seconds: u32) -> Result<Body, Failure> {
        self.send(endpoint(kind, None).watch(&WatchParams::default().timeout(seconds), resource_version)).await
    }

    async fn send(&self, request: Result<http::Request<Vec<u8>>, kube::core::request::Error>) -> Result<Body, Failure> {
        let request = request.map_err(|_| Failure::Garbled)?.map(Body::from);
        let response = timeout(ANSWER_WITHIN, self.client.send(request)).await.map_err(|_| Failure::Silent)?;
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

fn endpoint(kind: Kind, namespace: Option<&str>) -> kube::core::Request {
    let root = if kind.api_version().contains('/') { "apis" } else { "api" };
    let scope = namespace.map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default();
    kube::core::Request::new(format!("/{root}/{}/{scope}{}", kind.api_version(), kind.resource()))
}
