//! Keys that order a block's lines. There is always one between two others, so no line is ever renumbered.

/// The room that is left after a key, so that many lines can be appended before keys grow.
const STEP: u32 = 1 << 12;

/// A key after `low` and before `high`.
pub fn between(low: &[u32], mut high: Option<&[u32]>) -> Vec<u32> {
    let mut key = Vec::new();
    loop {
        let from = low.get(key.len()).copied().unwrap_or(0);
        let to = high.and_then(|high| high.get(key.len()).copied()).unwrap_or(u32::MAX);
        if to.saturating_sub(from) > 1 {
            key.push(from + STEP.min((to - from) / 2));
            return key;
        }
        key.push(from);
        high = high.filter(|_| to == from);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_fits_anywhere_however_often() {
        let (mut random, mut keys) = (fastrand::Rng::with_seed(1), Vec::<Vec<u32>>::new());
        for n in 0..600 {
            let at = [0, 1.min(keys.len()), keys.len(), random.usize(..=keys.len())][n / 150];
            let key = between(keys[..at].last().map_or(&[], |low| low), keys.get(at).map(Vec::as_slice));
            keys.insert(at, key);
        }
        assert!(keys.is_sorted_by(|a, b| a < b));
    }
}
