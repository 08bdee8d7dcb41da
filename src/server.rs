//! The HTTP routes. No handler touches the cluster, so liveness never depends on the API server.

mod connections;
mod secrets;

pub use connections::Listener;
pub use secrets::{Tls, Token, crypto_provider};

use crate::monitor::Monitor;
use crate::output::{metrics, page};
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderValue};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use std::sync::Arc;

pub fn routes(monitor: Monitor, token: Option<Token>) -> Router {
    let asset = |content_type: &'static str, body: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, content_type)], body) })
    };
    let mut guarded = Router::new()
        .route("/", get(status_page))
        .route("/api/v1/replay/{action}", post(steer))
        .route("/api/v1/status", get(|State(monitor): State<Monitor>| async move { Json(monitor.report()) }))
        .route("/api/v1/readiness", get(|State(monitor): State<Monitor>| async move { Json(monitor.readiness()) }))
        .route("/api/v1/history", get(|State(monitor): State<Monitor>| async move { Json(monitor.report().history) }))
        .route("/history/{release}", get(post_mortem))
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

async fn status_page(State(monitor): State<Monitor>) -> Html<String> {
    Html(page::render(&monitor.report(), &monitor.health(), monitor.playback()))
}

async fn post_mortem(State(monitor): State<Monitor>, Path(release): Path<String>) -> Response {
    let report = monitor.report();
    match report.history.find(&release) {
        Some(account) => Html(page::post_mortem(&report, account)).into_response(),
        None => (StatusCode::NOT_FOUND, "no upgrade to that release is among the last ten\n").into_response(),
    }
}

async fn steer(State(monitor): State<Monitor>, Path(action): Path<String>) -> (StatusCode, &'static str) {
    let moment = action.parse().ok().and_then(|second| Timestamp::from_second(second).ok());
    let is_a_replay = match action.as_str() {
        "pause" => monitor.steer(|playback| playback.is_paused = true),
        "play" => monitor.steer(|playback| playback.play()),
        _ if moment.is_some() => monitor.steer(|playback| playback.wanted = moment),
        _ => return (StatusCode::BAD_REQUEST, "the action is pause, play, or a time in Unix seconds\n"),
    };
    // So that the next request sees the moment that this one asked for.
    while monitor.playback().is_some_and(|playback| playback.wanted.is_some()) {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    if is_a_replay { (StatusCode::OK, "ok\n") } else { (StatusCode::NOT_FOUND, "this is not a replay\n") }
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
