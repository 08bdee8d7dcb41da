//! The rules of the diagnosis for a paste, or for files that leave objects out.

pub mod leads;
pub mod next_step;
pub mod notes;
