//! The numbers in a wording, however they are written: 35, "thirty-five", 三十五.

use purrsist_text::languages::facts::{LARGER_NUMBERS, NUMBERS, SCALES, TWO};

use super::wording::{Wording, each};

/// A number as far as it has been read: its thousands, its tens and hundreds, and what is not multiplied yet.
type Parts = [u32; 3];

fn value_of(word: &str) -> Option<u32> {
    let place = |list: &str| list.split_ascii_whitespace().position(|known| known == word);
    let small =
        NUMBERS.iter().find_map(|list| place(list)).or(each(&TWO).any(|two| two == word).then_some(2));
    let value = small.or(LARGER_NUMBERS
        .iter()
        .find_map(|list| place(list))
        .map(|n| if n < 7 { 13 + n } else { (n - 5) * 10 }))?;
    Some(value as u32)
}

fn scaled([thousands, hundreds, ones]: Parts, word: &str) -> Option<Parts> {
    let has_word = |list: &&str| list.split_ascii_whitespace().any(|known| known == word);
    let power = SCALES.iter().find_map(|scales| scales.iter().position(has_word))?;
    let scale = 10_u32.pow(power as u32 + 1);
    // 十五 and "a hundred" name no count. Alone, the others are as often something else: vitamin K, 万一.
    let ones = ones.max(u32::from(hundreds == 0 && (power == 0 || word.len() > 3)));
    let grown = |sum: u32, count: u32| sum.saturating_add(count.saturating_mul(scale));
    Some(match scale {
        ..1_000 => [thousands, grown(hundreds, ones), 0],
        _ => [grown(thousands, hundreds.saturating_add(ones)), 0, 0],
    })
}

impl Wording {
    /// Its runs of digits, and in digits the numbers that it spells.
    pub fn numbers(&self) -> Vec<String> {
        let mut found: Vec<_> = self.counts().into_iter().map(|count| count.0).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The same, each with the start of what follows it. That is mostly what it counts.
    pub fn counts(&self) -> Vec<(String, Option<&str>)> {
        let (mut found, mut parts, mut rest) = (Vec::new(), Parts::default(), self.0.trim_start());
        let mut end = |parts: Parts, next, digits: Option<&str>| {
            // "One" is as often an article or a pronoun.
            let sum = parts.into_iter().fold(0, u32::saturating_add);
            found.extend((sum > 1).then(|| (sum.to_string(), Some(next))));
            found.extend(digits.map(|digits| (digits.to_owned(), None)));
        };
        while let Some(first) = rest.chars().next() {
            let is_alike =
                |c: char| c.is_ascii_alphanumeric() && c.is_ascii_digit() == first.is_ascii_digit();
            let length = if is_alike(first) { rest.find(|c| !is_alike(c)) } else { None };
            let (word, after) = rest.split_at(length.unwrap_or(first.len_utf8()));
            rest = after.trim_start();
            if let Some(larger) = scaled(parts, word) {
                parts = larger;
            } else if let Some(value) = value_of(word) {
                // "Twenty five" is one number, and "two three" is two.
                if parts[2] > 0 && (parts[2] < 20 || !parts[2].is_multiple_of(10)) {
                    end(std::mem::take(&mut parts), "", None);
                }
                parts[2] = parts[2].saturating_add(value);
            } else {
                end(std::mem::take(&mut parts), word, first.is_ascii_digit().then_some(word));
                parts[2] = word.parse().unwrap_or(0);
            }
            // In a script without spaces, one stands for a comma.
            if !word.is_ascii() && after.starts_with(' ') {
                end(std::mem::take(&mut parts), "", None);
            }
        }
        end(parts, "", None);
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_the_same_in_digits_and_in_words() {
        for (text, wanted) in [
            ("twenty-five students and one teacher", "25"),
            ("two hundred fifty thousand, or a million", "1000000 250000"),
            ("85k, and vitamin K", "85 85000"),
            ("two three, 007", "007 2 3 7"),
            ("我今年三十五岁，十二月", "12 35"),
            ("三万五千，两百零五，3万", "205 3 30000 35000"),
            ("千万别，百度", ""),
            ("4294967295 million", "4294967295"),
        ] {
            assert_eq!(Wording::of(text).numbers().join(" "), wanted, "{text}");
        }
    }
}
