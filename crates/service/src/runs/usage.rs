//! What runs have done and cost, by agent and by day.

use std::collections::HashMap;

use plure_domain::{AgentId, model::Money, people::Standing};

use super::read::visible;
use crate::{
    DAY,
    store::{prelude::*, run::Column},
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub runs: i64,
    pub failed: i64,
    pub refusals: i64,
    pub tokens: i64,
    pub cost: Money,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.runs += other.runs;
        self.failed += other.failed;
        self.refusals += other.refusals;
        self.tokens += other.tokens;
        self.cost.0 += other.cost.0;
    }
}

pub struct Usage {
    pub total: Tally,
    pub by_day: Vec<Tally>,
    /// The dearest first, each with a name that it has had.
    pub by_agent: Vec<(AgentId, String, Tally)>,
}

/// For `days` spans of 24 hours from `start`. A sub-agent's run counts for that agent, and on the day it began.
pub async fn usage(cx: &OpContext, agent: Option<AgentId>, start: Millis, days: usize) -> Result<Usage> {
    let sums = ["CASE WHEN state = 'failed' THEN 1 ELSE 0 END", "refusals", "tokens", "cost"];
    let day = || Expr::cust(format!("(created_at - {start}) / {DAY}"));
    let query = (visible(cx).filter(Column::CreatedAt.gte(start)))
        .filter(Condition::all().add_option(agent.map(|id| Column::AgentId.eq(id))))
        .select_only()
        .column(Column::AgentId)
        .exprs([Expr::cust("max(agent_name)"), day(), Expr::cust("count(*)")])
        .exprs(sums.map(|what| Expr::cust(format!("CAST(sum({what}) AS BIGINT)"))))
        .group_by(Column::AgentId)
        .group_by(day());
    type Row = (AgentId, String, i64, i64, i64, i64, i64, i64);
    let rows: Vec<Row> = query.into_tuple().all(cx.read(Standing::Member)?).await?;
    let (mut total, mut by_day, mut by_agent) = (Tally::default(), vec![Tally::default(); days], HashMap::new());
    for (agent, name, day, runs, failed, refusals, tokens, cost) in rows {
        let tally = Tally { runs, failed, refusals, tokens, cost: Money(cost) };
        total.add(tally);
        by_day[(day as usize).min(days - 1)].add(tally);
        by_agent.entry(agent).or_insert((agent, name, Tally::default())).2.add(tally);
    }
    let mut by_agent: Vec<_> = by_agent.into_values().collect();
    by_agent.sort_by_key(|(agent, _, tally)| (std::cmp::Reverse((tally.cost, tally.runs)), *agent));
    Ok(Usage { total, by_day, by_agent })
}
