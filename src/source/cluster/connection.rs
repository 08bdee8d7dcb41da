//! Finds the cluster and the credentials for it.

use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};
use std::path::PathBuf;
use std::time::Duration;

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
    #[error(
        "cannot use the kubeconfig {place}: {why}; check it with `oc config get-contexts`, or pass \
         --kubeconfig and --context"
    )]
    Kubeconfig { place: String, why: String },
    #[error(
        "cannot use the pod's service account: {0}; set automountServiceAccountToken to true, or pass --kubeconfig"
    )]
    InCluster(String),
    #[error("cannot use the credentials or certificates for {server}: {why}; run `oc login` again")]
    Client { server: String, why: String },
}

#[derive(Clone)]
pub struct Connection {
    pub(super) options: Options,
    pub(super) client: Client,
    /// Host and port, without any credentials that the URL holds.
    pub server: String,
    /// As given, or else the context. A pod has no name for its own cluster.
    pub name: Option<String>,
}

impl Connection {
    pub async fn open(options: Options) -> Result<Self, Error> {
        let (mut config, context) = load(&options).await?;
        // The client's own retries would hide an outage for minutes.
        config.default_retry = false;
        let agent = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
        config.headers.push((http::header::USER_AGENT, http::HeaderValue::from_static(agent)));
        let authority = config.cluster_url.authority().map_or("", |authority| authority.as_str());
        let server = authority.rsplit('@').next().unwrap_or_default().to_owned();
        match Client::try_from(config) {
            Ok(client) => Ok(Self { name: options.name.clone().or(context), options, client, server }),
            Err(error) => Err(Error::Client { server, why: super::failure::describe(&error) }),
        }
    }

    /// Picks up a rotated token or CA, which the client reads from a kubeconfig only once, and drops dead connections.
    pub(super) async fn reopen(&mut self) {
        // `oc login` to another cluster changes the current context; one process stays with one cluster.
        if let Some(fresh) = Self::open(self.options.clone()).await.ok().filter(|fresh| fresh.server == self.server) {
            *self = fresh;
        }
    }
}

/// With the name of the context.
async fn load(options: &Options) -> Result<(Config, Option<String>), Error> {
    let from_environment = std::env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty());
    let in_home = std::env::home_dir().map(|home| home.join(".kube/config")).filter(|path| path.exists());
    let (place, kubeconfig) = match (&options.kubeconfig, from_environment, in_home) {
        (Some(path), _, _) => (path.display().to_string(), Kubeconfig::read_from(path)),
        (None, Some(paths), _) => (format!("{} (from KUBECONFIG)", paths.display()), Kubeconfig::read()),
        (None, None, Some(path)) => (path.display().to_string(), Kubeconfig::read_from(path)),
        _ if options.context.is_some() || std::env::var_os("KUBERNETES_SERVICE_HOST").is_none() => {
            return Err(Error::NoCluster);
        }
        _ => {
            return Config::incluster()
                .map(|config| (config, None))
                .map_err(|error| Error::InCluster(error.to_string()));
        }
    };
    let choice = KubeConfigOptions { context: options.context.clone(), ..KubeConfigOptions::default() };
    let config = async {
        let kubeconfig = kubeconfig?;
        let context = options.context.clone().or(kubeconfig.current_context.clone());
        Ok((Config::from_custom_kubeconfig(kubeconfig, &choice).await?, context))
    };
    config.await.map_err(|error| {
        let why = match error {
            // The parser quotes the lines around a mistake, and one of them may be the token.
            KubeconfigError::Parse(_) => "it is not a valid kubeconfig".into(),
            KubeconfigError::ReadConfig(cause, _) => cause.to_string(),
            other => other.to_string(),
        };
        Error::Kubeconfig { place, why }
    })
}
