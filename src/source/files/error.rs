//! Why an input cannot be read.

#[derive(Debug, thiserror::Error)]
#[error("{file}: {why}")]
pub struct Error {
    file: String,
    why: String,
}

impl Error {
    pub(super) fn new(file: &str, why: impl ToString) -> Self {
        Self { file: file.to_owned(), why: why.to_string() }
    }
}
