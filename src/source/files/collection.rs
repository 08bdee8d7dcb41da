//! Everything found in the input so far, with each object once, and the time that it is from.

use super::document::Item;
use super::error::Error;
use super::segments;
use super::tables::Tables;
use crate::prose;
use crate::resource::{Eviction, Kind, Object, cluster_version};
use crate::snapshot::{Batch, Change, Origin};
use jiff::Timestamp;
use std::collections::BTreeMap;

/// The tables of 2,000 nodes take 300 kB; more than this is a log.
const LARGEST_PASTE: usize = 8 << 20;

/// Where an input's time comes from, from the best evidence to the worst.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dated {
    Given,
    Archive,
    Now,
    Heartbeat,
    NewestTime,
}

pub struct Input {
    pub batch: Batch,
    pub dated: Dated,
    /// What was left out, for the report.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct Collection {
    items: BTreeMap<(Kind, String), Item>,
    tables: Tables,
    /// The cluster's ID, and the file that gave it.
    cluster: Option<(String, String)>,
    /// When a must-gather began and ended.
    pub gather_times: Vec<Timestamp>,
    unread_workloads: usize,
    /// Files with too much plain text to be a paste.
    unsearched: Vec<String>,
}

impl Collection {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.tables.is_empty()
    }

    pub fn add_text(&mut self, file: &str, text: &str) -> Result<(), Error> {
        let segments = segments::split(text).map_err(|why| Error::new(file, why))?;
        for item in segments.documents.into_iter().flat_map(|document| document.items) {
            if let Some(id) = &item.cluster_id {
                self.claim(id, file)?;
            }
            match &item.object {
                Err(malformed) if malformed.kind == Kind::ClusterVersion => {
                    let why = format!(
                        "its ClusterVersion cannot be read ({}); save it again with `oc get clusterversion -o yaml`",
                        malformed.why
                    );
                    return Err(Error::new(file, why));
                }
                _ => self.insert(item),
            }
        }
        if segments.other_text.len() > LARGEST_PASTE {
            self.unsearched.push(file.to_owned());
        } else {
            self.tables.read(&segments.other_text);
        }
        Ok(())
    }

    /// They only explain a verdict, so a file of them that cannot be read is no error.
    pub fn add_workloads(&mut self, file: &str, text: Result<String, Error>) {
        if text.and_then(|text| self.add_text(file, &text)).is_err() {
            self.unread_workloads += 1;
        }
    }

    pub fn add_evictions(&mut self, evictions: Vec<Eviction>) {
        evictions.into_iter().for_each(|eviction| self.insert(Item::undated(eviction.into())));
    }

    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        if let Some((id, file)) = &other.cluster {
            self.claim(id, file)?;
        }
        other.items.into_values().for_each(|item| self.insert(item));
        self.tables.merge(other.tables);
        self.gather_times.extend(other.gather_times);
        self.unread_workloads += other.unread_workloads;
        self.unsearched.extend(other.unsearched);
        Ok(())
    }

    /// Every node of every pool has been read and none is being updated.
    pub fn rules_out_a_drain(&self) -> bool {
        let (mut nodes, mut machines) = (0, 0_u64);
        for (_, item) in self.items.range((Kind::Pool, String::new())..(Kind::Pod, String::new())) {
            match &item.object {
                Ok(Object::Pool(pool)) => machines += u64::from(pool.status.machine_count),
                Ok(Object::Node(node)) if !node.is_picked() => nodes += 1,
                _ => return false,
            }
        }
        machines > 0 && nodes >= machines
    }

    /// The ClusterVersion has been read, and its newest release is both applied and the one that is asked for.
    pub fn rules_out_an_update(&self) -> bool {
        let item = self.items.get(&(Kind::ClusterVersion, cluster_version::NAME.to_owned()));
        let Some(Ok(Object::ClusterVersion(version))) = item.map(|item| &item.object) else { return false };
        let desired = version.spec.desired_update.as_ref();
        version.status.history.first().is_some_and(|newest| {
            newest.is_completed() && desired.is_none_or(|desired| desired.version == newest.version)
        })
    }

    /// `is_fresh` says that the input was piped in, and so is from `now` unless it says otherwise.
    pub fn finish(self, at: Option<Timestamp>, now: Timestamp, is_fresh: bool) -> Result<Input, String> {
        let mut notes = self.omissions();
        let has = |kind| self.items.keys().any(|(of, _)| *of == kind);
        let objects_suffice = has(Kind::ClusterVersion) && has(Kind::ClusterOperator);
        let use_tables = !objects_suffice && !self.tables.is_empty();
        if !(has(Kind::ClusterVersion)
            || has(Kind::ClusterOperator)
            || has(Kind::Pool)
            || self.tables.are_of_openshift())
        {
            let remedy = "pass the output of `oc get clusterversion,co,nodes -o json; oc get mcp -o json`, a \
                          must-gather, an Insights archive or pasted `oc get` tables";
            let found = "found no OpenShift ClusterVersion, ClusterOperator or MachineConfigPool";
            return Err(format!("{found}; {remedy}. {}", notes.join(" ")).trim_end().to_owned());
        }

        let heartbeat = self.items.values().filter_map(|item| item.heartbeat).max();
        let newest = self.items.values().filter_map(|item| item.newest_time).max();
        // Objects are gathered soon after the start. Dating them by the end would age every clock by the whole gather.
        let gathered = self.gather_times.iter().min().zip(self.gather_times.iter().max());
        let gathered = gathered.map(|(start, end)| {
            newest.max(heartbeat).filter(|time| time <= end).map_or(*start, |time| time.max(*start))
        });
        let choices = [
            (at, Dated::Given),
            (gathered, Dated::Archive),
            (Some(now).filter(|_| is_fresh || use_tables), Dated::Now),
            (heartbeat, Dated::Heartbeat),
            (newest, Dated::NewestTime),
        ];
        let (at, dated) =
            choices.into_iter().find_map(|(time, dated)| Some((time?, dated))).unwrap_or((now, Dated::NewestTime));

        let mut changes = vec![Change::Start(if use_tables { Origin::Tables } else { Origin::Files })];
        if use_tables {
            let unfilled: Vec<Kind> = Kind::watched().filter(|kind| !has(*kind)).collect();
            let objects = self.tables.into_objects(at, &mut notes).into_iter();
            changes.extend(objects.filter(|object| unfilled.contains(&object.kind())).map(Change::Put));
        }
        changes.extend(self.items.into_values().map(|item| Change::from(item.object)));
        Ok(Input { batch: Batch { at, changes }, dated, notes })
    }

    fn omissions(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.unread_workloads > 0 {
            let files = prose::count(self.unread_workloads, "file");
            notes.push(format!("{files} of pods or budgets could not be read, so the cause may go unnamed."));
        }
        if !self.unsearched.is_empty() {
            let files = prose::names(&self.unsearched, 3);
            notes.push(format!("Over the limit of 8 MiB of plain text, and not searched for tables: {files}."));
        }
        notes
    }

    fn claim(&mut self, id: &str, file: &str) -> Result<(), Error> {
        let (known, known_from) = self.cluster.get_or_insert_with(|| (id.to_owned(), file.to_owned()));
        if known == id {
            return Ok(());
        }
        let why = format!(
            "it has cluster ID {id}, but {known_from} has {known}; pass one cluster at a time, as these are \
             two different clusters"
        );
        Err(Error::new(file, why))
    }

    /// Of two copies of an object the newer counts, or the later if they do not say.
    fn insert(&mut self, item: Item) {
        let key = match &item.object {
            Ok(object) => (object.kind(), object.key()),
            Err(malformed) => (malformed.kind, malformed.key.clone()),
        };
        let known_version = self.items.get(&key).and_then(|known| known.resource_version);
        if known_version.zip(item.resource_version).is_none_or(|(known, new)| new >= known) {
            self.items.insert(key, item);
        }
    }
}
