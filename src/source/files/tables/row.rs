//! One row of a table, recognised by the shape of its cells, since headers get lost and spacing gets changed.

use crate::resource::Kind;
use crate::resource::condition::Status;
use jiff::SignedDuration;

#[derive(Clone, Debug)]
pub struct Row {
    pub kind: Kind,
    pub name: String,
    /// VERSION, or a pool's CONFIG.
    pub version: String,
    /// The True, False and Unknown cells in column order; `Unset` is an empty cell.
    pub flags: Vec<Status>,
    /// Some of those cells are empty, and there is no telling which.
    pub is_ambiguous: bool,
    pub counts: Vec<u32>,
    pub since: Option<SignedDuration>,
    /// STATUS or MESSAGE.
    pub message: String,
    pub roles: Vec<String>,
}

/// The header of an operator table: where its three conditions start.
pub struct Header([usize; 3]);

pub fn is_header(line: &str) -> bool {
    line.split_whitespace().take(2).any(|word| word == "NAME") && !line.contains(char::is_lowercase)
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let degraded = line.find("DEGRADED").or(line.find("FAILING"))?;
        line.contains("VERSION").then_some(Self([line.find("AVAILABLE")?, line.find("PROGRESSING")?, degraded]))
    }
}

impl Row {
    pub fn parse(line: &str, header: Option<&Header>) -> Option<Self> {
        let column = |cell: &str| cell.as_ptr().addr() - line.as_ptr().addr();
        let mut cells = line.split_whitespace().peekable();
        // `oc get -w --output-watch-events` puts the event first.
        cells.next_if(|cell| matches!(*cell, "ADDED" | "MODIFIED"));
        let (prefixed, name) = split_name(cells.next()?)?;
        let mut row = Self {
            kind: Kind::ClusterOperator,
            name: name.to_owned(),
            version: String::new(),
            flags: Vec::new(),
            is_ambiguous: false,
            counts: Vec::new(),
            since: None,
            message: String::new(),
            roles: Vec::new(),
        };

        if let [status, roles, age, kubelet] = cells.clone().take(4).collect::<Vec<_>>()[..]
            && matches!(status.trim_end_matches(",SchedulingDisabled"), "Ready" | "NotReady" | "Unknown")
            && is_age(age)
            && kubelet.starts_with("v1.")
        {
            let roles = roles.split(',').filter(|role| *role != "<none>").map(str::to_owned).collect();
            return Some(Self {
                kind: Kind::Node,
                version: kubelet.to_owned(),
                message: status.to_owned(),
                roles,
                ..row
            });
        }

        let version = cells.next_if(|cell| !is_flag(cell)).unwrap_or_default();
        let flags: Vec<&str> = std::iter::from_fn(|| cells.next_if(|cell| is_flag(cell))).take(3).collect();
        row.counts =
            std::iter::from_fn(|| cells.next_if(|cell| cell.parse::<u32>().is_ok())?.parse().ok()).take(4).collect();
        let age = cells.next_if(|cell| is_age(cell));
        row.since = age.and_then(|age| humantime::parse_duration(age).ok()?.try_into().ok());
        row.message = cells.next().map(|cell| line[column(cell)..].to_owned()).unwrap_or_default();
        row.version = if version == "<none>" { String::new() } else { version.to_owned() };
        row.flags = flags.iter().map(|flag| status(flag)).collect();

        let is_release =
            row.version.is_empty() || version.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        let ends_well = row.counts.is_empty() && (age.is_some() || row.message.is_empty());
        row.kind = match prefixed {
            Some(kind) if !flags.is_empty() || (kind == Kind::ClusterOperator && ends_well) => kind,
            Some(_) => return None,
            None if name == "version" && flags.len() == 2 && is_release && age.is_some() => Kind::ClusterVersion,
            None if flags.len() >= 2 && (version.starts_with("rendered-") || row.counts.len() == 4) => Kind::Pool,
            None if flags.len() == 3 && ends_well && (is_release || header.is_some()) => Kind::ClusterOperator,
            None if header.is_some() && ends_well && is_release && (!flags.is_empty() || row.message.is_empty()) => {
                Kind::ClusterOperator
            }
            None => return None,
        };

        if row.kind == Kind::ClusterOperator && matches!(flags.len(), 1 | 2) {
            let under = |start: &usize| {
                flags.iter().find(|flag| column(flag) == *start).map_or(Status::Unset, |flag| status(flag))
            };
            let placed: Vec<Status> = header.iter().flat_map(|header| header.0.iter().map(under)).collect();
            row.is_ambiguous = placed.iter().filter(|flag| **flag != Status::Unset).count() < flags.len();
            row.flags = if row.is_ambiguous { Vec::new() } else { placed };
        }
        (row.kind != Kind::Node).then_some(row)
    }

    /// Just a name, as an operator that was created a moment ago is shown.
    pub fn is_bare(&self) -> bool {
        self.kind == Kind::ClusterOperator && self.flags.is_empty() && !self.is_ambiguous && self.version.is_empty()
    }

    pub fn flag(&self, index: usize) -> Option<Status> {
        self.flags.get(index).copied().filter(|flag| *flag != Status::Unset)
    }
}

/// `clusteroperator.config.openshift.io/dns`, as `oc get a,b` prints it, or a plain name.
fn split_name(cell: &str) -> Option<(Option<Kind>, &str)> {
    let (kind, name) = match cell.split_once('/') {
        Some((prefix, name)) => {
            let singular = prefix.split('.').next()?.trim_end_matches('s');
            (Some(Kind::watched().find(|kind| kind.name().eq_ignore_ascii_case(singular))?), name)
        }
        None => (None, cell),
    };
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.ends_with(|c: char| c.is_ascii_alphanumeric())
        && name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
    is_name.then_some((kind, name))
}

fn status(cell: &str) -> Status {
    let known = [Status::True, Status::False, Status::Unknown];
    known.into_iter().find(|status| status.as_str() == cell).unwrap_or(Status::Other)
}

fn is_flag(cell: &str) -> bool {
    status(cell) != Status::Other
}

fn is_age(cell: &str) -> bool {
    matches!(cell, "<invalid>" | "<unknown>")
        || (cell.ends_with(['s', 'm', 'h', 'd', 'y']) && humantime::parse_duration(cell).is_ok())
}
