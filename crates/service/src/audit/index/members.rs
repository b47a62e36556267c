//! A set of rows within one block of a chain.

use std::ops::Range;

use super::BLOCK_ROWS;

const BITMAP_BYTES: usize = BLOCK_ROWS as usize / 8;

/// Stored as a list of offsets while that is shorter than the bitmap.
#[derive(Clone, Debug, PartialEq)]
pub struct Members(Vec<u64>);

impl Members {
    pub(super) fn empty() -> Self {
        Self(vec![0; BITMAP_BYTES / 8])
    }

    /// Those of `rows` that lie in `block`.
    pub fn between(block: i64, rows: Range<i64>) -> Self {
        let from =
            |word: i64, row: i64| u64::MAX.unbounded_shl((row - block * BLOCK_ROWS - word * 64).clamp(0, 64) as u32);
        Self((0..BLOCK_ROWS / 64).map(|word| from(word, rows.start) & !from(word, rows.end)).collect())
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub(super) fn insert(&mut self, offset: u16) {
        if let Some(word) = self.0.get_mut(usize::from(offset / 64)) {
            *word |= 1 << (offset % 64);
        }
    }

    pub(super) fn contains(&self, offset: u16) -> bool {
        self.0[usize::from(offset / 64)] & (1 << (offset % 64)) != 0
    }

    pub(super) fn add_stored(&mut self, stored: &[u8]) {
        if stored.len() == BITMAP_BYTES {
            self.0.iter_mut().zip(stored.as_chunks().0).for_each(|(word, bytes)| *word |= u64::from_le_bytes(*bytes));
        } else {
            stored.as_chunks().0.iter().for_each(|bytes| self.insert(u16::from_le_bytes(*bytes)));
        }
    }

    pub(super) fn to_stored(&self) -> Vec<u8> {
        if self.count() as usize * 2 < BITMAP_BYTES {
            self.offsets().flat_map(u16::to_le_bytes).collect()
        } else {
            self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
        }
    }

    pub fn intersect(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word &= other);
        self
    }

    pub(super) fn offsets(&self) -> impl DoubleEndedIterator<Item = u16> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words
            .flat_map(|(at, word)| (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| at as u16 * 64 + bit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_of_rows_is_cut_to_its_block() {
        let offsets = |rows| Members::between(1, rows).offsets().collect::<Vec<_>>();
        assert_eq!(offsets(5..BLOCK_ROWS + 2), [0, 1]);
        assert_eq!(offsets(BLOCK_ROWS + 63..BLOCK_ROWS + 65), [63, 64]);
        assert_eq!(offsets(2 * BLOCK_ROWS - 1..9 * BLOCK_ROWS), [32_767]);
        assert_eq!(offsets(0..BLOCK_ROWS), [0; 0]);
    }

    #[test]
    fn a_set_reads_back_the_same_on_both_sides_of_the_change_of_form() {
        for count in [0, 1, 2_047, 2_048, 2_049, 32_768] {
            let offsets: Vec<_> = (0..BLOCK_ROWS as u16).rev().take(count).collect();
            let (mut written, mut read) = (Members::empty(), Members::empty());
            offsets.iter().for_each(|offset| written.insert(*offset));
            read.add_stored(&written.to_stored());
            assert_eq!(read.offsets().rev().collect::<Vec<_>>(), offsets);
        }
    }
}
