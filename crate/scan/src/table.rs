//! Numbered rows of sign bits, laid out for a quick scan. Each row also has a scale, and some more bytes.
//!
//! They lie in pages, because growing one array would copy it, and wasm never gives memory back.

use crate::kernels::{LANES, Lanes, score_block};
use crate::signs::Probe;
use crate::vector::VectorRef;

const PAGE: usize = 128;

struct Page {
    signs: Vec<Lanes>,
    rest: Vec<u8>,
    /// 0 for an empty row.
    scales: [f32; PAGE],
    count: usize,
}

#[derive(Default)]
pub struct Table {
    /// How many bytes a row's signs take, and the rest of it.
    pub width: usize,
    pub stride: usize,
    pages: Vec<Option<Box<Page>>>,
    pub count: usize,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    block: &'a [Lanes],
    lane: usize,
    pub rest: &'a [u8],
    pub scale: f32,
}

impl Row<'_> {
    pub fn signs(self) -> impl Iterator<Item = u8> {
        self.block.iter().map(move |lanes| lanes[self.lane % LANES])
    }
}

impl Table {
    pub fn new(width: usize, stride: usize) -> Self {
        Self { width, stride, ..Self::default() }
    }

    #[inline]
    pub fn get(&self, row: u32) -> Option<Row<'_>> {
        let (page, at) = (self.pages.get(row as usize / PAGE)?.as_ref()?, row as usize % PAGE);
        let scale = page.scales[at];
        (scale > 0.0).then(|| Row {
            block: &page.signs[at / LANES * self.width..][..self.width],
            lane: at % LANES,
            rest: &page.rest[at * self.stride..][..self.stride],
            scale,
        })
    }

    /// Parts of other sizes than the table's, or a scale that is not positive, leave the row empty.
    pub fn set(&mut self, row: u32, signs: &[u8], rest: &[u8], scale: f32) {
        let (width, stride, number, at) = (self.width, self.stride, row as usize / PAGE, row as usize % PAGE);
        self.remove(row);
        if (signs.len(), rest.len()) != (width, stride) || width == 0 || !(scale.is_normal() && scale > 0.0) {
            return;
        }
        while self.pages.len() <= number {
            self.pages.push(None);
        }
        let page = self.pages[number].get_or_insert_with(|| {
            let (signs, rest) = (vec![[0; LANES]; PAGE / LANES * width], vec![0; PAGE * stride]);
            Box::new(Page { signs, rest, scales: [0.0; PAGE], count: 0 })
        });
        for (lanes, signs) in page.signs[at / LANES * width..].iter_mut().zip(signs) {
            lanes[at % LANES] = *signs;
        }
        page.rest[at * stride..][..stride].copy_from_slice(rest);
        page.scales[at] = scale;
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
        let width = self.width;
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

    #[test]
    fn a_page_goes_with_its_last_row() {
        let mut table = Table::new(1, 2);
        table.set(300, &[0], &[1, 2], 1.0);
        table.set(300, &[7], &[3, 4], 1.0);
        let row = table.get(300).unwrap();
        assert_eq!((table.count, row.signs().collect(), row.rest), (1, vec![7], &[3, 4][..]));
        table.set(300, &[7], &[5], 1.0);
        assert!(table.count == 0 && table.pages.iter().all(Option::is_none));
    }
}
