//! The HTTP routes. Handlers only read, and liveness never depends on the API server.

mod connections;
mod secrets;

pub use connections::Listener;
pub use secrets::{Tls, Token, crypto_provider};

use crate::monitor::Monitor;
use crate::output::{metrics, page};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderValue};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use std::sync::Arc;

pub fn routes(monitor: Monitor, token: Option<Token>) -> Router {
    let asset = |content_type: &'static str, body: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, content_type)], body) })
    };
    let mut guarded = Router::new()
        .route("/", get(|State(monitor): State<Monitor>| async move { Html(page::render(&monitor.report())) }))
        .route("/api/v1/status", get(|State(monitor): State<Monitor>| async move { Json(monitor.report()) }))
        .route("/api/v1/readiness", get(|State(monitor): State<Monitor>| async move { Json(monitor.readiness()) }))
        .route("/metrics", get(scrape));
    if let Some(token) = token {
        guarded = guarded.route_layer(middleware::from_fn_with_state(Arc::new(token), require_token));
    }
    guarded
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(readiness_probe))
        .route("/page.css", asset("text/css; charset=utf-8", page::STYLE))
        .route("/page.js", asset("text/javascript; charset=utf-8", page::SCRIPT))
        .route("/icon.svg", asset("image/svg+xml", page::ICON))
        .layer(middleware::map_response(harden))
        .with_state(monitor)
}

async fn scrape(State(monitor): State<Monitor>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], metrics::render(&monitor.report(), Some(&monitor.health())))
}

async fn readiness_probe(State(monitor): State<Monitor>) -> (StatusCode, &'static str) {
    if monitor.is_ready() {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "the ClusterVersion has not been seen yet\n")
    }
}

async fn require_token(State(token): State<Arc<Token>>, request: Request, next: Next) -> Response {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if credentials.is_some_and(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && token.matches(given)) {
        return next.run(request).await;
    }
    (
        StatusCode::UNAUTHORIZED,
        [(header::WWW_AUTHENTICATE, "Bearer")],
        "send the token as `Authorization: Bearer TOKEN`\n",
    )
        .into_response()
}

async fn harden(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, page::CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
