//! Words for time, and what each means to the engine's date grammar.
//!
//! Spellings are separated by white space, in lower case, and simplified where the script is Chinese.
//! `two_words` is a phrase. In a script without spaces the longest spelling wins.

use Word::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Day,
    Week,
    Weekend,
    Month,
    Year,
}

/// What a word means to the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// So many units from the present one: "yesterday".
    Near(Unit, i32),
    /// "last", "this", "next".
    Shift(i32),
    /// "past", as in "the past three months".
    Past,
    /// From one to so many units ago: "the other day".
    Lately(Unit, i32),
    /// A length of time.
    Length(Unit),
    /// The same, and a part of one more: the 个半月 of 一个半月.
    Over(Unit),
    /// Years are counted from this one: 民国.
    Era(i32),
    /// What marks a number as a field of a date: the 月 of 5月.
    Label(Unit),
    TimeOfDay,
    MonthName(u32),
    /// A month whose name is also a person's or a verb.
    MonthOrNot(u32),
    /// Days since Monday.
    Weekday(i32),
    /// By its first month, north of the equator.
    Season(u32),
    /// The first number's share, out of so many equal ones: "early" is 0 of 3.
    Part(i32, i32),
    /// The same, after its period.
    PartAfter(i32, i32),
    /// The same, with its unit, so that it can stand alone: 月底.
    PartOf(Unit, i32, i32),
    /// The end of the week, month or year just named: the 末 of 周末.
    End,
    Number(i32),
    /// A numeral that is written digit by digit, with 10 for "ten".
    Numeral(i32),
    /// A numeral that counts no time. It takes in the numerals around it: the 百 of 一百二十.
    Uncounted,
    Ordinal(i32),
    Article,
    /// From the one number to the other.
    Few(i32, i32),
    /// "odd", after a number or a length.
    More,
    Half,
    Ago,
    Hence,
    /// "before" and "after" that follow what they count from.
    Earlier,
    Later,
    Before,
    After,
    Since,
    SinceThen,
    Between,
    From,
    To,
    And,
    In,
    Of,
    /// "of", with the whole before its part.
    Whose,
    The,
    /// What follows is no one date.
    Every,
    /// Shows that the number before it is an amount.
    Counter,
    FutureTense,
    PastTense,
    Sign(char),
    /// Ends a clause, which may have a tense of its own.
    Pause,
    Other,
}

impl Word {
    pub fn is_number(self) -> bool {
        matches!(self, Number(_) | Numeral(_) | Uncounted | Few(..))
    }

    pub fn is_dash(self) -> bool {
        matches!(self, To | Sign('-' | '–' | '—' | '~'))
    }
}

/// Words that are numbered by their place, from 1, and separated by commas.
pub type Series = (fn(i32) -> Word, &'static str);

pub struct DateWords {
    pub words: &'static [(Word, &'static str)],
    pub series: &'static [Series],
}
