//! Finds the cluster and the credentials for it.

use super::failure::{self, Failure};
use super::kubeconfig::{self, Found};
use crate::resource::Object;
use kube::config::KubeConfigOptions;
use kube::{Client, Config};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use tokio::time::Instant;

/// All queries fail together, and one new client does for them all.
const RENEW_EVERY: Duration = Duration::from_millis(400);
/// A credential plugin takes seconds, and may ask its user or a cloud's rate-limited API.
const RUN_PLUGIN_EVERY: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub struct Options {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub name: Option<String>,
    /// How long the server may take to begin an answer. A page of a list gets twice that to arrive.
    pub request_timeout: Duration,
    /// When the server is asked to end a watch.
    pub watch_timeout: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "no kubeconfig was found, and this is not a pod in a cluster; run `oc login`, set KUBECONFIG or pass \
         --kubeconfig (`demo` and `status FILE` need no cluster)"
    )]
    NoCluster,
    #[error(transparent)]
    Kubeconfig(#[from] kubeconfig::Error),
    #[error("cannot use the pod's service account: {0}; set automountServiceAccountToken to true")]
    InCluster(String),
    #[error("cannot use the credentials or certificates for {server}: {why}; run `oc login` again")]
    Client { server: String, why: String },
}

/// Its clones share one client.
#[derive(Clone)]
pub struct Connection {
    pub(super) options: Options,
    session: Arc<Mutex<Session>>,
    /// Host and port, without any credentials that the URL holds.
    pub server: String,
    /// As given, or else the context. A pod has no name for its own cluster.
    pub name: Option<String>,
    /// Each listed object goes through this. Swapping it for a copy that is already held keeps a relist from doubling
    /// the memory.
    pub share: Arc<dyn Fn(Object) -> Object + Send + Sync>,
}

#[derive(Clone)]
pub(super) struct Session {
    pub client: Client,
    /// It has no credentials at all, as after `oc logout`.
    pub is_anonymous: bool,
    has_plugin: bool,
    renewed_at: Instant,
}

fn is_in_pod() -> bool {
    std::env::var_os("KUBERNETES_SERVICE_HOST").is_some()
}

impl Connection {
    pub async fn open(options: Options) -> Result<Self, Error> {
        if let Some(found) = Found::search(options.kubeconfig.as_deref())? {
            return Self::open_from(&found, options).await;
        }
        if options.context.is_some() || !is_in_pod() {
            return Err(Error::NoCluster);
        }
        Self::in_cluster(options).await
    }

    /// To the cluster that this pod runs in. Outside a pod it is this connection.
    pub async fn of_own_pod(&self) -> Result<Self, Error> {
        if is_in_pod() { Self::in_cluster(self.options.clone()).await } else { Ok(self.clone()) }
    }

    async fn in_cluster(options: Options) -> Result<Self, Error> {
        let config = Config::incluster().map_err(|error| Error::InCluster(error.to_string()))?;
        Self::with(config, None, options).await
    }

    pub async fn open_from(found: &Found, options: Options) -> Result<Self, Error> {
        let context = options.context.clone().or(found.contents.current_context.clone());
        let choice = KubeConfigOptions { context: options.context.clone(), ..KubeConfigOptions::default() };
        let config = Config::from_custom_kubeconfig(found.contents.clone(), &choice).await;
        Self::with(config.map_err(|error| found.error(error))?, context, options).await
    }

    async fn with(mut config: Config, context: Option<String>, options: Options) -> Result<Self, Error> {
        // The client's own retries would hide an outage for minutes.
        config.default_retry = false;
        let agent = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
        config.headers.push((http::header::USER_AGENT, http::HeaderValue::from_static(agent)));
        let authority = config.cluster_url.authority().map_or("", |authority| authority.as_str());
        let server = authority.rsplit('@').next().unwrap_or_default().to_owned();

        let user = &config.auth_info;
        let has_plugin = user.exec.is_some() || user.auth_provider.is_some();
        let has_certificate = user.client_certificate.is_some() || user.client_certificate_data.is_some();
        let has_secret = user.token.is_some() || user.token_file.is_some() || user.password.is_some();
        // Making a client runs the plugin, which must not hold up the one thread that answers the probes.
        let client = match has_plugin {
            true => tokio::task::spawn_blocking(|| Client::try_from(config)).await.expect("a panic ends the process"),
            false => Client::try_from(config),
        };
        let client =
            client.map_err(|error| Error::Client { server: server.clone(), why: failure::describe(&error) })?;
        let is_anonymous = !(has_plugin || has_certificate || has_secret);
        let session = Session { client, is_anonymous, has_plugin, renewed_at: Instant::now() };
        let (name, session) = (options.name.clone().or(context), Arc::new(Mutex::new(session)));
        Ok(Self { name, options, session, server, share: Arc::new(|object| object) })
    }

    pub(super) fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().expect("a panic ends the process, so nobody finds the lock poisoned")
    }

    /// Picks up a rotated token or CA, which the client reads from a kubeconfig only once, and drops dead connections.
    pub(super) async fn renew(&self, after: &Failure) {
        {
            let mut session = self.session();
            let pause = match (session.has_plugin, after) {
                (false, _) => RENEW_EVERY,
                (true, Failure::Unauthorized) => RUN_PLUGIN_EVERY,
                (true, _) => 10 * RUN_PLUGIN_EVERY,
            };
            if session.renewed_at.elapsed() < pause {
                return;
            }
            session.renewed_at = Instant::now();
        }
        // `oc login` to another cluster changes the current context; one process stays with one cluster.
        if let Some(fresh) = Self::open(self.options.clone()).await.ok().filter(|fresh| fresh.server == self.server) {
            let session = fresh.session().clone();
            *self.session() = session;
        }
    }
}
