//! gzip, xz, bzip2 and zstd, told by their first bytes.

use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, BufReader, Cursor, Read};

const BUFFER: usize = 64 << 10;
const GZIP: &[u8] = &[0x1f, 0x8b];
const XZ: &[u8] = b"\xfd7zXZ\0";
const BZIP2: &[u8] = b"BZh";
const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

pub fn is_compressed(head: &[u8]) -> bool {
    [GZIP, XZ, BZIP2, ZSTD].iter().any(|magic| head.starts_with(magic))
}

/// `input` as it is, if it is not compressed.
pub fn decompressed<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut head = Vec::new();
    (&mut input).take(XZ.len() as u64).read_to_end(&mut head)?;
    let whole = Cursor::new(head.clone()).chain(input);
    if !is_compressed(&head) {
        return Ok(Box::new(whole));
    }
    let whole = BufReader::with_capacity(BUFFER, whole);
    let decoder: Box<dyn Read> = if head.starts_with(GZIP) {
        Box::new(PaddedGzip(Some(GzDecoder::new(whole))))
    } else if head.starts_with(XZ) {
        Box::new(lzma_rust2::XzReader::new(whole, true))
    } else if head.starts_with(BZIP2) {
        Box::new(bzip2::bufread::MultiBzDecoder::new(whole))
    } else {
        Box::new(zstd::Decoder::with_buffer(whole)?)
    };
    Ok(Box::new(BufReader::with_capacity(BUFFER, decoder)))
}

/// bsdtar fills its last block with zeros when it writes to a pipe. `gzip` skips those, and flate2 does not.
struct PaddedGzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for PaddedGzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            while member.get_mut().fill_buf()?.first() == Some(&0) {
                member.get_mut().consume(1);
            }
            if member.get_mut().fill_buf()?.is_empty() {
                break;
            }
            self.0 = self.0.take().map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}
