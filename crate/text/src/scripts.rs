//! Scripts, and the part of a text that a model can read.
//!
//! A model gives any text a vector. For a script that it never learned, all such vectors are alike, so they would
//! only drown the keywords.

use std::borrow::Cow;

use super::words::is_han;

/// A set of scripts. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scripts {
    /// A bit for each of `NAMES` that is not in the set.
    pub missing: u16,
}

/// About how many letters of an alphabet one character of each script is worth.
const WORTH: [usize; 11] = [1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 1];

impl Scripts {
    pub const NAMES: [&str; 11] = [
        "latin",
        "greek",
        "cyrillic",
        "arabic",
        "hebrew",
        "devanagari",
        "thai",
        "hangul",
        "kana",
        "han",
        "other",
    ];

    /// The error is the first name that is no script's.
    pub fn named(names: &[String]) -> Result<Self, &str> {
        let mut missing = (1 << Self::NAMES.len()) - 1;
        for name in names {
            missing &= !(1 << Self::NAMES.iter().position(|known| known == name).ok_or(name.as_str())?);
        }
        Ok(Self { missing })
    }

    /// Digits, signs and emoji belong to every set.
    pub fn has(self, c: char) -> bool {
        script(c).is_none_or(|script| self.missing >> script & 1 == 0)
    }

    pub fn has_all(self, text: &str) -> bool {
        self.missing == 0 || text.chars().all(|c| self.has(c))
    }

    /// The text without the letters of other scripts. `None` if those letters are half of its content or more.
    pub fn readable(self, text: &str) -> Option<Cow<'_, str>> {
        if self.has_all(text) {
            return Some(Cow::Borrowed(text));
        }
        let (mut kept, mut worth) = (String::new(), [0, 0]);
        for c in text.chars() {
            let is_known = self.has(c);
            worth[usize::from(is_known)] += script(c).map_or(0, |script| WORTH[script]);
            if is_known {
                kept.push(c);
            } else if !kept.ends_with(' ') {
                kept.push(' ');
            }
        }
        (worth[1] > worth[0]).then_some(Cow::Owned(kept))
    }
}

/// A letter's position in `NAMES`.
fn script(c: char) -> Option<usize> {
    c.is_alphabetic().then(|| match c {
        // With the letter-like symbols, ligatures, full-width and mathematical letters.
        '\0'..='\u{36f}' | '\u{1d00}'..='\u{1eff}' | '\u{2000}'..='\u{2bff}' => 0,
        '\u{fb00}'..='\u{fb06}' | '\u{ff21}'..='\u{ff5a}' | '\u{1d400}'..='\u{1f1ff}' => 0,
        '\u{370}'..='\u{3ff}' | '\u{1f00}'..='\u{1fff}' => 1,
        '\u{400}'..='\u{52f}' => 2,
        '\u{600}'..='\u{6ff}' | '\u{750}'..='\u{77f}' | '\u{fb50}'..='\u{fdff}' | '\u{fe70}'..='\u{feff}' => {
            3
        }
        '\u{590}'..='\u{5ff}' => 4,
        '\u{900}'..='\u{97f}' => 5,
        '\u{e00}'..='\u{e7f}' => 6,
        '\u{1100}'..='\u{11ff}' | '\u{3130}'..='\u{318f}' | '\u{ac00}'..='\u{d7a3}' => 7,
        '\u{3040}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => 8,
        _ if is_han(c) => 9,
        _ => 10,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scripts(names: &str) -> Scripts {
        Scripts::named(&names.split(' ').map(String::from).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn a_model_reads_what_is_mostly_in_its_scripts() {
        let latin = scripts("latin");
        for whole in ["Café at 5 €! 🐈", "27. Kg2", "ＡＢＣ", "42"] {
            assert_eq!(latin.readable(whole).unwrap(), whole);
        }
        assert_eq!(latin.readable("We had dinner at 海底捞 tonight").unwrap(), "We had dinner at  tonight");
        for foreign in ["我昨天买了一台 Kindle", "Я живу в Москве", "ねこ", "고양이", "แมว"]
        {
            assert_eq!(latin.readable(foreign), None);
            assert_eq!(Scripts::default().readable(foreign).unwrap(), foreign);
        }
        assert!(scripts("han latin").has_all("我的 cat") && !scripts("han latin").has_all("猫が"));
    }

    #[test]
    fn an_unknown_script_is_named() {
        assert_eq!(Scripts::named(&["han".into(), "klingon".into()]), Err("klingon"));
    }
}
