//! `version 4.19.14 True True 97m Working towards 4.20.2: …`. VERSION is empty in an install.

use crate::resource::condition::Status;
use crate::resource::progressing;
use crate::source::files::paste::clue::{Clue, VersionClue};
use crate::source::files::paste::context::Context;
use crate::source::files::paste::words::{Place, age, count, is_age, is_version, name_of};

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    name_of("clusterversion", place.word(0)).filter(|name| *name == "version")?;
    let version = Some(place.word(1)).filter(|cell| is_version(cell)).unwrap_or_default();
    let cells = place.after(1 + count(version));
    let [_, progressing] = cells.flags()[..] else { return None };
    let since = Some(cells.word(2)).filter(|cell| is_age(cell)).unwrap_or_default();
    let status = progressing::sentence(cells.after(2 + count(since)).text()).unwrap_or_default();
    context.say(Clue::Version(VersionClue::Row {
        version: version.into(),
        progressing: progressing == Status::True,
        since: age(since),
        status: status.into(),
    }));
    Some(3 + count(version) + count(since) + count(status))
}
