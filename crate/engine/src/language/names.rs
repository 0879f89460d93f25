//! Proper names in a text.

use purrsist_text::languages::{LANGUAGES, entries};

use super::is_unspaced;

/// Counts capitalised words in the middle of a sentence. One after a comma is mostly the person spoken to.
pub fn names(text: &str) -> u8 {
    let (mut count, mut before) = (0u8, "");
    for word in text.split_whitespace() {
        let mut letters = word.trim_start_matches(['"', '“', '(']).chars();
        let is_name =
            letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_alphabetic);
        let inside = before.ends_with(char::is_lowercase) && before.starts_with(char::is_lowercase);
        count = count.saturating_add(u8::from(is_name && inside));
        before = word;
    }
    count
}

/// Replaces a name, where it stands as a word in any letter case, by the first person.
pub fn in_first_person(text: &str, name: &str) -> String {
    // The name's script is all that is known of the text's language.
    let mut languages = LANGUAGES.iter().filter(|language| !language.first_person.is_empty());
    let Some(language) = languages.find(|language| is_unspaced(language.first_person) == is_unspaced(name))
    else {
        return text.to_owned();
    };
    if is_unspaced(name) {
        return text.replace(name, language.first_person);
    }
    let (lower, name) = (text.to_ascii_lowercase(), name.to_ascii_lowercase());
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let (mut changed, mut done) = (String::new(), 0);
    for (at, _) in lower.match_indices(&name) {
        let after = &text[at + name.len()..];
        if at >= done && !text[..at].ends_with(is_letter) && !after.starts_with(is_letter) {
            let owned = language
                .possessive_endings
                .split_ascii_whitespace()
                .find_map(|ending| after.strip_prefix(ending));
            changed += &text[done..at];
            changed += if owned.is_some() { language.first_person_possessive } else { language.first_person };
            done = text.len() - owned.unwrap_or(after).len();
        }
    }
    changed + &text[done..]
}

/// "Ann" for "Ann's".
pub fn without_possessive(word: &str) -> &str {
    entries(|language| language.possessive_endings)
        .find_map(|ending| word.strip_suffix(ending))
        .unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_replaced_only_as_a_whole_word() {
        assert_eq!(
            in_first_person("Is ann's annual trip when Ann said?", "Ann"),
            "Is my annual trip when I said?"
        );
    }

    #[test]
    fn a_greeting_holds_no_name_that_counts() {
        assert_eq!([names("Hi Ann! Thanks, Ann. I agree."), names("We flew to Lisbon with Ann.")], [0, 2]);
    }
}
