//! Readiness in words: the answer, what stands in the way, the forecast, and what was not checked.

use super::document::{Document, Tone};
use super::summary;
use crate::model::readiness::{Action, ActionKind, Answer, Effect, Forecast, Readiness, Way, Window};
use crate::model::report::{Finding, FindingKind, Trouble};
use crate::prose;
use crate::prose::seconds;
use itertools::Itertools;

/// Of one kind and effect. The rest are named.
const MOST_SPELLED_OUT: usize = 5;

pub fn document(readiness: &Readiness) -> Document {
    let mut document = Document::default();
    let simulated = if readiness.simulated { " [SIMULATED]" } else { "" };
    let (word, rest) = (readiness.readiness.as_str().to_uppercase(), format!(": {}{simulated}", answer(readiness)));
    document.line(tone(readiness.readiness), word, rest);

    // One update has one command, and that matters only once the findings have been read.
    if readiness.way != Way::Direct {
        plan(&mut document, readiness);
    }
    for (heading, findings) in sections(readiness) {
        document.heading(heading);
        findings.chunk_by(|a, b| a.kind == b.kind).for_each(|alike| spell_out(&mut document, alike));
    }
    if readiness.way == Way::Direct {
        for step in readiness.path.iter().filter(|step| !step.commands.is_empty()) {
            document.heading(format!("To {}", title(step, readiness)));
            step.note.iter().for_each(|note| document.item(note, None));
            document.verbatim(step.commands.join("\n"));
        }
    }
    if let Some(forecast) = readiness.forecast.as_ref().filter(|forecast| forecast.likely_seconds > 0) {
        document.heading("Forecast");
        document.item(range(forecast), None);
        document.item(&forecast.basis, None);
        readiness.window.iter().for_each(|window| document.item(fit(forecast, window), None));
    }
    if !readiness.ignored.is_empty() {
        document.heading("Ignored");
        let names = readiness.ignored.iter().map(|finding| format!("{} {}", finding.kind.as_str(), finding.subject));
        document.item(prose::names(names, 20), None);
    }
    if !readiness.not_checked.is_empty() {
        document.heading("Not checked");
        readiness.not_checked.iter().for_each(|what| document.item(what, None));
    }
    document.gap();
    document.fields("Cluster", summary::cluster(&readiness.cluster));
    document.field("As of", summary::dated(readiness.at, readiness.at_source));
    document
}

/// Each step with its commands, its time and what blocks it.
fn plan(document: &mut Document, readiness: &Readiness) {
    let mut number = 0;
    let mut step = |title: String, words: String, commands: Vec<&str>| {
        number += 1;
        document.heading(format!("Step {number}: {title}"));
        document.line(Tone::Plain, "", words);
        if !commands.is_empty() {
            document.verbatim(commands.join("\n"));
        }
    };
    if !readiness.to_pause.is_empty() {
        let pools = prose::names(readiness.to_pause.iter().map(|each| &each.pool), usize::MAX);
        let commands = readiness.to_pause.iter().map(|each| each.command.as_str()).collect();
        step("pause the workers".into(), format!("Not yet paused: {pools}."), commands);
    }
    for each in &readiness.path {
        step(title(each, readiness), outlook(each), each.commands.iter().map(String::as_str).collect());
    }
}

fn title(step: &Action, readiness: &Readiness) -> String {
    let (to, pools) = (step.to.as_deref().unwrap_or_default(), prose::names(&step.pools, 5));
    match step.kind {
        ActionKind::Hop if readiness.way == Way::Direct && readiness.path.len() == 1 => {
            format!("start the update to {to}")
        }
        ActionKind::Hop => format!("update the control plane to {to}"),
        ActionKind::Unpause => format!("unpause {pools}"),
        ActionKind::NodePools => format!("update the node pools afterwards: {pools}"),
    }
}

fn outlook(step: &Action) -> String {
    let blockers = prose::names(step.blocked_by.iter().map(|name| summary::subject(name)), 5);
    let blocked =
        if blockers.is_empty() { "Nothing is known to block it.".into() } else { format!("Blocked by {blockers}.") };
    let length = (step.kind != ActionKind::NodePools)
        .then(|| format!("About {}. {blocked}", seconds(step.forecast.likely_seconds)));
    length.into_iter().chain(step.note.clone()).join(" ")
}

pub fn tone(answer: Answer) -> Tone {
    match answer {
        Answer::Ready => Tone::Good,
        Answer::Blocked => Tone::Bad,
        Answer::Unknown => Tone::Doubtful,
    }
}

/// Goes after the answer's name.
pub fn answer(readiness: &Readiness) -> String {
    let upgrade = match (&readiness.from, &readiness.to) {
        (Some(from), Some(to)) => format!("the upgrade {from} → {to}"),
        (None, Some(to)) => format!("the upgrade to {to}"),
        (Some(from), None) => format!("the next upgrade from {from}"),
        (None, None) => "the next upgrade".into(),
    };
    let upgrade = match &readiness.way {
        Way::Direct => upgrade,
        Way::Via(via) => format!("{upgrade} through {}", via.join(" and ")),
        Way::Unpause => "the rollout of the paused pools".into(),
    };
    let problems = problems(readiness);
    let unchecked = if readiness.budgets_checked { "" } else { "; PDBs were not checked" };
    match &readiness.doubt {
        _ if !problems.is_empty() => format!("{upgrade} {problems}"),
        Some(doubt) => doubt.clone(),
        None if readiness.has_no_patch => {
            let (from, channel) = (
                readiness.from.as_deref().unwrap_or("its release"),
                readiness.updates.channel.as_deref().unwrap_or("its channel"),
            );
            match readiness.updates.up_to_date {
                Some(_) => format!("the cluster is up to date: {channel} recommends no patch newer than {from}"),
                None => format!(
                    "no target was chosen: without an update service, the cluster cannot know whether there is a patch newer than {from}"
                ),
            }
        }
        None if readiness.way == Way::Unpause && readiness.path.is_empty() => "no pool with nodes is paused".into(),
        None if readiness.with_effect(Effect::Refuses).next().is_some() => {
            format!(
                "nothing that was checked would stall {upgrade}, but a new minor release would be refused{unchecked}"
            )
        }
        None => format!("nothing that was checked would stop {upgrade}{unchecked}"),
    }
}

/// Such as `would stall on etcd, master-2`, or nothing.
pub fn problems(readiness: &Readiness) -> String {
    let (of_target, others): (Vec<_>, Vec<_>) =
        readiness.blockers().partition(|finding| finding.kind == FindingKind::UpdateRisk);
    let mut problems = Vec::new();
    for finding in of_target {
        let why = if finding.reason == Trouble::NotOffered { "is not offered" } else { "is not recommended" };
        let is_a_hop = readiness.to.as_ref() != Some(&finding.subject);
        problems.push(if is_a_hop { format!("has a hop that {why}") } else { why.into() });
    }
    for (effect, words) in [(Effect::Refuses, "would be refused by"), (Effect::Stalls, "would stall on")] {
        let blockers = others.iter().filter(|finding| Effect::of(finding) == effect);
        let mut subjects: Vec<_> = blockers.map(|finding| summary::subject(&finding.subject)).collect();
        subjects.dedup();
        problems.extend((!subjects.is_empty()).then(|| format!("{words} {}", prose::names(subjects, 3))));
    }
    let missed = readiness.window.iter().filter(|window| !window.fits);
    problems.extend(missed.map(|window| format!("would not fit in {}", seconds(window.seconds))));
    problems.join("; it ")
}

/// The findings under their headings.
pub fn sections(readiness: &Readiness) -> Vec<(&'static str, &[Finding])> {
    let heading = |finding| match Effect::of(finding) {
        Effect::Refuses if readiness.to.is_none() => "Would refuse a new minor release",
        Effect::Refuses => "Would refuse",
        Effect::Stalls => "Would stall",
        Effect::Advice => "Advice",
    };
    let alike = readiness.findings.chunk_by(|a, b| Effect::of(a) == Effect::of(b));
    let mut sections: Vec<_> = alike.map(|findings| (heading(&findings[0]), findings)).collect();
    if !readiness.unseen.is_empty() {
        sections.push(("Could not be read", &readiness.unseen));
    }
    sections
}

fn with_remedy(finding: &Finding) -> String {
    format!("{} {}", finding.message, finding.remedy.as_deref().unwrap_or_default())
}

pub fn range(forecast: &Forecast) -> String {
    let [low, likely, high] = [forecast.low_seconds, forecast.likely_seconds, forecast.high_seconds].map(seconds);
    let migrations = if forecast.is_lower_bound { ", plus the time that virtual machines take to migrate" } else { "" };
    format!("About {likely}, and probably between {low} and {high}, if nothing stalls{migrations}.")
}

fn fit(forecast: &Forecast, window: &Window) -> String {
    let length = seconds(window.seconds);
    let settings = window.would_fit_with.iter().map(|each| format!("{} on pool {}", each.max_unavailable, each.pool));
    if forecast.is_lower_bound && window.fits {
        format!("The likely time fits the window of {length}, but the migrations may not.")
    } else if forecast.high_seconds <= window.seconds {
        format!("The whole range fits the window of {length}.")
    } else if window.fits {
        format!("The likely time fits the window of {length}, but the top of the range does not.")
    } else if window.would_fit_with.is_empty() {
        format!("It does not fit the window of {length}, and no maxUnavailable would make it fit.")
    } else {
        format!(
            "It does not fit the window of {length}. It would with a maxUnavailable of {}, if the other nodes have \
             room for the pods.",
            prose::names(settings, 10)
        )
    }
}

fn spell_out(document: &mut Document, alike: &[Finding]) {
    let (shown, others) = alike.split_at(alike.len().min(MOST_SPELLED_OUT));
    for finding in shown {
        document.item_with_lines(with_remedy(finding), finding.items.clone(), finding.next.clone());
    }
    if !others.is_empty() {
        let subjects = prose::names(others.iter().map(|finding| &finding.subject), 20);
        document.item(format!("The same kind of problem affects {subjects}. `-o json` lists them all."), None);
    }
}
