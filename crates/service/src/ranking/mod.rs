//! BM25, as memory and knowledge rank by it.
//!
//! The `bm25` crate reads through every matching text on each search, and has no way to count a word once by its
//! two stems.

mod words;

pub use words::{stems, words};

/// BM25's usual constants: how soon repeats stop counting, and how much a text's length counts against it.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// A word of a key, a tag or a title counts as this many of the text's.
pub const HEADING_WEIGHT: f32 = 3.0;

/// What a stem that occurs `times` in a text of this length says about it.
pub fn weight(times: f32, length: f32, mean_length: f32) -> f32 {
    times * (K1 + 1.0) / (times + K1 * (1.0 - B + B * length / mean_length))
}

/// What a stem is worth that occurs in `found` of `count` texts.
pub fn rarity(found: usize, count: usize) -> f32 {
    (1.0 + (count as f32 - found as f32 + 0.5) / (found as f32 + 0.5)).ln()
}

/// The stems of each distinct word.
pub fn terms(query: &str) -> Vec<Vec<String>> {
    let mut words = words(query);
    words.sort_unstable();
    words.dedup();
    words.iter().map(|word| stems(word)).collect()
}

/// A score for each text, by its position.
pub struct Scores {
    total: Vec<f32>,
    of_word: Vec<f32>,
}

impl Scores {
    pub fn new(count: usize, start: f32) -> Self {
        Self { total: vec![start; count], of_word: vec![0.0; count] }
    }

    /// A word counts once, by the better of its two stems.
    pub fn add_word(&mut self, weights: impl Iterator<Item = (usize, f32)>) {
        weights.for_each(|(position, weight)| {
            self.total[position] += (weight - self.of_word[position]).max(0.0);
            self.of_word[position] = self.of_word[position].max(weight);
        });
        self.of_word.fill(0.0);
    }

    /// The best `most` of the positions that scored and pass `wanted`, and how many do. The earlier wins a tie.
    pub fn best(&self, most: usize, wanted: impl Fn(usize) -> bool) -> (Vec<usize>, usize) {
        let scores = &self.total;
        let mut found: Vec<_> = (0..scores.len()).filter(|&at| scores[at] > 0.0 && wanted(at)).collect();
        let (total, better) = (found.len(), |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b)));
        if total > most {
            found.select_nth_unstable_by(most, better);
            found.truncate(most);
        }
        found.sort_unstable_by(better);
        (found, total)
    }
}
