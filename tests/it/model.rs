//! The model's rules: from one look with `status`, and over time with `replay`.

mod alert_words;
mod causes;
mod clocks;
mod drains;
mod episodes;
mod faults;
mod first_sight;
mod hops;
mod hosted;
mod incidents;
mod operators;
mod percentage;
mod phases;
mod pools;
mod progress;
mod rollouts;
mod sight;
mod special;
mod times;
mod workers;
