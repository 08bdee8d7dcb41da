//! A document as terminal text or as markdown. Every output for people is written once, as blocks.

mod blocks;
mod markdown;
mod terminal;

pub use blocks::{CHANGES_CLUSTER, Document, Table, Tone};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Terminal { colour: bool },
    Markdown,
}

pub fn render(document: &Document, form: Form) -> String {
    match form {
        Form::Terminal { colour } => terminal::render(document, colour),
        Form::Markdown => markdown::render(document),
    }
}
