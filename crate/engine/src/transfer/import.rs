//! `import` of our own export: all of it in one commit, or none.
//!
//! It only adds. A record that is here already stays as it is, and one that was erased here stays
//! erased, together with all that was derived from it.

use foldhash::{HashMap, HashSet};
use macro_rules_attribute::apply;
use purrsist_json::FromJson;

use super::{Line, VERSION};
use crate::api::{parse, to_json};
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::ids::{Seq, hash};
use crate::limits::{self, check_name};
use crate::record::derivation::Derivation;
use crate::record::history::Action;
use crate::record::{Body, Record, check_metadata, content};
use crate::sort::Sort;
use crate::store::Transaction;
use crate::store::table::{Row, Table};
use crate::time::Time;

#[derive(FromJson)]
#[serde(deny_unknown_fields)]
pub struct ImportArgs {
    text: String,
}

/// Counts of records. Those that are here already, or were erased here, are skipped.
#[apply(output)]
pub struct ImportResult {
    pub imported: usize,
    pub skipped: usize,
}

#[derive(Default)]
struct File {
    records: Vec<(Seq, Box<Record>)>,
    receipts: HashMap<u32, Derivation>,
    /// The receipts' numbers, in the file's order.
    order: Vec<u32>,
    erased: Vec<u64>,
}

fn read(text: &str) -> Result<File> {
    let mut lines =
        text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    match lines.next().map(|(line, _)| parse(line)) {
        Some(Ok(Line::Purrsist(VERSION))) => {}
        Some(Ok(Line::Purrsist(_))) => {
            return Err(Error::new(
                Code::FormatTooNew,
                "A later version wrote this export. Upgrade purrsist.",
            ));
        }
        _ => {
            return Err(Error::invalid(
                "This is not a purrsist export: it does not start with {\"purrsist\":1}.",
            ));
        }
    }
    let (mut file, mut ended) = (File::default(), false);
    for (line, n) in lines {
        let here = |error: Error| error.at(&format!("Nothing was imported. Line {n}"));
        match parse(line).map_err(here)? {
            Line::Record(seq, record) if !ended && file.records.last().is_none_or(|last| last.0 < seq) => {
                check(&record).map_err(here)?;
                file.records.push((seq, record));
            }
            Line::Receipt(number, receipt) if !ended => {
                file.order.push(number);
                file.receipts.insert(number, receipt);
            }
            Line::Erased(hash) if !ended => file.erased.extend(u64::from_str_radix(&hash, 16)),
            Line::End(_) => ended = true,
            _ => {
                return Err(here(Error::invalid(
                    "it is out of order. Import one export at a time, unchanged.",
                )));
            }
        }
    }
    if ended {
        Ok(file)
    } else {
        Err(Error::invalid("Nothing was imported: the export is cut short. Copy or export it again."))
    }
}

/// What `add` would have checked.
fn check(record: &Record) -> Result<()> {
    for name in [Some(&record.id), record.conversation.as_ref(), record.scope.as_ref()] {
        check_name(name.map(String::as_str), "a name")?;
    }
    let fact_times =
        record.fact().into_iter().flat_map(|fact| [Some(fact.valid_from), fact.expires_at]).flatten();
    for time in [record.at, record.known_at].into_iter().chain(fact_times) {
        Time::parse(&time.0.into(), &|_| 0).map_err(|cause| Error::invalid(cause).at("a time"))?;
    }
    check_metadata(&record.metadata)?;
    if let Some(line) = record.fact().and_then(|fact| fact.line.as_ref()) {
        check_name(Some(&line.block), "a name")?;
        limits::BLOCK.check(line.heading.map_or(0, |heading| heading.limit))?;
        if line.heading.is_none() && record.text().contains('\n') {
            return Err(Error::invalid("a line of a block has a line break in it."));
        }
    }
    match record.message() {
        Some(message) => content::check(&message.content, &message.extras),
        None => limits::TEXT.check(record.text().len()),
    }
}

/// From the exporting store's numbers to this one's.
#[derive(Default)]
struct Numbers {
    seqs: HashMap<Seq, Seq>,
    /// The records that this import adds, by their old numbers.
    fresh: HashSet<Seq>,
    groups: HashMap<Seq, Seq>,
    /// Receipts and changes.
    others: HashMap<u32, u32>,
}

impl Numbers {
    /// Renumbers a reference, and says whether its record is here.
    fn follow(&self, seq: &mut Seq) -> bool {
        self.seqs.get(seq).map(|new| *seq = *new).is_some()
    }

    fn other(&mut self, number: &mut u32, transaction: &mut Transaction) {
        *number = *self.others.entry(*number).or_insert_with(|| transaction.head.take_number());
    }

    /// A call's work is taken over when all that it saw is here, and this store has not done that work itself.
    fn admits(&self, receipt: &Derivation) -> bool {
        let mut worked_on = receipt.covers.iter().map(|cover| cover.0);
        receipt.inputs().all(|seq| self.seqs.contains_key(&seq))
            && worked_on.all(|seq| self.fresh.contains(&seq))
            && receipt.inputs().any(|seq| self.fresh.contains(&seq))
    }
}

impl Engine {
    pub(crate) async fn import(&mut self, ImportArgs { text }: ImportArgs) -> Result<ImportResult> {
        let mut file = read(&text)?;
        let mut erased: HashSet<_> = self.tombstones().await?.into_iter().collect();
        let (mut transaction, mut numbers, mut ids) =
            (self.transaction(), Numbers::default(), HashSet::default());
        // A record comes after all that it was made from, so one pass decides each.
        for (old, record) in &file.records {
            let is_whole = record
                .fact()
                .is_none_or(|fact| fact.sources.iter().all(|source| numbers.seqs.contains_key(source)))
                && record.derivation().is_none_or(|number| {
                    file.receipts.get(&number).is_some_and(|receipt| numbers.admits(receipt))
                });
            if let Some(known) = self.index.find(&record.id) {
                numbers.seqs.insert(*old, known.seq);
            } else if is_whole
                && !erased.contains(&hash(record.id.as_bytes()))
                && ids.insert(record.id.clone())
            {
                numbers.seqs.insert(*old, transaction.take_seq());
                numbers.fresh.insert(*old);
            }
        }
        for mut number in file.order {
            let Some(mut receipt) = file.receipts.remove(&number).filter(|receipt| numbers.admits(receipt))
            else {
                continue;
            };
            let covered = receipt.covers.iter_mut().map(|cover| &mut cover.0);
            covered
                .chain(&mut receipt.shown)
                .chain(&mut receipt.candidates)
                .for_each(|seq| _ = numbers.follow(seq));
            numbers.other(&mut number, &mut transaction);
            transaction.put(Row(Table::Derivation, number), to_json(&receipt).into_bytes());
        }
        // Changes keep their order, which is that of a block's history.
        let fresh = file.records.iter().filter(|(old, _)| numbers.fresh.contains(old));
        let mut changes: Vec<_> =
            fresh.flat_map(|(_, record)| &record.history).map(|event| event.change).collect();
        changes.order();
        changes.iter_mut().for_each(|change| numbers.other(change, &mut transaction));
        let result =
            ImportResult { imported: numbers.fresh.len(), skipped: file.records.len() - numbers.fresh.len() };
        for (old, mut record) in file.records {
            if numbers.fresh.contains(&old) {
                let seq = numbers.seqs[&old];
                renumber(&mut record, seq, &mut numbers, &mut transaction);
                transaction.put_record(seq, &record);
            }
        }
        for hash in file.erased.into_iter().filter(|hash| erased.insert(*hash)) {
            let seq = transaction.take_seq();
            transaction.put(Row(Table::Tombstone, seq.0), hash.to_le_bytes().to_vec());
        }
        if transaction.head.next_record > self.head.next_record {
            self.commit(transaction).await?;
        }
        Ok(result)
    }
}

fn renumber(record: &mut Record, own: Seq, numbers: &mut Numbers, transaction: &mut Transaction) {
    // The first message of an exchange may be gone. Then the first that is left stands for it.
    let mut group = |first: &mut Seq| {
        *first =
            numbers.seqs.get(first).copied().unwrap_or_else(|| *numbers.groups.entry(*first).or_insert(own))
    };
    match &mut record.body {
        Body::Message(message) => message.exchange.iter_mut().for_each(group),
        Body::Document(excerpt) => group(&mut excerpt.section),
        Body::Fact(fact) => {
            fact.sources.retain_mut(|source| numbers.follow(source));
            fact.derivation.iter_mut().for_each(|number| numbers.other(number, transaction));
        }
        Body::Summary(summary) => {
            summary.from.iter_mut().chain([&mut summary.through]).for_each(|seq| _ = numbers.follow(seq));
            numbers.other(&mut summary.derivation, transaction);
        }
    }
    record.revision = transaction.head.revision;
    record.history.retain_mut(|event| {
        event.revision = record.revision;
        numbers.other(&mut event.change, transaction);
        match &mut event.action {
            Action::Merge { into: other }
            | Action::Confirm { by: other }
            | Action::Close { successor: Some(other), .. } => numbers.follow(other),
            Action::Revert { change } => {
                numbers.other(change, transaction);
                true
            }
            _ => true,
        }
    });
}
