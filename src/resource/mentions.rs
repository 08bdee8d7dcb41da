//! The workloads, pods, nodes and webhooks that the platform's messages name. Reading them needs no permission.

use super::condition::{Condition, Type};
use regex_lite::{Captures, Regex};
use std::sync::LazyLock;

/// In a pattern, `NAME` stands for an object's name. Names become labels and commands, so nothing else may match.
const NAME: &str = "[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?";

/// The ways in which one thing is said.
struct Phrases(Vec<Regex>);

impl Phrases {
    fn of(patterns: &[&str]) -> Self {
        // `'` stands for a double quote, which is escaped where one message quotes another.
        let expand = |pattern: &&str| pattern.replace("NAME", NAME).replace('\'', r#"\\*""#);
        Self(patterns.iter().map(|pattern| Regex::new(&expand(pattern)).expect("the patterns are fixed")).collect())
    }

    fn find<'a>(&'a self, message: &'a str) -> impl Iterator<Item = Captures<'a>> {
        self.0.iter().flat_map(move |phrase| phrase.captures_iter(message))
    }
}

fn part(found: &Captures, name: &str) -> Option<String> {
    found.name(name).map(|part| part.as_str().to_owned())
}

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    /// As `oc` takes it, such as `daemonset`.
    pub kind: String,
    /// `None` means the operator's own.
    pub namespace: Option<String>,
    pub name: String,
}

/// The workloads that `message` says are stuck.
pub fn stuck_workloads(message: &str) -> Vec<Workload> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
        Phrases::of(&[
            r"deployment (?<namespace>NAME)/(?<name>NAME) (?:is|has) ",
            r"the workload (?<namespace>NAME)/(?<name>NAME) ",
            r"(?<kind>DaemonSet|Deployment|StatefulSet) '(?:[\w-]*/)?(?<namespace>NAME)/(?<name>NAME)' rollout is not making",
            r"could not apply \(apps/v1, Kind=(?<kind>DaemonSet|Deployment)\) (?<namespace>NAME)/(?<name>NAME)",
            r"requested instances are unavailable for (?<name>[a-z0-9-]+)\.(?<namespace>[a-z0-9-]+)",
            r"(?<kind>daemonset|deployment) (?<name>NAME) is not ready\. status",
            r"waiting for (?<kind>DaemonSet|Deployment)Rollout of (?<namespace>NAME)/(?<name>NAME)",
        ])
    });
    let workloads = PHRASES.find(message).map(|found| Workload {
        kind: part(&found, "kind").map_or("deployment".into(), |kind| kind.to_lowercase()),
        namespace: part(&found, "namespace"),
        name: found["name"].to_owned(),
    });
    workloads.collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pod {
    /// `None` means its operator's operand namespace.
    pub namespace: Option<String>,
    pub name: String,
    /// The message's own words for what is wrong with it.
    pub trouble: String,
}

/// The pods that `message` says are failing.
pub fn failing_pods(message: &str) -> Vec<Pod> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
        Phrases::of(&[
            r"Pod '(?<name>NAME)' (?<trouble>cannot be scheduled.*)",
            r"/?(?<namespace>NAME)/NAME' rollout is not making progress - pod (?<name>NAME) (?<trouble>is in \w+)",
            r"pod/(?<name>NAME) (?<trouble>container 'NAME' is waiting: .*)",
            r"InstallerPod\w+Degraded: Pod '(?<name>NAME)' on node 'NAME' (?<trouble>.*)",
            r"unavailable for [a-z0-9-]+\.(?<namespace>NAME) \((?<trouble>[^()]*crashlooping[^()]*?) in (?:pending )?(?<name>NAME) pod",
        ])
    });
    let pods = PHRASES.find(message).map(|found| Pod {
        namespace: part(&found, "namespace"),
        name: found["name"].to_owned(),
        trouble: found["trouble"].to_owned(),
    });
    pods.collect()
}

/// The masters on which a static-pod operator finds no pod.
pub fn nodes_without_operand(message: &str) -> Vec<String> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
        Phrases::of(&[r"Missing operand on node (?<node>NAME)", r"on node: '(?<node>NAME)' didn.t show up"])
    });
    PHRASES.find(message).map(|found| found["node"].to_owned()).collect()
}

pub fn nodes_not_ready(message: &str) -> Vec<String> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&[r"node '(?<node>NAME)' not ready since"]));
    PHRASES.find(message).map(|found| found["node"].to_owned()).collect()
}

/// For each daemon set in `message`, how many pods it waits for.
pub fn awaited_daemon_pods(message: &str) -> Vec<usize> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
        Phrases::of(&[
            r"DaemonSet '[^ ]+' is not available \(awaiting (?<want>\d+) nodes",
            r"DaemonSet '[^ ]+' update is rolling out \((?<have>\d+) out of (?<want>\d+) updated",
            r"Have (?<have>\d+) (?:available|up-to-date) (?:DNS|node-resolver) pods, want (?<want>\d+)",
            r"daemonset NAME is not ready\. status: \([^)]*unavailable: (?<want>\d+)",
            r"DaemonSetRollout of .*?got (?<want>\d+) unavailable nodes",
            r"DaemonSetRollout of .*?expected (?<want>\d+) ready pods .*?got (?<have>\d+)",
            r"DaemonSetRollout of .*?unavailable: (?<want>\d+)",
            r"DaemonSetRollout of .*?[Tt]oo many daemonset pods are unavailable \((?<want>\d+)",
        ])
    });
    let awaited = PHRASES.find(message).filter_map(|found| {
        let have = part(&found, "have").map_or(Ok(0), |have| have.parse()).ok()?;
        found["want"].parse::<usize>().ok()?.checked_sub(have)
    });
    awaited.filter(|pods| *pods > 0).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Webhook {
    pub name: String,
    /// It answered, with a no. Otherwise it could not be called.
    pub denies: bool,
    pub detail: String,
}

pub fn webhooks(message: &str) -> Vec<Webhook> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
        Phrases::of(&[
            r"failed calling (?:admission )?webhook '(?<name>NAME)':?\s*(?<detail>.*)",
            r"admission webhook '(?<name>NAME)' (?<denies>denied) the request:?\s*(?<detail>.*)",
        ])
    });
    // Every scrape reads the messages of failed nodes, which can be long, and the patterns are slow on long text.
    if !message.contains("webhook") {
        return Vec::new();
    }
    let webhooks = PHRASES.find(message).map(|found| Webhook {
        name: found["name"].to_owned(),
        denies: found.name("denies").is_some(),
        detail: found["detail"].to_owned(),
    });
    webhooks.collect()
}

/// What the ClusterVersion's messages say of operators, as the condition that each must have.
pub fn troubled_operators(message: &str) -> Vec<(String, Condition)> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
        Phrases::of(&[
            r"[Cc]luster operators? (?<names>NAME(?:, NAME)*) (?:is|are) (?<state>degraded|not available|updating versions|still updating)",
            r"Cluster operator (?<names>NAME) is (?<state>reporting a failure): (?<detail>.*)",
            r"Some cluster operators are (?<state>still updating): (?<names>NAME(?:, NAME)*)",
            r"(?<state>exceeded) 40 minutes for these operators: (?<names>NAME(?:, NAME)*)",
            r"waiting (?<state>up to) 40 minutes on (?<names>NAME(?:, NAME)*)",
        ])
    });
    let mut operators = Vec::new();
    for found in PHRASES.find(message) {
        let (r#type, holds) = match &found["state"] {
            "not available" => (Type::Available, false),
            "updating versions" | "still updating" => (Type::Progressing, true),
            _ => (Type::Degraded, true),
        };
        let condition =
            Condition { message: part(&found, "detail").unwrap_or_default(), ..Condition::new(r#type, holds, None) };
        operators.extend(found["names"].split(", ").map(|name| (name.to_owned(), condition.clone())));
    }
    operators
}

/// The version, or else the pull spec, in a ReleaseAccepted message.
pub fn refused_release(message: &str) -> Option<String> {
    static PHRASES: LazyLock<Phrases> =
        LazyLock::new(|| Phrases::of(&[r"version='(?<release>[\w.+-]+)'", r"image='(?<release>[\w./:@-]+)'"]));
    part(&PHRASES.find(message).next()?, "release")
}

/// The operator that a refusal says is not upgradeable.
pub fn not_upgradeable(message: &str) -> Option<String> {
    static PHRASES: LazyLock<Phrases> =
        LazyLock::new(|| Phrases::of(&[r"Cluster operator (?<name>NAME) (?:cannot|should not) be upgraded"]));
    part(&PHRASES.find(message).next()?, "name")
}

/// Each node in a pool's message, with what it reports.
pub fn node_reports(message: &str) -> Vec<(String, String)> {
    static PHRASES: LazyLock<Phrases> =
        LazyLock::new(|| Phrases::of(&[r#"Node (?<node>NAME) is reporting: "(?<text>(?:[^"\\]|\\.)*)"#]));
    PHRASES.find(message).map(|found| (found["node"].to_owned(), found["text"].replace("\\\"", "\""))).collect()
}

/// The pool that machine-config says it waits for.
pub fn awaited_pool(message: &str) -> Option<String> {
    static PHRASES: LazyLock<Phrases> =
        LazyLock::new(|| Phrases::of(&[r"[Pp]ool (?<pool>NAME) (?:has not progressed|is not ready)"]));
    part(&PHRASES.find(message).next()?, "pool")
}

/// The pool whose rendered configuration `message` names.
pub fn rendered_for(message: &str) -> Option<String> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&[r"rendered-(?<pool>NAME)-[0-9a-f]{8}"]));
    part(&PHRASES.find(message).next()?, "pool")
}

#[derive(Clone, Debug, PartialEq)]
pub struct FailedEviction {
    /// Empty in old releases.
    pub namespace: String,
    pub pod: String,
    pub error: String,
}

pub fn failed_evictions(message: &str) -> impl Iterator<Item = FailedEviction> {
    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
        Phrases::of(&[
            r"error when evicting pod(?:s/| )'(?<pod>NAME)'(?: -n '(?<namespace>NAME)')?(?: \(will retry[^)]*\))?:?(?<error>[^,\]]*)",
        ])
    });
    PHRASES.find(message).map(|found| FailedEviction {
        namespace: part(&found, "namespace").unwrap_or_default(),
        pod: found["pod"].to_owned(),
        error: found["error"].trim().to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operators_way_of_naming_a_stuck_workload_is_read() {
        for (message, expected) in [
            ("deployment a/b is Progressing=False: ProgressDeadlineExceeded", "deployment a/b"),
            ("* deployment a/b has a replica failure FailedCreate: quota", "deployment a/b"),
            ("Unable to apply 4.20.2: the workload a/b cannot roll out", "deployment a/b"),
            ("DaemonSet \"/a/b\" rollout is not making progress - last change 2026-01-01T00:00:00Z", "daemonset a/b"),
            ("DaemonSet \"a/b\" rollout is not making progress", "daemonset a/b"),
            ("could not apply (apps/v1, Kind=DaemonSet) a/b: denied", "daemonset a/b"),
            ("1 of 3 requested instances are unavailable for b.a (no pods)", "deployment a/b"),
            ("daemonset b is not ready. status: (desired: 6, updated: 6, ready: 5, unavailable: 1)", "daemonset -/b"),
            ("waiting for DeploymentRollout of a/b: context deadline exceeded", "deployment a/b"),
            ("Could not update deployment \"a/b\" (3 of 900)", ""),
            ("DaemonSet \"/a/b\" update is rolling out (1 out of 6 updated)", ""),
            ("the workload a/$(reboot) cannot roll out", ""),
        ] {
            let shown =
                |each: Workload| format!("{} {}/{}", each.kind, each.namespace.unwrap_or("-".into()), each.name);
            assert_eq!(
                Vec::from_iter(stuck_workloads(message).into_iter().map(shown)).join(", "),
                expected,
                "{message}"
            );
        }
    }

    #[test]
    fn pods_are_read_with_what_ails_them() {
        for (message, expected) in [
            ("Pod \"router-1\" cannot be scheduled: no ports", "-/router-1 cannot be scheduled: no ports"),
            (
                "DaemonSet \"/a/b\" rollout is not making progress - pod b-x is in CrashLoopBackOff State",
                "a/b-x is in CrashLoopBackOff",
            ),
            (
                "StaticPodsDegraded: pod/etcd-m0 container \"etcd\" is waiting: CrashLoopBackOff: back-off\nmore",
                "-/etcd-m0 container \"etcd\" is waiting: CrashLoopBackOff: back-off",
            ),
            (
                "InstallerPodPendingDegraded: Pod \"installer-8-m0\" on node \"m0\" is Pending since 04:00",
                "-/installer-8-m0 is Pending since 04:00",
            ),
            (
                "1 of 3 requested instances are unavailable for b.a (crashlooping container is waiting in b-x pod)",
                "a/b-x crashlooping container is waiting",
            ),
            ("pod/etcd-m0 container \"etcd\" is terminated: Completed", ""),
        ] {
            let shown = |pod: Pod| format!("{}/{} {}", pod.namespace.unwrap_or("-".into()), pod.name, pod.trouble);
            assert_eq!(Vec::from_iter(failing_pods(message).into_iter().map(shown)).join(", "), expected, "{message}");
        }
    }

    #[test]
    fn nodes_are_read_without_the_punctuation_after_them() {
        let message = "Missing operand on node m0.example.com, Missing operand on node m1]\n\
                       revision: 8 on node: \"m2\" didn't show up; node \"m3\" not ready since 04:00";
        assert_eq!(nodes_without_operand(message), ["m0.example.com", "m1", "m2"]);
        assert_eq!(nodes_not_ready(message), ["m3"]);
    }

    #[test]
    fn a_daemon_sets_wait_is_counted_and_a_deployments_is_not() {
        for (message, expected) in [
            ("DaemonSet \"/a/b\" is not available (awaiting 2 nodes)", &[2][..]),
            ("DaemonSet \"/a/b\" update is rolling out (4 out of 5 updated)", &[1]),
            ("Have 5 available DNS pods, want 6.\\nHave 3 available node-resolver pods, want 6.", &[1, 3]),
            ("daemonset b is not ready. status: (desired: 6, updated: 6, ready: 5, unavailable: 1)", &[1]),
            ("waiting for DaemonSetRollout of a/b: got 2 unavailable nodes", &[2]),
            ("waiting for DaemonSetRollout of a/b: expected 6 ready pods for \"b\" daemonset, got 5", &[1]),
            ("DaemonSetRollout of a/b: timed out: too many daemonset pods are unavailable (3 > 1 max)", &[3]),
            ("Deployment \"/a/b\" is not available (awaiting 1 nodes)", &[]),
        ] {
            assert_eq!(awaited_daemon_pods(message), expected, "{message}");
        }
    }

    #[test]
    fn a_webhook_is_read_however_deeply_it_is_quoted() {
        let read = |message| Vec::from_iter(webhooks(message).into_iter().map(|w| (w.name, w.denies, w.detail)));
        assert_eq!(read(r#"failed calling webhook \"a.io\": timeout"#), [("a.io".into(), false, "timeout".into())]);
        assert_eq!(
            read("admission webhook \"a.io\" denied the request: \n\nno root"),
            [("a.io".into(), true, "no root".into())]
        );
    }
}
