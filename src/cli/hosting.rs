//! Serves a monitor until a signal arrives: the part that `serve`, `demo` and `replay --listen` share.

use super::exit::Exit;
use crate::monitor::Monitor;
use crate::server::{self, Listener, Tls, Token};
use anyhow::anyhow;
use std::convert::Infallible;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:10187";

#[derive(clap::Args)]
#[command(next_help_heading = "Security")]
pub struct SecurityFlags {
    /// Serve HTTPS with this PEM certificate chain, reloaded when it changes
    #[arg(long, env = "UPGRADE_EXPORTER_TLS_CERT_FILE", value_name = "FILE", requires = "tls_key_file")]
    tls_cert_file: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, env = "UPGRADE_EXPORTER_TLS_KEY_FILE", value_name = "FILE", requires = "tls_cert_file")]
    tls_key_file: Option<PathBuf>,
    /// Require this bearer token, reloaded when it changes, for everything but the probes
    #[arg(long, env = "UPGRADE_EXPORTER_BEARER_TOKEN_FILE", value_name = "FILE")]
    bearer_token_file: Option<PathBuf>,
}

/// `:PORT` means every address, as it does for other exporters.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    let full = if text.starts_with(':') { format!("[::]{text}") } else { text.to_owned() };
    let addresses =
        full.to_socket_addrs().map_err(|error| format!("{error}; write it like {DEFAULT_ADDRESS} or :10187"))?;
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that name has no address".into())
}

pub struct Host {
    listener: Listener,
    token: Option<Token>,
    pub url: String,
}

impl Host {
    pub async fn bind(address: SocketAddr, security: SecurityFlags) -> anyhow::Result<Self> {
        let tls = security
            .tls_cert_file
            .zip(security.tls_key_file)
            .map(|(certificate, key)| Tls::new(certificate, key))
            .transpose()?;
        let token = security.bearer_token_file.map(Token::new).transpose()?;
        let listener = Listener::bind(address, tls).await.map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => anyhow!(
                "cannot listen on {address}: the port is already in use; \
                 stop what uses it, or choose another with --listen"
            ),
            _ => anyhow!("cannot listen on {address}: {error}; choose another address with --listen"),
        })?;
        Ok(Self { url: listener.url()?, listener, token })
    }

    /// If `feed` fails, the process ends: an exporter that serves stale data must not look healthy.
    pub async fn run(
        self,
        monitor: &Monitor,
        feed: impl Future<Output = anyhow::Result<Infallible>>,
    ) -> anyhow::Result<Exit> {
        let stop = stop_signal()?;
        tracing::info!(url = self.url, version = env!("CARGO_PKG_VERSION"), "listening");
        tokio::select! {
            biased;
            () = stop => tracing::info!("stopping"),
            Err(error) = feed => return Err(error),
            never = self.listener.serve(server::routes(monitor.clone(), self.token)) => match never {},
        }
        monitor.bookmark();
        Ok(Exit::Success)
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // Handling SIGXFSZ turns a file-size limit into a write error, which stops the recording and not the exporter.
    let too_large = signal(SignalKind::from_raw(25))?;
    Ok(async move {
        let _held = too_large;
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
