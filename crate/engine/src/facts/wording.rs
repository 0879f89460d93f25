//! Finds the words of a closed set, such as numerals, in a text.

use purrsist_text::languages::facts::Cues;

use crate::language;

pub fn each(cues: &Cues) -> impl Iterator<Item = &'static str> {
    cues.iter().flat_map(|list| list.split_ascii_whitespace())
}

/// The same, with a space for each `_`.
pub fn phrases(cues: &Cues) -> impl Iterator<Item = String> {
    each(cues).map(|cue| cue.replace('_', " "))
}

/// A text, folded, with a space on each side of every word.
pub struct Wording(pub String);

impl Wording {
    pub fn of(text: &str) -> Self {
        let mut spaced = String::from(" ");
        for c in text.chars().map(language::fold_char).chain([' ']) {
            let c = if c == '’' { '\'' } else { c };
            if c.is_alphanumeric() || c == '\'' {
                spaced.push(c);
            } else if !spaced.ends_with(' ') {
                spaced.push(' ');
            }
        }
        Self(spaced)
    }

    pub fn has(&self, cues: &Cues) -> bool {
        each(cues).any(|cue| match language::is_unspaced(cue) {
            true => self.0.contains(cue),
            false => self.0.split(' ').any(|word| word == cue),
        })
    }
}
