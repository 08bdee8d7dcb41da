//! Reads a List one item at a time. The API server's cache ignores the page size, and a namespace's pods can take
//! 100 MB.

use super::failure::Failure;
use http_body_util::BodyExt;
use kube::client::Body;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// etcd stores no object over 1.5 MiB, and JSON is a few times as long.
const LARGEST_OBJECT: usize = 16 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListMetadata {
    pub resource_version: String,
    pub r#continue: Option<String>,
}

pub struct Page {
    body: Body,
    buffer: Vec<u8>,
    /// How much of the buffer has been read.
    position: usize,
}

impl Page {
    pub fn new(body: Body) -> Self {
        Self { body, buffer: Vec::new(), position: 0 }
    }

    pub async fn read_list(mut self, mut on_item: impl FnMut(&str)) -> Result<ListMetadata, Failure> {
        let mut metadata = None;
        if !self.skip(b'{').await? {
            return Err(Failure::Garbled);
        }
        while !self.skip(b'}').await? {
            let key: String = self.value().await?;
            self.skip(b':').await?;
            if key == "metadata" {
                metadata = Some(self.value().await?);
            } else if key == "items" && self.skip(b'[').await? {
                while !self.skip(b']').await? {
                    on_item(self.value::<Box<RawValue>>().await?.get());
                    self.skip(b',').await?;
                }
            } else {
                self.value::<Box<RawValue>>().await?;
            }
            self.skip(b',').await?;
        }
        // A connection is used again only if its response was read to the end.
        while self.body.frame().await.transpose().map_err(|_| Failure::Interrupted)?.is_some() {}
        metadata.ok_or(Failure::Garbled)
    }

    pub async fn value<T: DeserializeOwned>(&mut self) -> Result<T, Failure> {
        loop {
            let mut values = serde_json::Deserializer::from_slice(&self.buffer[self.position..]).into_iter();
            // serde_json calls a number that stops at its sign, point or exponent invalid, and not unfinished.
            let may_end_in_a_number = self.buffer.last().is_some_and(|last| b"-+.eE".contains(last));
            match values.next() {
                Some(Ok(value)) => {
                    self.position += values.byte_offset();
                    return Ok(value);
                }
                Some(Err(error)) if !error.is_eof() && !may_end_in_a_number => return Err(Failure::Garbled),
                _ => self.fill().await?,
            }
        }
    }

    /// Whether `punctuation` was next.
    async fn skip(&mut self, punctuation: u8) -> Result<bool, Failure> {
        loop {
            let rest = self.buffer[self.position..].trim_ascii_start();
            let Some(next) = rest.first() else {
                self.fill().await?;
                continue;
            };
            let is_next = *next == punctuation;
            self.position = self.buffer.len() - rest.len() + usize::from(is_next);
            return Ok(is_next);
        }
    }

    async fn fill(&mut self) -> Result<(), Failure> {
        self.buffer.drain(..std::mem::take(&mut self.position));
        if self.buffer.len() > LARGEST_OBJECT {
            return Err(Failure::Garbled);
        }
        let frame = self.body.frame().await.ok_or(Failure::Garbled)?.map_err(|_| Failure::Interrupted)?;
        self.buffer.extend_from_slice(&frame.into_data().unwrap_or_default());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As if the first `arrived` bytes had come in one frame and the rest in another.
    async fn read(text: &str, arrived: usize) -> Result<(Vec<String>, String), Failure> {
        let (first, rest) = text.as_bytes().split_at(arrived);
        let (page, mut items) = (Page { body: rest.to_vec().into(), buffer: first.into(), position: 0 }, Vec::new());
        let metadata = page.read_list(|item| items.push(item.to_owned())).await?;
        Ok((items, metadata.resource_version))
    }

    #[tokio::test]
    async fn a_list_reads_the_same_wherever_its_frames_end_and_a_cut_one_is_an_error() {
        let items = [r#"{"a":"é]}\"","b":[-1.5e3,true,null]}"#, "{}"];
        let list = format!(
            r#"{{ "items" : [ {} , {} ], "kind":"List", "metadata":{{"resourceVersion":"7"}} }}"#,
            items[0], items[1]
        );
        for place in 0..list.len() {
            assert_eq!(read(&list, place).await, Ok((items.map(String::from).into(), "7".into())), "{place}");
            if let Some(cut) = list.get(..place) {
                assert_eq!(read(cut, 0).await, Err(Failure::Garbled), "{cut}");
            }
        }
        assert_eq!(read(r#"{"metadata":{},"items":null}"#, 0).await, Ok(Default::default()));
        assert_eq!(read("<html>", 0).await, Err(Failure::Garbled));
    }
}
