//! Why a request failed, in words that name the remedy and never quote a response.

use crate::resource::Kind;
use crate::snapshot::Loss;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("the API server rejected the credentials (401 Unauthorized); run `oc login` again, or renew the token")]
    Unauthorized,
    #[error("the kubeconfig has no credentials, and the API server wants some (403); run `oc login`")]
    LoggedOut,
    #[error("access is forbidden (403); grant list and watch, as the ClusterRole in deploy/rbac does")]
    Forbidden,
    #[error(
        "the server has no such API (404), so this may not be an OpenShift or OKD cluster; check `oc whoami \
         --show-server`"
    )]
    NotFound,
    #[error("the server keeps expiring the resource version (410 Gone); check the health of etcd")]
    Gone,
    #[error("the API server answered {code}; it may be restarting or overloaded")]
    Status { code: u16, retry_after: Option<Duration> },
    #[error("the API server cannot be reached ({0}); check its address, its certificate and the network")]
    Unreachable(String),
    #[error("the API server has stopped answering; check it and any load balancer in front of it")]
    Silent,
    #[error("the connection keeps breaking; check the API server and any proxy in front of it")]
    Interrupted,
    #[error("the answer is not a Kubernetes API response; check the server's address")]
    Garbled,
}

impl Failure {
    pub(super) fn of_status(code: u16, retry_after: Option<Duration>) -> Self {
        match code {
            401 => Self::Unauthorized,
            403 => Self::Forbidden,
            404 => Self::NotFound,
            410 => Self::Gone,
            _ => Self::Status { code, retry_after },
        }
    }

    /// Credentials that are no longer accepted forbid everything, which the essential kinds stand for.
    pub fn loss(&self, kind: Kind) -> Loss {
        let is_rejected = kind.is_essential() && matches!(self, Self::Unauthorized | Self::LoggedOut);
        Loss { forbidden: *self == Self::Forbidden || is_rejected, why: self.to_string() }
    }

    /// Waiting will not fix it: the credentials are wrong, or the cluster is not OpenShift.
    pub fn is_misconfiguration(&self, kind: Kind) -> bool {
        kind.is_essential() && matches!(self, Self::Unauthorized | Self::LoggedOut | Self::NotFound)
    }
}

pub(super) fn describe(error: &kube::Error) -> String {
    if matches!(error, kube::Error::Auth(_)) {
        // This error holds a credential plugin's output.
        return "the token file or the credential plugin gave no usable token".into();
    }
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
