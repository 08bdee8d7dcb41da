//! A prompt, or a command. It ends the output before it, and may say which object the next is of.

use crate::resource::Kind;
use crate::source::files::paste::clue::{Clue, Topic};
use crate::source::files::paste::context::{Context, Output};
use crate::source::files::paste::words::{Place, is_name};

const MOST_ARGUMENTS: usize = 10;

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    // Messages advise commands too.
    if context.is_in_field() && !place.starts_line(0) && !is_prompt(place.word(0)) {
        return None;
    }
    let program = place.word(0).rsplit(['$', '#', '/', '\\', '>']).next()?;
    let has_verb = matches!(place.word(1), "get" | "describe" | "adm" | "logs") || place.word(1).starts_with('-');
    if matches!(program, "oc" | "oc.exe" | "kubectl") && has_verb {
        context.begin_output(output_of(place));
        context.say(Clue::Described(context.output.topic.clone()));
    } else if is_prompt(place.word(0)) || (matches!(place.word(0), "$" | "#" | "❯") && !context.is_in_field()) {
        context.begin_output(Output::default());
    } else {
        return None;
    }
    Some(1)
}

/// `[user@host` or `user@host:~$`
fn is_prompt(word: &str) -> bool {
    word.contains('@') && !word.contains("@sha256") && (word.starts_with('[') || word.ends_with(['$', '#']))
}

fn output_of(place: Place) -> Output {
    let on_its_line = (1..=MOST_ARGUMENTS).take_while(|offset| !place.starts_line(*offset));
    let mut arguments = on_its_line.map(|offset| place.word(offset)).take_while(|word| !word.starts_with("NAME"));
    let (mut output, mut plain, mut shows_fields) = (Output::default(), Vec::new(), false);
    while let Some(argument) = arguments.next() {
        shows_fields |= argument == "describe" || argument.starts_with("-o") || argument.starts_with("--output");
        match argument.split_once('=').unwrap_or((argument, "")) {
            ("-n" | "--namespace", "") => output.namespace = arguments.next().unwrap_or_default().into(),
            ("-n" | "--namespace", namespace) => output.namespace = namespace.into(),
            ("-o" | "--output" | "--kubeconfig" | "--context", "") => _ = arguments.next(),
            _ if argument.starts_with('-') => {}
            _ => plain.extend(argument.splitn(2, '/')),
        }
    }
    if !is_name(&output.namespace) {
        output.namespace.clear();
    }
    let name = plain.get(2).copied().filter(|name| is_name(name)).unwrap_or_default();
    output.topic = match plain[..] {
        ["adm", "upgrade", ..] => Topic::Version,
        ["get" | "describe", resource, ..] if shows_fields && !resource.contains(',') => {
            Topic::of(kind(resource), name)
        }
        _ => Topic::Unknown,
    };
    output
}

fn kind(resource: &str) -> Option<Kind> {
    let singular = resource.split('.').next()?.trim_end_matches('s');
    match singular {
        "co" => Some(Kind::ClusterOperator),
        "mcp" => Some(Kind::Pool),
        "no" => Some(Kind::Node),
        _ => Kind::watched().find(|kind| kind.name().eq_ignore_ascii_case(singular)),
    }
}
