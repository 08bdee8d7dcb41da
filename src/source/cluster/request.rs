//! Single requests, each with a deadline.
//!
//! Bodies are parsed here rather than by kube, which fails a whole list for one bad object and logs that list.

use super::connection::Connection;
use super::failure::{self, Failure};
use super::page::Page;
use crate::resource::Object;
use crate::snapshot::{Change, Query, Scope, Selector};
use kube::api::{GetParams, ListParams, WatchParams};
use kube::client::Body;
use serde_json::value::RawValue;
use std::time::Duration;
use tokio::time::timeout;

/// A page of full-size nodes is 1 MB.
const PAGE: u32 = 50;

#[derive(Default)]
pub struct Listing {
    pub changes: Vec<Change>,
    pub resource_version: String,
    /// How many objects the server sent, wanted or not.
    pub size: u32,
}

impl Connection {
    pub(super) async fn list(&self, query: &Query) -> Result<Listing, Failure> {
        let scope = &query.scope;
        if let Some(Selector::Name(name)) = &scope.selector {
            return self.get(scope, name).await;
        }
        let mut parameters = list_parameters(query);
        let (mut changes, mut size) = (Vec::new(), 0);
        loop {
            let page = Page::new(self.send(scope.kind.is_essential(), endpoint(scope).list(&parameters)).await?);
            let items = page.read_list(|item| {
                size += 1;
                let wanted = Object::from_json(scope.kind, item).map(|object| query.trim(object)).transpose();
                changes.extend(wanted.map(|decoded| Change::from(decoded.map(&*self.share))));
            });
            let metadata = timeout(2 * self.options.request_timeout, items).await.map_err(|_| Failure::Silent)??;
            match metadata.r#continue.filter(|token| !token.is_empty()) {
                None => return Ok(Listing { changes, resource_version: metadata.resource_version, size }),
                token if token == parameters.continue_token => return Err(Failure::Garbled),
                token => parameters.continue_token = token,
            }
        }
    }

    /// An object that does not exist is an empty listing.
    async fn get(&self, scope: &Scope, name: &str) -> Result<Listing, Failure> {
        let mut page =
            match self.send(scope.kind.is_essential(), endpoint(scope).get(name, &GetParams::default())).await {
                Err(Failure::NotFound) => return Ok(Listing::default()),
                answer => Page::new(answer?),
            };
        let object: Box<RawValue> =
            timeout(self.options.request_timeout, page.value()).await.map_err(|_| Failure::Silent)??;
        Ok(Listing { changes: vec![Object::from_json(scope.kind, object.get()).into()], ..Listing::default() })
    }

    /// Asks etcd itself for an object that does not exist. Watches come from a cache, which outlives etcd.
    pub(super) async fn probe(&self, scope: &Scope) -> Result<(), Failure> {
        let parameters =
            ListParams::default().limit(1).fields(concat!("metadata.name=", env!("CARGO_PKG_NAME"), "-probe"));
        let page = Page::new(self.send(scope.kind.is_essential(), endpoint(scope).list(&parameters)).await?);
        timeout(self.options.request_timeout, page.read_list(|_| {})).await.map_err(|_| Failure::Silent)?.map(drop)
    }

    pub(super) async fn open_watch(
        &self,
        scope: &Scope,
        resource_version: &str,
        length: Duration,
    ) -> Result<Body, Failure> {
        let seconds = length.as_secs().try_into().unwrap_or(u32::MAX);
        self.send(
            scope.kind.is_essential(),
            endpoint(scope).watch(&WatchParams::default().timeout(seconds), resource_version),
        )
        .await
    }

    /// `is_essential` says that nobody with credentials is likely to be forbidden it.
    pub(super) async fn send(
        &self,
        is_essential: bool,
        request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
    ) -> Result<Body, Failure> {
        let request = request.map_err(|_| Failure::Garbled)?.map(Body::from);
        let session = self.session().clone();
        let response =
            timeout(self.options.request_timeout, session.client.send(request)).await.map_err(|_| Failure::Silent)?;
        let response = response.map_err(|error| Failure::Unreachable(failure::describe(&error)))?;
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        // Behind `oc proxy` there are no credentials either, and then a lesser kind may well be forbidden.
        if response.status() == http::StatusCode::FORBIDDEN && session.is_anonymous && is_essential {
            return Err(Failure::LoggedOut);
        }
        let retry_after =
            response.headers().get(http::header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        Err(Failure::of_status(response.status().as_u16(), retry_after.map(Duration::from_secs)))
    }
}

/// Polled lists come from the API server's cache. Up to 4.17, any other list of one node's pods reads every pod in the
/// cluster from etcd.
fn list_parameters(query: &Query) -> ListParams {
    let parameters = if query.is_watched() { ListParams::default().limit(PAGE) } else { ListParams::default().at("0") };
    match &query.scope.selector {
        Some(Selector::Node(node)) => parameters.fields(&format!("spec.nodeName={node}")),
        Some(Selector::Labelled(label)) => parameters.labels(label),
        _ => parameters,
    }
}

fn endpoint(Scope { kind, namespace, .. }: &Scope) -> kube::core::Request {
    let root = if kind.api_version().contains('/') { "apis" } else { "api" };
    let scope = namespace.as_ref().map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default();
    kube::core::Request::new(format!("/{root}/{}/{scope}{}", kind.api_version(), kind.resource()))
}
