//! Corrects a mistake in the recordings that release 0.3.0 wrote.
//!
//! When a pod became ready, it left the list of unready pods, and that release recorded it as deleted. The next list of
//! its node's pods added it again. Read as it stands, that would be progress of the node's drain, and would end a stall.

use crate::resource::{Kind, Object};
use crate::snapshot::{Batch, Change};
use itertools::peek_nth;
use jiff::SignedDuration;

/// The pods of a node were listed every 20 seconds.
const RETURNS_WITHIN: SignedDuration = SignedDuration::from_mins(1);
/// Limits the memory that reading ahead takes.
const MOST_BATCHES_AHEAD: usize = 1024;

/// Where a pod is deleted and is soon back as a ready pod, replaces the deletion with that ready pod.
pub fn restore<E>(batches: impl Iterator<Item = Result<Batch, E>>) -> impl Iterator<Item = Result<Batch, E>> {
    let mut batches = peek_nth(batches);
    std::iter::from_fn(move || {
        let mut batch = match batches.next()? {
            Ok(batch) => batch,
            Err(error) => return Some(Err(error)),
        };
        if !batch.changes.iter().any(|change| matches!(change, Change::Delete(Kind::Pod, _))) {
            return Some(Ok(batch));
        }
        for ahead in 0..MOST_BATCHES_AHEAD {
            match batches.peek_nth(ahead) {
                Some(Ok(later)) if later.at.duration_since(batch.at) <= RETURNS_WITHIN => undelete(&mut batch, later),
                _ => break,
            }
        }
        Some(Ok(batch))
    })
}

fn undelete(batch: &mut Batch, later: &Batch) {
    for change in &later.changes {
        let Change::Put(object @ Object::Pod(pod)) = change else { continue };
        let deletion = Change::Delete(Kind::Pod, object.key());
        if pod.is_ready()
            && let Some(mistake) = batch.changes.iter_mut().find(|change| **change == deletion)
        {
            *mistake = change.clone();
        }
    }
}
