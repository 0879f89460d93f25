//! Quantities in a script without spaces, where nothing shows the end of a number or of its unit.

use std::ops::Range;

use purrsist_text::languages::{LANGUAGES, Numerals};

use super::fold_char;

/// A number with its unit.
pub struct Quantity {
    pub span: Range<usize>,
    /// In digits and in numerals, as far as it can be written both ways.
    pub spellings: Vec<String>,
}

/// The quantities such as 30加仑 and 三十加仑, in order.
pub fn quantities(text: &str) -> Vec<Quantity> {
    let numerals = LANGUAGES.iter().filter_map(|language| language.numerals.as_ref());
    numerals.flat_map(|numerals| written_in(numerals, text)).collect()
}

fn written_in(numerals: &Numerals, text: &str) -> Vec<Quantity> {
    let Numerals { one_to_ten, two_before_unit, others, units } = *numerals;
    let (mut found, mut number, mut start) = (Vec::new(), String::new(), 0);
    for (at, raw) in text.char_indices() {
        let c = fold_char(raw);
        let ahead = || text[at..].chars().take(2).map(fold_char).collect::<String>();
        let unit =
            units.split_ascii_whitespace().find(|unit| !number.is_empty() && ahead().starts_with(unit));
        // "One" is as often an article, or a part of a word.
        if let Some(unit) = unit.filter(|_| number != one_to_ten[0]) {
            let length: usize = text[at..].chars().take(unit.chars().count()).map(char::len_utf8).sum();
            let mut forms =
                (1..100).map(|value| spellings(value, numerals)).find(|forms| forms.contains(&number));
            if number.is_ascii() {
                forms.get_or_insert_with(|| vec![number.clone()]);
            }
            found.extend(forms.map(|forms| Quantity {
                span: start..at + length,
                spellings: forms.into_iter().map(|form| form + unit).collect(),
            }));
        }
        let is_numeral = one_to_ten.iter().chain([&two_before_unit, &others]).any(|list| list.contains(c));
        if unit.is_none() && (is_numeral || c.is_ascii_digit() || c == '.' && !number.is_empty()) {
            start = if number.is_empty() { at } else { start };
            number.push(c);
        } else if raw != ' ' || text[at + 1..].starts_with(char::is_numeric) || !number.is_ascii() {
            number.clear();
        }
    }
    found
}

fn spellings(number: usize, numerals: &Numerals) -> Vec<String> {
    let numeral = |digit: usize| digit.checked_sub(1).map_or("", |digit| numerals.one_to_ten[digit]);
    let (tens, ones) = (number / 10, number % 10);
    let spelled = [numeral(if tens > 1 { tens } else { 0 }), numeral(tens.min(1) * 10), numeral(ones)];
    let mut forms = vec![number.to_string(), spelled.concat()];
    forms.extend((number == 2).then(|| numerals.two_before_unit.to_owned()));
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantity_is_spelled_in_digits_and_in_numerals() {
        let text = "那個３０加侖的缸，两公斤，十五 ，1.5 升，一克拉，一百二十米，十分好";
        let found = quantities(text);
        let found: Vec<_> = found.iter().map(|it| (&text[it.span.clone()], it.spellings.join(" "))).collect();
        let wanted =
            [("３０加侖", "30加仑 三十加仑"), ("两公斤", "2公斤 二公斤 两公斤"), ("1.5 升", "1.5升")];
        assert_eq!(found, wanted.map(|(said, spellings)| (said, spellings.to_owned())));
    }
}
