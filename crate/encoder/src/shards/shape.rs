//! What a manifest says of a model, and the sections that its shards must then hold.

use purrsist_bert::error::Error;
use purrsist_bert::matrix::PANEL;

use super::table::row_bytes;

#[derive(Debug, Clone)]
pub struct Shape {
    pub dimensions: usize,
    pub intermediate: usize,
    pub layers: usize,
    pub heads: usize,
    pub window: usize,
    pub epsilon: f32,
    /// Whether a text's vector is its first token's, and not the mean of all.
    pub first_token: bool,
    pub pieces: usize,
    pub piece_bytes: usize,
    pub word_bits: usize,
    pub splitting: Splitting,
}

#[derive(Debug, Clone)]
pub enum Splitting {
    WordPiece {
        lower_case: bool,
        strip_accents: bool,
    },
    Unigram {
        normalizer_bytes: usize,
        /// The ids of the unknown piece, the start, the end, and any other piece that is read wherever a text has it.
        markers: Vec<u32>,
    },
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Section {
    Tokenizer,
    Table { rows: usize, bits: usize },
    Norm,
    Linear { depth: usize, columns: usize },
}

impl Shape {
    /// Within these limits no section's length overflows 32 bits, and no kernel's sum does.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let limits = [
            ("dimensions", self.dimensions, PANEL, 1024),
            ("intermediate", self.intermediate, PANEL, 4096),
            ("layers", self.layers, 1, 48),
            ("heads", self.heads, 1, 64),
            ("window", self.window, 8, 512),
            ("pieces", self.pieces, 3, 1_000_000),
            ("pieceBytes", self.piece_bytes, 3, 1 << 24),
            ("normalizerBytes", self.normalizer_bytes(), 0, 1 << 22),
        ];
        for (name, value, least, most) in limits {
            if !(least..=most).contains(&value) {
                return Err(Error::new(format!("its {name} is {value}, and must be from {least} to {most}")));
            }
        }
        if !self.dimensions.is_multiple_of(self.heads * PANEL) || !self.intermediate.is_multiple_of(PANEL) {
            return Err(Error::new(
                "its intermediate, and its dimensions for each head, must be multiples of 8",
            ));
        }
        if ![4, 8].contains(&self.word_bits) {
            return Err(Error::new("its wordBits must be 4 or 8"));
        }
        if !(self.epsilon > 0.0 && self.epsilon < 1.0) {
            return Err(Error::new("its epsilon must be between 0 and 1"));
        }
        Ok(())
    }

    fn normalizer_bytes(&self) -> usize {
        match self.splitting {
            Splitting::WordPiece { .. } => 0,
            Splitting::Unigram { normalizer_bytes, .. } => normalizer_bytes,
        }
    }

    /// In the order of the file.
    pub(crate) fn sections(&self) -> Vec<Section> {
        let (narrow, wide) = (self.dimensions, self.intermediate);
        let square = Section::Linear { depth: narrow, columns: narrow };
        let mut sections = vec![
            Section::Tokenizer,
            Section::Table { rows: self.pieces, bits: self.word_bits },
            Section::Table { rows: self.window, bits: 8 },
            Section::Table { rows: 1, bits: 8 },
            Section::Norm,
        ];
        for _ in 0..self.layers {
            sections.extend([square; 4]);
            sections.extend([
                Section::Norm,
                Section::Linear { depth: narrow, columns: wide },
                Section::Linear { depth: wide, columns: narrow },
                Section::Norm,
            ]);
        }
        sections
    }

    pub(crate) fn bytes(&self, section: Section) -> usize {
        match (section, &self.splitting) {
            (Section::Tokenizer, Splitting::WordPiece { .. }) => self.piece_bytes,
            (Section::Tokenizer, _) => self.piece_bytes + 8 * self.pieces + self.normalizer_bytes(),
            (Section::Table { rows, bits }, _) => rows * row_bytes(self.dimensions, bits),
            (Section::Norm, _) => 8 * self.dimensions,
            (Section::Linear { depth, columns }, _) => (8 + depth) * columns,
        }
    }
}
