//! Everything found in the input so far, with each object once, and the time that it is from.

use super::dating::{Dated, Evidence};
use super::document::Item;
use super::error::Error;
use super::omitted::Omitted;
use super::paste::{self, clue::Clue};
use super::segments::{self, Segment, Segments};
use super::waiting_pods::WaitingPods;
use crate::resource::pod::DATABASE;
use crate::resource::{Eviction, Kind, Need, Object, cluster_version};
use crate::snapshot::{self, Batch, Change, Origin, Scope};
use crate::source::recording;
use jiff::Timestamp;
use std::collections::BTreeMap;

/// The tables of 2,000 nodes take 300 kB; more than this is a log.
const LARGEST_PASTE: usize = 8 << 20;
const NOTHING_FOUND: &str = "found no OpenShift object, table or message; pass the output of `oc get \
     clusterversion,co,nodes -o json; oc get mcp -o json`, a must-gather, an Insights archive or pasted `oc` output.";

pub struct Input {
    pub batch: Batch,
    pub dated: Dated,
    /// What was left out, for the report.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct Collection {
    /// From documents.
    items: BTreeMap<(Kind, String), Item>,
    /// From other text, with the documents of the watched kinds in their places among it.
    clues: Vec<Clue>,
    waiting_pods: WaitingPods,
    /// Even if none of them could matter.
    had_pods: bool,
    /// The cluster's ID, and the file that gave it.
    cluster: Option<(String, String)>,
    /// When a must-gather began and ended.
    pub gather_times: Vec<Timestamp>,
    pub omitted: Omitted,
}

impl Collection {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.clues.is_empty()
    }

    pub fn add_text(&mut self, file: &str, text: &str) -> Result<(), Error> {
        if recording::is_recording(text) {
            return Err(Error::new(file, "it is a recording, and not one moment of a cluster; pass it to `replay`"));
        }
        self.add_segments(file, text, segments::split(text).map_err(|why| Error::new(file, why))?)
    }

    /// For a file that a tool wrote. Anything but whole documents in it is damage, and not a paste.
    pub fn add_documents(&mut self, file: &str, text: &str) -> Result<(), Error> {
        let segments = segments::split(text).map_err(|why| Error::new(file, why))?;
        let has_document = segments.all.iter().any(|segment| matches!(segment, Segment::Document(_)));
        if segments.is_abridged || !(has_document || text.trim().trim_matches('-').is_empty()) {
            return Err(Error::new(file, "it is not whole YAML or JSON; unpack or gather it again"));
        }
        self.add_segments(file, text, segments)
    }

    fn add_segments(&mut self, file: &str, text: &str, segments: Segments) -> Result<(), Error> {
        if segments.is_abridged {
            self.omitted.abridged.push(file.to_owned());
        }
        let is_searched = segments.text_length() <= LARGEST_PASTE;
        if !is_searched {
            self.omitted.unsearched.push(file.to_owned());
        }
        for segment in segments.all {
            match segment {
                Segment::Document(document) => {
                    document.items.into_iter().try_for_each(|item| self.add_item(file, item))?
                }
                Segment::Text(range) if is_searched => self.clues.extend(paste::clues(&text[range])),
                Segment::Text(_) => {}
            }
        }
        Ok(())
    }

    fn add_item(&mut self, file: &str, item: Item) -> Result<(), Error> {
        if let Some(id) = &item.cluster_id {
            self.claim(id, file)?;
        }
        match &item.object {
            Err(malformed) if malformed.kind == Kind::ClusterVersion => {
                let remedy = "save it again with `oc get clusterversion -o yaml`";
                return Err(Error::new(
                    file,
                    format!("its ClusterVersion cannot be read ({}); {remedy}", malformed.why),
                ));
            }
            Ok(object) if object.kind().need() != Need::Optional => self.clues.push(Clue::Whole(object.clone())),
            _ => {}
        }
        self.insert(item);
        Ok(())
    }

    /// They only explain a verdict, so a file of them that cannot be read is no error.
    pub fn add_workloads(&mut self, file: &str, text: Result<String, Error>) {
        if text.and_then(|text| self.add_documents(file, &text)).is_err() {
            self.omitted.workload_files += 1;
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
        self.waiting_pods.merge(other.waiting_pods);
        self.clues.extend(other.clues);
        self.had_pods |= other.had_pods;
        self.gather_times.extend(other.gather_times);
        self.omitted.merge(other.omitted);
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

    pub fn finish(mut self, given: Option<Timestamp>, now: Timestamp, is_piped: bool) -> Result<Input, String> {
        let is_whole_dump = self.has(Kind::ClusterVersion)
            && snapshot::has_most_operators(|name| self.items.contains_key(&(Kind::ClusterOperator, name.to_owned())));
        let is_paste = !is_whole_dump
            && self
                .clues
                .iter()
                .any(|clue| !matches!(clue, Clue::Whole(_) | Clue::Described(_) | Clue::Heading | Clue::Pod(_)));
        let (at, dated) = self.time_evidence(given, is_piped, is_whole_dump, is_paste).time(now);

        let (mut notes, clues) = (self.omitted.notes(), std::mem::take(&mut self.clues));
        let has_text = clues.iter().any(|clue| !matches!(clue, Clue::Whole(_) | Clue::Described(_)));
        let mut pasted = if has_text { paste::merge::objects(clues, at, dated, &mut notes) } else { Vec::new() };
        let has_documents =
            [Kind::ClusterVersion, Kind::ClusterOperator, Kind::Pool].into_iter().any(|kind| self.has(kind));
        if !has_documents && !pasted.iter().any(tells_of_an_upgrade) {
            return Err(format!("{NOTHING_FOUND} {}", notes.join(" ")).trim_end().to_owned());
        }

        // A paste has merged the documents into its own objects. A dump takes from text only the kinds that it lacks.
        let mut origin = if is_paste { Origin::Tables } else { Origin::Files };
        if is_paste {
            self.items.retain(|(kind, _), item| kind.need() == Need::Optional || item.object.is_err());
        } else {
            pasted.retain(|object| object.kind() == Kind::Pod || !self.has(object.kind()));
            // Only the rules for pastes can tell whether a row's pool belongs to a completed update.
            if self.rules_out_an_update() && pasted.iter().any(|object| object.kind() != Kind::Pod) {
                origin = Origin::Tables;
            }
        }
        let mut changes = vec![Change::Start(origin)];
        changes.extend(self.had_pods.then(|| Change::Synced(Scope::all(Kind::Pod))));
        changes.extend(pasted.into_iter().map(Change::Put));
        changes.extend(self.into_changes());
        Ok(Input { batch: Batch { at, changes }, dated, notes })
    }

    fn has(&self, kind: Kind) -> bool {
        self.items.range((kind, String::new())..).next().is_some_and(|((of, _), _)| *of == kind)
    }

    /// Pods do not count: whether they are read at all depends on the order of an archive's files.
    fn time_evidence(
        &self,
        given: Option<Timestamp>,
        is_piped: bool,
        is_whole_dump: bool,
        is_paste: bool,
    ) -> Evidence<'_> {
        let watched = self.items.iter().filter(|((kind, _), _)| kind.need() != Need::Optional).map(|(_, item)| item);
        let clues = if is_paste { &self.clues[..] } else { &[] };
        let in_text = clues.iter().filter_map(Clue::time);
        Evidence {
            given,
            gather_times: &self.gather_times,
            heartbeat: watched.clone().filter_map(|item| item.heartbeat).max(),
            newest: watched.filter_map(|item| item.newest_time).chain(in_text).max(),
            is_piped,
            is_whole_dump,
            is_paste,
        }
    }

    /// Pods that were read before their nodes are sifted here.
    fn into_changes(self) -> impl Iterator<Item = Change> {
        let draining = self.waiting_pods.on_nodes(|name| self.is_picked(name) == Some(true));
        draining.into_iter().map(Change::Put).chain(self.items.into_values().map(|item| Change::from(item.object)))
    }

    /// `None` if the node has not been read.
    fn is_picked(&self, node: &str) -> Option<bool> {
        let Ok(Object::Node(node)) = &self.items.get(&(Kind::Node, node.to_owned()))?.object else { return None };
        Some(node.is_picked())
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
        if known_version.zip(item.resource_version).is_some_and(|(known, new)| new < known) {
            return;
        }
        if let Ok(Object::Pod(pod)) = &item.object {
            self.had_pods = true;
            self.items.remove(&key);
            self.waiting_pods.remove(&key.1);
            // A large cluster has tens of thousands of pods, and nearly all are well and on nodes that nobody drains.
            match self.is_picked(&pod.spec.node_name) {
                _ if pod.is_unready() || pod.metadata.labels.get(DATABASE).is_some() => {}
                _ if !pod.holds_drains() => return,
                None => return self.waiting_pods.put(&key.1, pod),
                Some(false) => return,
                Some(true) => {}
            }
        }
        self.items.insert(key, item);
    }
}

/// Any Kubernetes cluster has nodes and pods.
fn tells_of_an_upgrade(object: &Object) -> bool {
    match object {
        Object::Node(node) => {
            node.is_degraded()
                || node.is_master()
                || node.metadata.labels.get("node-role.kubernetes.io/worker").is_some()
        }
        Object::Pod(pod) => pod.is_unready(),
        _ => true,
    }
}
