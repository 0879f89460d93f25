//! Cues: closed sets of words that say who is asked about, and whether a time or an amount is wanted. What else a
//! sentence means is left to the classifiers.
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
    /// about a beginning,
    pub earliest: &'static str,
    /// about a time,
    pub when: &'static str,
    /// or about an amount.
    pub amount: &'static str,
    /// Single terms that belong to the asking rather than to the answer.
    pub frame: &'static str,
    /// What a fact calls the user.
    pub user: &'static str,
    /// Single terms by which speakers talk of themselves,
    pub own: &'static str,
    /// or count.
    pub numbers: &'static str,
}
