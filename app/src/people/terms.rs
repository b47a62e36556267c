//! A standing and roles: how they are shown, and how they are chosen.

use std::collections::BTreeSet;

use plure_domain::{
    RoleId,
    area::Endpoint,
    policy::Policy,
    role::Role,
    text::{Search, fold},
};

use crate::prelude::*;

const ROLES_IN_A_ROW: usize = 3;
/// With more roles than this, the boxes get a search field.
const ROLES_AT_A_GLANCE: usize = 18;

pub fn standing_badge(standing: Standing) -> Html {
    let label = say(&standing.label());
    match standing {
        Standing::Member => html! { <span class="text-muted">{label}</span> },
        Standing::Reviewer => badge(Tone::Neutral, label),
        Standing::Administrator => badge(Tone::Info, label),
    }
}

pub fn meaning(standing: Standing) -> String {
    match standing {
        Standing::Member => t!("Uses agents through AI clients, and sees their own proposals and memory."),
        Standing::Reviewer => t!("Also reads agents, skills and roles, and decides on other people's proposals."),
        Standing::Administrator => t!("Can do everything in this tenant."),
    }
}

pub fn role_options(policy: &Policy) -> Options {
    policy.roles().iter().map(|role| (role.id.to_string(), role.name().to_owned())).collect()
}

pub fn role_names<'a, 'b>(policy: &'a Policy, roles: impl IntoIterator<Item = &'b RoleId>) -> Vec<&'a str> {
    let mut names: Vec<_> = roles.into_iter().filter_map(|id| policy.role(*id)).map(Role::name).collect();
    names.sort_by_cached_key(|name| fold(name));
    names
}

/// The first few, with all of them in a tooltip.
pub fn roles_cell(policy: &Policy, roles: &BTreeSet<RoleId>) -> Html {
    match &role_names(policy, roles)[..] {
        [] => html! { <span class="text-muted">{t!("No roles")}</span> },
        names if names.len() <= ROLES_IN_A_ROW => names.join(", ").html(),
        names => html! {
            <span title=names.join(", ")>
                {names[..ROLES_IN_A_ROW].join(", ")}" "
                {badge(Tone::Neutral, format!("+{}", names.len() - ROLES_IN_A_ROW))}
            </span>
        },
    }
}

pub fn standing_field(form: &Form, stored: Standing) -> Html {
    let chosen = form.typed().and_then(|typed| typed.keyed("standing")).unwrap_or(stored);
    let option = |standing: &Standing| {
        let hint = format!("standing-{}", standing.key());
        html! {
            <div class="tick">
                <label>
                    <input type="radio" name="standing" value=standing.key() checked={*standing == chosen}
                        aria-describedby=hint.clone() />
                    <span>{say(&standing.label())}</span>
                </label>
                <div class="hint" id=hint.clone()>{meaning(*standing)}</div>
            </div>
        }
    };
    html! {
        <fieldset class="field">
            <legend class="label">{t!("Standing")}</legend>
            {each(Standing::ALL.iter().map(option))}{form.problems("standing")}
        </fieldset>
    }
}

/// The roles as the form has them now.
pub fn ticked_roles(form: &Form, stored: &BTreeSet<RoleId>) -> BTreeSet<RoleId> {
    form.typed().map_or_else(|| stored.clone(), |typed| typed.ticked("roles").unwrap_or_default())
}

/// For a live form. A search never hides a ticked box, so it cannot lose one.
pub fn roles_field(form: &Form, policy: &Policy, stored: &BTreeSet<RoleId>) -> Html {
    let ticked = ticked_roles(form, stored);
    let search = Search::new(form.typed().map_or("", |typed| typed.get("role_search")));
    let is_shown = |role: &&Role| ticked.contains(&role.id) || search.matches_folded(&fold(role.name()));
    let shown: Vec<_> = policy.roles().iter().filter(is_shown).collect();
    let group = |endpoint: &Endpoint| {
        let roles = shown.iter().filter(|role| role.definition.endpoint == *endpoint);
        let ticks: Vec<_> =
            roles.map(|role| form.tick("roles", role.id, role.name(), stored.contains(&role.id))).collect();
        (!ticks.is_empty()).then(|| {
            html! {
                <fieldset><legend>{say(&endpoint.label())}</legend><div class="ticks">{each(ticks)}</div></fieldset>
            }
        })
    };
    let choices = match (policy.roles(), &shown[..]) {
        ([], _) => html! { <p>{t!("This tenant has no roles yet.")}" "{link(t!("Create a role"), here().roles())}</p> },
        (_, []) => html! { <p class="text-muted">{t!("No matches")}</p> },
        _ => each(Endpoint::ALL.iter().filter_map(group)),
    };
    let finder = (policy.roles().len() > ROLES_AT_A_GLANCE)
        .then(|| html! { <div class="with-scripts">{form.search("role_search", t!("Find a role"))}</div> });
    html! {
        <fieldset class="field">
            <legend class="label">{t!("Roles")}</legend>
            {finder}
            <div id="role-choices" class="role-choices" data-live=true>{choices}</div>
            {form.problems("roles")}
            <p class="hint">{t!("Roles decide what AI clients may do for this person. No role, no access.")}</p>
        </fieldset>
    }
}
