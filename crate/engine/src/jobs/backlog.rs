//! The order in which records get their vectors: what is most likely to be asked for goes first.
//!
//! The order is a guess that this handle keeps. `Index::unembedded` alone says what waits, so a record that has
//! left it is skipped, and the queue is made anew when it is shorter than that set.

use std::cell::RefCell;
use std::collections::{BTreeSet, BinaryHeap};

use crate::ids::Seq;
use crate::index::Index;
use crate::index::entry::Entry;
use crate::record::{Kind, Place, Role};
use crate::time::Time;

/// What was said within a day belongs to a chat that may still be going on.
const RECENT_MS: i64 = 86_400_000;

#[derive(Default)]
pub struct Backlog {
    queue: BinaryHeap<(u8, i64, Seq)>,
    /// The records from this one on have not been queued.
    unseen: u32,
    /// The results of the last search that found records without vectors.
    sought: RefCell<Vec<Seq>>,
}

impl Backlog {
    /// Notes a search's results, best first. The next question is often about the same thing.
    pub fn prioritize(&self, results: &mut dyn Iterator<Item = Seq>, index: &Index) {
        let waiting: Vec<_> = results.filter(|seq| index.unembedded.contains(seq)).collect();
        if !waiting.is_empty() {
            *self.sought.borrow_mut() = waiting;
        }
    }

    /// The reader has moved.
    pub fn reorder(&mut self) {
        self.queue.clear();
    }

    /// The most wanted records, until they have `passages` between them. They stay queued, as a job may fail.
    pub fn first<'a>(
        &mut self,
        passages: usize,
        except: &BTreeSet<Seq>,
        index: &'a Index,
        focus: Option<&Place>,
        now: Time,
    ) -> Vec<&'a Entry> {
        self.catch_up(index, focus, now);
        let (mut batch, mut count, mut taken) = (Vec::<&Entry>::new(), 0, Vec::new());
        let mut sought = self.sought.get_mut().iter();
        while count < passages {
            let (seq, place) = match sought.next() {
                Some(seq) => (*seq, None),
                None => match self.queue.pop() {
                    Some(place) => (place.2, Some(place)),
                    None => break,
                },
            };
            let Some(entry) = index.get(seq).filter(|_| index.unembedded.contains(&seq)) else { continue };
            if let Some(place) = place {
                taken.push(place);
            }
            if !except.contains(&seq) && batch.iter().all(|chosen| chosen.seq != seq) {
                count += entry.text.slots.len();
                batch.push(entry);
            }
        }
        for place in taken {
            self.queue.push(place);
        }
        batch
    }

    fn catch_up(&mut self, index: &Index, focus: Option<&Place>, now: Time) {
        while self.queue.peek().is_some_and(|place| !index.unembedded.contains(&place.2)) {
            self.queue.pop();
        }
        let from = |first: u32| {
            (first..index.seq_limit() as u32).map(Seq).filter(|seq| index.unembedded.contains(seq))
        };
        // An edit or a new model has put back records that were seen before.
        if self.queue.len() + from(self.unseen).count() < index.unembedded.len() {
            self.queue.clear();
            self.unseen = 0;
        }
        for entry in from(self.unseen).filter_map(|seq| index.peek(seq)) {
            self.queue.push(place_of(&entry, focus, now));
        }
        self.unseen = index.seq_limit() as u32;
    }
}

/// The greatest goes first: the last day before older history, in each of them long output last, and otherwise the
/// latest said. Then come the passages of documents, the nearest to the reader first.
fn place_of(entry: &Entry, focus: Option<&Place>, now: Time) -> (u8, i64, Seq) {
    if entry.kind == Kind::Document {
        let distance = match (focus, entry.places.first()) {
            (Some(focus), Some(place)) if focus.document == place.document => {
                // What lies ahead cannot be asked about yet.
                let ahead = place.position - focus.position;
                (if ahead > 0.0 { ahead * 4.0 } else { ahead }) as f32
            }
            _ => f32::INFINITY,
        };
        // Floats that are not negative have the order of their bits. Of two as near, the earlier goes first.
        return (0, -((i64::from(distance.abs().to_bits()) << 32) | i64::from(entry.seq.0)), entry.seq);
    }
    // A fact may be new though it tells of long ago, and its arbitration waits for its vector.
    let said = if entry.kind == Kind::Message { entry.at } else { entry.known_at }.min(now).0;
    let is_recent = said > now.0.saturating_sub(RECENT_MS);
    let is_long_output = entry.role.is_some_and(|role| role != Role::User) && entry.text.slots.len() > 1;
    (1 + 2 * u8::from(is_recent) + u8::from(!is_long_output), said, entry.seq)
}
