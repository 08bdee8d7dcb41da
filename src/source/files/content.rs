//! One file's bytes as text, within the size limit.

use super::error::Error;
use std::io::{self, Read};

/// A 2,000-node dump is about 35 MiB.
pub const LARGEST_FILE: u64 = 256 << 20;
const HEAD: u64 = 16 << 10;

pub fn head(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

pub fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar")
}

pub fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04")
}

pub fn text(name: &str, mut bytes: Vec<u8>, rest: &mut dyn Read) -> Result<String, Error> {
    rest.take(LARGEST_FILE).read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(too_large(name, LARGEST_FILE));
    }
    Ok(decode(bytes))
}

/// UTF-8, or what a byte-order mark says: PowerShell's `>` writes UTF-16.
pub fn decode(bytes: Vec<u8>) -> String {
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    }
}

pub fn too_large(name: &str, limit: u64) -> Error {
    Error::new(
        name,
        format!(
            "it is larger than the limit of {} MiB for one file; save only clusterversion, co, mcp and nodes",
            limit >> 20
        ),
    )
}

pub fn unreadable(name: &str, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => {
            Error::new(name, format!("{error}; check the path"))
        }
        _ => Error::new(name, format!("it is truncated or damaged ({error}); copy or download it again")),
    }
}
