//! A report as bytes. Outputs decide nothing, so a page, a panel and the terminal never disagree.

mod alert;
pub mod document;
pub mod fleet;
pub mod history;
pub mod metrics;
pub mod page;
pub mod postmortem;
pub mod preflight;
pub mod summary;
mod tables;
pub mod text;
