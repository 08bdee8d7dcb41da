//! How far a workload's rollout is, as operators write it in their Progressing messages.
//!
//! Only counts of *updated* pods are read. Counts of available ones flap whenever a node reboots.

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Rollout {
    pub workload: String,
    pub updated: u32,
    pub total: u32,
}

impl Rollout {
    fn new(workload: &str, updated: &str, total: &str) -> Option<Self> {
        let (updated, total) = (trailing_number(updated)?, leading_number(total)?);
        (is_name(workload) && total > 0 && updated <= total).then(|| Self {
            workload: workload.to_owned(),
            updated,
            total,
        })
    }
}

/// Every rollout that `message` counts.
pub fn in_message(message: &str) -> Vec<Rollout> {
    let mut rollouts: Vec<_> = static_pods(message).into_iter().collect();
    for line in message.lines().flat_map(|line| line.split("\\n")) {
        rollouts.extend([network, dns, router, api_server].iter().filter_map(|read| read(line)));
    }
    rollouts
}

/// Whether network says that it is working on some workload, with or without a count.
pub fn names_a_workload(message: &str) -> bool {
    ["DaemonSet \"", "Deployment \"", "StatefulSet \""].iter().any(|opening| message.contains(opening))
}

/// `DaemonSet "/NS/NAME" update is rolling out (U out of N updated)`
fn network(line: &str) -> Option<Rollout> {
    let (subject, counts) = line.split_once("\" update is rolling out (")?;
    let (updated, total) = counts.split_once(" out of ")?;
    Rollout::new(subject.rsplit(['/', '"']).next()?, updated, total)
}

/// `Have U up-to-date DNS pods, want N.`
fn dns(line: &str) -> Option<Rollout> {
    let (updated, total) = line.split_once(" up-to-date DNS pods, want ")?;
    Rollout::new("dns-default", updated, total)
}

/// `ingresscontroller "NAME" is progressing: ... U out of N new replica(s) have been updated`
fn router(line: &str) -> Option<Rollout> {
    let (before, _) = line.split_once(" new replica(s) have been updated")?;
    let (updated, total) = before.rsplit_once(" out of ")?;
    let controller = before.rsplit_once("ingresscontroller \"").and_then(|(_, rest)| rest.split('"').next());
    Rollout::new(&format!("router-{}", controller.unwrap_or("default")), updated, total)
}

/// `deployment/NAME.NS: U/N pods have been updated to the latest generation`
fn api_server(line: &str) -> Option<Rollout> {
    let (before, _) = line.split_once(" pods have been updated to the latest generation")?;
    let (subject, counts) = before.rsplit_once("deployment/")?.1.split_once(": ")?;
    let (updated, total) = counts.split_once('/')?;
    Rollout::new(subject.split('.').next()?, updated, total)
}

/// `2 nodes are at revision 33; 1 node is at revision 34`, oldest first. While no master has the newest revision,
/// `; 0 nodes have achieved new revision R` follows.
fn static_pods(message: &str) -> Option<Rollout> {
    let line = message.lines().find(|line| line.contains(" at revision "))?;
    let groups = line.split(';').filter(|group| group.contains(" revision "));
    let sizes: Vec<u32> = groups.map(|group| trailing_number(group.rsplit_once(" node")?.0)).collect::<Option<_>>()?;
    let total = sizes.iter().try_fold(0_u32, |sum, size| sum.checked_add(*size))?;
    (total > 0).then_some(Rollout { workload: "static-pods".into(), updated: *sizes.last()?, total })
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn trailing_number(text: &str) -> Option<u32> {
    text.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// It becomes a metric's label, so it has to be an object's name and not free text.
fn is_name(text: &str) -> bool {
    (1..=63).contains(&text.len()) && text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operators_way_of_counting_is_read_and_nothing_else_is() {
        for (message, expected) in [
            (
                "DaemonSet \"/openshift-multus/multus\" is not available (awaiting 1 nodes)\n\
                 DaemonSet \"/openshift-ovn-kubernetes/ovnkube-node\" update is rolling out (111 out of 123 updated)\n\
                 DaemonSet \"openshift-sdn/sdn\" update is rolling out (0 out of 6 updated)",
                "ovnkube-node 111/123, sdn 0/6",
            ),
            (
                r#"DNS "default" reports Progressing=True: "Have 5 available DNS pods, want 6.\nHave 2 up-to-date DNS pods, want 6.""#,
                "dns-default 2/6",
            ),
            (
                "ingresscontroller \"apps\" is progressing: Waiting for router deployment rollout to finish: \
                 1 out of 2 new replica(s) have been updated...",
                "router-apps 1/2",
            ),
            (
                "APIServerDeploymentProgressing: deployment/apiserver.openshift-apiserver: 1/3 pods have been updated \
                 to the latest generation and 2/3 pods are available",
                "apiserver 1/3",
            ),
            ("NodeInstallerProgressing: 2 nodes are at revision 33; 1 node is at revision 34", "static-pods 1/3"),
            (
                "NodeInstallerProgressing: 1 nodes are at revision 7; 2 nodes are at revision 8; 0 nodes have achieved new revision 9",
                "static-pods 0/3",
            ),
            ("Waiting for router deployment rollout to finish: 1 of 2 updated replica(s) are available", ""),
            ("DaemonSet \"/a/b\" update is rolling out (7 out of 6 updated)", ""),
            ("DaemonSet \"/a/<b>\" update is rolling out (1 out of 6 updated)", ""),
            ("DaemonSet \"/a/b\" update is rolling out (0 out of 0 updated)", ""),
        ] {
            let read = in_message(message).into_iter().map(|r| format!("{} {}/{}", r.workload, r.updated, r.total));
            assert_eq!(read.collect::<Vec<_>>().join(", "), expected, "{message}");
        }
    }
}
