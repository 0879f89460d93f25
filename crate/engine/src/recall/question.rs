//! The query, read into what ranking needs: its words, its vectors, and the messages that it is made of.

use itertools::Itertools;
use purrsist_scan::{Vector, VectorRef};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::need::{QueryVectors, Stop};
use super::periods::Periods;
use super::speakers::Speakers;
use super::turn::{EARLIER_MESSAGES, Turn};
use super::words::{Word, push_word, read_words};
use crate::error::{Error, Result};
use crate::ids::{Seq, hash};
use crate::index::vocabulary::is_soft;
use crate::index::{Embedding, Index, Replica};
use crate::jobs::embed::{has_own_vectors, parse_vectors};
use crate::language;
use crate::language::classify::{Classes, Want};
use crate::language::{Intent, Scripts, Traits};
use crate::record::input::{OwnFields, parse_messages};
use crate::record::{Message, Role, content};
use crate::view::View;

const DATE_WEIGHT: f32 = 0.3;
const WEEKDAY_WEIGHT: f32 = 0.5;
/// When a question has only a date, the date must outweigh a chance match on its other words.
const BARE_DATE_WEIGHT: f32 = 2.0;
const FRAME_WEIGHT: f32 = 0.3;
const NAME_WEIGHT: f32 = 0.1;
/// Of a long text, only this many words are used.
const MOST_WORDS: usize = 96;
/// A word of the background is matched with similar words only from this weight on.
const SOFT_WEIGHT: f32 = 0.25;
const MOST_SOFT_WORDS: usize = 24;
const BACKGROUND_TOKENS: usize = 128;
/// How far back the messages of a query are looked for.
const RECENT_RECORDS: usize = 2_000;

/// A question, or the latest messages of a chat. Those are then not recalled themselves.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "ts",
    derive(ts_rs::TS),
    ts(type = "string | AnyMessage | readonly (string | AnyMessage)[]")
)]
pub struct Query(Box<RawValue>);

struct QueryMessage {
    id: Option<String>,
    role: Role,
    text: String,
}

pub struct Question {
    pub intent: Intent,
    pub words: Vec<Word>,
    pub vector: Option<Vector>,
    pub periods: Periods,
    pub speakers: Speakers,
    /// What the turn wants, and its topic.
    pub classes: Classes,
    /// The part of the user's last message that asks.
    pub search_text: String,
    /// What was said around it, and the weight of its vector.
    background: (String, f32),
    messages: Vec<QueryMessage>,
    /// The query was one string, and not a message or a list.
    is_string: bool,
}

impl Question {
    /// Reads the words and the intent, which do not depend on the store.
    fn parse(Query(raw): &Query) -> Result<Self> {
        let messages = parse_messages(raw, "query")?.into_iter().map(QueryMessage::new).collect::<Vec<_>>();
        let spoken: Vec<_> =
            messages.iter().filter(|said| !said.role.instructs() && !said.text.is_empty()).collect();
        let asked = spoken.iter().rposition(|said| said.role == Role::User).or(spoken.len().checked_sub(1));
        let is_string = raw.get().starts_with('"');
        if asked.is_none() && (is_string || messages.is_empty()) {
            return Err(Error::invalid("query: it is empty. To see everything, call `list`."));
        }
        let mut latest = spoken[..asked.map_or(0, |asked| asked + 1)].iter().rev();
        let text = latest.next().map_or("", |said| &said.text);
        let earlier = latest.filter(|said| said.role != Role::Tool).take(EARLIER_MESSAGES);
        let turn = Turn::read(text, &earlier.map(|said| said.text.as_str()).collect::<Vec<_>>());
        let mut words = Vec::new();
        read_words(&turn.text, 1.0, &mut words);
        if words.len() > MOST_WORDS {
            words.drain(MOST_WORDS / 2..words.len() - MOST_WORDS / 2);
        }
        let own = words.len();
        turn.background.iter().for_each(|(text, weight)| read_words(text, *weight, &mut words));
        words.truncate(MOST_WORDS);
        words[own..].iter_mut().for_each(|word| word.is_background = true);
        if words.is_empty() {
            language::words(&turn.text, |word| push_word(word, 1.0, &mut words));
        }
        let background = turn.background.iter().map(|(text, _)| text).join("\n");
        Ok(Self {
            intent: Intent::of(&turn.text),
            words,
            vector: None,
            periods: Periods::default(),
            speakers: Speakers::default(),
            classes: turn.classes,
            search_text: turn.text,
            background: (
                language::truncate(&background, BACKGROUND_TOKENS).to_owned(),
                turn.background_weight,
            ),
            messages,
            is_string,
        })
    }

    /// Reads a query, and hides its own messages from the view.
    pub fn read(query: &Query, view: &mut View) -> Result<Self> {
        let mut question = Self::parse(query)?;
        view.excluded.extend(question.own_records(view.index));
        let today = view.now.day(view.zone);
        let mut mentions = crate::language::dates::mentions(&question.search_text, || today);
        // "On Monday" may be any Monday. So it is still matched as a word, and is ignored as a date when the question
        // has a real one.
        let only_weekdays = mentions.iter().all(|mention| mention.weekless);
        mentions.retain(|mention| only_weekdays || !mention.weekless);
        question.speakers = Speakers::named_in(&question.search_text, view);
        let (mut dating, mut undated) = (Vec::new(), question.search_text.clone());
        for mention in mentions.iter().filter(|_| !only_weekdays) {
            let date = &question.search_text[mention.span.clone()];
            language::words(date, |word| dating.push(word.to_owned()));
            undated = undated.replace(date, " ");
        }
        // In an unspaced script, a date's characters would match other dates and words, so they are dropped.
        let undated = language::fold(&undated);
        question.words.retain(|word| {
            word.is_background || !language::is_unspaced(&word.text) || undated.contains(&word.text)
        });
        // A message seldom spells out its own date or speaker, so those words get little weight. So do words such as
        // "mention", which only frame the question.
        let frames = question.words.iter().filter(|word| Traits::of(&word.text).frame);
        let frames: Vec<_> = frames.map(|word| word.text.clone()).collect();
        for word in &mut question.words {
            let (is_name, is_date) = (question.speakers.is_name(&word.text), dating.contains(&word.text));
            word.weight = word.weight.min(if is_name {
                NAME_WEIGHT
            } else if is_date {
                DATE_WEIGHT
            } else {
                1.0
            });
            let is_frame = frames.iter().any(|frame| word.is_part_of(frame));
            word.weight *= if is_frame { FRAME_WEIGHT } else { 1.0 };
            word.is_topic = !is_name && !is_date && !is_frame;
        }
        let weight = match (only_weekdays, question.has_topic()) {
            (true, _) => WEEKDAY_WEIGHT,
            (_, true) => 1.0,
            (_, false) => BARE_DATE_WEIGHT,
        };
        question.periods = Periods::new(&mentions, weight, today, view.zone);
        view.periods = if only_weekdays { Vec::new() } else { question.periods.over_by(view.now) };
        Ok(question)
    }

    /// Whether it asks about more than who spoke or when.
    pub fn has_topic(&self) -> bool {
        self.words.iter().any(|word| word.is_topic && !word.is_background)
    }

    /// `None` if the model cannot read the question.
    pub fn embedded_text(&self, scripts: Scripts) -> Option<String> {
        scripts.readable(&self.speakers.in_first_person(&self.search_text)).map(String::from)
    }

    fn embedded_background(&self, scripts: Scripts) -> Option<String> {
        scripts.readable(&self.background.0).filter(|text| !text.is_empty()).map(String::from)
    }

    /// The probability that the turn wants any of these.
    pub fn wants(&self, wants: &[Want]) -> f32 {
        wants.iter().map(|want| self.classes[*want]).sum()
    }

    /// From -1 if it surely asks how things were, to 1 if how they are now. A faint chance of either counts as none.
    pub fn presentness(&self) -> f32 {
        let sure = |want: Want| ((self.classes[want] - 0.25) * 2.0).clamp(0.0, 1.0);
        match self.intent {
            Intent { earliest: true, .. } => -1.0,
            // What the assistant said, and what came next, do not change.
            Intent { assistant: true, .. } | Intent { next: true, .. } => 0.0,
            _ => sure(Want::Current) - sure(Want::Former),
        }
    }

    /// The probability that it wants one particular.
    pub fn narrowness(&self) -> f32 {
        self.wants(&[Want::Detail, Want::Current, Want::Former])
    }

    /// The probability that it wants an overview, and not one particular.
    pub fn breadth(&self) -> f32 {
        self.wants(&[Want::Me, Want::Summary, Want::Period, Want::Last])
    }

    /// Whether it asks how things were, so that a later statement must not take an earlier one's place.
    pub fn is_about_the_past(&self, view: &View) -> bool {
        self.intent.earliest
            || self.intent.next
            || self.classes[Want::Former] > 0.5
            || self.periods.begin_before(view.now.day(view.zone))
    }

    /// How many of the question's words a text has.
    pub fn words_in(&self, text: &str) -> usize {
        let mut stems = Vec::new();
        language::words(text, |word| stems.push(language::stem(word).into_owned()));
        self.words.iter().filter(|word| stems.contains(&word.stem)).count()
    }

    fn soft_words(&mut self, scripts: Scripts) -> impl Iterator<Item = &mut Word> {
        self.words
            .iter_mut()
            .filter(move |word| {
                word.is_topic
                    && word.weight >= SOFT_WEIGHT
                    && word.languages.may_have_english()
                    && is_soft(&word.text, scripts)
            })
            .take(MOST_SOFT_WORDS)
    }

    /// The stored copies of the query's own messages. A string matches only the last stored message, and only if that
    /// is a question. Otherwise a search for a stored sentence would not find it.
    fn own_records(&self, index: &Index) -> Vec<Seq> {
        let recent = if self.is_string { 1 } else { RECENT_RECORDS };
        let mut latest: foldhash::HashMap<_, std::collections::VecDeque<Seq>> = foldhash::HashMap::default();
        for entry in index.peek_all().rev().filter(|entry| entry.role.is_some()).take(recent) {
            if entry.text.is_question || !self.is_string {
                latest
                    .entry((entry.text.hash, entry.role.map(Role::as_str)))
                    .or_default()
                    .push_back(entry.seq);
            }
        }
        // If the query has the same text twice, the two latest records with that text are hidden.
        let find = |said: &QueryMessage| {
            let by_id = said.id.as_ref().and_then(|id| Some(index.find(id)?.seq));
            by_id.or_else(|| {
                latest.get_mut(&(hash(said.text.as_bytes()), Some(said.role.as_str())))?.pop_front()
            })
        };
        self.messages.iter().filter_map(find).collect()
    }
}

impl QueryMessage {
    fn new((message, own): (Message, OwnFields)) -> Self {
        Self { id: own.id, role: message.role, text: content::text(&message).trim().to_owned() }
    }
}

/// Stops the command if the host has yet to embed the question: its text, and the words that have no vector.
pub fn ask_for_vectors(
    index: &Index,
    embedder: &Embedding,
    question: &mut Question,
    embedded: QueryVectors,
) -> Result<(), Stop> {
    let search_text = question.embedded_text(embedder.scripts());
    let background = search_text.as_ref().and(question.embedded_background(embedder.scripts()));
    let words =
        question.soft_words(embedder.scripts()).filter(|word| index.vocabulary.vector(&word.text).is_none());
    embedded.ask(
        embedder,
        search_text.into_iter().chain(background).chain(words.map(|word| word.text.clone())).collect(),
        false,
    )
}

/// Gives the question and its words the vectors that the host made for [`ask_for_vectors`].
pub fn attach_vectors(
    replica: &Replica,
    embedder: &Embedding,
    question: &mut Question,
    QueryVectors { texts, data }: QueryVectors,
) -> Result<()> {
    let embedded = texts.unwrap_or_default();
    let Some(model) = embedder.model.as_ref().filter(|_| has_own_vectors(replica, embedder)) else {
        return Ok(());
    };
    let vectors = parse_vectors(data, embedded.len(), model)?;
    let given = |text: &str| embedded.iter().position(|embedded| embedded == text).map(|n| &vectors[n]);
    // A write while the host was embedding can change the text a little, so its vector is taken by position and not
    // by its text.
    question.vector = question.embedded_text(embedder.scripts()).and(vectors.first().cloned());
    let background = question.embedded_background(embedder.scripts()).and_then(|text| given(&text));
    if let Some((own, background)) = question.vector.as_mut().zip(background) {
        *own = own.blend(background, question.background.1);
    }
    for word in question.soft_words(embedder.scripts()) {
        let stored = replica.index.vocabulary.vector(&word.text).map(VectorRef::to_vector);
        word.vector = stored.or_else(|| given(&word.text).cloned());
    }
    Ok(())
}
