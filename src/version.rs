//! Ordering of release and kubelet versions.

mod minor;

pub use minor::Minor;

/// OKD, nightly and candidate releases are SemVer pre-releases; kubelets add a `v`. Pull specs give `None`.
pub fn parse(version: &str) -> Option<semver::Version> {
    version.strip_prefix('v').unwrap_or(version).parse().ok()
}

pub fn is_older(version: &str, than: &str) -> bool {
    parse(version).zip(parse(than)).is_some_and(|(version, than)| version.cmp_precedence(&than).is_lt())
}

/// The minor version of Kubernetes in a release, or of a kubelet. It counts minor releases through 4.22 to 5.0.
pub fn kubernetes_minor(version: &str) -> Option<u64> {
    let version = parse(version)?;
    if version.major == 1 { Some(version.minor) } else { Minor::from(&version).kubernetes() }
}

/// Each may be a release or a kubelet. `None` if `version` is the newer.
pub fn minors_behind(version: &str, than: &str) -> Option<u64> {
    kubernetes_minor(than)?.checked_sub(kubernetes_minor(version)?)
}

pub fn newest<'a>(versions: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    versions.filter_map(|text| Some((parse(text)?, text))).max().map(|(_, text)| text)
}
