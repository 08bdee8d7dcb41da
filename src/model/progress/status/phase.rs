//! Which phase the upgrade is in.

use super::rest::Workers;
use super::situation::Situation;
use crate::model::view::upgrade::State;
use crate::model::words::public_enum;

public_enum!(Phase {
    Idle = "idle",
    Installing = "installing",
    Requested = "requested",
    ControlPlane = "control_plane",
    Workers = "workers",
});

/// `None` if what is in sight cannot tell. `workers` is given once the control plane is on the target.
pub fn of(situation: &Situation, workers: Option<Workers>) -> Option<Phase> {
    let view = situation.view;
    match view.upgrade.state? {
        State::Installing => return Some(Phase::Installing),
        State::Applying => return Some(Phase::ControlPlane),
        State::Applied => {}
    }
    match workers? {
        // A new request does not end the rollout of the release before it, nor that rollout's stall.
        Workers::Rolling | Workers::RollingByNodes => Some(Phase::Workers),
        _ if view.request.is_some() => Some(Phase::Requested),
        Workers::SetAside => Some(Phase::Workers),
        Workers::Finished | Workers::FinishedByNodes | Workers::LeftOut => Some(Phase::Idle),
        Workers::Unknown => None,
    }
}
