//! Looks up related words, for a language that the default model cannot read and so cannot match by word vectors.

use super::languages::LANGUAGES;

fn lines() -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().flat_map(|language| language.thesaurus.lines())
}

/// A word of a text, and the words that may stand for it.
pub struct ThesaurusEntry {
    pub word: &'static str,
    pub synonyms: Vec<&'static str>,
    pub narrower: Vec<&'static str>,
}

/// The known words of a folded text. One that is only part of a longer one is left out.
pub fn thesaurus_entries(folded: &str) -> Vec<ThesaurusEntry> {
    let mut found: Vec<ThesaurusEntry> = Vec::new();
    for line in lines().filter(|_| !folded.is_ascii()) {
        let (same, narrower) = line.split_once(':').unwrap_or((line, ""));
        let list = |words: &'static str| words.split_ascii_whitespace();
        for word in list(same).filter(|word| folded.contains(word)) {
            found.push(ThesaurusEntry {
                word,
                synonyms: list(same).collect(),
                narrower: list(narrower).collect(),
            });
        }
    }
    let words: Vec<_> = found.iter().map(|entry| entry.word).collect();
    let stands_alone = |word: &str| {
        let longer = words.iter().filter(|longer| longer.len() > word.len());
        longer.fold(folded.to_owned(), |rest, longer| rest.replace(longer, " ")).contains(word)
    };
    found.retain(|entry| stands_alone(entry.word));
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fold;

    #[test]
    fn the_table_is_folded() {
        lines().for_each(|line| assert_eq!(fold(line), line));
    }

    #[test]
    fn the_longest_word_counts() {
        let found = thesaurus_entries(&fold("我的腳踏車和樂器"));
        assert!(found.iter().any(|entry| entry.word == "脚踏车" && entry.synonyms.contains(&"自行车")));
        assert!(found.iter().any(|entry| entry.word == "乐器" && entry.narrower.contains(&"吉他")));
        assert!(found.iter().all(|entry| entry.word != "车"));
    }
}
