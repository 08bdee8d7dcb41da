//! What is wrong with operators, nodes, pools and budgets, whatever the moment. The diagnosis and readiness add whether
//! it holds their upgrade.

pub mod budgets;
pub mod commands;
mod finding;
pub mod link;
pub mod nodes;
pub mod objects;
pub mod operators;
pub mod pools;
pub mod remedies;
mod trouble;
pub mod virtual_machines;
pub mod wording;
mod words;

pub use finding::{Finding, FindingKind, MOST_OF_A_KIND};
pub use trouble::Trouble;
pub use words::Words;
