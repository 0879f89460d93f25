//! The query, read into what ranking needs: its words, its vectors, and the messages that it is made of.

use serde::Deserialize;
use serde_json::Map;
use serde_json::value::RawValue;

use crate::commands::add::{MessageInput, parse_messages};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::ids::{Seq, hash};
use crate::index::Index;
use crate::index::vector::Vector;
use crate::index::vocabulary::is_soft;
use crate::jobs::embed::parse_vectors;
use crate::record::{Role, content};
use crate::text;

/// A message with fewer words of its own, such as "and the second one?", leans on the one before.
const SELF_CONTAINED_WORDS: usize = 3;
const EARLIER_WEIGHT: f32 = 0.4;
/// A pasted page is no question. Its two ends say what it is about, and where the question is.
const MOST_WORDS: usize = 96;
const MOST_SOFT_WORDS: usize = 24;
/// How far back the messages of a query are looked for.
const RECENT_RECORDS: usize = 2_000;

/// A question, or the latest messages of a chat. Those are then not recalled themselves.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "ts",
    derive(ts_rs::TS),
    ts(type = "string | MessageInput | readonly (string | MessageInput)[]")
)]
pub struct Query(Box<RawValue>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QueryArgs<T> {
    pub query: Query,
    pub options: Option<T>,
    /// The texts whose vectors are the command's data.
    #[serde(default)]
    pub embedded: Vec<String>,
}

pub struct Word {
    pub text: String,
    pub stem: String,
    pub weight: f32,
    pub vector: Option<Vector>,
}

struct Said {
    id: Option<String>,
    role: Role,
    text: String,
}

pub struct Question {
    pub text: String,
    pub words: Vec<Word>,
    pub vector: Option<Vector>,
    /// The text that `vector` is of.
    gist: String,
    messages: Vec<Said>,
    is_bare: bool,
}

impl Question {
    fn parse(Query(raw): &Query) -> Result<Self> {
        let messages =
            parse_messages(raw, "query")?.into_iter().map(Said::new).collect::<Result<Vec<_>>>()?;
        let spoken: Vec<_> =
            messages.iter().filter(|said| !said.role.instructs() && !said.text.is_empty()).collect();
        let asked = spoken.iter().rposition(|said| said.role == Role::User).or(spoken.len().checked_sub(1));
        let is_bare = raw.get().starts_with('"');
        if asked.is_none() && (is_bare || messages.is_empty()) {
            return Err(Error::invalid("query: it is empty. To see everything, call `list`."));
        }
        let text = asked.map_or(String::new(), |asked| spoken[asked].text.clone());
        let (mut words, mut gist) = (Vec::new(), ends(&text));
        read_words(&gist, 1.0, &mut words);
        if let (Some(asked @ 1..), true) = (asked, words.len() < SELF_CONTAINED_WORDS) {
            let earlier = text::truncate(&spoken[asked - 1].text, 64);
            read_words(earlier, EARLIER_WEIGHT, &mut words);
            gist = format!("{earlier}\n{gist}");
        }
        if words.is_empty() {
            text::words(&gist, |word| push_word(word, 1.0, &mut words));
        }
        if words.len() > MOST_WORDS {
            words.drain(MOST_WORDS / 2..words.len() - MOST_WORDS / 2);
        }
        Ok(Self { text, words, vector: None, gist, messages, is_bare })
    }

    fn soft_words(&mut self) -> impl Iterator<Item = &mut Word> {
        self.words.iter_mut().filter(|word| is_soft(&word.text)).take(MOST_SOFT_WORDS)
    }

    /// The stored copies of the query's own messages. A bare string counts only when it is a
    /// question and the last thing said: searching for a stored sentence should find it.
    pub fn own_records(&self, index: &Index) -> Vec<Seq> {
        let recent = if self.is_bare { 1 } else { RECENT_RECORDS };
        let mut latest = foldhash::HashMap::default();
        for entry in index.entries().rev().filter(|entry| entry.role.is_some()).take(recent) {
            if entry.text.is_question || !self.is_bare {
                latest.entry((entry.text.hash, entry.role.map(Role::as_str))).or_insert(entry.seq);
            }
        }
        let find = |said: &Said| {
            let by_id = said.id.as_ref().and_then(|id| Some(index.find(id)?.seq));
            by_id.or_else(|| latest.get(&(hash(said.text.as_bytes()), Some(said.role.as_str()))).copied())
        };
        self.messages.iter().filter_map(find).collect()
    }
}

impl Said {
    fn new(input: MessageInput) -> Result<Self> {
        let (content, extras) = (input.content.or(input.parts).unwrap_or("".into()), Map::new());
        content::check(&content, &extras).map_err(|error| error.at("query"))?;
        let text = content::text(&content, &extras).trim().to_owned();
        Ok(Self { id: input.id, role: input.role.unwrap_or(Role::User), text })
    }
}

fn ends(text: &str) -> String {
    match text::passages(text).as_slice() {
        [first, _, .., last] => format!("{}\n{}", &text[first.clone()], &text[last.clone()]),
        _ => text.to_owned(),
    }
}

fn read_words(text: &str, weight: f32, words: &mut Vec<Word>) {
    text::words(text, |word| {
        if !text::is_stop(word) {
            push_word(word, weight, words);
        }
    });
}

fn push_word(word: &str, weight: f32, words: &mut Vec<Word>) {
    let stem = text::stem(word);
    if !words.iter().any(|known| known.stem == stem) {
        words.push(Word { text: word.to_owned(), stem: stem.into_owned(), weight, vector: None });
    }
}

impl Engine {
    /// What the host should embed for a query: its gist, and the words that have no vector yet.
    pub(crate) fn query_texts(&self, args: QueryArgs<()>) -> Result<Vec<String>> {
        let mut question = Question::parse(&args.query)?;
        let gist = question.gist.clone();
        let words = question.soft_words().filter(|word| self.index.vocabulary.vector(&word.text).is_none());
        Ok(std::iter::once(gist).chain(words.map(|word| word.text.clone())).collect())
    }

    pub(super) fn question(&self, query: &Query, embedded: &[String], data: &[u8]) -> Result<Question> {
        let mut question = Question::parse(query)?;
        let Some(model) = self.model.as_ref().filter(|_| self.has_own_vectors()) else { return Ok(question) };
        let vectors = parse_vectors(data, embedded.len(), model)?;
        let given = |text: &str| embedded.iter().position(|embedded| embedded == text).map(|n| &vectors[n]);
        question.vector = given(&question.gist).cloned();
        for word in question.soft_words() {
            word.vector = self.index.vocabulary.vector(&word.text).or_else(|| given(&word.text)).cloned();
        }
        Ok(question)
    }
}
