//! The domains to which agents may send email.

use crate::{Message, Problems, msg};

pub const DOMAINS_LIMIT: usize = 20;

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
    fn the_twenty_first_domain_is_refused() {
        let list = |count| (1..=count).map(|n| format!("d{n}.com ")).collect::<String>();
        assert_eq!(parse_domains("", &list(20)).unwrap().len(), 20);
        assert_eq!(
            parse_domains("", &list(21)).unwrap_err().to_string(),
            "The limit is 20 domains; “d21.com” is past it."
        );
    }
}
