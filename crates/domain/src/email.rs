//! The email that agents send, and the domains to which they may send it.

use std::collections::BTreeSet;

use crate::{Message, Problems, msg};

pub const DOMAINS_LIMIT: usize = 20;
pub const RECIPIENTS_LIMIT: usize = 10;
pub const SUBJECT_LIMIT: usize = 250;
/// Bytes of subject and body.
pub const SIZE_LIMIT: usize = 1_024 * 1_024;
/// For one tenant, in any 24 hours, unless the operator sets another.
pub const DAILY_LIMIT: u64 = 500;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Email {
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub bcc: Vec<String>,
    pub subject: String,
    /// Plain text.
    pub body: String,
}

impl Email {
    /// Leaves each address as it will be sent, and nothing that goes into a header with a line break.
    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        let count = self.recipients().count();
        if count > RECIPIENTS_LIMIT {
            let limit = RECIPIENTS_LIMIT;
            let message = msg!("There are {count} recipients; the limit is {limit}.", count = count, limit = limit);
            return Problems::of("to", message);
        }
        if self.to.is_empty() {
            problems.add("to", msg!("Fill this in."));
        }
        for (field, list) in [("to", &mut self.to), ("cc", &mut self.cc), ("bcc", &mut self.bcc)] {
            for (index, address) in list.iter_mut().enumerate() {
                match plain_address(address) {
                    Some(plain) => *address = plain,
                    None => problems.add(
                        &format!("{field}[{index}]"),
                        msg!("Give one plain address, such as name@example.com, with no name or brackets."),
                    ),
                }
            }
        }
        problems.check_name("subject", &mut self.subject, SUBJECT_LIMIT);
        problems.check_prose("body", &mut self.body, usize::MAX);
        if self.subject.len() + self.body.len() > SIZE_LIMIT {
            problems.add("body", msg!("An email can be at most {limit} MB.", limit = SIZE_LIMIT >> 20));
        }
        problems
    }

    pub fn recipients(&self) -> impl Iterator<Item = &String> {
        self.to.iter().chain(&self.cc).chain(&self.bcc)
    }

    /// One recipient outside `allowed` refuses the whole email. The refusal names domains, never an address.
    pub fn check_domains(&self, allowed: &[String]) -> Result<(), Message> {
        if allowed.is_empty() {
            return Err(msg!("This tenant allows no recipient domains. An administrator can add them in Settings."));
        }
        let domains = self.recipients().map(|address| address.rsplit('@').next().unwrap_or_default());
        let refused: BTreeSet<_> = domains.filter(|domain| !allowed.iter().any(|each| each == domain)).collect();
        refused.is_empty().then_some(()).ok_or_else(|| {
            msg!(
                "Email to {refused} is not allowed, so nothing was sent. The allowed domains are {allowed}.",
                refused = Vec::from_iter(refused).join(", "),
                allowed = allowed.join(", ")
            )
        })
    }
}

/// Narrower than RFC 5322: with quotes, `%` or `!` before the `@`, some mail servers relay to another domain.
fn plain_address(typed: &str) -> Option<String> {
    let (mailbox, domain) = typed.trim().split_once('@')?;
    let is_plain = mailbox.chars().all(|c| c.is_ascii_alphanumeric() || ".+-_'=&#".contains(c));
    let address = format!("{mailbox}@{}", parse_domain(domain).ok().filter(|_| !domain.starts_with('@'))?);
    (is_plain && email_address::EmailAddress::is_valid(&address)).then_some(address)
}

/// Reads a list as people type it. The result is in lower-case ASCII, without repeats, in the order typed.
pub fn parse_domains(field: &str, typed: &str) -> Result<Vec<String>, Problems> {
    let mut problems = Problems::default();
    let mut domains = Vec::new();
    let items = typed.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|item| !item.is_empty());
    for item in items {
        match parse_domain(item) {
            Ok(domain) if domains.contains(&domain) => {}
            Ok(domain) => domains.push(domain),
            Err(message) => problems.add(field, message),
        }
        if domains.len() > DOMAINS_LIMIT {
            let limit = DOMAINS_LIMIT;
            problems.add(field, msg!("The limit is {limit} domains; “{item}” is past it.", limit = limit, item = item));
        }
        if domains.len() > DOMAINS_LIMIT || problems.0.len() > DOMAINS_LIMIT {
            break;
        }
    }
    problems.or_ok().map(|()| domains)
}

fn parse_domain(item: &str) -> Result<String, Message> {
    let name = item.strip_prefix('@').unwrap_or(item);
    if name.contains('*') {
        return Err(msg!("“{item}” is a wildcard. List each domain in full.", item = item));
    }
    if name.contains(['/', ':']) {
        return Err(msg!("“{item}” is a URL. Enter only its domain, such as example.com.", item = item));
    }
    if name.contains('@') {
        return Err(msg!("“{item}” is an email address. Enter only the part after the @.", item = item));
    }
    let has_top_level = |domain: &String| {
        domain.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    let domain = idna::domain_to_ascii_strict(name).ok().filter(has_top_level);
    domain.ok_or_else(|| msg!("“{item}” is not a domain. Enter one such as example.com.", item = item))
}

/// For mail that another system sends. Each of `lists` holds addresses as they were typed there, or is blank.
pub fn check_typed_recipients(lists: &[String], allowed: &[String]) -> Result<(), Message> {
    let typed = lists.iter().flat_map(|list| list.split([';', ','])).filter(|each| !each.trim().is_empty());
    let to = typed.map(plain_address).collect::<Option<Vec<_>>>().filter(|to| !to.is_empty());
    let to = to.ok_or(msg!("Its recipient is missing or is not a plain address, so nothing was sent."))?;
    Email { to, ..Email::default() }.check_domains(allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_capitals_and_at_signs_read_the_same() {
        let domains = parse_domains("", " Contoso.com;@fabrikam.com\r\nESPAÑA.es ,, contoso.com ").unwrap();
        assert_eq!(domains, ["contoso.com", "fabrikam.com", "xn--espaa-rta.es"]);
        assert_eq!(parse_domains("", " \n").unwrap(), [""; 0]);
    }

    #[test]
    fn what_is_not_a_domain_is_refused_by_name() {
        for (item, cause) in [
            ("*.a.com", "wildcard"),
            ("https://a.com", "URL"),
            ("me@a.com", "email address"),
            ("localhost", "not a domain"),
            ("10.0.0.1", "not a domain"),
            ("a..com", "not a domain"),
        ] {
            let refusal = parse_domains("", &format!("ok.com, {item}")).unwrap_err().to_string();
            assert!(refusal.contains(item) && refusal.contains(cause), "{refusal}");
        }
    }

    #[test]
    fn only_plain_addresses_are_taken() {
        assert_eq!(plain_address(" O'Neil+x@ESPAÑA.es ").unwrap(), "O'Neil+x@xn--espaa-rta.es");
        for typed in [
            "Ana <ana@a.com>",
            "ana@a.com, eve@b.com",
            "ana@a.com\r\nBcc: eve@b.com",
            "\"eve@b.com\"@a.com",
            "eve%b.com@a.com",
            "b.com!eve@a.com",
            "ana@@a.com",
            "ana@[127.0.0.1]",
            "@a.com",
            "ana",
        ] {
            assert_eq!(plain_address(typed), None, "{typed}");
        }
    }

    #[test]
    fn the_twenty_first_domain_is_refused() {
        let list = |count| (1..=count).map(|n| format!("d{n}.com ")).collect::<String>();
        assert_eq!(parse_domains("", &list(20)).unwrap().len(), 20);
        assert_eq!(
            parse_domains("", &list(21)).unwrap_err().to_string(),
            "The limit is 20 domains; “d21.com” is past it."
        );
    }
}
