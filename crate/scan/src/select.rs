//! Selection and sorting in linear time.

/// Where the mask is set.
pub fn positions(mask: &[bool]) -> Vec<u32> {
    let (mut positions, mut count) = (vec![0; mask.len()], 0);
    for (position, set) in (0..).zip(mask) {
        positions[count] = position;
        count += usize::from(*set);
    }
    positions.truncate(count);
    positions
}

/// Drops most of what cannot be among the `count` highest scores, so that little is left to sort.
pub fn shortlist(scored: &mut Vec<(f32, u32)>, count: usize) {
    const BUCKETS: usize = 1_024;
    let highest =
        scored.iter().fold(0.0, |highest, scored| if scored.0 > highest { scored.0 } else { highest });
    if scored.len() <= count || !highest.is_normal() {
        return;
    }
    let scale = BUCKETS as f32 / highest;
    let bucket = |score: f32| ((score * scale) as usize).min(BUCKETS - 1);
    let mut tally = [0u32; BUCKETS];
    scored.iter().for_each(|scored| tally[bucket(scored.0)] += 1);
    let (mut floor, mut reaching) = (BUCKETS, 0);
    while reaching < count {
        floor -= 1;
        reaching += tally[floor] as usize;
    }
    scored.retain(|scored| bucket(scored.0) >= floor);
}

/// Sorted by level, the highest first.
pub fn descending(levelled: &[(u8, u32)]) -> Vec<(u8, u32)> {
    let mut starts = [0; 256];
    levelled.iter().for_each(|item| starts[usize::from(item.0)] += 1);
    starts.iter_mut().rev().fold(0, |before, start| before + std::mem::replace(start, before));
    let mut sorted = levelled.to_vec();
    for item in levelled {
        sorted[starts[usize::from(item.0)]] = *item;
        starts[usize::from(item.0)] += 1;
    }
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortlist_keeps_the_best_and_all_their_ties() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..300 {
            let all: Vec<_> = (0..length).map(|n| (f32::from(random.i8(-20..20)) / 7.0, n)).collect();
            let (mut kept, count) = (all.clone(), random.usize(..50));
            shortlist(&mut kept, count);
            for item in &all {
                let better = all.iter().filter(|other| other.0 > item.0).count();
                assert!(better >= count || kept.contains(item));
            }
        }
    }

    #[test]
    fn levels_descend_and_masks_become_positions() {
        assert_eq!(descending(&[(1, 7), (255, 8), (0, 9), (1, 10)]), [(255, 8), (1, 7), (1, 10), (0, 9)]);
        assert_eq!(positions(&[false, true, true, false, true]), [1, 2, 4]);
    }
}
