//! What a passage says, by the classifiers' reading of its sentences.

use purrsist_text::classify::{Classes, SentenceKind, Topic};

/// A sentence is on a topic from this probability on, so it can be on several.
const ON_TOPIC: f32 = 0.2;

/// A probability in one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Chance(u8);

impl Chance {
    pub const fn of(probability: f32) -> Self {
        Self((probability * 255.0) as u8)
    }

    pub fn get(self) -> f32 {
        f32::from(self.0) / 255.0
    }
}

/// Each chance is that of the passage's likeliest sentence. All are 0 for text that is not a user's own or a fact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Says {
    /// It gives a circumstance, a need or a taste.
    pub lasting: Chance,
    pub need: Chance,
    pub taste: Chance,
    pub instruction: Chance,
    pub correction: Chance,
    /// It reports a change, or corrects something.
    pub change: Chance,
    /// It tells anything at all, and does not only ask or chat.
    pub telling: Chance,
    /// A bit for each [`Topic`]. Bytes keep a passage small.
    topics: [u8; 3],
}

impl Says {
    pub fn add(&mut self, sentence: &Classes) {
        for (most, probability) in [
            (&mut self.lasting, sentence.lasting()),
            (&mut self.need, sentence[SentenceKind::Need]),
            (&mut self.taste, sentence[SentenceKind::Taste]),
            (&mut self.instruction, sentence[SentenceKind::Instruction]),
            (&mut self.correction, sentence[SentenceKind::Correction]),
            (&mut self.change, sentence.change()),
            // Never 0, which marks a passage that was not read.
            (&mut self.telling, (1.0 - sentence.empty()).max(0.005)),
        ] {
            *most = Chance::of(probability).max(*most);
        }
        for topic in
            Topic::ALL.iter().filter(|topic| **topic != Topic::Other && sentence[**topic] >= ON_TOPIC)
        {
            self.topics[*topic as usize / 8] |= 1 << (*topic as usize % 8);
        }
    }

    pub fn is_read(self) -> bool {
        self.telling > Chance(0)
    }

    /// The probability that a text of these classes is on one of the passage's topics.
    pub fn topic_fit(self, classes: &Classes) -> f32 {
        let mut bits = u32::from_le_bytes([self.topics[0], self.topics[1], self.topics[2], 0]);
        let mut fit = 0.0;
        while let Some(topic) = Topic::ALL.get(bits.trailing_zeros() as usize) {
            fit += classes[*topic];
            bits &= bits - 1;
        }
        fit
    }

    pub fn shares_a_topic(self, other: Self) -> bool {
        self.topics.iter().zip(other.topics).any(|(a, b)| a & b != 0)
    }

    /// Empty for a passage that was not read.
    pub fn to_bytes(self) -> Vec<u8> {
        let Self { lasting, need, taste, instruction, correction, change, telling, topics } = self;
        let chances = [lasting, need, taste, instruction, correction, change, telling].map(|chance| chance.0);
        if self.is_read() { [&chances[..], &topics].concat() } else { Vec::new() }
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let Some((chances, &[a, b, c])) = bytes.split_first_chunk() else { return Self::default() };
        let [lasting, need, taste, instruction, correction, change, telling] = chances.map(Chance);
        Self { lasting, need, taste, instruction, correction, change, telling, topics: [a, b, c] }
    }
}
