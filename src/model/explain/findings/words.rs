//! A message in two forms: as it reads now, and as an alert can carry it.
//!
//! An alert's text is a label, so it must not change with time alone. Ages and restart counts are left out of it.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words {
    pub current: String,
    pub timeless: String,
}

impl Words {
    pub fn new(current: impl Into<String>, timeless: impl Into<String>) -> Self {
        Self { current: current.into(), timeless: timeless.into() }
    }

    /// Puts both forms into the same sentence.
    pub fn within(&self, sentence: impl Fn(&str) -> String) -> Self {
        Self::new(sentence(&self.current), sentence(&self.timeless))
    }

    pub fn then(self, more: impl Into<Self>) -> Self {
        let more = more.into();
        Self::new(self.current + &more.current, self.timeless + &more.timeless)
    }
}

impl<T: Into<String>> From<T> for Words {
    fn from(text: T) -> Self {
        let text = text.into();
        Self::new(text.clone(), text)
    }
}
