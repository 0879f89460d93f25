//! Logistic regression that keeps a fixed number of weights. It fits all of them, drops the least useful, and fits
//! the rest again, a few times over. It uses no randomness, so a fit can be repeated.

use std::collections::BTreeMap;

use purrsist_text::classify::table::{Columns, STEP};
use purrsist_text::classify::{KINDS, OUTPUTS, SentenceKind, TOPICS, softmax};

use super::data::Example;

/// The download's ceiling sets this. Three times as many weights are right about three points more often.
const KEPT: f32 = 20_000.0;
const RIDGE: f32 = 0.2;
const RATE: f32 = 0.4;
const ROUNDS: i32 = 6;
const STEPS: usize = 60;

#[derive(Clone, Copy)]
struct Weight {
    output: usize,
    value: f32,
    slope: f32,
    /// Adam's running means of the slope and of its square.
    moments: [f32; 2],
}

struct Feature {
    hash: u32,
    uses: usize,
    weights: Vec<Weight>,
}

pub fn train(examples: &[&Example]) -> Columns {
    // A feature starts with a weight for each class that it is seen with, and if it is common, for every class.
    let mut seen: BTreeMap<u32, (usize, u64)> = BTreeMap::new();
    for example in examples {
        let outputs =
            example.labels.iter().fold(0, |all, label| all | 1 << (label.classes.start + label.class));
        for hash in &example.features.hashes {
            let (uses, known) = seen.entry(*hash).or_default();
            (*uses, *known) = (*uses + 1, *known | outputs);
        }
    }
    let feature = |(hash, (uses, known)): (u32, (usize, u64))| {
        let outputs = (0..OUTPUTS).filter(|output| uses >= 30 || known >> output & 1 == 1);
        let weights = outputs.map(|output| Weight { output, value: 0.0, slope: 0.0, moments: [0.0; 2] });
        Feature { hash, uses, weights: weights.collect() }
    };
    let mut features: Vec<_> = seen.into_iter().filter(|(_, (uses, _))| *uses > 1).map(feature).collect();
    let place = |hash: &u32| features.binary_search_by_key(hash, |feature| feature.hash).ok();
    let rows: Vec<Vec<_>> =
        examples.iter().map(|example| example.features.hashes.iter().filter_map(place).collect()).collect();

    let all = features.iter().map(|feature| feature.weights.len()).sum::<usize>() as f32;
    for round in 1..=ROUNDS {
        descend(&mut features, examples, &rows);
        prune(&mut features, (all * (KEPT / all).powf(round as f32 / ROUNDS as f32)) as usize);
    }
    descend(&mut features, examples, &rows);
    columns(&features)
}

fn descend(features: &mut [Feature], examples: &[&Example], rows: &[Vec<usize>]) {
    for step in 1..=STEPS {
        for (example, row) in examples.iter().zip(rows) {
            let (mut odds, mut errors) = ([0.0; OUTPUTS], [0.0; OUTPUTS]);
            for weight in row.iter().flat_map(|n| &features[*n].weights) {
                odds[weight.output] += weight.value * example.features.value;
            }
            for label in &example.labels {
                softmax(&mut odds[label.classes.clone()]);
                odds[label.classes.start + label.class] -= 1.0;
                label.classes.clone().for_each(|output| errors[output] = odds[output] * label.weight);
            }
            for n in row {
                for weight in &mut features[*n].weights {
                    weight.slope += errors[weight.output] * example.features.value;
                }
            }
        }
        let rate = RATE * (1.0 - step as f32 / (STEPS + 1) as f32);
        for Weight { value, slope, moments: [mean, square], .. } in
            features.iter_mut().flat_map(|feature| &mut feature.weights)
        {
            let slope = std::mem::take(slope) + RIDGE * *value;
            (*mean, *square) = (0.8 * *mean + 0.2 * slope, 0.9 * *square + 0.1 * slope * slope);
            *value -= rate * *mean / (square.sqrt() + 1e-6);
        }
    }
}

/// A missed instruction costs the most, and a wrong topic the least.
fn importance(output: usize) -> f32 {
    match output {
        _ if output == KINDS.start + SentenceKind::Instruction as usize => 3.0,
        _ if output == KINDS.start + SentenceKind::Need as usize => 1.5,
        _ if TOPICS.contains(&output) => 0.9,
        _ => 1.0,
    }
}

/// A weight is the more useful, the larger it is, the more often it is used and the more its class matters.
fn prune(features: &mut [Feature], kept: usize) {
    let worth = |weight: &Weight, uses: usize| {
        weight.value.abs() * (uses as f32).sqrt().sqrt() * importance(weight.output)
    };
    let mut all: Vec<_> = features
        .iter()
        .flat_map(|feature| feature.weights.iter().map(|weight| worth(weight, feature.uses)))
        .collect();
    all.sort_by(|a, b| b.total_cmp(a));
    let least = all.get(kept).copied().unwrap_or(0.0);
    for Feature { uses, weights, .. } in features {
        weights.retain(|weight| worth(weight, *uses) > least);
    }
}

fn columns(features: &[Feature]) -> Columns {
    let (mut columns, mut last) = (Columns::default(), 0);
    for Feature { hash, weights, .. } in features {
        let steps = weights.iter().map(|weight| (weight.output as u8, (weight.value / STEP).round() as i8));
        let steps: Vec<_> = steps.filter(|(_, steps)| *steps != 0).collect();
        if !steps.is_empty() {
            columns.gaps.push(hash - std::mem::replace(&mut last, *hash));
            columns.counts.push(steps.len() as u8);
            columns.outputs.extend(steps.iter().map(|(output, _)| output));
            columns.steps.extend(steps.iter().map(|(_, steps)| steps));
        }
    }
    columns
}
