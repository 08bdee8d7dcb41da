//! What tickets, mail and chat do to a paste leaves its answer as it was.

use super::{forms, operators, status};
use crate::support::exporter::Report;
use serde_json::Value;

fn answer(report: &Report) -> (String, String, String, [Value; 3]) {
    (report.standing(), report.cause(), report.pools(), ["from", "target", "progress"].map(|key| report.0[key].clone()))
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn cut(line: &str, width: usize) -> String {
    line.as_bytes().chunks(width).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n")
}

fn bold_names(text: &str) -> String {
    text.replace("ingress 4", "**ingress** 4").replace("on ingress", "on *ingress*").replace("rack-b2  ", "**rack-b2**")
}

#[test]
fn every_form_survives_every_mangling() {
    let tables =
        "version 4.19.14 True True 4h Working towards 4.20.2: 700 of 923 done (75% complete), waiting on ingress\n"
            .to_owned()
            + &operators(
                "4.20.2",
                &["ingress 4.19.14 True True True 9d", "machine-config 4.19.14 True False False 9d"],
            );
    type Mangling = (&'static str, fn(&str) -> String);
    let manglings: [Mangling; 11] = [
        ("lost line breaks", |text| text.split_whitespace().collect::<Vec<_>>().join(" ")),
        ("a quote of a quote", |text| each_line(text, |line| format!("> > {line}"))),
        ("a quote that lost its line breaks", |text| text.replace('\n', " > ")),
        ("Jira's monospace", |text| each_line(text, |line| format!("{{{{{line}}}}}"))),
        ("Jira's code block", |text| format!("{{code:java}}{text}{{code}}")),
        ("a literal \\n", |text| serde_json::to_string(text).unwrap().trim_matches('"').to_owned()),
        ("HTML", |text| text.replace('"', "&quot;").replace('\n', "<br>")),
        ("bold names", bold_names),
        ("a terminal of 80 columns", |text| each_line(text, |line| cut(line, 80))),
        ("an editor's wrap", |text| {
            textwrap::fill(
                text,
                textwrap::Options::new(72).word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false),
            )
        }),
        ("prose", |text| format!("Hi all, the network team says dns is fine.\n\n{text}\nIs it safe to reboot? Thanks")),
    ];
    for paste in forms::ALL.into_iter().chain([tables.as_str()]) {
        let clean = answer(&status(paste));
        for (name, mangle) in manglings {
            assert_eq!(answer(&status(&mangle(paste))), clean, "{name}:\n{}", mangle(paste));
        }
    }
}

#[test]
fn rows_of_one_length_behind_a_logs_times_are_not_joined() {
    let paste = "version 4.20.2 True False 20h Cluster version is 4.20.2\n\
                 worker rendered-worker-1 False False False 2 0 0 0 9d\n\
                 rack-a1.example.com   Ready   master   400d   v1.33.5\n\
                 rack-b1.example.com   Ready   worker   400d   v1.32.9\n\
                 rack-b2.example.com   Ready   worker   400d   v1.32.9\n";
    let logged = status(&each_line(paste, |line| format!("Mar 01 12:00:00.5 {line}")));
    assert_eq!((logged.standing().as_str(), &logged), ("workers paused", &status(paste)));
}

#[test]
fn a_remark_as_wide_as_a_terminal_is_not_joined_to_the_row_below_it() {
    let row = "worker Degraded 25% (1/4) 3 Available, 1 Degraded\n";
    let remark = format!("Here {}it is", "so ".repeat(30));
    assert_eq!((remark.len(), status(&format!("{remark}\n{row}")).pools().as_str()), (100, "worker 1/4"));
}
