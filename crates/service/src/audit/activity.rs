//! How much an agent is used. It is counted in the filters' index, so that no row of the log is read.

use std::{cmp::Reverse, collections::BTreeMap, ops::AddAssign};

use plure_domain::{
    AgentId, Keyed,
    audit::{Action, Outcome},
};

use super::{
    Log, chain,
    index::{self, BLOCK_ROWS, Index, Members},
};
use crate::{Millis, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Whatever their outcome.
    pub calls: u32,
    pub refused: u32,
    pub failed: u32,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.refused += other.refused;
        self.failed += other.failed;
    }
}

/// The tool calls that were made with one agent active.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub total: Tally,
    pub by_period: Vec<Tally>,
    /// The most called first.
    pub by_tool: Vec<(String, Tally)>,
}

impl Log {
    /// `starts` are the periods' beginnings, in order. The last period runs until now.
    pub async fn activity(&self, agent: AgentId, starts: &[Millis]) -> Result<Activity> {
        let (db, tenant) = (&self.service.db.reader, self.tenant);
        let (end, mut edges) = (chain::head(db, tenant).await?.seq + 1, Vec::new());
        for &start in starts {
            edges.push(chain::first_from(db, tenant, start).await?.map_or(end, |seq| seq.min(end)));
        }
        edges.push(end);

        let outcome = |outcome: Outcome| (index::OUTCOME, outcome.key().to_owned());
        let called = (index::ACTION, Action::ToolCalled.key().to_owned());
        let terms = [(index::AGENT, agent.to_string()), called, outcome(Outcome::Refused), outcome(Outcome::Failed)];
        let blocks = edges[0] / BLOCK_ROWS..=end / BLOCK_ROWS;
        let search = Index::open(db, tenant).await?;
        let sets = search.sets(terms.iter().collect(), blocks.clone()).await?;

        let (mut by_period, mut by_tool) = (vec![Tally::default(); starts.len()], BTreeMap::<_, Tally>::new());
        for block in blocks {
            let [of_agent, called, refused, failed] =
                terms.each_ref().map(|term| sets.any_of(std::slice::from_ref(term), block));
            let calls = of_agent.intersect(called).intersect(Members::between(block, edges[0]..end));
            if calls.count() == 0 {
                continue;
            }
            let tally = |among: Members| {
                let calls = among.intersect(calls.clone());
                let with = |outcome: &Members| calls.clone().intersect(outcome.clone()).count();
                Tally { calls: calls.count(), refused: with(&refused), failed: with(&failed) }
            };
            let periods = by_period.iter_mut().zip(edges.windows(2));
            let is_here =
                |rows: &[i64]| rows[0] < rows[1] && (rows[0] / BLOCK_ROWS..=rows[1] / BLOCK_ROWS).contains(&block);
            for (period, rows) in periods.filter(|(_, rows)| is_here(rows)) {
                *period += tally(Members::between(block, rows[0]..rows[1]));
            }
            for (tool, rows) in search.of_facet(index::TOOL, block).await? {
                *by_tool.entry(tool).or_default() += tally(rows);
            }
        }
        let mut by_tool: Vec<_> = by_tool.into_iter().filter(|(_, tally)| tally.calls > 0).collect();
        by_tool.sort_by_key(|(_, tally)| Reverse(tally.calls));
        let mut total = Tally::default();
        by_period.iter().for_each(|period| total += *period);
        Ok(Activity { total, by_period, by_tool })
    }
}
