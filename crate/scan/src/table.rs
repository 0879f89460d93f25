//! A table of numbered vectors. Each also has its sign bits, for a quick approximate scan.
//!
//! They lie in pages, because growing one array would copy it, and wasm never gives memory back.

use crate::kernels::{LANES, Lanes, score_block};
use crate::signs::{self, Probe};
use crate::vector::VectorRef;

const PAGE: usize = 128;

struct Page {
    values: Vec<u8>,
    signs: Vec<Lanes>,
    /// 0 for a row that has no vector.
    scales: [f32; PAGE],
    count: usize,
}

#[derive(Default)]
pub struct Vectors {
    dimensions: usize,
    pages: Vec<Option<Box<Page>>>,
    count: usize,
}

impl Vectors {
    /// A score must fit in 16 bits.
    pub const MOST_DIMENSIONS: usize = 8_192;

    pub fn new(dimensions: usize) -> Self {
        Self { dimensions, ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn get(&self, row: u32) -> Option<VectorRef<'_>> {
        let (page, at) = (self.pages.get(row as usize / PAGE)?.as_ref()?, row as usize % PAGE);
        let scale = page.scales[at];
        (scale > 0.0)
            .then(|| VectorRef { values: &page.values[at * self.dimensions..][..self.dimensions], scale })
    }

    /// Values of another length than the table's leave the row empty.
    pub fn set(&mut self, row: u32, values: &[u8]) {
        let (dimensions, number, at) = (self.dimensions, row as usize / PAGE, row as usize % PAGE);
        self.remove(row);
        if values.len() != dimensions || !(1..=Self::MOST_DIMENSIONS).contains(&dimensions) {
            return;
        }
        while self.pages.len() <= number {
            self.pages.push(None);
        }
        let width = signs::width(dimensions);
        let page = self.pages[number].get_or_insert_with(|| {
            let (values, signs) = (vec![0; PAGE * dimensions], vec![[0; LANES]; PAGE / LANES * width]);
            Box::new(Page { values, signs, scales: [0.0; PAGE], count: 0 })
        });
        page.values[at * dimensions..][..dimensions].copy_from_slice(values);
        signs::write(values, &mut page.signs[at / LANES * width..][..width], at);
        page.scales[at] = VectorRef::new(values).scale;
        page.count += 1;
        self.count += 1;
    }

    #[inline(never)]
    pub fn remove(&mut self, row: u32) {
        let Some(place) = self.pages.get_mut(row as usize / PAGE) else { return };
        let Some(page) = place else { return };
        if std::mem::take(&mut page.scales[row as usize % PAGE]) > 0.0 {
            page.count -= 1;
            self.count -= 1;
            place.take_if(|page| page.count == 0);
        }
    }

    /// The cosine of each of these rows that has a vector.
    pub fn cosines(&self, query: VectorRef, rows: &[u32]) -> Vec<(f32, u32)> {
        let mut cosines = Vec::with_capacity(rows.len());
        cosines.extend(rows.iter().filter_map(|row| Some((self.get(*row)?.cosine(query), *row))));
        cosines
    }

    /// The `count` shown rows whose signs agree best with the query, and all that tie with the last.
    pub fn best_by_signs(&self, query: VectorRef, shown: &[bool], count: usize) -> Vec<u32> {
        let probe = Probe::new(query);
        let (mut found, mut tally) = (Vec::new(), vec![0; probe.highest() + 2]);
        let (mut floor, mut reaching) = (0, 0);
        let end = shown.iter().rposition(|shown| *shown).map_or(0, |last| last + 1);
        self.scan(&probe, end, 0, &mut |row, score| {
            if usize::from(score) >= floor && shown.get(row as usize) == Some(&true) {
                found.push((score, row));
                tally[usize::from(score)] += 1;
                reaching += 1;
                while reaching - tally[floor] >= count.max(1) {
                    reaching -= tally[floor];
                    floor += 1;
                }
            }
            floor as u16
        });
        found.iter().filter(|found| usize::from(found.0) >= floor).map(|found| found.1).collect()
    }

    /// The rows whose signs suggest at least this cosine. Each row is judged alone, so a hidden row cannot displace
    /// another.
    pub fn above_by_signs(&self, query: VectorRef, cosine: f32) -> Vec<u32> {
        let (probe, mut rows) = (Probe::new(query), Vec::new());
        let floor = probe.floor(cosine);
        self.scan(&probe, usize::MAX, floor, &mut |row, _| {
            rows.push(row);
            floor
        });
        rows
    }

    /// Visits the rows that reach the floor, in the pages before `end`. Each visit returns the next floor.
    #[inline(never)]
    fn scan(&self, probe: &Probe, end: usize, mut floor: u16, visit: &mut dyn FnMut(u32, u16) -> u16) {
        let width = signs::width(self.dimensions);
        for (number, page) in self.pages.iter().enumerate().take(end.div_ceil(PAGE)) {
            let Some(page) = page else { continue };
            for block in 0..PAGE / LANES {
                let (scores, mut reached) =
                    score_block(&page.signs[block * width..][..width], &probe.tables, floor);
                while reached != 0 {
                    let lane = reached.trailing_zeros() as usize;
                    reached &= reached - 1;
                    if page.scales[block * LANES + lane] > 0.0 {
                        floor = visit((number * PAGE + block * LANES + lane) as u32, scores[lane]);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Row `n` is the query with noise that grows with `n`.
    fn fading(dimensions: usize) -> (Vec<u8>, Vectors) {
        let mut random = fastrand::Rng::with_seed(1);
        let mut normal = || (0..4).map(|_| random.f32() - 0.5).sum::<f32>();
        let query: Vec<_> = (0..dimensions).map(|_| normal()).collect();
        let byte = |value: f32| ((value * 50.0) as i8).cast_unsigned();
        let mut table = Vectors::new(dimensions);
        for row in 0..1_000 {
            let kept = 0.99f32.powi(row as i32);
            let mixed = query.iter().map(|value| byte(value * kept + normal() * (1.0 - kept * kept).sqrt()));
            table.set(row, &mixed.collect::<Vec<_>>());
        }
        (query.into_iter().map(byte).collect(), table)
    }

    #[test]
    fn signs_find_the_nearest_shown_rows_at_any_width() {
        for dimensions in [301, 384, Vectors::MOST_DIMENSIONS] {
            let (query, mut table) = fading(dimensions);
            table.remove(2);
            let shown: Vec<_> = (0..1_000).map(|row| row % 2 == 0).collect();
            let rows = table.best_by_signs(VectorRef::new(&query), &shown, 30);
            assert!((30..36).contains(&rows.len()) && rows.iter().all(|row| row % 2 == 0), "{rows:?}");
            assert_eq!(rows[..10], [0, 4, 6, 8, 10, 12, 14, 16, 18, 20]);
        }
    }

    #[test]
    fn a_floor_on_signs_keeps_the_rows_above_its_cosine_and_drops_those_far_below() {
        let (query, table) = fading(384);
        let query = VectorRef::new(&query);
        let rows = table.above_by_signs(query, 0.5);
        for (cosine, row) in table.cosines(query, &(0..1_000).collect::<Vec<_>>()) {
            assert!(if rows.contains(&row) { cosine > 0.3 } else { cosine < 0.52 }, "{row}: {cosine}");
        }
    }

    #[test]
    fn a_page_goes_with_its_last_vector() {
        let mut table = Vectors::new(2);
        table.set(300, &[1, 2]);
        table.set(300, &[3, 4]);
        assert_eq!((table.count(), table.get(300).unwrap().bytes()), (1, &[3, 4][..]));
        table.set(300, &[5]);
        assert!(table.count() == 0 && table.pages.iter().all(Option::is_none));
    }
}
