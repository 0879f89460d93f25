//! Finds the facts that hold words of an erased or edited message, although they do not rest on it alone.
//!
//! A model may copy from anything that it is shown. A word of a fact is **borrowed** when the lost message had it, and no
//! other that the call saw does. If the call saw a summary, that may stand for any message, and so a word is also
//! borrowed when no other message in the whole memory has it.
//!
//! A fact whose text has such a word goes, and is derived again. If the user has decided about it, it stays without the
//! word.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::reach::{Fate, Reach, repeats};
use crate::error::Result;
use crate::facts::support::stems;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::{Index, Replica, Transaction};
use crate::language;
use crate::log::operation::{Addition, Effect, Labels, Narrowed};
use crate::record::history::{Action, Status};
use crate::record::{Kind, content};

const READ_AT_ONCE: usize = 500;

type Words = HashSet<String>;

/// A lone letter, or a lone character of an unspaced script, is too seldom a word.
pub fn words(text: &str) -> impl Iterator<Item = String> + use<> {
    stems(text).into_iter().filter(|stem| stem.chars().nth(1).is_some() || stem.starts_with(char::is_numeric))
}

/// The words of each record, with those of its earlier versions if it is being erased.
pub async fn read_words(replica: &mut Replica, reach: &Reach, seqs: &[Seq]) -> Result<Vec<Words>> {
    let mut all = Vec::new();
    for (seq, record) in seqs.iter().zip(replica.required_records(seqs).await?) {
        let mut own: Words = words(&record.text()).collect();
        own.extend(
            record.message().and_then(|message| message.speaker.as_deref()).into_iter().flat_map(words),
        );
        if record.version > 0 && (reach.doomed.contains(seq) || reach.erasure.emptied.contains(seq)) {
            for event in replica.record_with_edits(*seq).await?.history {
                let Action::Edit(before) = event.action else { continue };
                own.extend(before.content.iter().flat_map(|content| words(&content::text_of(content))));
            }
        }
        all.push(own);
    }
    Ok(all)
}

/// The words that a record has once the erasure is done.
fn remaining(reach: &Reach, seq: Seq, now: &Words) -> Words {
    match reach.erasure.edited.get(&seq) {
        Some(text) => words(text).collect(),
        None if reach.doomed.contains(&seq) || reach.erasure.emptied.contains(&seq) => Words::default(),
        None => now.clone(),
    }
}

/// The words that leave the memory's messages altogether, each with whether an erasure takes it, and not only an edit.
async fn vanishing(replica: &mut Replica, reach: &Reach) -> Result<HashMap<String, bool>> {
    let is_message = |seq: &Seq| replica.index.get(*seq).is_some_and(|entry| entry.kind == Kind::Message);
    let (changed, mut lost) = (reach.changed().filter(is_message).collect::<Vec<_>>(), HashMap::default());
    for seqs in changed.chunks(READ_AT_ONCE) {
        for (seq, own) in seqs.iter().zip(read_words(replica, reach, seqs).await?) {
            own.into_iter()
                .for_each(|word| *lost.entry(word).or_default() |= !reach.erasure.edited.contains_key(seq));
        }
    }
    reach.erasure.edited.values().flat_map(|text| words(text)).for_each(|word| _ = lost.remove(&word));
    let index = &replica.index;
    let stays = |seq| index.kind(seq) == Some(Kind::Message) && reach.fate(seq, None, index) == Fate::Stays;
    lost.retain(|word, _| !replica.index.having(word).any(stays));
    Ok(lost)
}

/// Whether the call that wrote a fact may have seen more than the messages of its receipt.
fn saw_more(entry: &Entry, index: &Index) -> bool {
    entry.receipt().and_then(|op| index.receipts.get(op)).is_none_or(|receipt| {
        receipt.summarized || receipt.shown.iter().any(|seq| index.summaries.contains_key(seq))
    })
}

/// The messages that the call saw, and those that state the fact.
fn seen(entry: &Entry, index: &Index) -> BTreeSet<Seq> {
    let receipt = entry.receipt().and_then(|op| index.receipts.get(op));
    let repeats = entry.fact.iter().flat_map(|fact| repeats(fact)).filter_map(|seq| index.fact(seq));
    let sources = entry.fact.as_deref().into_iter().chain(repeats).flat_map(|fact| &fact.stored.sources);
    let mut seen = BTreeSet::new();
    seen.extend(receipt.iter().flat_map(|receipt| receipt.inputs()).chain(sources.copied()));
    seen.retain(|seq| !index.summaries.contains_key(seq));
    seen
}

/// The facts that may hold a borrowed word, repeats first.
fn suspects(reach: &Reach, vanishing: &HashMap<String, bool>, index: &Index) -> Vec<Seq> {
    let worded: HashSet<_> = vanishing.keys().flat_map(|word| index.having(word)).collect();
    let touched =
        index.receipts.iter().filter(|(op, call)| call.inputs().any(|seq| reach.touches(seq, *op, index)));
    let touched: HashSet<_> = touched.map(|(op, _)| op).collect();
    let (mut repeats, mut others) = (Vec::new(), Vec::new());
    for (entry, fact) in index
        .fact_entries()
        .filter(|(entry, fact)| fact.stored.is_extracted() && !reach.doomed.contains(&entry.seq))
    {
        // The index has neither the first text of a corrected fact nor the words of labels.
        let may_hold = || {
            let mut labels = [&fact.stored.topic, &fact.stored.category]
                .into_iter()
                .flatten()
                .flat_map(|label| words(label));
            worded.contains(&entry.seq)
                || entry.edit().is_some()
                || labels.any(|word| vanishing.contains_key(&word))
        };
        let stating = self::repeats(fact).filter_map(|seq| index.fact(seq)).chain([fact]);
        if entry.receipt().is_some_and(|op| touched.contains(&op))
            || reach.erasure.orphans.contains(&entry.seq)
            || stating
                .flat_map(|fact| &fact.stored.sources)
                .any(|seq| reach.fate(*seq, None, index) != Fate::Stays)
            || !vanishing.is_empty() && saw_more(entry, index) && may_hold()
        {
            if matches!(fact.state.status, Status::Merged(_)) { &mut repeats } else { &mut others }
                .push(entry.seq);
        }
    }
    [repeats, others].concat()
}

pub async fn take_back(
    replica: &mut Replica,
    reach: &mut Reach,
    transaction: &mut Transaction,
) -> Result<()> {
    let index = &replica.index;
    let is_exposed = index.fact_entries().any(|(entry, fact)| {
        fact.stored.is_extracted() && !reach.doomed.contains(&entry.seq) && saw_more(entry, index)
    });
    let vanishing = if is_exposed { vanishing(replica, reach).await? } else { HashMap::default() };
    // The words of the messages that were read, and of the repeats that were checked.
    let (mut said, mut repeated) = (HashMap::<Seq, Words>::default(), HashMap::<Seq, Words>::default());
    for seqs in suspects(reach, &vanishing, &replica.index).chunks(READ_AT_ONCE) {
        for (&seq, mut row) in seqs.iter().zip(replica.required_rows(seqs).await?) {
            let index = &replica.index;
            let Some(entry) = index.get(seq) else { continue };
            let repeats = entry.fact.iter().flat_map(|fact| repeats(fact));
            let repeats: Vec<_> =
                repeats.filter(|seq| !reach.doomed.contains(seq) && index.get(*seq).is_some()).collect();
            let mut unread: Vec<_> = seen(entry, index).into_iter().chain(repeats.iter().copied()).collect();
            unread.retain(|seq| index.get(*seq).is_some() && !said.contains_key(seq));
            said.extend(unread.iter().copied().zip(read_words(replica, reach, &unread).await?));

            let (addition, index) = (row.additions.swap_remove(0).op, &replica.index);
            let Some(entry) = index.get(seq) else { continue };
            let mut borrowed = Borrowed::by(entry, reach, &said, index);
            borrowed.vanishing = saw_more(entry, index).then_some(&vanishing);
            borrowed.own.extend(
                repeats.iter().filter_map(|seq| repeated.get(seq).or(said.get(seq))).flatten().cloned(),
            );
            let text = narrow(entry, addition, borrowed, reach, index, transaction);
            repeated.insert(seq, words(&text).collect());
        }
    }
    Ok(())
}

/// What one fact may no longer say.
#[derive(Default)]
struct Borrowed<'a> {
    /// The words that its call saw in messages which lose them. `None` if one of those can no longer be read.
    lost: Option<Words>,
    /// Those that it saw in messages which keep them.
    own: Words,
    vanishing: Option<&'a HashMap<String, bool>>,
    /// An edit erases nothing, so it takes no word from a fact that the user has decided about.
    is_kept: bool,
}

impl Borrowed<'_> {
    fn by(entry: &Entry, reach: &Reach, said: &HashMap<Seq, Words>, index: &Index) -> Self {
        let mut borrowed = Self {
            lost: Some(Words::default()),
            is_kept: reach.kept.contains(&entry.seq),
            ..Self::default()
        };
        for seq in seen(entry, index) {
            let (fate, now) = (reach.fate(seq, entry.receipt(), index), said.get(&seq));
            borrowed.own.extend(now.iter().flat_map(|now| remaining(reach, seq, now)));
            let is_readable = fate != Fate::Edited || reach.erasure.edited.contains_key(&seq);
            match now.filter(|_| is_readable) {
                _ if fate == Fate::Stays || fate == Fate::Edited && borrowed.is_kept => {}
                Some(now) => borrowed.lost.iter_mut().for_each(|lost| lost.extend(now.iter().cloned())),
                None => borrowed.lost = None,
            }
        }
        borrowed
    }

    fn is_in(&self, text: &str) -> bool {
        words(text).any(|word| {
            let vanishes = self
                .vanishing
                .and_then(|all| all.get(&word))
                .is_some_and(|is_erased| *is_erased || !self.is_kept);
            !self.own.contains(&word)
                && (vanishes || self.lost.as_ref().is_none_or(|lost| lost.contains(&word)))
        })
    }

    /// A text with an ellipsis in the place of each run of borrowed words.
    fn cut_from(&self, text: &str) -> String {
        let is_unspaced = |c: char| language::is_unspaced(c.encode_utf8(&mut [0; 4]));
        let chars: Vec<_> = text.chars().collect();
        let is_letter = |c: &char| !c.is_whitespace() && !is_unspaced(*c);
        let pieces: Vec<String> =
            chars.chunk_by(|a, b| is_letter(a) && is_letter(b)).map(String::from_iter).collect();
        // The words of an unspaced script are pairs of characters.
        let pair_goes = |n: usize| {
            pieces.get(n..n + 2).is_some_and(|pair| {
                pair.iter().all(|it| language::is_unspaced(it)) && self.is_in(&pair.concat())
            })
        };
        let mut kept = String::new();
        for (n, piece) in pieces.iter().enumerate() {
            if !(self.is_in(piece) || pair_goes(n) || n > 0 && pair_goes(n - 1)) {
                kept += piece;
            } else if kept.trim_end().ends_with('…') {
                kept.truncate(kept.trim_end().len());
            } else {
                kept.push('…');
            }
        }
        kept
    }
}

/// Takes the borrowed words and the lost sources from a fact, or dooms it. Returns what is left of its first text.
fn narrow(
    entry: &Entry,
    Addition { sources, payload, .. }: Addition,
    mut borrowed: Borrowed,
    reach: &mut Reach,
    index: &Index,
    transaction: &mut Transaction,
) -> String {
    let (Some(fact), Some(content)) = (&entry.fact, payload.content.as_str()) else { return String::new() };
    let own = || fact.stored.sources.iter().copied();
    let lost = sources.iter().zip(own()).filter(|(_, seq)| reach.loses(entry, *seq, index));
    let without: Vec<_> = lost.map(|(name, _)| name.added).collect();
    let is_emptied = own().any(|seq| {
        reach.erasure.emptied.contains(&seq)
            || index.get(seq).is_some_and(|source| source.text.slots.is_empty())
    });
    let quote = payload.quote.clone().filter(|_| without.is_empty() && !is_emptied);
    // With its message emptied, a fact's text is all that is left to go by.
    borrowed.own.extend(quote.as_deref().into_iter().chain(is_emptied.then_some(content)).flat_map(words));

    let support = reach.support(entry, fact, index);
    if borrowed.is_in(content) && !borrowed.is_kept && !matches!(fact.state.status, Status::Merged(_)) {
        reach.doomed.insert(entry.seq);
        reach.unread.extend(own().filter(|seq| support.contains(seq)));
        return String::new();
    }
    let labels = Labels {
        category: payload.category,
        topic: payload.topic,
        entities: payload.entities,
        triples: payload.triples,
    };
    let before = Narrowed {
        content: content.into(),
        quote: payload.quote,
        conversation: payload.conversation,
        labels,
    };
    let mut after = Narrowed { content: borrowed.cut_from(content), quote, ..before.clone() };
    after.labels.retain(&|label| !borrowed.is_in(label));
    if !without.is_empty() || sources.is_empty() {
        after.conversation = support
            .iter()
            .find_map(|seq| index.get(*seq))
            .and_then(|it| it.conversation.as_deref().map(String::from));
    }
    let text = after.content.clone();
    if after != before || !without.is_empty() {
        reach.narrowed.insert(entry.seq);
        transaction.amend(index, entry.seq, Effect::Narrow { without, payload: Some(Box::new(after)) });
    }
    text
}
