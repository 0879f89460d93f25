//! Reading whole rows, however many chunks they have.

use super::head;
use super::table::{Part, Row, Table, chunk_count, unframe};
use crate::error::Result;
use crate::store::Range;
use crate::store::port::Port;

/// Entries in one request: few enough to bound memory, enough to hide a store's latency.
pub const PAGE: usize = 512;
/// A scan asks for fewer if they are so large that they would come to more than this.
const PAGE_BYTES: usize = 1 << 20;

impl Port {
    /// The head's bytes, unless the store is empty.
    pub async fn head(&self) -> Result<Option<Vec<u8>>> {
        Ok(self.read_as_stored(vec![head::KEY.to_vec()]).await?.pop().flatten())
    }

    /// Each row's joined chunks, still framed.
    pub async fn rows(&self, rows: &[Row]) -> Result<Vec<Option<Vec<u8>>>> {
        self.joined(rows.len(), &|n, chunk| rows[n].key(chunk)).await
    }

    /// The values of some parts, unless one is missing or damaged.
    pub async fn parts(&self, parts: &[Part]) -> Result<Option<Vec<Vec<u8>>>> {
        let values =
            self.joined(parts.len(), &|n, chunk| parts[n].key(chunk)).await?.into_iter().map(|framed| {
                let mut framed = framed?;
                let header = framed.len() - unframe(&framed)?.len();
                framed.drain(..header);
                Some(framed)
            });
        Ok(values.collect())
    }

    async fn joined(
        &self,
        count: usize,
        key: &dyn Fn(usize, usize) -> Vec<u8>,
    ) -> Result<Vec<Option<Vec<u8>>>> {
        let mut values = Vec::with_capacity(count);
        for first in (0..count).step_by(PAGE) {
            values.extend(self.read((first..count.min(first + PAGE)).map(|n| key(n, 0)).collect()).await?);
        }
        for (n, value) in values.iter_mut().enumerate() {
            let count = value.as_deref().map_or(0, chunk_count);
            if count > 1 {
                // The first chunk is read again, so that all of them come from one instant.
                let chunks = self.read((0..count).map(|chunk| key(n, chunk)).collect()).await?;
                *value =
                    chunks[0].is_some().then(|| chunks.into_iter().flatten().collect::<Vec<_>>().concat());
            }
        }
        Ok(values)
    }

    /// Up to so many of a table's first rows, still framed. They must be of one chunk each.
    pub async fn first_rows(&self, table: Table, limit: usize) -> Result<Vec<(u32, Vec<u8>)>> {
        let (start, end) = table.bounds();
        let entries = self.scan(Range { start, end, limit: limit as u32 }).await?.into_iter();
        Ok(entries.filter_map(|(key, framed)| Some((Row::parse(&key)?.0, framed))).collect())
    }

    /// Visits a table's rows with these numbers in order, a page at a time.
    pub async fn each_row(
        &self,
        table: Table,
        numbers: std::ops::Range<u32>,
        visit: &mut dyn FnMut(u32, &[u8]),
    ) -> Result<()> {
        let (mut start, end) = (Row(table, numbers.start).key(0), Row(table, numbers.end).key(0));
        let mut open: Option<(u32, Vec<u8>)> = None;
        let mut limit = if Table::has_large_rows(table as u8) { PAGE / 32 } else { PAGE };
        loop {
            let page = self.scan(Range { start, end: end.clone(), limit: limit as u32 }).await?;
            // A store may return less than the limit, so only an empty page ends the scan.
            let Some((last, _)) = page.last() else { break };
            start = [last, &[0][..]].concat();
            let mean = page.iter().map(|(_, chunk)| chunk.len()).sum::<usize>() / page.len();
            limit = (PAGE_BYTES / mean.max(1)).clamp(2, PAGE);
            for (key, chunk) in page {
                let Some((number, _)) = Row::parse(&key) else { continue };
                match &mut open {
                    Some((current, framed)) if *current == number => framed.extend(chunk),
                    _ => {
                        if let Some((done, framed)) = open.replace((number, chunk)) {
                            visit(done, &framed);
                        }
                    }
                }
            }
        }
        if let Some((number, framed)) = open {
            visit(number, &framed);
        }
        Ok(())
    }
}
