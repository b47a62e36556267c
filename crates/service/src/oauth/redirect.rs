//! Where a browser may be sent with a code.

use plure_domain::{Message, msg};
use url::Url;

const LENGTH_LIMIT: usize = 2_000;
const COUNT_LIMIT: usize = 20;
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
/// Schemes that a browser handles itself, so that no app can own them.
const BROWSERS_SCHEMES: [&str; 14] = [
    "about",
    "blob",
    "chrome",
    "data",
    "file",
    "filesystem",
    "ftp",
    "intent",
    "javascript",
    "mailto",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

/// HTTPS, HTTP on loopback, or an app's own scheme (RFC 8252).
#[derive(Clone, Debug)]
pub struct Redirect {
    pub(super) typed: String,
    url: Url,
}

impl Redirect {
    fn parse(typed: &str) -> Option<Self> {
        let is_plain = typed.len() <= LENGTH_LIMIT && typed.bytes().all(|byte| byte.is_ascii_graphic());
        let url = Url::parse(typed).ok().filter(|url| is_plain && url.fragment().is_none())?;
        let redirect = Self { typed: typed.to_owned(), url };
        let is_safe = match redirect.url.scheme() {
            "http" => redirect.is_loopback(),
            scheme => !BROWSERS_SCHEMES.contains(&scheme),
        };
        (is_safe && !redirect.url.authority().contains('@')).then_some(redirect)
    }

    pub(super) fn check_all(uris: &[String]) -> Result<(), Message> {
        if !(1..=COUNT_LIMIT).contains(&uris.len()) {
            return Err(msg!("Give from 1 to {most} redirect addresses.", most = COUNT_LIMIT));
        }
        uris.iter().find(|uri| Self::parse(uri).is_none()).map_or(Ok(()), |uri| {
            Err(msg!(
                "{address} cannot be a redirect address. Use https, http on localhost, or the app's own scheme, with no fragment.",
                address = uri.chars().take(LENGTH_LIMIT).collect::<String>()
            ))
        })
    }

    /// The one that a request names, if the client registered it. A client with only one need not name it.
    pub(super) fn among(registered: &[String], asked: Option<&str>) -> Option<Self> {
        let asked = match (asked, registered) {
            (Some(asked), _) => Self::parse(asked)?,
            (None, [only]) => Self::parse(only)?,
            (None, _) => return None,
        };
        registered.iter().filter_map(|uri| Self::parse(uri)).any(|known| known.admits(&asked)).then_some(asked)
    }

    /// A native app listens on whichever port is free (RFC 8252, 7.3). All else must be exactly the same.
    fn admits(&self, asked: &Self) -> bool {
        let mut moved = self.url.clone();
        self.typed == asked.typed
            || (self.is_loopback() && moved.set_port(asked.url.port()).is_ok() && moved == asked.url)
    }

    fn is_web(&self) -> bool {
        matches!(self.url.scheme(), "http" | "https")
    }

    pub fn is_loopback(&self) -> bool {
        self.is_web() && self.url.host_str().is_some_and(|host| LOOPBACK_HOSTS.contains(&host))
    }

    /// Whether it leads to a program on the person's own device, where any program could claim it.
    pub fn is_local(&self) -> bool {
        self.is_loopback() || !self.is_web()
    }

    /// What a person should check: the host, or an app's scheme.
    pub fn host(&self) -> String {
        match self.is_web() {
            true => self.url.authority().to_owned(),
            false => format!("{}://{}", self.url.scheme(), self.url.authority()),
        }
    }

    pub(super) fn with<'a>(&self, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
        let mut url = self.url.clone();
        url.query_pairs_mut().extend_pairs(pairs);
        url.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_port_may_differ_from_what_was_registered() {
        let registered =
            ["http://localhost/callback", "http://[::1]:80/cb", "https://app.example/cb", "cursor://a.b/cb"];
        let admits = |asked| Redirect::among(&registered.map(String::from), Some(asked)).is_some();
        for asked in
            ["http://localhost:53124/callback", "http://[::1]:9/cb", "https://app.example/cb", "cursor://a.b/cb"]
        {
            assert!(admits(asked), "{asked}");
        }
        for asked in [
            "http://localhost:53124/callback/more",
            "http://localhost:53124/callback?next=1",
            "http://127.0.0.1/callback",
            "https://localhost/callback",
            "http://localhost.app.example/callback",
            "https://app.example:8443/cb",
            "https://app.example/cb/",
            "https://APP.example/cb",
            "cursor://a.b:1/cb",
        ] {
            assert!(!admits(asked), "{asked}");
        }
    }

    #[test]
    fn an_address_that_would_expose_the_code_cannot_be_registered() {
        for typed in [
            "http://app.example/cb",
            "https://app.example/cb#part",
            "https://known.example@app.example/cb",
            "JavaScript:void(0)",
            "data:text/html,x",
            "https://app.example/c b",
            "/cb",
        ] {
            assert!(Redirect::check_all(&[typed.to_owned()]).is_err(), "{typed}");
        }
    }
}
