//! `export`, a page of lines at a time.

use macro_rules_attribute::apply;
use purrsist_json::FromJson;

use super::{Line, VERSION};
use crate::api::to_json;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::store::table::{Table, unframe};

const PAGE_BYTES: u32 = 1 << 20;

#[derive(FromJson)]
#[serde(deny_unknown_fields)]
pub struct ExportArgs {
    cursor: Option<String>,
}

#[apply(output)]
pub struct ExportPage {
    pub lines: String,
    pub cursor: Option<String>,
}

impl Engine {
    pub(crate) async fn export(&self, ExportArgs { cursor }: ExportArgs) -> Result<ExportPage> {
        let mut lines = String::new();
        let mut write = |line: Line| lines.extend([to_json(&line).as_str(), "\n"]);
        let from = match cursor {
            None => {
                write(Line::Purrsist(VERSION));
                0
            }
            Some(cursor) => cursor
                .strip_suffix(&self.head.identity)
                .and_then(|from| from.trim_end().parse().ok())
                .ok_or_else(|| {
                    Error::new(
                        Code::StorageBusy,
                        "The memory was cleared during the export. Export it again.",
                    )
                })?,
        };
        let (mut rest, mut seqs, mut bytes) =
            ((from..self.index.span() as u32).filter_map(|seq| self.index.get(Seq(seq))), Vec::new(), 0);
        for entry in rest.by_ref() {
            seqs.push(entry.seq);
            bytes += entry.bytes;
            if bytes >= PAGE_BYTES {
                break;
            }
        }
        let records = self.records(&seqs).await?;
        // A record that another handle has just edited is read again with the next page.
        let missed =
            seqs.iter().zip(&records).position(|(seq, found)| *seq != found.0.seq).unwrap_or(records.len());
        records
            .into_iter()
            .take(missed)
            .for_each(|(entry, record)| write(Line::Record(entry.seq, Box::new(record))));
        if missed < seqs.len() && self.read_head().await?.1 == self.head_bytes {
            return Err(Error::new(
                Code::StorageDamaged,
                "A record is damaged. Open the memory again to leave it out.",
            ));
        }
        let next = seqs.get(missed).copied().or(rest.next().map(|entry| entry.seq));
        if next.is_none() {
            self.index
                .derivations
                .iter()
                .for_each(|(number, receipt)| write(Line::Receipt(number, receipt.clone())));
            self.tombstones().await?.into_iter().for_each(|hash| write(Line::Erased(format!("{hash:016x}"))));
            write(Line::End(true));
        }
        Ok(ExportPage { lines, cursor: next.map(|seq| format!("{} {}", seq.0, self.head.identity)) })
    }

    pub(super) async fn tombstones(&self) -> Result<Vec<u64>> {
        let mut hashes = Vec::new();
        let mut visit = |_, framed: &[u8]| {
            hashes.extend(unframe(framed).and_then(|row| Some(u64::from_le_bytes(*row.first_chunk()?))))
        };
        self.port.each_row(Table::Tombstone, 0..u32::MAX, &mut visit).await?;
        Ok(hashes)
    }
}
