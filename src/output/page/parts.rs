//! Pieces that several cards of the page share.

use crate::model::report::Command;
use crate::output::document::CHANGES_CLUSTER;
use crate::prose::{self, Span};
use maud::{Markup, html};

pub fn sentence(text: &str) -> Markup {
    html! {
        @for span in prose::spans(text) {
            @match span {
                Span::Words(words) => (words),
                Span::Code(text) => code { (text) },
            }
        }
    }
}

pub fn finding(message: &str, items: &[String], Command { text: next, changes_cluster }: &Command) -> Markup {
    html! {
        div.finding data-key=(next) {
            p { (sentence(message)) }
            @if !items.is_empty() { ul { @for item in items { li { (sentence(item)) } } } }
            div.command { pre { code { (next) } } button type="button" aria-label={ "Copy " (next) } { "Copy" } }
            @if *changes_cluster { p { strong { (CHANGES_CLUSTER) } } }
        }
    }
}
