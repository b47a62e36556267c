//! The people of a tenant, and what each kind may do.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use crate::{Problems, RoleId, UserId, keyed, msg, text::fold};

pub const NAME_LIMIT: usize = 100;
pub const EMAIL_LIMIT: usize = 254;
pub const PASSWORD_MINIMUM: usize = 12;
pub const PASSWORD_LIMIT: usize = 200;

keyed! {
    /// What someone is in one tenant. Ordered: each may do what those before it may.
    pub enum Standing {
        Member = "member" => msg!("Member"),
        Reviewer = "reviewer" => msg!("Reviewer"),
        Administrator = "administrator" => msg!("Administrator"),
    }
}

keyed! {
    pub enum Language {
        English = "en" => crate::Message::verbatim("English"),
        Spanish = "es" => crate::Message::verbatim("Español"),
    }
}

/// An active member of a tenant.
#[derive(Clone, Debug, PartialEq)]
pub struct Person {
    pub id: UserId,
    pub name: String,
    pub email: String,
    pub standing: Standing,
    pub roles: BTreeSet<RoleId>,
}

/// A tenant's active people in alphabetical order, indexed.
#[derive(Debug, Default)]
pub struct People {
    all: Vec<Person>,
    folded: Vec<Arc<str>>,
    by_id: HashMap<UserId, usize>,
    by_roles: Vec<Vec<usize>>,
}

impl People {
    pub fn new(people: Vec<Person>) -> Self {
        Self::default().replacing(&HashSet::new(), people)
    }

    /// Without those in `gone`, and with `added`.
    pub fn replacing(&self, gone: &HashSet<UserId>, added: Vec<Person>) -> Self {
        let kept = self.folded.iter().zip(&self.all).filter(|(_, person)| !gone.contains(&person.id));
        let added = added.into_iter().map(|person| (fold(&format!("{} {}", person.name, person.email)).into(), person));
        let mut sorted: Vec<(Arc<str>, _)> =
            kept.map(|(folded, person)| (folded.clone(), person.clone())).chain(added).collect();
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        let (folded, all): (Vec<_>, Vec<_>) = sorted.into_iter().unzip();
        let mut by_roles = HashMap::<_, Vec<_>>::new();
        for (index, person) in all.iter().enumerate() {
            by_roles.entry(&person.roles).or_default().push(index);
        }
        let by_roles = by_roles.into_values().collect();
        let by_id = all.iter().enumerate().map(|(index, person)| (person.id, index)).collect();
        Self { all, folded, by_id, by_roles }
    }

    pub fn all(&self) -> &[Person] {
        &self.all
    }

    pub fn get(&self, id: UserId) -> Option<&Person> {
        self.position(id).map(|index| &self.all[index])
    }

    pub(crate) fn position(&self, id: UserId) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn matching<'a>(&'a self, search: &crate::text::Search) -> impl Iterator<Item = &'a Person> {
        self.all.iter().zip(&self.folded).filter(|(_, text)| search.matches_folded(text)).map(|(person, _)| person)
    }

    pub(crate) fn matches(&self, position: usize, search: &crate::text::Search) -> bool {
        search.matches_folded(&self.folded[position])
    }

    /// Positions in [`Self::all`], grouped by distinct set of roles.
    pub fn by_roles(&self) -> &[Vec<usize>] {
        &self.by_roles
    }

    /// Each distinct set of roles, with the positions of those who hold it.
    fn sets_of_roles(&self) -> impl Iterator<Item = (&BTreeSet<RoleId>, &[usize])> {
        self.by_roles.iter().map(|group| (&self.all[group[0]].roles, group.as_slice()))
    }

    /// In alphabetical order.
    pub fn holding(&self, role: RoleId) -> Vec<&Person> {
        let groups = self.sets_of_roles().filter(|(roles, _)| roles.contains(&role));
        let positions: BTreeSet<_> = groups.flat_map(|(_, group)| group).collect();
        positions.into_iter().map(|&position| &self.all[position]).collect()
    }

    /// How many people hold each role that anyone holds.
    pub fn count_by_role(&self) -> HashMap<RoleId, usize> {
        let mut counts = HashMap::new();
        for (roles, group) in self.sets_of_roles() {
            roles.iter().for_each(|role| *counts.entry(*role).or_default() += group.len());
        }
        counts
    }

    pub fn approvers(&self) -> impl Iterator<Item = &Person> {
        self.all.iter().filter(|person| person.standing >= Standing::Reviewer)
    }
}

impl Problems {
    /// Addresses are kept in lower case, so that one mailbox is one account.
    pub fn check_email(&mut self, field: &str, email: &mut String) {
        *email = email.trim().to_lowercase();
        let plain = email_address::Options::default().without_display_text().without_domain_literal();
        if email.len() > EMAIL_LIMIT
            || email.contains(|c: char| c.is_control() || c == '"')
            || email_address::EmailAddress::parse_with_options(email, plain.with_required_tld()).is_err()
        {
            self.add(field, msg!("Enter an email address, such as name@example.com."));
        }
    }

    pub fn check_password(&mut self, field: &str, password: &str) {
        if !(PASSWORD_MINIMUM..=PASSWORD_LIMIT).contains(&password.chars().count()) {
            self.add(field, msg!("Use {least} to {most} characters.", least = PASSWORD_MINIMUM, most = PASSWORD_LIMIT));
        }
    }
}
