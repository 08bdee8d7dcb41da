//! Properties of the recognisers and the merge. `PASTES=1000000` makes a fuzzer of them.

use super::support::{epoch, in_words, seeded};
use crate::model::Tracker;
use crate::model::report::{Report, TimeSource};
use crate::snapshot::{Batch, Change, Origin};
use crate::source::files::Dated;
use crate::source::files::{LOOKS, clues, merge};
use proptest::prelude::*;
use proptest::sample::select;

const EVIDENCE: [&str; 12] = [
    "version 4.19.14 True True 2h5m Working towards 4.20.2: 788 of 923 done (85% complete), waiting on dns, network",
    "NAME VERSION AVAILABLE PROGRESSING DEGRADED SINCE\ndns 4.19.14 True True True 9d DNS \"default\" is unavailable.",
    "master rendered-master-1 False True True 3 1 1 1 9d\nm-0 Ready,SchedulingDisabled master 9d v1.32.9",
    "$ oc get pods -n openshift-dns\ndns-default-x 0/2 CrashLoopBackOff 9 (1m ago) 2h",
    "Failing=True:\n\n  Reason: ClusterOperatorDegraded\n  Message: Cluster operator dns is degraded",
    "Node m-0 is reporting: \"failed to drain node: m-0 after 1 hour\"",
    "error when evicting pods/\"db-0\" -n \"shop\" (will retry after 5s): Cannot evict pod",
    "Updating to \"4.20.2\" from \"4.19.14\" for 3 hours:\nclusteroperator/etcd is degraded because EtcdMembersDegraded: x",
    "Target Version: 4.20.2 (from 4.19.14)\nUpdating: etcd\nCompletion: 3%\nDuration: 9m (Est. Time Remaining: 1h)",
    "worker Degraded 25% (1/4) 3 Available, 1 Degraded\nControl Plane Nodes\nNAME ASSESSMENT PHASE VERSION EST MESSAGE",
    "$ oc describe co dns\nLast Transition Time: 2026-02-28T23:00:00Z\nMessage: gone\nStatus: False\nType: Available",
    "history:\n- startedTime: \"2026-02-28T22:00:00Z\"\n  state: Partial\n  version: 4.20.2",
];

/// What people write around evidence, with the names and words that the evidence has too.
const PROSE: &str = "we the our is was not and on to since after still stuck degraded failing upgrade update cluster \
     version operator node pool master worker dns network etcd ingress machine-config 4.20.2 4.19.14 3 hours 85% ready \
     waiting working reporting error help, why? done. (again) oc status message reason";

fn cases() -> u32 {
    std::env::var("PASTES").map_or(300, |count| count.parse().unwrap())
}

fn report(paste: &str) -> Report {
    let objects = merge::objects(clues(paste), epoch(), Dated::Given, &mut Vec::new());
    let changes = [Change::Start(Origin::Tables)].into_iter().chain(objects.into_iter().map(Change::Put));
    let mut tracker = Tracker::default();
    tracker.apply(Batch { at: epoch(), changes: changes.collect() });
    tracker.report(epoch(), TimeSource::Given)
}

fn remark() -> impl Strategy<Value = String> {
    let words = prop::collection::vec(select(PROSE.split_whitespace().collect::<Vec<_>>()), 1..25);
    (select(&["Hi,", "We", "Also", "Update:", "Note that"][..]), words)
        .prop_map(|(opening, words)| format!("{opening} {}", words.join(" ")))
}

/// Runs of the evidence's words, cut anywhere and joined by anything.
fn jumble() -> impl Strategy<Value = String> {
    let gaps = [" ", "\n", "\n\n", "", "é", "\"", ": ", "\\n", " 99999999999999999999d ", " 4294967295 ", "/", "> "];
    let run = (select(&EVIDENCE[..]), 0..20_usize, 1..20_usize, select(gaps.to_vec()));
    let run = run.prop_map(|(piece, skipped, taken, gap)| {
        piece.split(' ').skip(skipped.saturating_sub(8)).take(taken).collect::<Vec<_>>().join(" ") + gap
    });
    prop::collection::vec(run, 1..12).prop_map(|runs| runs.concat())
}

/// A table of nodes or pods whose rows are all of one length, as a terminal's cut would leave them.
fn even_rows() -> impl Strategy<Value = String> {
    let forms = [
        "NAME Degraded Draining 4.19.14 ? failed to drain node: NAME after 1 hour. Please see the controller's logs",
        "NAME NotReady,SchedulingDisabled master 9d v1.32.9 10.0.0.1 <none> Red Hat Enterprise Linux CoreOS cri-o",
        "openshift-dns NAME 0/2 CrashLoopBackOff 9 (1m ago) 2h 10.128.0.4 somewhere <none> none",
        "Node NAME is reporting: unexpected on-disk state validating against the rendered configuration",
    ];
    let width = prop_oneof![60..140_usize, select(&[72_usize, 80, 100, 120][..])];
    (select(forms.to_vec()), 2..6, width).prop_map(|(form, count, width)| {
        let row = |index| {
            let row = form.replace("NAME", &format!("host-{index}"));
            let padding = " ".repeat(width.saturating_sub(row.len()) + 1);
            row.replacen(' ', &padding, 1) + "\n"
        };
        (0..count).map(row).collect()
    })
}

/// Of the things that the report names. Those that a paste implies, such as the pool of a master, are left out.
fn names(report: &Report) -> Vec<String> {
    let nodes = report.pools.iter().flat_map(|pool| &pool.in_flight).map(|node| &node.name);
    let subjects = report.findings.iter().map(|finding| &finding.subject);
    let all = nodes.chain(subjects).chain(report.pools.iter().map(|pool| &pool.name));
    let is_implied = |name: &&str| ["master", "worker", "version", "(unnamed)"].contains(name) || name.is_empty();
    all.flat_map(|name| name.split('/')).filter(|name| !is_implied(name)).map(str::to_owned).collect()
}

fn looks(paste: &str) -> usize {
    LOOKS.set(0);
    clues(paste);
    LOOKS.get()
}

#[test]
fn the_page_keeps_at_least_before_a_lower_bound() {
    let page = crate::output::page::render(&report(EVIDENCE[0]), &Default::default(), None);
    assert!(page.contains("<span id=\"percent\">at least "), "{page}");
}

proptest! {
    #![proptest_config(seeded(cases()))]

    #[test]
    fn prose_around_the_evidence_changes_nothing(pieces in prop::collection::vec((select(&EVIDENCE[..]), remark()), 1..5), opening in remark()) {
        let bare: String = pieces.iter().map(|(piece, _)| format!("{piece}\n\n")).collect();
        let with_prose: String = pieces.iter().map(|(piece, remark)| format!("{piece}\n\n{remark}\n\n")).collect();
        prop_assert_eq!(report(&format!("{opening}\n{with_prose}")), report(&bare));
    }

    #[test]
    fn every_name_in_a_report_is_a_whole_word_of_its_input(pieces in prop::collection::vec(
        prop_oneof![even_rows(), select(&EVIDENCE[..]).prop_map(|piece| format!("{piece}\n")), remark().prop_map(|remark| remark + "\n")],
        1..6,
    )) {
        let paste = pieces.concat();
        let words: Vec<_> = paste.split(|letter: char| !letter.is_alphanumeric() && !"-.".contains(letter)).collect();
        for name in names(&report(&paste)) {
            prop_assert!(words.contains(&name.as_str()), "{name} is not in:\n{paste}");
        }
    }

    #[test]
    fn any_jumble_gives_a_report_that_can_be_shown(paste in jumble()) {
        let report = report(&paste);
        prop_assert!(report.progress.is_none_or(|ratio| (0.0..=1.0).contains(&ratio)));
        prop_assert!(!in_words(&report).is_empty());
    }
}

proptest! {
    #![proptest_config(seeded(cases() / 10))]

    #[test]
    fn work_grows_no_faster_than_the_text(paste in jumble()) {
        // Both are long enough to be read in the same ways, and for the end to count for little.
        let (short, long) = (looks(&paste.repeat(10)), looks(&paste.repeat(80)));
        prop_assert!(long <= 10 * short, "{short} looks, and {long} for eight times the text");
    }
}
