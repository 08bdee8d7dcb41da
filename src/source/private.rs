//! Recordings and saved states hold the cluster's names and messages, so only their owner may read them.

use std::fs::{File, OpenOptions};

/// For a file that may have to be created.
pub fn file() -> OpenOptions {
    let mut options = File::options();
    options.create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
