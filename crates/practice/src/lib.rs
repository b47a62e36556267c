//! Sample data for the demo: two invented companies, made through the service's own operations.

pub mod servers;
pub mod stand_ins;

mod business_systems;
mod contoso;
mod fabrikam;
mod knowledge;
mod large;
mod runs;
mod sketch;
mod tokens;
mod workshop;

use std::collections::BTreeMap;

use plure_service::{
    Clock, DAY, Result, Service, random_token,
    sample::{self, SamplePerson},
};
use serde::{Deserialize, Serialize};

use workshop::Workshop;

/// How long ago the sample companies started. Their histories end before today.
const HISTORY_DAYS: i64 = 42;
/// The large tenant is older, so that its audit log spans months. All of it is within the default retention.
const LARGE_HISTORY_DAYS: i64 = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Small,
    /// Adds tenants, and grows the first one to the size that the benchmark measures.
    Large,
}

/// What a person or a script needs in order to sign in to the demo.
#[derive(Clone, Serialize, Deserialize)]
pub struct Demo {
    pub tenant: String,
    pub other_tenant: String,
    /// `admin`, `second_admin` (author of the waiting proposals), `reviewer`, `member`, `staff` and `other_admin`.
    pub accounts: BTreeMap<String, Login>,
    /// The member's `bc`, `crm`, `mcp` and `bc_pinned_wms`, and the other administrator's `other_bc`.
    pub tokens: BTreeMap<String, String>,
    /// The administrator's, with every permission.
    pub api_key: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    pub email: String,
    pub password: String,
}

impl Demo {
    /// Gives `person` a random password, and lists them under `key`.
    fn let_in(&mut self, key: &str, person: SamplePerson) -> SamplePerson {
        let login = Login { email: person.email.clone(), password: random_token()[..20].to_owned() };
        let password = Some(login.password.clone().into());
        self.accounts.insert(key.to_owned(), login);
        SamplePerson { password, ..person }
    }
}

/// Fills an empty installation. `clock` must be the service's: it is set back meanwhile, to give the data a past.
pub async fn fill(service: &Service, clock: &Clock, size: Size) -> Result<Demo> {
    let (tenant, other_tenant) = (contoso::COMPANY.slug.to_owned(), fabrikam::COMPANY.slug.to_owned());
    let mut demo =
        Demo { tenant, other_tenant, accounts: BTreeMap::new(), tokens: BTreeMap::new(), api_key: String::new() };
    let staff = SamplePerson { name: "Sam Rivera".into(), email: "staff@plur-e.example".into(), ..Default::default() };
    sample::create_staff(service, demo.let_in("staff", staff)).await?;

    let age = if size == Size::Large { LARGE_HISTORY_DAYS } else { HISTORY_DAYS };
    let mut shop = Workshop::found(service, Past::days_ago(clock, age), &contoso::COMPANY, &mut demo).await?;
    match size {
        Size::Small => contoso::history(&mut shop).await?,
        Size::Large => large::history(&mut shop).await?,
    }
    drop(shop);

    let mut shop = Workshop::found(service, Past::days_ago(clock, HISTORY_DAYS), &fabrikam::COMPANY, &mut demo).await?;
    fabrikam::history(&mut shop).await?;
    drop(shop);

    runs::add(service, clock, &demo).await?;
    if size == Size::Large {
        large::add_tenants(service).await?;
        large::add_runs(service, clock, &demo).await?;
        large::add_writes(service, clock, &demo).await?;
    }
    tokens::add(service, &mut demo).await?;
    Ok(demo)
}

/// Points the first tenant at the stand-ins, which are served below `url`. It runs at each start of the demo, whose
/// address may have changed.
pub async fn connect(service: &Service, url: &str) -> Result<()> {
    runs::connect(service, url).await?;
    business_systems::connect(service, url).await?;
    servers::connect_wiki(service, url).await
}

/// Holds a clock back. Dropping it returns the clock to the present, also after a failure.
struct Past {
    clock: Clock,
    behind: i64,
}

impl Past {
    fn days_ago(clock: &Clock, days: i64) -> Self {
        clock.shift(-days * DAY);
        Self { clock: clock.clone(), behind: days * DAY }
    }

    /// Lets time pass, but never beyond the present.
    fn pass(&mut self, span: i64) {
        let span = span.min(self.behind);
        self.clock.shift(span);
        self.behind -= span;
    }
}

impl Drop for Past {
    fn drop(&mut self) {
        self.pass(self.behind);
    }
}
