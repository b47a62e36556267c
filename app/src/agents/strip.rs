//! A small picture of how much of its parent's access an agent keeps: one cell for each area of records.

use std::fmt::Write;

use plure_domain::{
    access::Permissions,
    agent::Agent,
    area::{Endpoint, Level},
    policy::Policy,
};

use crate::prelude::*;

const CELL: usize = 6;

#[derive(Clone, Copy)]
enum Cell {
    Write,
    Read,
    Dropped,
    NeverHad,
}

static CELLS: [(&str, Message); 4] = [
    ("write", msg!("Write")),
    ("read", msg!("Read")),
    ("dropped", msg!("Given up here")),
    ("never", msg!("Not allowed by parent")),
];

pub fn strip(policy: &Policy, agent: &Agent) -> Html {
    let ceiling = |id| policy.reach(id).map(|reach| &reach.ceiling);
    let (Some(own), parents) = (ceiling(agent.id), agent.parent().and_then(ceiling)) else { return nothing() };
    let (mut paths, mut kept, mut offered, mut x) = (<[String; 4]>::default(), 0, 0, 0);
    for &endpoint in Endpoint::ALL {
        for area in policy.catalog.areas_on(endpoint).filter(|area| area.holds_records()) {
            let level = |permissions: &Permissions| policy.catalog.level(permissions, endpoint, area);
            let cell = match (level(own), parents.map(level)) {
                (Level::Write, _) => Cell::Write,
                (Level::Read, _) => Cell::Read,
                (Level::None, Some(Level::None)) => Cell::NeverHad,
                (Level::None, _) => Cell::Dropped,
            };
            kept += usize::from(matches!(cell, Cell::Write | Cell::Read));
            offered += usize::from(!matches!(cell, Cell::NeverHad));
            _ = write!(paths[cell as usize], "M{x} 0h4v12h-4z");
            x += CELL;
        }
        x += CELL / 2;
    }
    let drawn = CELLS.iter().zip(paths).filter(|(_, path)| !path.is_empty());
    html! {
        <span class="strip">
            <svg width=x height="12" aria-hidden="true">
                {each(drawn.map(|((kind, _), path)| html! { <path data-cell=*kind d=path></path> }))}
            </svg>
            <small>{t!("{kept} of {offered}", kept = kept, offered = offered)}</small>
        </span>
    }
}

pub fn legend() -> Html {
    let entry = |(kind, label): &(&'static str, Message)| {
        html! {
            <li><svg width="4" height="12" aria-hidden="true"><path data-cell=*kind d="M0 0h4v12h-4z"></path></svg>{say(label)}</li>
        }
    };
    html! { <ul class="strip-legend optional"><li>{t!("One mark for each area:")}</li>{each(CELLS.iter().map(entry))}</ul> }
}
