//! Whether a later fact can end an earlier one: the check on a model's UPDATE and DELETE.
//!
//! It does not decide that the fact is over. It refuses the verdicts for which the two texts give no
//! ground, because keeping both facts is the cheaper mistake. `bench/facts` measures both mistakes.

use purrsist_text::languages::facts::*;

use super::prompt::USER;
use super::support::{self, share, stems};
use super::wording::{self, Wording};
use crate::language;

/// With a sign of change, facts that share no word are about one thing from this cosine on.
const RELATED_COSINE: f32 = 0.55;

/// A fact, read for comparing.
pub struct Statement<'a> {
    text: &'a str,
    topic: Option<&'a str>,
    wording: Wording,
    stems: Vec<String>,
    /// The stems that say what it is about: no cue, common verb, number or reason.
    core: Vec<String>,
    names: Vec<String>,
    /// The "phone number" of "User's phone number is…".
    head: Option<Wording>,
}

impl<'a> Statement<'a> {
    pub fn new(text: &'a str, topic: Option<&'a str>) -> Self {
        let wording = Wording::of(&super::dates::undated(text));
        let main = wording.before(&REASON).filter(|main| !stems(&main.0).is_empty());
        let bare = main.unwrap_or_else(|| wording.clone()).without(&[POSSESSIVE, USER_UNSPACED, FILLER]);
        let bare = bare.without(&[NEGATION, ENDING, DISLIKE, REPLACING, CHANGE, ADDING, NUMBERS]);
        let mut core = stems(&bare.without(&VERBS_OF_MANY).without(&VERBS_OF_FEW).0);
        core.retain(|stem| !stem.starts_with(|c: char| c.is_ascii_digit()));
        let owned = wording.find(&POSSESSIVE).filter(|found| stems(&wording.0[..found.start]).is_empty());
        let head = owned.and_then(|_| wording.after(&POSSESSIVE)?.before(&COPULA));
        let mut names = wording::names(text);
        names.retain(|name| core.contains(name));
        Self { text, topic, stems: stems(&wording.0), core, names, head, wording }
    }

    fn has(&self, cues: &Cues) -> bool {
        self.wording.has(cues)
    }

    /// The words for the person that it is about. None for the user.
    fn subject(&self, speaker: &[String]) -> Vec<String> {
        let named = wording::leading_name(self.text).filter(|name| !speaker.contains(name));
        let owned = self.wording.opens_with(&POSSESSIVE)
            || wording::phrases(&THE_USERS)
                .any(|opening| self.wording.0.starts_with(&format!(" {opening} ")));
        let start = self.text.split_whitespace().skip(1).take(4);
        let other = self.wording.after(&POSSESSIVE).filter(|_| owned).and_then(|rest| {
            let found =
                rest.find(&OTHERS).filter(|found| rest.0[..found.start].split_whitespace().count() < 2)?;
            Some(stems(&rest.0[found]))
        });
        let Some(mut subject) = other else { return named.into_iter().collect() };
        // "User's sister Ann" and "User's boss is Ann" are about Ann. "User's son loves Lego" is not about Lego.
        let is_link = |word: &&str| !word.starts_with(char::is_uppercase) || word.starts_with(USER);
        let links = start.clone().take_while(is_link).filter(|word| !Wording::of(word).has(&COPULA));
        if links.filter(|word| !stems(word).is_empty()).count() < 2 {
            subject.extend(start.filter(|word| !is_link(word)).flat_map(stems));
        }
        subject
    }

    /// "User's car is ten years old" gives no age of the user's.
    fn is_in(&self, cues: &Cues) -> bool {
        let is_own = |head: &Wording| {
            head.has(&OTHERS)
                || wording::each(&IS).any(|is| Wording::of(&format!("{}{is}", head.0)).has(cues))
        };
        self.has(cues) && self.head.as_ref().is_none_or(is_own)
    }

    pub fn touches(&self, area: &Area) -> bool {
        [area.states, area.hints, area.ends].iter().any(|cues| self.has(cues))
    }

    /// Whether the other says all that this does.
    pub fn adds_nothing_to(&self, other: &Self, least_share: f32) -> bool {
        let numbers = other.wording.numbers();
        self.wording.is_negative() == other.wording.is_negative()
            && share(&self.stems, &other.stems) >= least_share
            && self.names.iter().all(|name| other.stems.contains(name))
            && self.wording.numbers().iter().all(|number| numbers.contains(number))
            && (!self.has(&OTHERS) || other.has(&OTHERS))
            && (!other.wording.after(&POSSESSIVE).is_some_and(|rest| rest.opens_with(&OTHERS))
                || self.has(&OTHERS))
    }
}

/// A later fact, with what the user said to give it.
pub struct LaterFact<'a> {
    pub fact: Statement<'a>,
    /// The fact and the clauses that support it.
    said: Wording,
    speaker: Vec<String>,
    /// Its message gives orders to the memory.
    is_order: bool,
}

impl<'a> LaterFact<'a> {
    pub fn new(fact: Statement<'a>, message: &str, speaker: &str) -> Self {
        let (mut said, mut is_order) = (fact.text.to_owned(), false);
        for sentence in language::sentences(message) {
            let wording = Wording::of(&message[sentence.clone()]);
            is_order |= wording.after(&ORDER).is_some_and(|rest| rest.has(&MACHINERY))
                || (wording::each(&ORDER).any(|cue| language::is_unspaced(cue) && wording.has_cue(cue))
                    && wording.has(&MACHINERY));
            for clause in wording::clauses(message, sentence) {
                let own = stems(&message[clause.clone()]);
                if share(&fact.stems, &own) >= 0.3 || (own.len() == 1 && wording.has(&CHANGE)) {
                    said = said + " . " + &message[clause];
                }
            }
        }
        Self { fact, said: Wording::of(&said), speaker: stems(speaker), is_order }
    }

    fn tells_of_change(&self) -> bool {
        [CHANGE, REPLACING, ENDING].iter().any(|cues| self.said.has(cues))
    }

    /// The checks that apply even with light safeguards: the fact says something new, is about the same person, and
    /// does not come from an order to the memory.
    pub fn concerns(&self, old: &Statement) -> bool {
        let new = &self.fact;
        let (of_old, of_new) = (old.subject(&self.speaker), new.subject(&self.speaker));
        let mentions =
            |fact: &Statement, subject: &[String]| subject.is_empty() || share(subject, &fact.stems) > 0.0;
        !self.is_order && mentions(new, &of_old) && mentions(old, &of_new) && !new.adds_nothing_to(old, 1.0)
    }

    /// Whether the texts themselves show a conflict.
    pub fn conflicts_with(&self, old: &Statement, cosine: Option<f32>) -> bool {
        let new = &self.fact;
        // A hedge governs what follows it: "I moved here because I wanted sun" has none.
        let hedged = self.said.before(&HEDGE).is_some_and(|sure| {
            new.has(&HEDGE) && share(&new.core, &stems(&sure.0)) < 0.5
                || self.said.after(&HEDGE).is_some_and(|rest| share(&new.core, &stems(&rest.0)) > 0.5)
        });
        let same_event =
            wording::each(&HISTORY).any(|cue| old.wording.has_cue(cue) && new.wording.has_cue(cue));
        (!hedged || old.has(&HEDGE))
            && (!old.has(&HISTORY) || same_event || AREAS.iter().any(|area| old.has(&area.states)))
            && self.touches_every_part(old)
            && (self.ends_in_area(old) || self.reverses(old) || self.replaces(old, cosine))
    }

    /// Closing "lives in Lyon and keeps bees" for a move would lose the bees.
    fn touches_every_part(&self, old: &Statement) -> bool {
        let new = &self.fact;
        let mut marked = super::dates::undated(old.text);
        for conjunction in wording::phrases(&CONJUNCTIONS) {
            marked = marked.replace(&conjunction, ";");
        }
        let parts = wording::clauses(&marked, 0..marked.len());
        parts.len() == 1
            || parts.into_iter().all(|range| {
                // "Portland, Oregon" and "Marks and Spencer" are one value, unless the later fact denies a half.
                let text = marked[range.clone()].trim();
                let continues = range.start > 0 && text.starts_with(char::is_uppercase);
                let part = Statement::new(text, None);
                (continues && !new.wording.is_negative() && !VERBS_OF_MANY.iter().any(|verb| old.has(verb)))
                    || part.core.is_empty()
                    || share(&part.core, &new.stems) > 0.0
                    || AREAS.iter().any(|area| part.touches(area) && new.touches(area))
            })
    }

    fn ends_in_area(&self, old: &Statement) -> bool {
        let new = &self.fact;
        let names_agree = new.names.is_empty() || share(&new.names, &old.stems) > 0.0;
        let is_only_denial = new.wording.before(&NEGATION).is_some_and(|before| stems(&before.0).len() < 2);
        let adds = self.said.has(&ADDING) && (!self.tells_of_change() || new.has(&ANOTHER));
        !old.has(&HEDGE)
            && !old.has(&NEGATION)
            && AREAS.iter().filter(|area| old.is_in(&area.states)).any(|area| {
                let hinted = new.is_in(&area.hints) && self.tells_of_change() && !new.wording.is_negative();
                let rival = area.single && new.is_in(&area.states) && !is_only_denial;
                ((rival || (hinted && !new.has(&OTHERS)) || hinted && !area.single) && !adds)
                    || (new.is_in(&area.ends) && names_agree)
            })
    }

    /// One says yes and the other no, of the same thing.
    fn reverses(&self, old: &Statement) -> bool {
        let new = &self.fact;
        let verbs = |fact: &Statement| VERBS_OF_MANY.iter().chain(&VERBS_OF_FEW).any(|verb| fact.has(verb));
        let verbs_agree = self.shares_verb(old, &VERBS_OF_MANY)
            || self.shares_verb(old, &VERBS_OF_FEW)
            || (!verbs(old) && !new.has(&TASTE))
            || (!verbs(new)
                && new.wording.is_negative()
                && (!old.has(&TASTE) || share(&old.core, &new.stems) == 1.0));
        new.wording.is_negative() != old.wording.is_negative()
            && verbs_agree
            && (share(&new.core, &old.stems) == 1.0
                || share(&old.core, &new.stems) > 0.5
                || (old.core.is_empty() && verbs(new)))
    }

    fn shares_verb(&self, old: &Statement, verbs: &[Cues]) -> bool {
        verbs.iter().any(|verb| old.has(verb) && self.fact.has(verb))
    }

    /// The same thing has another value.
    fn replaces(&self, old: &Statement, cosine: Option<f32>) -> bool {
        let new = &self.fact;
        let instead = self.said.has(&REPLACING);
        if self.said.has(&ADDING) && !instead {
            return false;
        }
        let changed = self.tells_of_change();
        let same_sign = new.wording.is_negative() == old.wording.is_negative();
        let (numbers, old_numbers) = (new.wording.numbers(), old.wording.numbers());
        let renumbered = !numbers.is_empty() && !old_numbers.is_empty() && numbers != old_numbers;
        let renamed = !new.names.is_empty() && !old.names.is_empty();
        let same_frame = share(&old.core, &new.stems) > 0.5;
        let of_many = old.has(&HAVING) || VERBS_OF_MANY.iter().any(|verb| old.has(verb));
        // "Favourite film" is not "favourite colour".
        let is_alike = self.shares_verb(old, &VERBS_OF_FEW) && (old.head.is_none() || new.head.is_none());

        let same_head = old.head.as_ref().is_some_and(|head| {
            let own = |head: &Wording| stems(&head.clone().without(&[CHANGE]).0);
            share(&own(head), &new.stems) == 1.0
                && new.head.as_ref().is_none_or(|other| own(other) == own(head))
                && if head.has(&OTHERS) { changed && renamed } else { changed || renamed || renumbered }
        });
        let says_more = same_sign && share(&old.stems, &new.stems) == 1.0;
        let dropped = self.said.after(&INSTEAD_OF).map(|rest| stems(&rest.0)).unwrap_or_default();
        let names_the_old = instead
            && (share(&old.core, &dropped) >= 0.5
                || same_frame
                || share(&old.names, &stems(&self.said.0)) > 0.5);
        // Vectors of an English model put any two Chinese sentences close together.
        let is_close = cosine.is_some_and(|cosine| cosine >= RELATED_COSINE)
            && !new.core.iter().any(|stem| language::is_unspaced(stem))
            && share(&old.stems, &new.stems) == 0.0;
        let same_topic = old.topic.zip(new.topic).is_some_and(|(a, b)| support::same_words(a, b));
        let is_elsewhere = AREAS.iter().any(|area| old.is_in(&area.states) != new.touches(area));
        let is_related = (same_topic || is_close || is_alike) && !is_elsewhere;

        same_head
            || says_more
            || (names_the_old && !is_elsewhere)
            || (same_sign && same_frame && (renumbered || (changed && !is_elsewhere && !old.has(&TASTE))))
            || (same_sign && share(&old.core, &new.stems) >= 0.5 && self.shares_verb(old, &[PREFERRING]))
            || (is_related && changed && !new.wording.is_negative() && (instead || !of_many))
    }
}
