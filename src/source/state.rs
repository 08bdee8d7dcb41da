//! Where the saved state is kept: one ConfigMap, or one file. To this module it is only text.

use super::cluster::{Connection, Failure};
use super::compression;
use flate2::write::GzEncoder;
use std::fmt;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// The ConfigMap's key, and the file's name.
const KEY: &str = "state.json.gz";
/// Half of what a ConfigMap can hold.
const LARGEST_PACKED: usize = 512 << 10;
const LARGEST_UNPACKED: u64 = 8 << 20;

#[derive(Clone, Debug)]
pub struct ObjectName {
    namespace: String,
    name: String,
}

impl ObjectName {
    /// The ConfigMap that the manifests create.
    pub fn shipped() -> Self {
        Self { namespace: "upgrade-exporter".into(), name: "openshift-upgrade-exporter-state".into() }
    }
}

impl FromStr for ObjectName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '.');
        let is_name =
            |part: &str| part.starts_with(|c: char| c.is_ascii_alphanumeric()) && part.chars().all(is_allowed);
        match text.split_once('/') {
            Some((namespace, name)) if is_name(namespace) && is_name(name) => {
                Ok(Self { namespace: namespace.into(), name: name.into() })
            }
            _ => Err("write it like upgrade-exporter/openshift-upgrade-exporter-state"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("it does not exist; create it empty, as `oc apply -k deploy` does")]
    Missing,
    #[error("access is forbidden (403); grant get and patch on it, as the Role in deploy/state does")]
    Forbidden,
    #[error("another writer changed it at the same moment; that is harmless between two replicas")]
    Conflict,
    #[error("it is damaged, so what was seen before is lost; a running exporter replaces it")]
    Damaged,
    #[error("it is larger than a state may be, and is left out; please report that, with the cluster's size")]
    Oversized,
    #[error("it is of another cluster, {0}, so it is neither used nor overwritten; delete it, or name another place")]
    Foreign(String),
    #[error(
        "it has format {0}, of a newer release, so it is neither used nor overwritten; run that release, or delete it"
    )]
    Newer(u64),
    #[error("{0}")]
    Unavailable(String),
}

impl Problem {
    pub const LABELS: [&str; 8] =
        ["missing", "forbidden", "conflict", "damaged", "oversized", "foreign", "newer", "unavailable"];

    pub fn label(&self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Forbidden => "forbidden",
            Self::Conflict => "conflict",
            Self::Damaged => "damaged",
            Self::Oversized => "oversized",
            Self::Foreign(_) => "foreign",
            Self::Newer(_) => "newer",
            Self::Unavailable(_) => "unavailable",
        }
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::NotFound => Self::Missing,
            Failure::Forbidden => Self::Forbidden,
            Failure::Status { code: 409, .. } => Self::Conflict,
            Failure::Status { code: 413, .. } => Self::Oversized,
Failure::Status { code: 422, .. } => Self::Unavailable(
"the API server calls the change invalid (422); check that the ConfigMap is not immutable, and that its other keys leave room within 1 MiB".into(),
),
            failure => Self::Unavailable(failure.to_string()),
        }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Unavailable(format!("{error}; check the volume's space and permissions"))
    }
}

pub enum Store {
    /// The connection is an error if the pod has no way to its own cluster.
    ConfigMap(ObjectName, Result<Connection, Problem>),
    File(PathBuf),
}

/// What a store held when it was read.
#[derive(Default)]
pub struct Stored {
    packed: Option<Vec<u8>>,
    resource_version: String,
}

impl Stored {
    /// `None` if nothing has been saved yet.
    pub fn text(&self) -> Result<Option<String>, Problem> {
        let Some(packed) = &self.packed else { return Ok(None) };
        let input = compression::decompressed(packed.as_slice()).map_err(|_| Problem::Damaged)?;
        let mut input = input.take(LARGEST_UNPACKED);
        let text = io::read_to_string(&mut input).map_err(|_| Problem::Damaged)?;
        if input.limit() == 0 { Err(Problem::Oversized) } else { Ok(Some(text)) }
    }
}

impl Store {
    /// In a pod it is in the pod's own cluster, so that a hub never writes to one that it watches.
    pub async fn named(name: ObjectName, watched: &Connection) -> Self {
        let connection = watched.of_own_pod().await.map_err(|error| Problem::Unavailable(error.to_string()));
        Self::ConfigMap(name, connection)
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self::File(folder.join(KEY))
    }

    pub async fn read(&self) -> Result<Stored, Problem> {
        match self {
            Self::ConfigMap(ObjectName { namespace, name }, connection) => {
                let object = connection.clone()?.config_map(namespace, name).await?;
                let packed = object.binary_data.unwrap_or_default().remove(KEY).map(|bytes| bytes.0);
                Ok(Stored { packed, resource_version: object.metadata.resource_version.unwrap_or_default() })
            }
            Self::File(path) => match off_thread(path, |path| std::fs::read(path)).await {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Stored::default()),
                packed => Ok(Stored { packed: Some(packed?), ..Stored::default() }),
            },
        }
    }

    /// Fails if a ConfigMap no longer holds `replaced`.
    pub async fn write(&self, text: &str, replaced: Stored) -> Result<(), Problem> {
        let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(text.as_bytes())?;
        let packed = packer.finish()?;
        if packed.len() > LARGEST_PACKED || text.len() as u64 >= LARGEST_UNPACKED {
            return Err(Problem::Oversized);
        }
        match self {
            Self::ConfigMap(ObjectName { namespace, name }, connection) => Ok(connection
                .clone()?
                .set_binary_data(namespace, name, &replaced.resource_version, KEY, packed)
                .await?),
            Self::File(path) => Ok(off_thread(path, move |path| replace_file(path, &packed)).await?),
        }
    }
}

impl fmt::Display for Store {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ConfigMap(ObjectName { namespace, name }, _) => write!(output, "ConfigMap {namespace}/{name}"),
            Self::File(path) => write!(output, "{}", path.display()),
        }
    }
}

/// A volume that hangs must not hold up the one thread that answers the probes.
async fn off_thread<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let path = path.to_owned();
    tokio::task::spawn_blocking(move || work(&path)).await?
}

/// A kill at any moment leaves the old file or the new one.
fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("new");
    let mut file = super::private::file().write(true).truncate(true).open(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    std::fs::rename(draft, path)
}
