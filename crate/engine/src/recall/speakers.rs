//! Matching by person: the speakers whom a question names.

use std::rc::Rc;

use crate::index::entry::Entry;
use crate::language;
use crate::view::View;

/// The signal for any speaker but the first one named, who is usually whom the question is about.
const LATER_NAMED: f32 = 0.6;

struct NamedSpeaker {
    speaker: Rc<str>,
    /// The terms of the name, and where the first of them stands among the question's.
    terms: Vec<String>,
    position: usize,
}

/// In the order of naming.
#[derive(Default)]
pub struct Speakers(Vec<NamedSpeaker>);

fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    language::words(text, |term| terms.extend((!language::is_stop(term)).then(|| term.to_owned())));
    terms
}

impl Speakers {
    pub fn named_in(question: &str, view: &View) -> Self {
        let (asked, mut named) = (terms(question), Vec::new());
        let position = |terms: &[String]| {
            // One character of a Chinese name is no name.
            asked
                .iter()
                .position(|term| terms.contains(term) && (term.chars().count() > 1 || terms.len() == 1))
        };
        let mut sought = view.index.speakers.clone();
        sought.retain(|speaker| position(&terms(speaker)).is_some());
        let mut shows = view.sieve();
        for seq in view.index.seqs() {
            if sought.is_empty() {
                break;
            }
            let speaker = view.index.entries.label(seq).and_then(|label| label.speaker.as_ref());
            if let Some(speaker) = speaker.filter(|name| sought.contains(*name) && shows(&seq)) {
                sought.remove(speaker);
                let terms = terms(speaker);
                named.extend(position(&terms).map(|position| NamedSpeaker {
                    speaker: speaker.clone(),
                    terms,
                    position,
                }));
            }
        }
        named.sort_by_cached_key(|named| named.position);
        Self(named)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_name(&self, term: &str) -> bool {
        self.0.iter().any(|named| named.terms.iter().any(|part| part == term))
    }

    /// The question as the first-named speaker would put it, which is nearer to what they said: people
    /// say "I", and only others say their name.
    pub fn in_first_person(&self, question: &str) -> String {
        let Some(NamedSpeaker { speaker, .. }) = self.0.first() else { return question.to_owned() };
        let names = std::iter::once(&**speaker).chain(speaker.split_whitespace());
        names.fold(question.to_owned(), |question, name| language::in_first_person(&question, name))
    }

    pub fn speaker_signal(&self, entry: &Entry) -> f32 {
        match self.0.iter().find(|named| Some(&named.speaker) == entry.speaker.as_ref()) {
            Some(named) if named.position == self.0[0].position => 1.0,
            Some(_) => LATER_NAMED,
            None => 0.0,
        }
    }
}
