//! The classifiers' weights. Most features bear on only one or two classes, so only those weights are kept.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Features, OUTPUTS};

/// What one unit of a stored weight is worth.
pub const STEP: f32 = 0.5;

/// The form in `weights.bin`: one column for each field, because that compresses best.
#[derive(Default, Serialize, Deserialize)]
pub struct Columns {
    /// For each feature, by how much its hash exceeds the one before, and how many weights it has.
    pub gaps: Vec<u32>,
    pub counts: Vec<u8>,
    /// For each weight, its class, and its value in steps.
    pub outputs: Vec<u8>,
    pub steps: Vec<i8>,
}

pub struct Table {
    /// Where each feature's weights start and end.
    features: HashMap<u32, (u32, u32)>,
    outputs: Vec<u8>,
    steps: Vec<i8>,
}

impl Table {
    pub fn new(Columns { gaps, counts, outputs, steps }: Columns) -> Self {
        let features = gaps.iter().zip(counts).scan((0, 0), |(hash, end), (gap, count)| {
            let start = *end;
            (*hash, *end) = (*hash + gap, start + u32::from(count));
            Some((*hash, (start, *end)))
        });
        Self { features: features.collect(), outputs, steps }
    }

    /// The log-odds of every class.
    pub fn weigh(&self, Features { hashes, value }: &Features) -> [f32; OUTPUTS] {
        let mut sums = [0i32; OUTPUTS];
        for (start, end) in hashes.iter().filter_map(|hash| self.features.get(hash)) {
            for n in *start as usize..*end as usize {
                sums[usize::from(self.outputs[n])] += i32::from(self.steps[n]);
            }
        }
        sums.map(|sum| sum as f32 * STEP * value)
    }
}
