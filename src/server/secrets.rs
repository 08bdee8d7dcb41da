//! The serving certificate and the bearer token. Both are rotated on disk, and nothing restarts the pod for that.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

const REREAD_AFTER: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("cannot use {}: {why}; {remedy}", file.display())]
pub struct Error {
    file: PathBuf,
    why: String,
    remedy: &'static str,
}

/// A value that is read again when it is used and no longer fresh. A half-written rotation keeps the old one in use.
struct Reloading<T> {
    load: Box<dyn Fn() -> Result<T, Error> + Send + Sync>,
    /// The value, when it was last tried, and whether that try failed.
    current: Mutex<(T, Instant, bool)>,
}

impl<T: Clone> Reloading<T> {
    fn new(load: impl Fn() -> Result<T, Error> + Send + Sync + 'static) -> Result<Self, Error> {
        Ok(Self { current: Mutex::new((load()?, Instant::now(), false)), load: Box::new(load) })
    }

    fn get(&self) -> T {
        let (value, tried, failed) = &mut *self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if tried.elapsed() >= REREAD_AFTER {
            *tried = Instant::now();
            match (self.load)() {
                Ok(fresh) => (*value, *failed) = (fresh, false),
                Err(error) if !std::mem::replace(failed, true) => tracing::warn!("keeping the previous one: {error}"),
                Err(_) => {}
            }
        }
        value.clone()
    }
}

pub struct Tls(Reloading<Arc<ServerConfig>>);

impl Tls {
    pub fn new(certificate: PathBuf, key: PathBuf) -> Result<Self, Error> {
        Reloading::new(move || server_config(&certificate, &key).map(Arc::new)).map(Self)
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.0.get().into()
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but kube brings it, and one provider is enough")]
pub fn crypto_provider() -> CryptoProvider {
    ring::default_provider()
}

fn server_config(certificate: &Path, key: &Path) -> Result<ServerConfig, Error> {
    let failed = |file: &Path, why: String| Error {
        file: file.into(),
        why,
        remedy: "give a PEM certificate chain and its private key",
    };
    let read = |file: &Path| std::fs::read(file).map_err(|error| failed(file, error.to_string()));
    let chain: Option<Vec<_>> = CertificateDer::pem_slice_iter(&read(certificate)?).map(Result::ok).collect();
    let chain =
        chain.filter(|chain| !chain.is_empty()).ok_or_else(|| failed(certificate, "it holds no certificate".into()))?;
    let private =
        PrivateKeyDer::from_pem_slice(&read(key)?).map_err(|_| failed(key, "it holds no private key".into()))?;
    ServerConfig::builder_with_provider(Arc::new(crypto_provider()))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, private))
        .map_err(|error| failed(key, error.to_string()))
}

/// Checked locally: a TokenReview would fail exactly when the API server is down.
pub struct Token(Reloading<Arc<str>>);

impl Token {
    pub fn new(file: PathBuf) -> Result<Self, Error> {
        let load = move || {
            let failed = |why: String| Error { file: file.clone(), why, remedy: "give a file that holds the token" };
            let token = std::fs::read_to_string(&file).map_err(|error| failed(error.to_string()))?;
            if token.trim().is_empty() { Err(failed("it is empty".into())) } else { Ok(token.trim().into()) }
        };
        Reloading::new(load).map(Self)
    }

    pub(super) fn matches(&self, given: &str) -> bool {
        self.0.get().as_bytes().ct_eq(given.trim().as_bytes()).into()
    }
}
