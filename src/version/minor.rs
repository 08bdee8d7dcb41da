//! A minor release of OpenShift, and the rules for going from one to the next.
//!
//! | Control plane | Minor releases by which kubelets may trail it | EUS |
//! |---|---|---|
//! | 4.even | 2 | yes |
//! | 4.odd | 1 | only 4.23, the last 4.y |
//! | 5.0, 5.3, ... | 1 | no |
//! | 5.1, 5.4, ... | 2 | no |
//! | 5.2, 5.5, ... | 3 | yes |

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Minor(pub u64, pub u64);

impl From<&semver::Version> for Minor {
    fn from(version: &semver::Version) -> Self {
        Self(version.major, version.minor)
    }
}

impl Minor {
    /// Of a release such as `4.18.30`, or of `4.18` itself.
    pub fn of(release: &str) -> Option<Self> {
        let mut numbers = release.split('.');
        Some(Self(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }

    /// The release that brought this minor version of Kubernetes. 4.23 has the same one as 5.0.
    pub fn with_kubernetes(minor: u64) -> Option<Self> {
        match minor {
            36.. => Some(Self(5, minor - 36)),
            16.. => Some(Self(4, minor - 13)),
            _ => None,
        }
    }

    pub fn kubernetes(self) -> Option<u64> {
        match self {
            Self(4, minor) => minor.checked_add(13),
            Self(5, minor) => minor.checked_add(36),
            _ => None,
        }
    }

    /// By how many minor versions kubelets may trail a control plane of this release.
    pub fn skew(self) -> u64 {
        match self {
            Self(4, minor) => 2 - minor % 2,
            Self(_, minor) => 1 + minor % 3,
        }
    }

    pub fn is_eus(self) -> bool {
        match self {
            Self(4, minor) => minor % 2 == 0 || minor == 23,
            Self(_, minor) => minor % 3 == 2,
        }
    }

    /// The next release on the way to the newest. From 4.22 a cluster may also go to 4.23.
    pub fn next(self) -> Self {
        match self {
            Self(4, 22..) => Self(5, 0),
            Self(major, minor) => Self(major, minor.saturating_add(1)),
        }
    }

    /// Whether one update may go from this release to `to`.
    pub fn leads_to(self, to: Self) -> bool {
        to == self || to == self.next() || (self, to) == (Self(4, 22), Self(4, 23))
    }

    /// Whether its control plane accepts kubelets of this minor version of Kubernetes.
    pub fn accepts_kubelets(self, kubernetes: u64) -> bool {
        self.kubernetes().is_some_and(|own| own.saturating_sub(kubernetes) <= self.skew())
    }
}

impl fmt::Display for Minor {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        write!(output, "{}.{}", self.0, self.1)
    }
}
