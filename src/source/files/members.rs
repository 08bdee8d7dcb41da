//! Chooses among the files of a folder or an archive, and reads only those that can matter.

use super::collection::Collection;
use super::content::{LARGEST_FILE, decode, head, is_tar, is_zip, text, too_large, unreadable};
use super::drain_log;
use super::error::Error;
use super::layout::{self, Role};
use crate::source::compression::decompressed;
use std::io::Read;

/// For what a must-gather can do without: a list of pods, each of which has a file of its own, or a stray report.
const LARGEST_EXTRA: u64 = 24 << 20;

/// The files of one folder or archive, which may turn out to be a must-gather, an Insights archive or neither.
#[derive(Default)]
pub struct Members {
    gathered: Collection,
    insights: Collection,
    loose: Collection,
    is_must_gather: bool,
    /// An archive's files come in any order, so this can be known earlier.
    resembles_must_gather: bool,
    /// Counts only if the loose files turn out to be all there is.
    loose_error: Option<Error>,
}

impl Members {
    pub fn wants(&mut self, role: Role) -> bool {
        self.is_must_gather |= role == Role::Gathered;
        self.resembles_must_gather |=
            matches!(role, Role::Timestamp | Role::Readiness | Role::Workload | Role::DrainLog | Role::GatheredNoise);
        match role {
            Role::Gathered | Role::Timestamp | Role::Readiness => true,
            Role::Workload => !(self.gathered.rules_out_an_update() && self.gathered.rules_out_a_drain()),
            Role::DrainLog => !self.gathered.rules_out_a_drain(),
            Role::Insights | Role::InsightsWorkload => !self.is_must_gather,
            Role::Loose | Role::Archive => !self.is_must_gather && self.insights.is_empty(),
            Role::GatheredNoise | Role::Noise => false,
        }
    }

    pub fn add(&mut self, name: &str, role: Role, size: u64, input: &mut dyn Read) -> Result<(), Error> {
        if role == Role::Archive {
            self.loose.omitted.nested_archives.push(name.to_owned());
            return Ok(());
        }
        let input = &mut decompressed(input).map_err(|error| unreadable(name, &error))?;
        if role == Role::DrainLog {
            self.gathered.add_evictions(drain_log::read(input).map_err(|error| unreadable(name, &error))?);
            return Ok(());
        }
        let first = head(input).map_err(|error| unreadable(name, &error))?;
        if role == Role::Loose && decode(first.clone()).contains('\0') {
            if is_tar(&first) || is_zip(&first) {
                self.loose.omitted.nested_archives.push(name.to_owned());
            }
            return Ok(());
        }
        let is_extra = matches!(role, Role::Workload | Role::InsightsWorkload)
            || (role == Role::Loose && self.resembles_must_gather);
        let limit = if is_extra { LARGEST_EXTRA } else { LARGEST_FILE };
        let text = if size > limit { Err(too_large(name, limit)) } else { text(name, first, input) };
        match role {
            Role::Timestamp => self.gathered.gather_times.extend(text?.lines().filter_map(layout::gather_time)),
            Role::Workload | Role::Readiness => self.gathered.add_workloads(name, text),
            Role::InsightsWorkload => self.insights.add_workloads(name, text),
            Role::Loose => {
                let outcome = text.and_then(|text| self.loose.add_text(name, &text));
                self.loose_error = self.loose_error.take().or(outcome.err());
            }
            Role::Insights => self.insights.add_text(name, &text?)?,
            _ => self.gathered.add_documents(name, &text?)?,
        }
        Ok(())
    }

    pub fn merge_into(self, collection: &mut Collection) -> Result<(), Error> {
        if !self.is_must_gather {
            match self.loose_error {
                _ if !self.insights.is_empty() => collection.merge(self.insights)?,
                Some(error) => return Err(error),
                None => collection.merge(self.loose)?,
            }
        }
        collection.merge(self.gathered)
    }
}
