//! The readers, on damaged and arbitrary input.

use super::support::{epoch, seeded};
use crate::model::Tracker;
use crate::model::report::TimeSource;
use crate::simulator::{Scenario, simulate};
use crate::snapshot::Change;
use crate::source::files::{self, Input};
use crate::source::recording::{Reader, Writer, lines};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;
use std::sync::LazyLock;

const PASTE: &str = "$ oc get clusterversion,co,mcp,nodes
NAME      VERSION   AVAILABLE   PROGRESSING   SINCE   STATUS
version   4.19.14   True        True          2h5m    Working towards 4.20.2: 788 of 923 done (85% complete), waiting on machine-config

NAME             VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE   MESSAGE
dns              4.20.2    True        False         False      9d
machine-config   4.19.14   True        True          True       9d      Unable to apply 4.20.2: timed out

NAME     CONFIG              UPDATED   UPDATING   DEGRADED   MACHINECOUNT   READYMACHINECOUNT   UPDATEDMACHINECOUNT   DEGRADEDMACHINECOUNT
master   rendered-master-1   False     True       True       3              1                   1                     1

NAME   STATUS                     ROLES    AGE   VERSION
m-0    Ready,SchedulingDisabled   master   9d    v1.32.9
";

/// The same cluster as JSON and as YAML.
static DUMPS: LazyLock<[String; 2]> = LazyLock::new(|| {
    let listing = simulate(Scenario::Healthy.plan(), epoch()).batches.swap_remove(0).changes.into_iter();
    let items: Vec<_> = listing
        .filter_map(|change| if let Change::Put(object) = change { Some(object.to_value()) } else { None })
        .take(4)
        .collect();
    let list = json!({"apiVersion": "v1", "items": items, "kind": "List"});
    [serde_json::to_string_pretty(&list).unwrap(), serde_saphyr::to_string(&list).unwrap()]
});

fn read(bytes: &[u8]) -> Result<Input, files::Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    files::read(&[file.path().into()], Some(epoch()), epoch(), &|_, _| {})
}

fn samples() -> impl Strategy<Value = &'static str> {
    select(vec![PASTE, DUMPS[0].as_str(), DUMPS[1].as_str()])
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn damaged_input_gives_a_report_or_an_error(sample in samples(), edits in prop::collection::vec((any::<Index>(), 0..40_usize, "[ \n\t:|>{}\\[\\]&*é\u{feff}0-9a-c-]{0,4}"), 1..8)) {
        let mut bytes = sample.as_bytes().to_vec();
        for (index, cut, text) in edits {
            let start = index.index(bytes.len());
            bytes.splice(start..(start + cut).min(bytes.len()), text.bytes());
        }
        match read(&bytes) {
            Ok(input) => {
                let mut tracker = Tracker::default();
                tracker.apply(input.batch);
                prop_assert!(tracker.report(epoch(), TimeSource::Now).progress.is_none_or(|ratio| (0.0..=1.0).contains(&ratio)));
            }
            Err(error) => prop_assert!(error.to_string().contains(".tmp"), "it should name the file: {error}"),
        }
    }

    #[test]
    fn arbitrary_bytes_are_refused(magic in select(vec![&b""[..], b"\x1f\x8b\x08", b"PK\x03\x04", b"\xff\xfe"]), rest in any::<Vec<u8>>()) {
        prop_assert!(read(&[magic, &rest].concat()).is_err());
    }

    #[test]
    fn a_truncated_list_is_never_read_as_a_smaller_cluster(dump in select(&DUMPS[..]), index in any::<Index>()) {
        let items_end = dump.rfind("kind").unwrap();
        prop_assert!(read(&dump.as_bytes()[..index.index(items_end)]).is_err());
    }

    #[test]
    fn spacing_does_not_change_what_a_paste_says(gap in "[ \t]{1,6}", indent in " {0,4}", line_end in select(&["\n", "\r\n", "\n\n", "  \n"][..])) {
        let lines = PASTE.lines().map(|line| indent.clone() + &line.split_whitespace().collect::<Vec<_>>().join(&gap) + line_end);
        prop_assert_eq!(read(lines.collect::<String>().as_bytes()).unwrap().batch, read(PASTE.as_bytes()).unwrap().batch);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_recording_torn_anywhere_can_be_appended_to_and_read(index in any::<Index>()) {
        let batches = &simulate(Scenario::RefusedRelease.plan(), epoch()).batches;
        let file = tempfile::NamedTempFile::new().unwrap();
        let record = || {
            let mut writer = Writer::append(file.path()).unwrap();
            batches.iter().for_each(|batch| writer.write(&lines(batch, &Default::default())).unwrap());
        };
        record();
        let length = file.as_file().metadata().unwrap().len() as usize;
        file.as_file().set_len(2 + index.index(length - 2) as u64).unwrap();
        record();
        let read: Vec<_> = Reader::new(std::io::BufReader::new(file)).map(Result::unwrap).flat_map(|batch| batch.changes).collect();
        prop_assert!(read.ends_with(&batches.iter().flat_map(|batch| batch.changes.clone()).collect::<Vec<_>>()));
    }
}
