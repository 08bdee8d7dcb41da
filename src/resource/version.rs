//! Ordering of release and kubelet versions.

/// OKD, nightly and candidate releases are SemVer pre-releases; kubelets add a `v`. Pull specs give `None`.
pub fn parse(version: &str) -> Option<semver::Version> {
    version.strip_prefix('v').unwrap_or(version).parse().ok()
}

pub fn is_older(version: &str, than: &str) -> bool {
    parse(version).zip(parse(than)).is_some_and(|(version, than)| version.cmp_precedence(&than).is_lt())
}

pub fn newest<'a>(versions: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    versions.filter_map(|text| Some((parse(text)?, text))).max().map(|(_, text)| text)
}
