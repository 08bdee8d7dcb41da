//! The simulated cluster-version operator: it accepts releases, and applies their run levels in order.

use super::api::{Conditions, DAY, LONG_AGO, MINUTE, Seconds, Shown, TICK};
use super::operator::Operator;
use super::plan::Fault;
use super::pods;
use super::pods::{Site, Temporary};
use super::scene::{Part, Scene};
use crate::resource::Kind;
use serde_json::json;

const MANIFESTS: usize = 923;
const DOWNLOAD_TAKES: Seconds = MINUTE;
/// The manifests that have no operator come last.
const TAIL_TAKES: Seconds = MINUTE;
/// A failing manifest is retried this often, and Failing is False for one tick before each try.
const RETRIES_EVERY: Seconds = 7 * MINUTE;
const PROGRESS_DEADLINE: Seconds = 10 * MINUTE;
const REFUSAL: &str = "Precondition \"ClusterVersionUpgradeable\" failed because of \"AdminAckRequired\"";

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    version: String,
    started: Seconds,
    ended: Option<Seconds>,
    is_completed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Status {
    desired: String,
    /// The Deployment that an override takes out of its hands.
    unmanaged: Option<&'static str>,
    /// Newest first.
    history: Vec<Entry>,
    conditions: Conditions,
}

struct Request {
    at: Seconds,
    is_refused: bool,
}

pub struct VersionOperator {
    status: Status,
    shown: Shown<Status>,
    request: Option<Request>,
    /// The release that is being applied, or was last.
    pub release: String,
    pub completed_at: Option<Seconds>,
    /// How many releases it has begun to apply.
    pub attempts: usize,
    operators_done_at: Option<Seconds>,
    is_dead: bool,
    /// It is shown only once nobody renews it.
    lease: Temporary,
}

impl VersionOperator {
    pub fn new(scene: &Scene) -> Self {
        let release = scene.plan.release;
        let earlier = |patch| format!("4.{}.{patch}", release.minor - 2);
        let [last, second, third] = scene.plan.past;
        let past = [
            (release.from(), 21, last),
            (earlier(22), 62, second),
            (earlier(9), 110, third),
            (earlier(5), 200, 34 * MINUTE),
        ];
        let history = past.map(|(version, days, length)| Entry {
            version,
            started: -days * DAY,
            ended: Some(-days * DAY + length),
            is_completed: true,
        });
        let mut status = Status { desired: release.from(), history: history.into(), ..Status::default() };
        status.conditions.set("Progressing", false, &format!("Cluster version is {}", release.from()), LONG_AGO);
        status.conditions.set("Failing", false, "", LONG_AGO);
        if scene.plan.ack_is_due {
            let why =
                "AdminAckRequired: The next minor release removes APIs, which an administrator has to acknowledge.";
            status.conditions.set("Upgradeable", false, why, LONG_AGO);
        }
        if release.has_release_accepted() {
            status.conditions.set("ReleaseAccepted", true, "PayloadLoaded: Payload loaded", LONG_AGO);
        }
        Self {
            status,
            shown: Shown::default(),
            request: None,
            release: release.from(),
            completed_at: Some(LONG_AGO),
            attempts: 0,
            operators_done_at: None,
            is_dead: false,
            lease: Temporary::default(),
        }
    }

    pub fn ask_for(&mut self, release: String, is_refused: bool, now: Seconds) {
        self.status.desired = release;
        self.request = Some(Request { at: now, is_refused });
    }

    pub fn has_request(&self) -> bool {
        self.request.as_ref().is_some_and(|request| !request.is_refused)
    }

    pub fn is_downloading(&self, now: Seconds) -> bool {
        self.request.as_ref().is_some_and(|request| now < request.at + DOWNLOAD_TAKES)
    }

    pub fn tick(&mut self, operators: &mut [Operator], scene: &mut Scene) {
        self.is_dead &= scene.fault().is_some();
        if self.is_dead {
            if operators.iter().all(|operator| operator.working_on().is_none()) {
                scene.obstruct(Part::ControlPlane);
            }
        } else {
            if self.completed_at.is_none() {
                self.apply(operators, scene);
            }
            self.consider_request(scene);
        }
        self.status.unmanaged = match scene.fault() {
            Some(Fault::UnmanagedOperator(name)) => Site::of(name).map(|site| site.deployment),
            _ => None,
        };
        let has_lease = scene.plan.release.has_lease() && scene.plan.masters > 0;
        self.lease.show(self.is_dead && has_lease, &mut scene.api, |api| {
            let spec = json!({"holderIdentity": "master-0_5f2c", "renewTime": api.time(api.now)});
            vec![(Kind::Lease, json!({"metadata": pods::metadata("openshift-cluster-version/version"), "spec": spec}))]
        });
        self.publish(scene);
    }

    fn consider_request(&mut self, scene: &mut Scene) {
        let Some(request) = &self.request else { return };
        let (now, release) = (scene.now(), self.status.desired.clone());
        let is_downloading = self.is_downloading(now);
        let lacks_ack = scene.plan.ack_is_due && !scene.plan.release.is_patch;
        let is_refused = !is_downloading && (request.is_refused || lacks_ack || scene.fault() == Some(&Fault::Refused));
        if is_refused && !request.is_refused {
            scene.fault_struck_at.get_or_insert(now);
        }

        let conditions = &mut self.status.conditions;
        match (scene.plan.release.has_release_accepted(), is_downloading, is_refused) {
            (true, true, _) => {
                conditions.set_status("ReleaseAccepted", "Unknown", "RetrievePayload: Retrieving payload", now)
            }
            (true, _, true) => conditions.set("ReleaseAccepted", false, &format!("PreconditionChecks: {REFUSAL}"), now),
            (true, ..) => conditions.set("ReleaseAccepted", true, "PayloadLoaded: Payload loaded", now),
            (false, true, _) => {
                conditions.set(
                    "Progressing",
                    true,
                    &format!("DownloadingUpdate: Working towards {release}: downloading update"),
                    now,
                );
            }
            (false, _, true) => {
                conditions.set(
                    "Progressing",
                    true,
                    &format!("Unable to apply {release}: it may not be safe to apply this update"),
                    now,
                );
                conditions.set("Failing", true, &format!("UpgradePreconditionCheckFailed: {REFUSAL}"), now);
            }
            (false, ..) => {}
        }
        let is_accepted = !is_downloading && !is_refused;
        if is_accepted || !scene.plan.release.has_release_accepted() {
            self.open_entry(&release, now);
        }
        if is_accepted {
            self.status.conditions.set("Progressing", true, &format!("Working towards {release}"), now);
            self.status.conditions.set("Failing", false, "", now);
            (self.release, self.request, self.completed_at, self.operators_done_at) = (release, None, None, None);
            self.attempts += 1;
            scene.advance(Part::ControlPlane);
        }
    }

    fn open_entry(&mut self, release: &str, now: Seconds) {
        if self.status.history[0].version != release {
            self.status.history[0].ended.get_or_insert(now);
            self.status
                .history
                .insert(0, Entry { version: release.into(), started: now, ended: None, is_completed: false });
        }
    }

    /// One pass, which ends at the first run level that is not in order. That may be a level of victims.
    fn apply(&mut self, operators: &mut [Operator], scene: &mut Scene) {
        if self.request.is_some() && !scene.plan.release.has_release_accepted() {
            return;
        }
        let (now, release, total) = (scene.now(), self.release.clone(), operators.len());
        let mut passed = 0;
        for level in operators.chunk_by_mut(|a, b| a.component.level == b.component.level) {
            let number = level[0].component.level;
            if scene.fault() == Some(&Fault::ManifestFails(number)) {
                return self.fail_manifest(scene);
            }
            level.iter_mut().for_each(|operator| operator.apply(&release, scene));
            let awaited: Vec<_> =
                level.iter().filter(|operator| !operator.is_at(&release) || !operator.is_healthy()).collect();
            if let Some(Fault::OperatorImageMissing(name)) = scene.fault()
                && awaited.iter().any(|operator| operator.stopped_at.is_some_and(|at| now >= at + PROGRESS_DEADLINE))
                && let Some(site) = Site::of(name)
            {
                return self.fail_deployment(site.deployment, now);
            }
            let is_only_broken = |operator: &&Operator| operator.is_at(&release) && operator.is_broken_by_update(scene);
            if awaited.iter().any(is_only_broken) && level.iter().all(|operator| operator.working_on().is_none()) {
                scene.obstruct(Part::ControlPlane);
            }
            if !awaited.is_empty() {
                self.wait_for(&awaited, MANIFESTS * (passed + 2) / (total + 6), now);
                self.is_dead = scene.fault() == Some(&Fault::VersionOperatorDies(number));
                return;
            }
            passed += level.len();
        }

        self.wait_for(&[], MANIFESTS - 10, now);
        if now >= *self.operators_done_at.get_or_insert(now) + TAIL_TAKES {
            let entry = &mut self.status.history[0];
            (entry.ended, entry.is_completed, self.completed_at) = (Some(now), true, Some(now));
            self.status.conditions.set("Progressing", false, &format!("Cluster version is {release}"), now);
        }
    }

    fn wait_for(&mut self, awaited: &[&Operator], position: usize, now: Seconds) {
        let mut names: Vec<_> = awaited.iter().map(|operator| operator.component.name).collect();
        names.sort_unstable();
        let waiting = if names.is_empty() { String::new() } else { format!(", waiting on {}", names.join(", ")) };
        let percent = position * 100 / MANIFESTS;
        let message =
            format!("Working towards {}: {position} of {MANIFESTS} done ({percent}% complete){waiting}", self.release);
        let failing = awaited.iter().any(|operator| !operator.is_available());
        let why = if failing { "ClusterOperatorNotAvailable: A cluster operator is not available" } else { "" };
        self.status.conditions.set("Progressing", true, &message, now);
        self.status.conditions.set("Failing", failing, why, now);
    }

    fn fail_manifest(&mut self, scene: &mut Scene) {
        scene.obstruct(Part::ControlPlane);
        let now = scene.now();
        let is_about_to_retry = (now - scene.fault_struck_at.unwrap_or(now) + TICK) % RETRIES_EVERY == 0;
        let why = "UpdatePayloadResourceForbidden: Could not update role \"openshift-monitoring/reader\" (412 of 923)";
        let message = format!("Unable to apply {}: the server is rejecting updates", self.release);
        self.status.conditions.set("Progressing", true, &message, now);
        self.status.conditions.set("Failing", !is_about_to_retry, if is_about_to_retry { "" } else { why }, now);
    }

    fn fail_deployment(&mut self, deployment: &str, now: Seconds) {
        let message = format!("Unable to apply {}: the workload {deployment} cannot roll out", self.release);
        let why =
            format!("WorkloadNotProgressing: deployment {deployment} is Progressing=False: ProgressDeadlineExceeded");
        self.status.conditions.set("Progressing", true, &message, now);
        self.status.conditions.set("Failing", true, &why, now);
    }

    fn publish(&mut self, scene: &mut Scene) {
        if !self.shown.has_changed(&self.status) {
            return;
        }
        let api = &mut scene.api;
        let image = |version: &str| format!("registry.example.com/release:{version}");
        let release = |version: &str| json!({"version": version, "image": image(version)});
        let history = self.status.history.iter().map(|entry| {
            json!({
                "state": if entry.is_completed { "Completed" } else { "Partial" },
                "version": entry.version,
                "image": image(&entry.version),
                "startedTime": api.time(entry.started),
                "completionTime": entry.ended.map(|ended| api.time(ended)),
            })
        });
        let status = json!({
            "desired": release(&self.status.history[0].version),
            "history": history.collect::<Vec<_>>(),
            "conditions": self.status.conditions.to_json(api),
        });
        let overrides = self.status.unmanaged.map(pods::metadata).map(|deployment| {
            json!({"kind": "Deployment", "namespace": deployment["namespace"], "name": deployment["name"], "unmanaged": true})
        });
        let spec = json!({"desiredUpdate": release(&self.status.desired), "overrides": Vec::from_iter(overrides)});
        api.put(Kind::ClusterVersion, json!({"metadata": {"name": "version"}, "spec": spec, "status": status}));
    }
}
