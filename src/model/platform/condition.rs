//! An API object's condition, as the view has it.

use crate::model::view::condition::Condition;
use crate::resource::condition;

impl From<&condition::Condition> for Condition {
    fn from(condition: &condition::Condition) -> Self {
        Self {
            name: condition.r#type.as_str(),
            reason: condition.reason.clone(),
            message: condition.message.clone(),
            since: condition.last_transition_time,
        }
    }
}
