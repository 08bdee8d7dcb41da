//! Enums whose names are public: in JSON, in metric labels and on the page.

macro_rules! public_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)] pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $text)] $variant),+
        }

        #[allow(dead_code, reason = "not every enum becomes a state set")]
        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),+
                }
            }
        }
    };
}
pub(super) use public_enum;

/// For a `Timestamp` or an optional one.
pub fn whole_seconds<T, S>(time: &T, output: S) -> Result<S::Ok, S::Error>
where
    T: Copy + Into<Option<jiff::Timestamp>>,
    S: serde::Serializer,
{
    serde::Serialize::serialize(&(*time).into().map(|time| format!("{time:.0}")), output)
}
