//! Text to a unit vector: tokenize, split into windows, run the model on each, and average.

use purrsist_bert::error::Error;
use purrsist_bert::{Bert, Scratch};

use crate::wordpiece::WordPiece;

/// A model with its tokenizer. It takes one text at a time, so no vector can depend on a batch.
pub struct Encoder {
    tokenizer: WordPiece,
    model: Bert,
    scratch: Scratch,
}

impl Encoder {
    pub fn new(tokenizer: WordPiece, model: Bert) -> Result<Self, Error> {
        if tokenizer.vocabulary() > model.vocabulary() {
            return Err(Error::new("the vocabulary has more tokens than the model"));
        }
        Ok(Self { tokenizer, model, scratch: Scratch::default() })
    }

    pub fn dimensions(&self) -> usize {
        self.model.hidden
    }

    /// The ids of the whole of `text`, between the start and end markers.
    #[inline(never)]
    pub fn tokenize(&self, text: &str) -> Vec<u32> {
        self.tokenizer.enclose(&self.tokenizer.split(text))
    }

    /// A text longer than the model's window is split into the fewest windows that hold it, of equal size to
    /// within a token. Its vector is the mean of theirs, weighted by their tokens.
    #[inline(never)]
    pub fn embed(&mut self, text: &str) -> Result<Vec<f32>, Error> {
        let ids = self.tokenizer.split(text);
        let windows = ids.len().div_ceil(self.model.settings.window - 2).max(1);
        let mut sum = vec![0.0; self.dimensions()];
        let mut rest = &ids[..];
        for left in (1..=windows).rev() {
            let (window, later) = rest.split_at(rest.len().div_ceil(left));
            rest = later;
            let window = self.tokenizer.enclose(window);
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
