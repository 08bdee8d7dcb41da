//! A terminal log is a sequence.

use super::{operators, status};
use crate::support::cluster::{NEW, OLD};

const AT_REST: &str = "version 4.19.14 True False 30d Cluster version is 4.19.14\n";
const MOVING: &str =
    "version 4.19.14 True True 50m Working towards 4.20.2: 788 of 923 done (85% complete), waiting on dns\n";

#[test]
fn later_text_wins() {
    let (before, after) = (operators(NEW, &["dns 4.19.14 True True True 9d"]), operators(NEW, &[]));
    assert_eq!(status(&format!("{before}\n{after}")).standing(), "idle ok");
    assert_eq!(status(&format!("{after}\n{before}")).operator("dns")["version"], OLD);
}

#[test]
fn rows_from_before_the_upgrade_began_do_not_lag() {
    let report = status(&format!("{}{AT_REST}{MOVING}", operators(OLD, &[])));
    assert_eq!(report, status(MOVING));
}

#[test]
fn a_node_that_a_later_whole_table_lacks_is_gone() {
    let table = |last: &str| {
        let well = ["m-0", "m-1", "m-2"].map(|name| format!("{name} Ready master 9d v1.33.5\n")).concat();
        format!("NAME STATUS ROLES AGE VERSION\n{well}{last}\n")
    };
    let (broken, replaced) = (table("m-3 NotReady master 9d v1.32.9"), table("m-4 Ready master 5m v1.33.5"));
    assert!(status(&format!("{MOVING}{broken}")).0.to_string().contains("m-3"));
    assert!(!status(&format!("{MOVING}{broken}{replaced}")).0.to_string().contains("m-3"));
}

#[test]
fn a_shorter_quote_of_the_same_line_takes_nothing_away() {
    assert_eq!(status(&format!("{MOVING}\nIt still says: Working towards 4.20.2\n")), status(MOVING));
}

#[test]
fn a_request_after_a_cluster_at_rest_is_a_request() {
    let report = status(&format!("{AT_REST}$ oc adm upgrade --to 4.20.2\nRequested update to 4.20.2\n"));
    assert_eq!((report.0["phase"].as_str(), report.0["target"].as_str()), (Some("requested"), Some(NEW)));
}
