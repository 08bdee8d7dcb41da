//! Converts between the structs of the saved format and the model's own.

use jiff::{SignedDuration, Timestamp};
use std::collections::{BTreeMap, BTreeSet};

/// The saved form of the model's type `T`.
pub trait Mirror<T> {
    fn save(value: &T) -> Self;
    fn restore(self) -> T;
}

/// Declares a saved struct that has the same fields as one of the model's, and both conversions. If the model's struct
/// changes, this stops compiling, so the format cannot change by accident.
macro_rules! mirror {
    ($($(#[$meta:meta])* $name:ident = $model:path { $($(#[$field_meta:meta])* $field:ident: $type:ty),+ $(,)? })+) => {$(
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type),+
        }

        impl Mirror<$model> for $name {
            fn save(value: &$model) -> Self {
                Self { $($field: Mirror::save(&value.$field)),+ }
            }

            fn restore(self) -> $model {
                $model { $($field: self.$field.restore()),+ }
            }
        }
    )+};
}

/// The same for an enum. A variant may hold one plain value.
macro_rules! mirror_enum {
    ($($(#[$meta:meta])* $name:ident = $model:ty { $($variant:ident $(($value:ident: $type:ty))?),+ $(,)? })+) => {$(
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub enum $name {
            $($variant $(($type))?),+
        }

        impl Mirror<$model> for $name {
            fn save(value: &$model) -> Self {
                type Model = $model;
                match value.clone() {
                    $(Model::$variant $(($value))? => Self::$variant $(($value))?),+
                }
            }

            fn restore(self) -> $model {
                type Model = $model;
                match self {
                    $(Self::$variant $(($value))? => Model::$variant $(($value))?),+
                }
            }
        }
    )+};
}
pub(super) use {mirror, mirror_enum};

/// These types are saved as they are.
macro_rules! plain {
    ($($type:ty),+) => {$(
        impl Mirror<$type> for $type {
            fn save(value: &Self) -> Self {
                value.to_owned()
            }

            fn restore(self) -> Self {
                self
            }
        }
    )+};
}
plain!(bool, u8, u32, usize, i64, f64, String, Timestamp, SignedDuration, BTreeSet<String>);

impl<T, S: Mirror<T>> Mirror<Option<T>> for Option<S> {
    fn save(value: &Option<T>) -> Self {
        value.as_ref().map(S::save)
    }

    fn restore(self) -> Option<T> {
        self.map(S::restore)
    }
}

impl<T, S: Mirror<T>> Mirror<Box<T>> for Box<S> {
    fn save(value: &Box<T>) -> Self {
        Box::new(S::save(value))
    }

    fn restore(self) -> Box<T> {
        Box::new(S::restore(*self))
    }
}

impl<T, S: Mirror<T>> Mirror<Vec<T>> for Vec<S> {
    fn save(values: &Vec<T>) -> Self {
        values.iter().map(S::save).collect()
    }

    fn restore(self) -> Vec<T> {
        self.into_iter().map(S::restore).collect()
    }
}

impl<T, S: Mirror<T>> Mirror<BTreeMap<String, T>> for BTreeMap<String, S> {
    fn save(values: &BTreeMap<String, T>) -> Self {
        values.iter().map(|(name, value)| (name.clone(), S::save(value))).collect()
    }

    fn restore(self) -> BTreeMap<String, T> {
        self.into_iter().map(|(name, value)| (name, value.restore())).collect()
    }
}

impl<A, B, SA: Mirror<A>, SB: Mirror<B>> Mirror<(A, B)> for (SA, SB) {
    fn save((first, second): &(A, B)) -> Self {
        (SA::save(first), SB::save(second))
    }

    fn restore(self) -> (A, B) {
        (self.0.restore(), self.1.restore())
    }
}
