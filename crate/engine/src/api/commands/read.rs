//! `get`, `around` and `list`.

use itertools::Either;
use macro_rules_attribute::apply;

use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::index::Replica;
use crate::limits;
use crate::limits::check_limit;
use crate::record::Moment;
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
fn parse_cursor(cursor: &str) -> Result<Moment> {
    let parts = cursor.split_once('_').and_then(|(at, op)| Some((Time(at.parse().ok()?), op.parse().ok()?)));
    parts.ok_or_else(|| Error::invalid("cursor: it is not one that `list` returned."))
}

pub async fn get(replica: &mut Replica, id: String) -> Result<Option<Item>> {
    let Some(seq) = replica.index.find(&id).map(|entry| entry.seq) else { return Ok(None) };
    whole_item(replica, seq).await.map(Some)
}

pub async fn whole_item(replica: &mut Replica, seq: Seq) -> Result<Item> {
    let record = replica.required_whole_records(&[seq]).await?.remove(0);
    item_with_content(replica, record)
}

/// A record that the view hides is as good as missing.
pub async fn around(replica: &Replica, id: String, options: Option<AroundOptions>) -> Result<Vec<Item>> {
    let options = options.unwrap_or_default();
    let [before, after] = [options.before, options.after].map(|count| count.unwrap_or(2));
    limits::RESULTS.check(before.saturating_add(after))?;
    let view = view_of(replica, options.view())?;
    let Some(entry) = replica.index.find(&id).filter(|entry| view.shows(entry)) else {
        return Err(Error::new(Code::NotFound, "There is no record with that id. It may have been erased."));
    };
    let (earlier, later) = replica.index.around(entry);
    let mut seqs: Vec<_> = earlier.filter(view.sieve()).take(before).collect();
    seqs.reverse();
    seqs.push(entry.seq);
    seqs.extend(later.filter(view.sieve()).take(after));
    replica.check_fit(&seqs)?;
    let records = replica.whole_records(&seqs).await?;
    Ok(records.into_iter().map(|(entry, record)| Item::with_content(&view, entry, record)).collect())
}

pub async fn list(replica: &Replica, options: Option<ListOptions>) -> Result<Page> {
    let options = options.unwrap_or_default();
    let limit = check_limit(options.limit, 100)?;
    let after = options.cursor.as_deref().map(parse_cursor).transpose()?;
    let mut view = view_of(replica, options.view())?;
    view.instructions = true;

    let (index, all) = (&replica.index, replica.index.as_said());
    let rest = if options.order == Some(Order::Desc) {
        let end = after.map_or(all.len(), |after| all.partition_point(|seq| index.moment(*seq) < after));
        Either::Left(all[..end].iter().rev())
    } else {
        let start = after.map_or(0, |after| all.partition_point(|seq| index.moment(*seq) <= after));
        Either::Right(all[start..].iter())
    };
    let total = options.offset.map(|_| rest.clone().copied().filter(view.sieve()).count());
    let shown = rest.copied().filter(view.sieve()).skip(options.offset.unwrap_or(0));
    let mut seqs: Vec<_> = shown.take(limit + 1).collect();
    let found = seqs.len();
    seqs.truncate(limit);
    // A numbered page cannot be shorter, because the next would begin after a gap.
    match options.offset {
        Some(_) => replica.check_fit(&seqs)?,
        None => seqs.truncate(replica.fitting(&seqs, true)),
    }

    let records = replica.whole_records(&seqs).await?;
    let last = seqs.last().filter(|_| found > seqs.len()).map(|seq| index.moment(*seq));
    Ok(Page {
        items: records.into_iter().map(|(entry, record)| Item::with_content(&view, entry, record)).collect(),
        cursor: last.map(|(at, op)| format!("{}_{op}", at.0)),
        total,
    })
}
