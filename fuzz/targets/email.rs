use plure_domain::email::{DOMAINS_LIMIT, Email, parse_domains};

use super::Target;

/// A list of domains, a bar, and an address.
pub const DOMAINS: Target = Target {
    name: "domains",
    seeds: &[
        "contoso.example, @Fabrikam.example;\r\nsub.a-b.example|ana.o'neil+x@CONTOSO.example",
        "españa.example xn--bcher-kva.example|luis@BÜCHER。example",
    ],
    check: only_a_listed_domain_gets_mail,
};

fn only_a_listed_domain_gets_mail(input: &str) -> Option<()> {
    let (list, typed) = input.split_once('|')?;
    let domains = parse_domains("", list).ok()?;
    let is_label = |label: &str| {
        (1..=63).contains(&label.len()) && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    assert!(domains.len() <= DOMAINS_LIMIT && domains.iter().all(|domain| domain.split('.').all(is_label)));
    assert_eq!(parse_domains("", &domains.join(",")).as_ref(), Ok(&domains));

    let mut email = Email { to: vec![typed.to_owned()], subject: "a".into(), body: "b".into(), ..Email::default() };
    email.tidy().or_ok().ok()?;
    let (mailbox, domain) = email.to[0].split_once('@').unwrap();
    assert!(mailbox.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"%!<>()[],;:\\".contains(&byte)));
    let (_, typed_domain) = typed.trim().rsplit_once('@').unwrap();
    assert_eq!(url::Host::parse(typed_domain), Ok(url::Host::Domain(domain.to_owned())));
    assert_eq!(email.check_domains(&domains).is_ok(), domains.iter().any(|listed| listed == domain));
    Some(())
}
