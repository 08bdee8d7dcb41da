//! What `wait` waits for, and when it is over.

use crate::cli::exit::Exit;
use crate::cli::flags;
use crate::model::Report;
use crate::model::report::{FindingKind, Freshness, Phase, SourceState, Verdict};
use crate::{prose, version};
use jiff::{SignedDuration, Timestamp};

#[derive(clap::Args)]
pub struct Goal {
    /// Wait for an upgrade to this version, even if it has not begun
    #[arg(long, env = "UPGRADE_EXPORTER_EXPECT", value_name = "VERSION", value_parser = expected)]
    expect: Option<String>,
    /// Succeed when the control plane is done, without waiting for workers
    #[arg(long, env = "UPGRADE_EXPORTER_CONTROL_PLANE_ONLY", value_parser = clap::builder::FalseyValueParser::new())]
    control_plane_only: bool,
    /// Afterwards the release's operators, the pools and the nodes must stay healthy this long; as long unhealthy is a failure
    #[arg(long, env = "UPGRADE_EXPORTER_HEALTHY_FOR", value_name = "DURATION", value_parser = flags::duration)]
    healthy_for: Option<SignedDuration>,
    /// Fail when only paused pools remain, or node pools that trail a hosted control plane
    #[arg(long, env = "UPGRADE_EXPORTER_FAIL_ON_PAUSED", value_parser = clap::builder::FalseyValueParser::new())]
    fail_on_paused: bool,
    /// Report a stall and go on waiting, for someone to fix its cause
    #[arg(long, env = "UPGRADE_EXPORTER_KEEP_WAITING", value_parser = clap::builder::FalseyValueParser::new())]
    pub keep_waiting: bool,
    /// Wait for an upgrade to begin, and give up if none has after this long
    #[arg(long, env = "UPGRADE_EXPORTER_START_TIMEOUT", value_name = "DURATION", value_parser = flags::positive_duration)]
    start_timeout: Option<SignedDuration>,
    /// How long a release may stay refused; the cluster keeps retrying
    #[arg(long, env = "UPGRADE_EXPORTER_REFUSED_AFTER", value_name = "DURATION")]
    #[arg(default_value = "10m", value_parser = flags::duration)]
    refused_after: SignedDuration,
}

/// It may also be a pull spec.
fn expected(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(flags::release(text).unwrap_or_else(|_| text.to_owned()))
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Complete,
    Paused,
    Unhealthy,
    Stalled,
    Refused,
    NotStarted,
    TimedOut,
    Forbidden,
    Undecodable,
}

pub struct Ending {
    pub outcome: Outcome,
    pub exit: Exit,
    pub message: String,
}

/// What has been seen since `wait` began.
#[derive(Default)]
pub struct Observed {
    first_at: Option<Timestamp>,
    last_at: Option<Timestamp>,
    first_release: Option<String>,
    has_begun: bool,
    healthy_since: Option<Timestamp>,
    /// Added up, so that an operator that flaps cannot keep it waiting for ever.
    unhealthy_for: SignedDuration,
    unreadable_for: SignedDuration,
}

fn ending(outcome: Outcome, exit: Exit, message: impl Into<String>) -> Ending {
    Ending { outcome, exit, message: message.into() }
}

fn forbidden(resource: &str) -> Ending {
    let message = format!(
        "Cannot tell: reading {resource} is forbidden, or the credentials are no longer accepted. Grant list and watch on \
         it, or log in again."
    );
    ending(Outcome::Forbidden, Exit::Unknown, message)
}

/// For a watched resource that waiting will not make readable.
fn unreadable(report: &Report) -> Option<Ending> {
    if let Some(source) = report.sources.iter().find(|source| source.state == SourceState::Forbidden) {
        return Some(forbidden(source.resource));
    }
    let resource = report.sources.iter().find(|source| source.malformed > 0)?.resource;
    let message = format!("Cannot tell: some of the {resource} cannot be decoded. The report above names them.");
    Some(ending(Outcome::Undecodable, Exit::Unknown, message))
}

impl Goal {
    pub fn judge(&self, report: &Report, seen: &mut Observed) -> Option<Ending> {
        let waited = report.at.duration_since(*seen.first_at.get_or_insert(report.at));
        let step = report.at.duration_since(seen.last_at.replace(report.at).unwrap_or(report.at));
        let healthy_since = seen.healthy_since.take();
        self.note_start(report, seen);
        let sees_enough = match report.freshness {
            Freshness::Current => true,
            Freshness::ControlPlaneOnly => self.control_plane_only,
            Freshness::Stale => false,
        };
        let failure = if sees_enough { self.failure(report) } else { report.forbidden.map(forbidden) };

        if let (false, Some(limit)) = (seen.has_begun, self.start_timeout) {
            let began = if sees_enough { "began" } else { "was seen to begin" };
            let message = format!("Timed out: no upgrade{} {began} within {}.", self.to(), prose::duration(limit));
            return failure.or((waited >= limit).then(|| ending(Outcome::NotStarted, Exit::TimedOut, message)));
        }
        if !sees_enough {
            return failure;
        }
        let Some(mut done) = self.success(report) else {
            let cannot_tell = report.phase.is_none() && report.sources.iter().any(|source| source.malformed > 0);
            return if cannot_tell { unreadable(report) } else { failure };
        };
        let (Exit::Success, Some(length)) = (done.exit, self.healthy_for) else { return Some(done) };

        if !report.unhealthy.is_empty() {
            seen.unhealthy_for += step;
            (seen.unhealthy_for >= length).then(|| ending(Outcome::Unhealthy, Exit::Stuck, done.message))
        } else if let Some(unreadable) = unreadable(report) {
            seen.unreadable_for += step;
            (seen.unreadable_for >= length).then_some(unreadable)
        } else if report.lost_sources().next().is_some() {
            None
        } else {
            let since = *seen.healthy_since.insert(healthy_since.unwrap_or(report.at));
            done.message += &format!(" It has been healthy for {}.", prose::duration(length));
            (report.at.duration_since(since) >= length).then_some(done)
        }
    }

    /// Whether the cluster completed the expected release, and has since turned to a newer one.
    fn has_gone_past(&self, report: &Report) -> bool {
        let (Some(expect), Some(target)) = (&self.expect, &report.target) else { return false };
        report.completed_releases.contains(expect) && version::is_older(expect, target)
    }

    fn to(&self) -> String {
        self.expect.as_ref().map(|expect| format!(" to {expect}")).unwrap_or_default()
    }

    /// A request is not a start, and nor are pools that an earlier upgrade left paused.
    fn note_start(&self, report: &Report, seen: &mut Observed) {
        let release = if report.phase == Some(Phase::Requested) { &report.from } else { &report.target };
        let Some(release) = release else { return };
        let is_moving =
            matches!(report.phase, Some(Phase::ControlPlane | Phase::Workers)) && report.verdict != Verdict::Paused;
        seen.has_begun |= match &self.expect {
            Some(expect) => expect == release || self.has_gone_past(report),
            None => seen.first_release.get_or_insert_with(|| release.clone()) != release || is_moving,
        };
    }

    fn success(&self, report: &Report) -> Option<Ending> {
        let target = report.target.as_deref()?;
        let is_the_goal = self.expect.as_ref().map_or(report.request.is_none(), |expect| expect == target);
        let trails = report.pools.iter().any(|pool| pool.trails);
        let has_paused_pools = trails || report.findings.iter().any(|finding| finding.kind == FindingKind::PoolPaused);
        let left = if trails { "node pools" } else { "paused pools" };
        let but = match &report.unhealthy[..] {
            [] => String::new(),
            names => format!(" But these are unhealthy: {}.", prose::names(names, 10)),
        };
        let complete = |message: String| ending(Outcome::Complete, Exit::Success, message + &but);
        if self.has_gone_past(report) {
            let message = format!("the upgrade{} completed, and the cluster has gone on to {target}.", self.to());
            Some(if has_paused_pools && self.fail_on_paused && !self.control_plane_only {
                ending(
                    Outcome::Paused,
                    Exit::Stuck,
                    format!("Not complete: {left} are behind, although {message}{but}"),
                )
            } else {
                complete(format!("Complete: {message}"))
            })
        } else if !is_the_goal {
            None
        } else if self.control_plane_only {
            (report.control_plane_progress == Some(1.0)).then(|| complete(format!("The control plane is at {target}.")))
        } else if report.phase == Some(Phase::Idle) && !trails {
            Some(complete(format!("Complete: the cluster is at {target}.")))
        } else if report.verdict != Verdict::Paused && report.phase != Some(Phase::Idle) {
            None
        } else if self.fail_on_paused {
            Some(ending(Outcome::Paused, Exit::Stuck, format!("Not complete: {left} are not yet at {target}.{but}")))
        } else {
            let message = format!("Complete, except for {left}, which are not yet at {target}.{but}");
            Some(ending(Outcome::Paused, Exit::Success, message))
        }
    }

    fn failure(&self, report: &Report) -> Option<Ending> {
        let only_workers_stall = report.phase == Some(Phase::ControlPlane)
            && report.is_stalled_in(Phase::Workers)
            && !report.is_stalled_in(Phase::ControlPlane);
        let is_stalled = report.verdict == Verdict::Stalled && !(self.control_plane_only && only_workers_stall);
        if is_stalled && !self.keep_waiting && self.may_expect(report.target.as_deref()) {
            return Some(ending(Outcome::Stalled, Exit::Stuck, "The upgrade has stalled."));
        }
        let request = report.request.as_ref().filter(|request| request.refused)?;
        // A refused retarget leaves the running update alone, and that is the one to follow unless told otherwise.
        let is_the_goal = self.may_expect(request.release.as_deref())
            && (self.expect.is_some() || report.phase != Some(Phase::ControlPlane));
        let has_lasted = report.at.duration_since(report.refused_at?) >= self.refused_after;
        (is_the_goal && has_lasted).then(|| ending(Outcome::Refused, Exit::Stuck, "The release was refused."))
    }

    /// A release that was asked for by image has no version until it is accepted.
    fn may_expect(&self, release: Option<&str>) -> bool {
        let release = release.unwrap_or_default();
        self.expect.as_ref().is_none_or(|expect| expect == release) || version::parse(release).is_none()
    }

    pub fn timed_out(&self, report: &Report) -> Ending {
        let message = match self.success(report) {
            Some(done) if self.healthy_for.is_some() => {
                format!("Timed out before it had been healthy for long enough. {}", done.message)
            }
            _ if report.freshness == Freshness::Stale => "Timed out while the cluster could not be read.".into(),
            _ if self.expect.is_some() && report.target != self.expect => {
                format!("Timed out: no upgrade{} has begun.", self.to())
            }
            _ if report.verdict == Verdict::Stalled => "Timed out while the upgrade was stalled.".into(),
            _ => "Timed out before the upgrade ended.".into(),
        };
        ending(Outcome::TimedOut, Exit::TimedOut, message)
    }
}
