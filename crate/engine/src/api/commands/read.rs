//! `get`, `around` and `list`.

use itertools::Itertools;
use macro_rules_attribute::apply;

use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::index::Replica;
use crate::limits;
use crate::limits::check_limit;
use crate::time::Time;
use crate::view::item::{Item, item_with_content};
use crate::view::{read_options, view_of};

/// By the time of saying: the oldest first, or the newest.
#[apply(choice)]
pub enum Order {
    Asc,
    Desc,
}

read_options! {
    pub struct ListOptions {
        /// By default, "asc".
        pub order: Option<Order>,
        /// By default, 100.
        pub limit: Option<usize>,
        /// From the page before.
        pub cursor: Option<String>,
        /// How many records to skip, for numbered pages.
        pub offset: Option<usize>,
    }
}

#[apply(output)]
pub struct Page {
    pub items: Vec<Item>,
    /// Absent on the last page.
    pub cursor: Option<String>,
    /// With `offset`: how many records match, the skipped ones included.
    pub total: Option<usize>,
}

read_options! {
    pub struct AroundOptions {
        /// How many messages before it and after it. By default, 2 of each.
        pub before: Option<usize>,
        pub after: Option<usize>,
    }
}

/// A cursor is a position in time, so it survives any write.
fn parse_cursor(cursor: &str) -> Result<(Time, Seq)> {
    let parts =
        cursor.split_once('_').and_then(|(at, seq)| Some((Time(at.parse().ok()?), Seq(seq.parse().ok()?))));
    parts.ok_or_else(|| Error::invalid("cursor: it is not one that `list` returned."))
}

pub async fn get(replica: &mut Replica, id: String) -> Result<Option<Item>> {
    let Some(seq) = replica.index.find(&id).map(|entry| entry.seq) else { return Ok(None) };
    let record = replica.required_record(seq).await?;
    item_with_content(replica, &record).map(Some)
}

/// A record that the view hides is as good as missing.
pub async fn around(replica: &Replica, id: String, options: Option<AroundOptions>) -> Result<Vec<Item>> {
    let options = options.unwrap_or_default();
    let [before, after] = [options.before, options.after].map(|count| count.unwrap_or(2));
    limits::RESULTS.check(before.saturating_add(after))?;
    let (view, threads) = (view_of(replica, options.view())?, &replica.index.threads);
    let Some(entry) = replica.index.find(&id).filter(|entry| view.shows(entry)) else {
        return Err(Error::new(Code::NotFound, "There is no record with that id. It may have been erased."));
    };
    let is_shown = |seq: &Seq| replica.index.get(*seq).is_some_and(|near| view.shows(near));
    let mut seqs: Vec<_> = threads.before(entry).filter(is_shown).take(before).collect();
    seqs.reverse();
    seqs.push(entry.seq);
    seqs.extend(threads.after(entry).filter(is_shown).take(after));
    let records = replica.records(&seqs).await?;
    Ok(records.iter().map(|(entry, record)| Item::with_content(&view, entry, record)).collect())
}

pub async fn list(replica: &Replica, options: Option<ListOptions>) -> Result<Page> {
    let options = options.unwrap_or_default();
    let limit = check_limit(options.limit, 100)?;
    let after = options.cursor.as_deref().map(parse_cursor).transpose()?;
    let mut view = view_of(replica, options.view())?;
    view.instructions = true;

    let order = |a: &(Time, Seq), b: &(Time, Seq)| {
        if options.order == Some(Order::Desc) { b.cmp(a) } else { a.cmp(b) }
    };
    let keys = view.entries().map(|entry| (entry.at, entry.seq));
    let keys: Vec<_> = keys.filter(|key| after.is_none_or(|after| order(key, &after).is_gt())).collect();
    let (total, offset) = (keys.len(), options.offset.unwrap_or(0).min(keys.len()));
    let more = total > offset + limit;
    let keys: Vec<_> = keys.into_iter().k_smallest_relaxed_by(offset + limit, order).skip(offset).collect();

    let records = replica.records(&keys.iter().map(|key| key.1).collect::<Vec<_>>()).await?;
    Ok(Page {
        items: records.iter().map(|(entry, record)| Item::with_content(&view, entry, record)).collect(),
        cursor: keys.last().filter(|_| more).map(|(at, seq)| format!("{}_{}", at.0, seq.0)),
        total: options.offset.map(|_| total),
    })
}
