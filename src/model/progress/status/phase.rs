//! Which phase the upgrade is in.

use crate::model::words::public_enum;

public_enum!(Phase {
    Idle = "idle",
    Installing = "installing",
    Requested = "requested",
    ControlPlane = "control_plane",
    Workers = "workers",
});
