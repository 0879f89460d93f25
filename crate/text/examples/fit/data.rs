//! Reads the labelled sentences and turns.

use std::error::Error;
use std::fs;
use std::ops::Range;
use std::path::Path;

use purrsist_text::classify::{CHANGE, Features, KINDS, SentenceKind, TOPICS, Topic, WANTS, Want};
use purrsist_text::{is_unspaced, sentences};

/// The weight of a label that only follows from another: a question of the turns is a `question` among the kinds.
const IMPLIED: f32 = 0.3;

pub struct Label {
    /// The outputs of its classifier, and which of them is right.
    pub classes: Range<usize>,
    pub class: usize,
    pub weight: f32,
}

pub struct Example {
    pub features: Features,
    pub labels: Vec<Label>,
    pub is_unspaced: bool,
}

fn position(labels: &[&str], label: &str) -> Result<usize, String> {
    labels.iter().position(|known| *known == label).ok_or(format!("{label:?} is no class"))
}

fn sentence_labels(kind: &str) -> Result<Vec<Label>, String> {
    let class = position(SentenceKind::LABELS, kind.trim_end_matches('+'))?;
    let changes = kind.ends_with('+') || class == SentenceKind::Correction as usize;
    let mut labels = vec![
        Label { classes: KINDS, class, weight: 1.0 },
        Label { classes: CHANGE, class: changes.into(), weight: 1.0 },
    ];
    if !matches!(SentenceKind::ALL[class], SentenceKind::Question | SentenceKind::LeadIn | SentenceKind::Chat)
    {
        labels.push(Label { classes: WANTS, class: Want::Telling as usize, weight: IMPLIED / 2.0 });
    }
    Ok(labels)
}

fn turn_labels(want: &str, text: &str) -> Result<Vec<Label>, String> {
    let class = position(Want::LABELS, want)?;
    let mut labels = vec![Label { classes: WANTS, class, weight: 1.0 }];
    let kind = match Want::ALL[class] {
        Want::Telling => None,
        Want::Nothing => Some(SentenceKind::Chat),
        _ => Some(SentenceKind::Question).filter(|_| sentences(text).len() == 1),
    };
    if let Some(kind) = kind {
        labels.push(Label { classes: KINDS, class: kind as usize, weight: IMPLIED });
        labels.push(Label { classes: CHANGE, class: 0, weight: IMPLIED });
    }
    Ok(labels)
}

fn example(line: &str, is_turn: bool) -> Result<Example, String> {
    let [class, topic, text] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
        return Err("it needs three fields".into());
    };
    let mut labels = if is_turn { turn_labels(class, text)? } else { sentence_labels(class)? };
    labels.push(Label { classes: TOPICS, class: position(Topic::LABELS, topic)?, weight: 1.0 });
    let is_unspaced = text.split_inclusive(|_| true).any(is_unspaced);
    Ok(Example { features: Features::of(text), labels, is_unspaced })
}

pub fn read(folder: &Path) -> Result<Vec<Example>, Box<dyn Error>> {
    let mut examples = Vec::new();
    for (name, is_turn) in [("sentences", false), ("turns", true)] {
        let files = fs::read_dir(folder.join(name))?.map(|file| Ok(file?.path()));
        let mut files = files.collect::<std::io::Result<Vec<_>>>()?;
        files.sort();
        for file in files {
            for (n, line) in fs::read_to_string(&file)?.lines().enumerate() {
                let place = |cause| format!("{}, line {}: {cause}.", file.display(), n + 1);
                examples.push(example(line, is_turn).map_err(place)?);
            }
        }
    }
    Ok(examples)
}
