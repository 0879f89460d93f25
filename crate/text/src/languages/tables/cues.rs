//! Cues: the words that say what kind of question is asked, and what kind of statement is made.
//!
//! In a question's cue, `_` joins words and `*` is any ending. A cue in an unspaced script is found anywhere, and its
//! `*` is a few characters of the same clause.

pub struct Cues {
    /// For an unspaced script, `written:read`, in order: words that only look like cues, and other forms of cues.
    pub readings: &'static str,
    /// What a `*` cannot stand for there, because the verb after it has another subject or is a request.
    pub breaks: &'static str,
    /// Words that match a `*` only by chance, as "need" does `*ed`.
    pub false_matches: &'static str,
    /// The question is about what the assistant said,
    pub assistant: &'static str,
    /// about the asker,
    pub asker: &'static str,
    /// about what was said next,
    pub next: &'static str,
    /// about the present,
    pub latest: &'static str,
    /// about how things used to be,
    pub former: &'static str,
    /// about a beginning,
    pub earliest: &'static str,
    /// about a time,
    pub when: &'static str,
    /// or about an amount.
    pub amount: &'static str,
    /// It asks for help rather than for a memory,
    pub advice: &'static str,
    /// unless it also looks back.
    pub recollection: &'static str,
    /// Single terms that belong to the asking rather than to the answer.
    pub frame: &'static str,
    /// What a fact calls the user.
    pub user: &'static str,
    /// Single terms by which speakers talk of themselves,
    pub own: &'static str,
    /// of a taste,
    pub taste: &'static str,
    /// of a need that advice must respect,
    pub need: &'static str,
    /// or count.
    pub numbers: &'static str,
}
