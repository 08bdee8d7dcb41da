//! Why the pod that downloads a requested release fails. Up to 4.18 the ClusterVersion says only that a deadline passed.

use crate::model::view::upgrade::DownloadError;
use crate::resource::condition::Type;
use crate::resource::{Pod, non_empty};
use crate::snapshot::Snapshot;
use crate::version;

pub const NAMESPACE: &str = "openshift-cluster-version";

/// The pod is named `version-VERSION-RANDOM`. VERSION is empty if the release was asked for by its image.
pub(super) fn error(release: Option<&str>, snapshot: &Snapshot) -> Option<DownloadError> {
    let version = release.filter(|release| version::parse(release).is_some());
    let is_its_own = |name: &str| {
        name.strip_prefix("version-").is_some_and(|rest| {
            rest.starts_with('-') || version.is_none_or(|version| rest.starts_with(&format!("{version}-")))
        })
    };
    let pods = snapshot.objects::<Pod>().in_namespace(NAMESPACE).filter(|pod| is_its_own(&pod.metadata.name));
    let newest = pods.max_by_key(|pod| pod.metadata.creation_timestamp)?;
    if let Some(unscheduled) = newest.status.conditions.when_false(Type::PodScheduled) {
        return Some(DownloadError { message: unscheduled.message.clone(), gives_reason: true });
    }
    let mut waiting = newest.unready_containers().filter_map(|container| container.state.waiting.as_ref());
    let failure = waiting.find(|waiting| waiting.is_for_image() || waiting.reason.ends_with("Error"))?;
    Some(DownloadError {
        message: non_empty(&failure.message).unwrap_or(&failure.reason).to_owned(),
        gives_reason: failure.reason != "ImagePullBackOff",
    })
}
