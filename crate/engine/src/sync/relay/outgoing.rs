//! From the front of the outbox to a request.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use purrsist_cipher::Key;

use super::wire::{self, NAME_BYTES, PIECE_BYTES, Piece, Request};
use super::{Asked, Session, full};
use crate::error::Result;
use crate::ids::Seq;
use crate::index::outbox::{self, Entry};
use crate::index::{Attached, Replica, Transaction, names};
use crate::json::Bytes;
use crate::log::operation::Operation;
use crate::log::rows::PAGE;
use crate::log::sync_state::Name;
use crate::log::table::{Row, Table};

/// A blob that takes several requests.
pub struct Upload {
    name: Name,
    blob: Vec<u8>,
    sent: usize,
}

/// The operations of some rows, by name, and where their records' attachments are.
#[derive(Default)]
struct Found {
    operations: HashMap<Name, Operation>,
    attached: HashMap<Row, Attached>,
}

/// The first entries of the outbox whose rows would fill a request, each with the number of its own row.
async fn front(replica: &Replica, room: usize, is_full: bool) -> Result<Vec<(u32, Entry)>> {
    let mut rows = replica.log.port.first_rows(Table::Outbox, PAGE).await?;
    if is_full {
        rows.clear();
        let mut keep = |number, framed: &[u8]| {
            rows.extend(outbox::frees_room(number).then(|| (number, framed.to_vec())))
        };
        replica.log.port.each_row(Table::Outbox, 0..u32::MAX, &mut keep).await?;
    }
    let entries = rows
        .into_iter()
        .flat_map(|(number, framed)| outbox::decode(&framed).into_iter().map(move |it| (number, it)));
    let (mut bytes, mut rows) = (0, HashSet::default());
    let fits = |(_, entry): &(u32, Entry)| {
        let had_room = bytes < room;
        let record = entry.row.filter(|row| row.0 == Table::Record && rows.insert(*row));
        bytes += NAME_BYTES
            + record.and_then(|row| replica.index.get(Seq(row.1))).map_or(0, |it| it.bytes as usize);
        had_room
    };
    Ok(entries.take_while(fits).collect())
}

async fn find(replica: &mut Replica, key: &Key, rows: HashSet<Row>) -> Result<Found> {
    let (mut found, mut seqs) = (Found::default(), Vec::new());
    for Row(table, number) in rows {
        match table {
            Table::Record => seqs.extend(replica.index.get(Seq(number)).map(|entry| entry.seq)),
            Table::Receipt => {
                let receipt = replica.receipt_op(number).await?;
                found.operations.extend(
                    receipt.and_then(|it| Some((names::of_receipt(key, &it)?, Operation::Receipt(it)))),
                );
            }
            _ => {
                let erasures = replica.log.erasures().await?.into_iter();
                found
                    .operations
                    .extend(erasures.map(|(_, it)| (names::of_erasure(key, &it), Operation::Erasure(it))));
            }
        }
    }
    for (&seq, mut row) in seqs.iter().zip(replica.required_rows(&seqs).await?) {
        replica.unpage(seq, &mut row).await?;
        found.attached.insert(Row(Table::Record, seq.0), Attached::of(seq, &mut row));
        let names = names::of_row(key, seq, &row).into_iter().map(|named| named.1);
        let additions = row.additions.into_iter().map(|it| Operation::Addition(Box::new(it.op)));
        let events = row.events.into_iter().map(|it| Operation::Event(Box::new(it.op)));
        found.operations.extend(names.zip(additions.chain(events)));
    }
    Ok(found)
}

impl Found {
    /// The operation with its attachments.
    async fn whole(&self, replica: &mut Replica, name: Name, row: Row) -> Result<Option<Operation>> {
        let Some(mut operation) = self.operations.get(&name).cloned() else { return Ok(None) };
        let contents = match &mut operation {
            Operation::Addition(addition) => addition.contents(),
            Operation::Event(event) => event.action.contents(),
            _ => Vec::new(),
        };
        if let Some(attached) = self.attached.get(&row)
            && !attached.fill(replica, contents).await?
        {
            return Err(replica.lacks(&[Seq(row.1)]).await);
        }
        Ok(Some(operation))
    }
}

impl Session {
    /// `None` if the first entries needed no request, and have been dropped.
    pub(super) async fn push(
        &mut self,
        replica: &mut Replica,
        asked: &mut Asked,
        has_llm: bool,
    ) -> Result<Option<Request>> {
        let (whole_room, mut request) = (self.room(), Request { frees: self.is_full, ..Request::default() });
        let entries = front(replica, whole_room, self.is_full).await?;
        if entries.is_empty() && self.is_full {
            return Err(full());
        }
        let found =
            find(replica, &asked.key, entries.iter().filter_map(|(_, entry)| entry.row).collect()).await?;
        let mut room = whole_room;
        for &(number, Entry { name, row, removes }) in &entries {
            if room < PIECE_BYTES {
                break;
            }
            if removes && !found.operations.contains_key(&name) {
                request.names.push(name);
                room -= NAME_BYTES;
            } else if let Some(row) = row.filter(|_| !removes && found.operations.contains_key(&name)) {
                if self.upload.as_ref().is_none_or(|upload| upload.name != name) {
                    let Some(operation) = found.whole(replica, name, row).await? else { continue };
                    let blob =
                        wire::seal(&asked.key, &replica.log.port.vault.nonces, name, &operation, has_llm);
                    if blob.len() + PIECE_BYTES <= room {
                        room -= blob.len() + PIECE_BYTES;
                        request.pieces.push(Piece { name, start: 0, size: blob.len(), bytes: Bytes(blob) });
                        asked.entries.push((number, name));
                        continue;
                    }
                    if room < whole_room {
                        break;
                    }
                    self.upload = Some(Upload { name, blob, sent: 0 });
                }
                let Some(Upload { blob, sent, .. }) = &self.upload else { break };
                let end = blob.len().min(sent + room - PIECE_BYTES);
                let bytes = Bytes(blob[*sent..end].to_vec());
                request.pieces.push(Piece { name, start: *sent, size: blob.len(), bytes });
                asked.entries.extend((end == blob.len()).then_some((number, name)));
                asked.uploaded = Some(end);
                break;
            }
            asked.entries.push((number, name));
        }
        if !request.pieces.is_empty() || !request.names.is_empty() {
            return Ok(Some(request));
        }
        let mut transaction = replica.transaction();
        match entries.is_empty() {
            true => replica.empty_outbox(&mut transaction).await?,
            false => strike(replica, &asked.entries, &mut transaction).await?,
        }
        replica.commit(transaction).await.map(|()| None)
    }

    /// The relay has taken a piece that ends here.
    pub(super) fn uploaded(&mut self, end: usize) {
        self.upload =
            self.upload.take().filter(|it| end < it.blob.len()).map(|it| Upload { sent: end, ..it });
    }
}

/// Takes entries out of the outbox. Another handle may have done so already.
pub async fn strike(replica: &Replica, done: &[(u32, Name)], transaction: &mut Transaction) -> Result<()> {
    let rows: Vec<_> = done.iter().map(|(number, _)| Row(Table::Outbox, *number)).dedup().collect();
    let done: HashSet<_> = done.iter().copied().collect();
    for (Row(_, number), framed) in rows.iter().zip(replica.log.port.rows(&rows).await?) {
        let Some(mut entries) = framed.as_deref().map(outbox::decode) else { continue };
        let count = entries.extract_if(.., |entry| done.contains(&(*number, entry.name))).count();
        transaction.head.sync.iter_mut().for_each(|state| state.unsent = state.unsent.saturating_sub(count));
        outbox::put(*number, &entries, transaction);
    }
    Ok(())
}
