//! Pieces of the sentences in findings.

use super::Words;
use crate::model::progress::status::situation::Situation;
use crate::model::view::condition::Condition;
use crate::prose;
use crate::resource::non_empty;
use jiff::Timestamp;

/// `: what the text says`, or nothing.
pub fn after_colon(text: &str) -> String {
    non_empty(text).map_or_else(String::new, |text| format!(": {}", prose::quote(text)))
}

/// `: what the condition says`, or nothing.
pub fn explanation(condition: &Condition) -> String {
    after_colon(non_empty(&condition.message).unwrap_or(&condition.reason))
}

/// ` for 12m`, or nothing.
pub fn lasting(situation: &Situation, since: Option<Timestamp>) -> Words {
    Words::new(prose::lasting(situation.age(since), situation.time_is_a_guess(), situation.is_as_last_seen), "")
}

/// `has been STATE for 12m`, or `is STATE`.
pub fn has_been(situation: &Situation, state: &str, since: Option<Timestamp>) -> Words {
    lasting(situation, since).within(|lasting| match lasting {
        "" => format!("is {state}"),
        lasting => format!("has been {state}{lasting}"),
    })
}

/// The scheduler ends each message with why it could not preempt anything, which is never the reason.
pub fn without_preemption(message: &str) -> &str {
    message.split_once(" preemption:").map_or(message, |(reason, _)| reason)
}

/// ` (Reason): what the condition says`. The reason code is what people search for.
pub fn coded_explanation(condition: &Condition) -> String {
    let code = non_empty(&condition.reason).map(|reason| format!(" ({})", prose::excerpt(reason, prose::LONGEST_CODE)));
    format!("{}{}", code.unwrap_or_default(), after_colon(&condition.message))
}
