//! The large demo: one tenant the size of a big customer, among many small ones. The same on every run.

mod work;

use std::collections::BTreeSet;

use plure_domain::{
    AgentId, Keyed, RoleId,
    agent::{Agent, Color, DEPTH_LIMIT, Definition, Icon},
    area::{AREAS, Area, AreaKind, Endpoint, Level},
    fit::Fit,
    layer::{Audience, Layer},
    memory::{ENTRIES_LIMIT, Entry, Kind, MemoryArea},
    people::Standing,
    policy::Policy,
    role::RoleDefinition,
    tenant::NewTenant,
    tools::{Listing, TOOLS},
};
use plure_service::{
    Result, Service,
    drafts::Then,
    memory::{self, Record},
    sample::{self, SamplePerson},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
pub use work::{add_runs, add_writes};

use crate::{
    contoso,
    workshop::{Workshop, tick, untick},
};

const TENANTS: usize = 200;
const AGENTS: usize = 1_000;
const AGENTS_UNDER_ONE_ROOT: usize = 500;
const ROLES: usize = 200;
const PEOPLE: usize = 5_000;
const SETS_OF_ROLES: usize = 500;
const AUDIT_ROWS: i64 = 1_000_000;

const LARGEST_ROOT: &str = "Group operations";
/// The waiting proposal gives the largest tree the first section, and takes the second away.
const GAINED_AND_LOST: (&str, &str) = ("bc_projects", "bc_payments");

const PLACES: [&str; 20] = [
    "Austin",
    "Bilbao",
    "Bogotá",
    "Bristol",
    "Calgary",
    "Denver",
    "Dublin",
    "Leeds",
    "Lima",
    "Lisbon",
    "Lyon",
    "Madrid",
    "Málaga",
    "Miami",
    "Monterrey",
    "Oslo",
    "Porto",
    "Quito",
    "Toronto",
    "Valencia",
];
const TRADES: [&str; 10] = [
    "Billing",
    "Dispatch",
    "Exports",
    "Field service",
    "Orders",
    "Planning",
    "Receiving",
    "Rentals",
    "Retail",
    "Spares",
];
const FIRST_NAMES: [&str; 16] = [
    "Aisha", "Ana", "Ben", "Carlos", "Chloe", "David", "Eva", "Hugo", "Iris", "José", "Kenji", "Laura", "Leo", "Marta",
    "Nina", "Pablo",
];
const SURNAMES: [&str; 19] = [
    "Alonso", "Baker", "Costa", "Díaz", "Evans", "Fischer", "García", "Hansen", "Ito", "Jiménez", "Khan", "López",
    "Martin", "Novak", "Núñez", "Patel", "Silva", "Torres", "Young",
];

/// A different name for each `number`.
fn unit_name(number: usize) -> String {
    let (place, rest) = (PLACES[number % PLACES.len()], number / PLACES.len());
    match (TRADES[(rest + number) % TRADES.len()], rest / TRADES.len()) {
        (trade, 0) => format!("{place} {trade}"),
        (trade, round) => format!("{place} {trade} {}", round + 1),
    }
}

fn person(number: usize, slug: &str) -> SamplePerson {
    let [first, second] = [number, number / SURNAMES.len()].map(|index| SURNAMES[index % SURNAMES.len()]);
    let name = format!("{} {first} {second}", FIRST_NAMES[number % FIRST_NAMES.len()]);
    SamplePerson { name, email: format!("employee{number}@{slug}.example"), ..Default::default() }
}

pub async fn add_tenants(service: &Service) -> Result<()> {
    for number in 2..TENANTS {
        let slug = format!("sample-{number}");
        let administrator = SamplePerson { standing: Standing::Administrator, ..person(number, &slug) };
        sample::create_tenant(service, NewTenant { name: format!("{} Ltd", unit_name(number)), slug }, administrator)
            .await?;
    }
    Ok(())
}

/// Contoso's own history, after months of growth.
pub async fn history(shop: &mut Workshop) -> Result<()> {
    let random = &mut StdRng::seed_from_u64(1);
    let roles = (shop.policy().await?.roles().len()..ROLES).map(|number| role(number, random)).collect();
    sample::add_roles(&shop.founder().await?, roles).await?;

    let policy = shop.policy().await?;
    sample::add_people(&shop.founder().await?, people(&policy, random)).await?;
    sample::add_agents(&shop.founder().await?, agents(&policy, random)).await?;

    let entries = (contoso::COMPANY.memory.len()..ENTRIES_LIMIT).map(memory_entry).collect();
    memory::add_all(&shop.founder().await?, entries).await?;

    shop.get_busy(AUDIT_ROWS);
    contoso::history(shop).await?;

    let proposal = shop.edit_agent(contoso::SECOND_ADMIN, LARGEST_ROOT, Then::Submit, |agent| {
        tick(&mut agent.limits.skills.bc, GAINED_AND_LOST.0);
        untick(&mut agent.limits.skills.bc, GAINED_AND_LOST.1);
        agent.instructions += " Project budgets are now yours to answer; payments have moved to Finance.";
    });
    proposal.await?;
    // The last of the audit rows.
    shop.wait_until_hours_ago(0);
    shop.founder().await.map(drop)
}

fn memory_entry(number: usize) -> Record {
    let unit = unit_name(number);
    let entry = Entry {
        key: format!("Cut-off time of {unit}"),
        content: format!("{unit} handles what arrives before {}:00 on the same day.", 12 + number % 6),
        kind: Kind::ALL[number % Kind::ALL.len()],
        area: MemoryArea::ALL[number % MemoryArea::ALL.len()],
        tags: vec![PLACES[number % PLACES.len()].to_owned()],
        ..Default::default()
    };
    entry.into()
}

fn role(number: usize, random: &mut StdRng) -> RoleDefinition {
    let endpoint = if number.is_multiple_of(4) { Endpoint::Crm } else { Endpoint::Bc };
    let mut role = RoleDefinition::starting(&format!("{} team", unit_name(number)), endpoint);
    let areas: Vec<_> =
        AREAS.iter().filter(|area| area.holds_records() && area.decided_by(endpoint).is_some()).collect();
    let count = random.random_range(2..=6);
    for area in areas.sample(random, count) {
        role.levels.insert(area.key.to_string(), if random.random_bool(0.5) { Level::Write } else { Level::Read });
    }
    role
}

fn people(policy: &Policy, random: &mut StdRng) -> Vec<SamplePerson> {
    let mut sets: Vec<BTreeSet<RoleId>> = Vec::new();
    let present = policy.people.all();
    while sets.len() + policy.people.by_roles().len() < SETS_OF_ROLES {
        let count = random.random_range(1..=4);
        let set = policy.roles().sample(random, count).map(|role| role.id).collect();
        if !sets.contains(&set) && present.iter().all(|person| person.roles != set) {
            sets.push(set);
        }
    }
    let holding = |(number, roles)| SamplePerson { roles, ..person(number, contoso::COMPANY.slug) };
    (present.len()..PEOPLE).zip(sets.into_iter().cycle()).map(holding).collect()
}

/// One tree of [`AGENTS_UNDER_ONE_ROOT`], then small trees up to [`AGENTS`]. Parents come before their children.
fn agents(policy: &Policy, random: &mut StdRng) -> Vec<(AgentId, Definition)> {
    let mut root = Definition {
        name: LARGEST_ROOT.to_owned(),
        description: "The shared limits of every branch's agents.".to_owned(),
        instructions: "Find out which branch a request is about, and hand it to that branch's agent.".to_owned(),
        ..Default::default()
    };
    let sections = Area::of_kind(AreaKind::Section).map(|section| &*section.key);
    root.limits.skills.bc = Layer::only(sections.filter(|key| *key != GAINED_AND_LOST.0));

    // Contoso's history goes on to delete one agent and to propose another, which leaves the count as it is.
    let wanted = AGENTS - policy.agents().len();
    let (mut policy, mut made) = (policy.clone(), Vec::new());
    // The agents of the tree being grown that can still take children, each with its depth.
    let mut places = Vec::<(AgentId, usize)>::new();
    for number in 0..wanted {
        if number > AGENTS_UNDER_ONE_ROOT && (number - AGENTS_UNDER_ONE_ROOT) % 12 == 1 {
            places.clear();
        }
        // The first few go right under the root, so that the tree is wide as well as deep.
        let place = if number <= PLACES.len() { places.first() } else { places.choose(random) }.copied();
        let id = AgentId::generate();
        let definition = match number {
            0 => root.clone(),
            _ => branch_agent(&policy, number, place.map(|(parent, _)| parent), random),
        };
        let depth = place.map_or(0, |(_, depth)| depth + 1);
        if depth < DEPTH_LIMIT {
            places.push((id, depth));
        }
        policy = policy.with_agent(Agent { version: 1, ..Agent::unpublished(id, definition.clone()) });
        made.push((id, definition));
    }
    made
}

/// Narrows one or two layers at random, to ticks that its ancestors allow.
fn branch_agent(policy: &Policy, number: usize, parent: Option<AgentId>, random: &mut StdRng) -> Definition {
    let name = unit_name(number);
    let mut definition = Definition {
        description: format!("Answers for {name}, within what its parent allows."),
        instructions: format!("You work for {name}. Say so when a request belongs to another branch."),
        icon: Icon::ALL[number % Icon::ALL.len()],
        color: Color::ALL[number % Color::ALL.len()],
        name,
        parent,
        ..Default::default()
    };
    let blank = Agent::unpublished(AgentId::generate(), definition.clone());
    let (fit, limits) = (Fit::new(policy, &blank), &mut definition.limits);
    if random.random_bool(0.25) {
        limits.roles =
            some_of(policy.roles().iter().filter(|role| fit.role(role).is_none()).map(|r| r.id), 0.1, random);
    }
    if random.random_bool(0.35) {
        let sections = Area::of_kind(AreaKind::Section).filter(|area| fit.skill(Endpoint::Bc, &area.key).is_none());
        limits.skills.bc = some_of(sections.map(|area| area.key.to_string()), 0.7, random);
    }
    if random.random_bool(0.25) {
        let tools = TOOLS.iter().filter(|tool| tool.listing == Listing::Listed && fit.tool(&tool.name).is_none());
        limits.tools = some_of(tools.map(|tool| tool.name.clone()), 0.7, random);
    }
    if random.random_bool(0.04) {
        limits.audience = Audience::Roles(policy.roles().sample(random, 12).map(|role| role.id).collect());
    }
    definition
}

/// Inherit if the draw picks nothing.
fn some_of<T: Ord>(items: impl Iterator<Item = T>, share: f64, random: &mut StdRng) -> Layer<T> {
    let picked: BTreeSet<_> = items.filter(|_| random.random_bool(share)).collect();
    if picked.is_empty() { Layer::Inherit } else { Layer::Only(picked) }
}
