//! A stored segment is checked before `instant-distance` follows its links.

use purrsist_scan::hnsw::{Member, Segment, build, input, without};
use purrsist_scan::{VectorRef, Vectors};

/// Enough for an upper layer.
const POINTS: u32 = 120;

fn vector(slot: u32) -> [u8; 4] {
    (slot + 1).wrapping_mul(0x9e37_79b9).to_le_bytes()
}

#[test]
fn a_segment_with_a_changed_byte_is_refused_or_can_be_searched() {
    let values: Vec<_> = (0..POINTS).map(vector).collect();
    let members = (0..).map(|record| Member { record, version: 0, passage: 0 });
    let points: Vec<_> = members.zip(values.iter().map(|vector| &vector[..])).collect();
    let stored = build(&input(&points)).unwrap();
    let mut vectors = Vectors::new(4);
    (0..POINTS).for_each(|slot| vectors.set(slot, &vector(slot)));
    let nearest = |stored: &[u8]| {
        let segment = Segment::read(stored, &|member| Some(member.record % POINTS))?;
        Some(segment.nearest(VectorRef::new(&vector(7)), |slot| vectors.get(slot)))
    };
    assert_eq!(nearest(&stored).unwrap()[0], 7);

    let mut refused = 0;
    for at in (0..stored.len()).step_by(61) {
        // No point has the first number, and the upper layer lacks the second.
        for byte in [127, 100] {
            let mut damaged = stored.clone();
            damaged[at] = byte;
            refused += usize::from(nearest(&damaged).is_none());
        }
    }
    assert!(refused > 100);
}

#[test]
fn erased_members_leave_a_segment_that_still_finds_the_rest() {
    let values: Vec<_> = (0..POINTS).map(vector).collect();
    let members = (0..).map(|record| Member { record, version: 0, passage: 0 });
    let points: Vec<_> = members.zip(values.iter().map(|vector| &vector[..])).collect();
    let stored = build(&input(&points)).unwrap();
    let first = Segment::read(&stored, &|member| Some(member.record)).unwrap().slots().next().unwrap();
    assert!(without(&stored, &|member| member.record != first).is_none());

    let stays = |slot: u32| slot == first || !slot.is_multiple_of(10);
    let rest = without(&stored, &|member| stays(member.record)).unwrap();
    let segment = Segment::read(&rest, &|member| Some(member.record).filter(|slot| stays(*slot))).unwrap();
    for slot in (0..POINTS).filter(|slot| stays(*slot)) {
        let found = segment
            .nearest(VectorRef::new(&vector(slot)), |slot| Some(VectorRef::new(&values[slot as usize])));
        assert!(found[0] == slot && found.iter().all(|slot| stays(*slot)));
    }
}
