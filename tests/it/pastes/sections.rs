//! In `oc adm upgrade status`, each row and each Description belongs to its own heading.

use super::{status, text_report};

const CONTROL_PLANE: &str = "= Control Plane =
Assessment:      Progressing - Slow
Target Version:  4.20.2 (from 4.19.14)
Updating:        machine-config
Completion:      96% (30 operators updated, 1 updating, 0 waiting)
Duration:        2h40m (Est. Time Remaining: <10m)
";
const COMPLETED: &str = "= Control Plane =
Update to 4.20.2 successfully completed at 2026-03-01T08:00:00Z (duration: 1h12m)
";
const NODES: &str = "NAME     ASSESSMENT   PHASE      VERSION   EST   MESSAGE";

fn workers(row: &str, nodes: &str) -> String {
    format!(
        "\n= Worker Upgrade =\n\nWORKER POOL   ASSESSMENT   COMPLETION   STATUS\n{row}\n\n\
         Worker Pool Nodes: worker\n{NODES}\n{nodes}\n"
    )
}

fn masters(first: &str) -> String {
    format!(
        "\nControl Plane Nodes\n{NODES}\n{first}\ncp-b     Outdated     Pending    4.19.14   ?\n\
         cp-c     Completed    Updated    4.20.2    -\n"
    )
}

#[test]
fn rows_of_one_length_stay_apart() {
    let row = |name| {
        format!("{name}    Degraded     Draining   4.19.14   ?     failed to drain node: {name} after 1 hour. See logs")
    };
    let rows = ["app-a", "app-b", "app-c"].map(row).join("\n");
    let paste = COMPLETED.to_owned() + &workers("worker   Degraded   25% (1/4)   1 Available, 3 Degraded", &rows);
    let report = status(&paste);
    assert_eq!(report.subjects("node_degraded"), ["app-a", "app-b", "app-c"], "{report:?}");
}

#[test]
fn a_finished_worker_pool_is_finished_and_holds_no_master() {
    let paste = CONTROL_PLANE.to_owned()
        + &masters("cp-a     Degraded     Updating   4.19.14   ?     cannot pull the image\nand a second line of that")
        + &workers("worker   Completed   100% (2/2)   2 Available", "app-a    Completed    Updated    4.20.2    -");
    let report = status(&paste);
    assert!(report.pools().contains("worker 2/2") && !report.pools().contains("/5"), "{}", report.pools());
    assert_eq!(report.first("subject"), "cp-a");
    assert!(!report.chain().contains("worker"), "{}", report.chain());
}

#[test]
fn a_description_is_of_the_message_above_it() {
    let paste = CONTROL_PLANE.to_owned()
        + &workers("worker   Pending   0% (0/2)   2 Available", "app-a    Outdated     Pending    4.19.14   ?")
        + "\n= Update Health =\nMessage: Cluster Operator etcd is degraded (EtcdMembers_UnhealthyMembers)\n  Since: 50m\n  \
           Level: Error\n  Description: EtcdMembersDegraded: one member of three does not answer\n";
    let report = status(&paste);
    assert!(report.subjects("pool_degraded").is_empty(), "{report:?}");
    assert!(report.operator("etcd").to_string().contains("does not answer"), "{report:?}");
    assert!(!text_report(&paste).contains("Pool worker is Degraded"));
}
