//! Objects that could not be decoded.

use super::commands;
use super::finding::{Finding, FindingKind};
use super::trouble::Trouble;
use crate::prose;
use crate::resource::Kind;

pub fn malformed(kind: Kind, key: &str, why: &str) -> Finding {
    let message = format!("{} {key} could not be decoded and was skipped: {}.", kind.name(), prose::quote(why));
    let (subject, next) = (format!("{}/{key}", kind.resource()), commands::as_yaml(kind, key));
    Finding::new(FindingKind::ObjectMalformed, Trouble::Undecodable, &subject, message, next)
}
