//! Pieces that several cards of the page share.

use super::icons::{self, Icon};
use crate::model::report::{Cluster, Command, Finding};
use crate::output::document::CHANGES_CLUSTER;
use crate::prose::{self, Span};
use maud::{Markup, html};

pub fn masthead(cluster: &Cluster) -> Markup {
    html! {
        p #masthead {
            span.product { (icons::render(Icon::Logo)) "OpenShift Upgrade Exporter" }
            span #cluster {
                @if let Some(name) = &cluster.name { strong { (name) } " " }
                @if let Some(id) = &cluster.id { span.quiet { (id) } }
            }
        }
    }
}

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

/// `message` is the finding's own, or a fuller one.
pub fn finding(message: &str, finding: &Finding, with_remedy: bool) -> Markup {
    let Command { text: next, changes_cluster } = &finding.next;
    html! {
        div.finding data-key=(next) {
            p { (sentence(message)) }
            @if !finding.items.is_empty() { ul.items { @for item in &finding.items { li { (sentence(item)) } } } }
            @if let (Some(remedy), true) = (&finding.remedy, with_remedy) { p.remedy { strong { "Remedy: " } (sentence(remedy)) } }
            div.command {
                // A browser would break a line at any hyphen, so each word is an element that is kept whole.
                pre { code { @for (index, word) in next.split(' ').enumerate() { @if index > 0 { " " } span { (word) } } } }
                button type="button" aria-label={ "Copy " (next) } { "Copy" }
            }
            @if *changes_cluster { p { strong { (CHANGES_CLUSTER) } } }
        }
    }
}
