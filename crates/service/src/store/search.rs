//! What was typed in a search box, as a condition on a column.

use plure_domain::text::Search;
use sea_orm::{ColumnTrait, Condition, sea_query::LikeExpr};

/// Each word becomes a condition, and both databases limit how many and how long those can be.
const WORDS_LIMIT: usize = 20;
const WORD_LIMIT: usize = 500;

/// `column` holds text as [`plure_domain::text::fold`] leaves it.
pub fn matches(column: impl ColumnTrait, search: &Search) -> Condition {
    search.words().iter().take(WORDS_LIMIT).fold(Condition::all(), |all, word| all.add(column.like(containing(word))))
}

fn containing(word: &str) -> LikeExpr {
    // PostgreSQL would refuse a NUL. No row holds one, so it gives way to a letter that folded text never holds.
    let word: String = word.chars().take(WORD_LIMIT).map(|c| if c == '\0' { 'Ñ' } else { c }).collect();
    LikeExpr::new(format!("%{}%", word.replace('!', "!!").replace('%', "!%").replace('_', "!_"))).escape('!')
}
