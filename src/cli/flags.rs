//! Flags that several subcommands share.

use crate::model::readiness::Ignore;
use crate::model::{GivenThresholds, NamedLimit as Limit};
use crate::source::cluster::{Connection, Options};
use crate::source::state::ObjectName;
use crate::version;
use jiff::{SignedDuration, Timestamp};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct NameFlags {
    /// What reports call the cluster [default: the kubeconfig's context]
    #[arg(long, env = "UPGRADE_EXPORTER_CLUSTER_NAME", value_name = "NAME")]
    pub cluster_name: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// The kubeconfig to use [default: KUBECONFIG, then ~/.kube/config, then the pod's service account]
    #[arg(long, env = "UPGRADE_EXPORTER_KUBECONFIG", value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context to use; `status`, `preflight` and `history` take several, and `*` and `?` in them
    #[arg(long, env = "UPGRADE_EXPORTER_CONTEXT", value_name = "NAME")]
    pub context: Vec<String>,
    #[command(flatten)]
    pub name: NameFlags,
    /// Where `serve` saves what it has seen; other commands read it [their default: the ConfigMap that the default install creates]
    #[arg(long, env = "UPGRADE_EXPORTER_STATE_CONFIGMAP", value_name = "NAMESPACE/NAME")]
    pub state_configmap: Option<ObjectName>,
    /// How long the API server may take to begin an answer
    #[arg(long, env = "UPGRADE_EXPORTER_REQUEST_TIMEOUT", value_name = "DURATION")]
    #[arg(default_value = "15s", value_parser = positive_duration)]
    request_timeout: SignedDuration,
    /// How often a watch is renewed to detect a dead connection; keep it below the idle timeout of any load balancer
    #[arg(long, env = "UPGRADE_EXPORTER_WATCH_TIMEOUT", value_name = "DURATION")]
    #[arg(default_value = "45s", value_parser = watch_timeout)]
    watch_timeout: SignedDuration,
}

impl ClusterFlags {
    pub async fn connect(&self) -> anyhow::Result<Connection> {
        if self.context.len() > 1 {
            usage_error("this command follows one cluster, so give --context once");
        }
        Ok(Connection::open(self.options(self.context.first().cloned())).await?)
    }

    pub fn options(&self, context: Option<String>) -> Options {
        Options {
            kubeconfig: self.kubeconfig.clone(),
            context,
            name: self.name.cluster_name.clone(),
            request_timeout: self.request_timeout.unsigned_abs(),
            watch_timeout: self.watch_timeout.unsigned_abs(),
        }
    }
}

/// For a mistake that clap cannot see by itself.
pub fn usage_error(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

#[derive(clap::Args)]
pub struct IgnoreFlags {
    /// Accept a readiness finding, by its kind, its subject or both; `*` stands for any text; repeatable
    #[arg(long, env = "UPGRADE_EXPORTER_IGNORE", value_name = "KIND|[KIND=]SUBJECT", value_delimiter = ',')]
    ignore: Vec<String>,
}

impl IgnoreFlags {
    pub fn patterns(self) -> Vec<Ignore> {
        self.ignore.iter().map(|pattern| Ignore(pattern.trim().to_owned())).collect()
    }
}

#[derive(Clone, clap::Args)]
#[command(
    next_help_heading = "Thresholds (NAME is an operator or a pool; write operator/NAME or pool/NAME to mean just one)"
)]
pub struct ThresholdFlags {
    /// Time without progress until `slow`; repeatable [default: 30m; 1h on network and dns]
    #[arg(long, env = "UPGRADE_EXPORTER_SLOW_AFTER", value_name = "[NAME=]DURATION")]
    #[arg(value_delimiter = ',', value_parser = limit)]
    slow_after: Vec<Limit>,
    /// Time without progress until `stalled`; repeatable [default: 45m; 2h on network and dns]
    #[arg(long, env = "UPGRADE_EXPORTER_STALL_AFTER", value_name = "[NAME=]DURATION")]
    #[arg(value_delimiter = ',', value_parser = limit)]
    stall_after: Vec<Limit>,
    /// Time without progress until `stalled`, while what the upgrade is waiting on is failing; repeatable [default: 20m]
    #[arg(long, env = "UPGRADE_EXPORTER_FAILING_STALL_AFTER", value_name = "[NAME=]DURATION")]
    #[arg(value_delimiter = ',', value_parser = limit)]
    failing_stall_after: Vec<Limit>,
    /// Time without progress until `stalled`, for a node rollout whose pools or nodes cannot be read [default: 90m]
    #[arg(long, env = "UPGRADE_EXPORTER_UNSEEN_STALL_AFTER", value_name = "DURATION", value_parser = duration)]
    unseen_stall_after: Option<SignedDuration>,
    /// How long an operator must be Degraded or unavailable to count as failing [default: 10m]
    #[arg(long, env = "UPGRADE_EXPORTER_FAILING_AFTER", value_name = "DURATION", value_parser = duration)]
    failing_after: Option<SignedDuration>,
    /// How long the cluster may be unreadable before the verdict is `unknown` [default: 5m]
    #[arg(long, env = "UPGRADE_EXPORTER_UNKNOWN_AFTER", value_name = "DURATION", value_parser = duration)]
    unknown_after: Option<SignedDuration>,
    /// How long a drain lasts before its pods and PDBs are listed [default: 5m]
    #[arg(long, env = "UPGRADE_EXPORTER_DIAGNOSE_DRAIN_AFTER", value_name = "DURATION", value_parser = duration)]
    diagnose_drain_after: Option<SignedDuration>,
}

impl From<ThresholdFlags> for GivenThresholds {
    fn from(flags: ThresholdFlags) -> Self {
        Self {
            slow: flags.slow_after,
            stall: flags.stall_after,
            failing_stall: flags.failing_stall_after,
            unseen_stall: flags.unseen_stall_after,
            failing_after: flags.failing_after,
            unknown: flags.unknown_after,
            drain: flags.diagnose_drain_after,
        }
    }
}

pub fn duration(text: &str) -> Result<SignedDuration, String> {
    let parsed = humantime::parse_duration(text).map_err(|error| format!("{error}; write it like 45m or 1h30m"))?;
    // humantime reads `45M` as 45 months, which would silently switch a threshold off.
    let within_reason = parsed.as_secs() <= 366 * 24 * 3600 && !text.contains('M');
    match parsed.try_into() {
        Ok(duration) if within_reason => Ok(duration),
        _ => Err("that is months or years; minutes are written like 45m".into()),
    }
}

pub fn positive_duration(text: &str) -> Result<SignedDuration, String> {
    duration(text).and_then(|span| if span.is_zero() { Err("it must be longer than zero".into()) } else { Ok(span) })
}

/// A watch counts only once it has stayed open for a second, and kube refuses one of five minutes.
fn watch_timeout(text: &str) -> Result<SignedDuration, String> {
    let span = duration(text)?;
    if (2..=240).contains(&span.as_secs()) { Ok(span) } else { Err("it must be between 2s and 4m".into()) }
}

fn limit(text: &str) -> Result<Limit, String> {
    match text.split_once('=') {
        Some(("", _)) => Err("the name before `=` is missing; write it like network=2h".into()),
        Some((name, span)) => Ok((Some(name.trim().to_owned()), positive_duration(span)?)),
        None => Ok((None, positive_duration(text)?)),
    }
}

/// Without the `v` that people add out of habit.
pub fn release(text: &str) -> Result<String, &'static str> {
    version::parse(text.trim()).map(|version| version.to_string()).ok_or("write a whole version, like 4.20.2")
}

pub fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|speed: &f64| speed.is_finite() && *speed > 0.0)
        .ok_or("it must be a number above zero, like 60")
}

pub fn time(text: &str) -> Result<Timestamp, &'static str> {
    if text == "now" {
        Ok(Timestamp::now())
    } else {
        text.parse().or(Err("write `now`, or RFC 3339 with a zone, like 2026-03-01T04:00:00Z"))
    }
}
