//! The signals that describe a candidate, and their weights.

pub struct Signals {
    pub meaning: f32,
    pub keywords: f32,
    pub before: f32,
    pub after: f32,
}

impl Signals {
    pub fn score(&self) -> f32 {
        0.6 * self.meaning + 3.0 * self.keywords + 0.3 * self.before + 0.15 * self.after - 3.0
    }
}
