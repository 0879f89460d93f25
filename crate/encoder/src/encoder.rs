//! Text to a unit vector: tokenize, split into windows, run the model on each, and average.

use purrsist_bert::error::Error;
use purrsist_bert::{Bert, Scratch};

pub trait Tokenizer {
    /// How many ids there are.
    fn vocabulary(&self) -> usize;
    /// The markers of a sequence's start and end.
    fn ends(&self) -> [u32; 2];
    /// The ids of `text`, without those markers.
    fn split(&self, text: &str) -> Vec<u32>;
}

/// A model with its tokenizer. It takes one text at a time, so no vector can depend on a batch.
pub struct Encoder {
    tokenizer: Box<dyn Tokenizer>,
    model: Bert,
    scratch: Scratch,
}

impl Encoder {
    pub fn new(tokenizer: impl Tokenizer + 'static, model: Bert) -> Result<Self, Error> {
        Self::boxed(Box::new(tokenizer), model)
    }

    pub fn boxed(tokenizer: Box<dyn Tokenizer>, model: Bert) -> Result<Self, Error> {
        if tokenizer.vocabulary() > model.vocabulary() {
            return Err(Error::new("the vocabulary has more tokens than the model"));
        }
        Ok(Self { tokenizer, model, scratch: Scratch::default() })
    }

    pub fn dimensions(&self) -> usize {
        self.model.hidden
    }

    /// The ids of the whole of `text`, between the start and end markers.
    pub fn tokenize(&self, text: &str) -> Vec<u32> {
        self.enclose(&[], &self.tokenizer.split(text))
    }

    fn enclose(&self, prefix: &[u32], ids: &[u32]) -> Vec<u32> {
        let [start, end] = self.tokenizer.ends();
        [&[start], prefix, ids, &[end]].concat()
    }

    /// A text longer than the model's window is split into the fewest windows that hold it, of equal size to
    /// within a token. Its vector is the mean of theirs, weighted by their tokens.
    pub fn embed(&mut self, text: &str) -> Result<Vec<f32>, Error> {
        self.embed_ids(&[], &self.tokenizer.split(text))
    }

    /// Like `embed`, with `prefix` at the start of every window.
    pub fn embed_after(&mut self, prefix: &str, text: &str) -> Result<Vec<f32>, Error> {
        let prefix = self.tokenizer.split(prefix);
        if prefix.len() > self.model.settings.window / 2 {
            return Err(Error::new("its prefix takes more than half of its window"));
        }
        self.embed_ids(&prefix, &self.tokenizer.split(text))
    }

    fn embed_ids(&mut self, prefix: &[u32], ids: &[u32]) -> Result<Vec<f32>, Error> {
        let windows = ids.len().div_ceil(self.model.settings.window - 2 - prefix.len()).max(1);
        let mut sum = vec![0.0; self.dimensions()];
        let mut rest = ids;
        for left in (1..=windows).rev() {
            let (window, later) = rest.split_at(rest.len().div_ceil(left));
            rest = later;
            let window = self.enclose(prefix, window);
            let vector = unit(self.model.pool(&window, &mut self.scratch))?;
            sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value * window.len() as f32);
        }
        unit(sum)
    }
}

fn unit(mut vector: Vec<f32>) -> Result<Vec<f32>, Error> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if !length.is_normal() {
        return Err(Error::new("the model's weights give a vector that is zero or not finite"));
    }
    vector.iter_mut().for_each(|value| *value /= length);
    Ok(vector)
}
