//! Someone's browser, as the service sees one: a session that is saved after each request.

use std::sync::Arc;

use plure_domain::sign_on::Claims;
use plure_service::{Account, Result, Service, sessions, sign_on};
use tower_sessions::Session;

use crate::invitations::LOOPBACK;

pub struct Browser {
    pub service: Service,
    pub session: Session,
}

impl Browser {
    pub fn new(service: &Service) -> Self {
        Self { service: service.clone(), session: Session::new(None, Arc::new(sessions::Store(service.clone())), None) }
    }

    /// Once the account's password has been given.
    pub async fn of(service: &Service, account: &Account) -> Self {
        let browser = Self::new(service);
        sessions::start(&browser.session, account, "").await.unwrap();
        browser.session.save().await.unwrap();
        browser
    }

    /// Whom the next request is from, by what is stored.
    pub async fn account(&self) -> Option<Account> {
        let stored = Session::new(self.session.id(), Arc::new(sessions::Store(self.service.clone())), None);
        sessions::account(&self.service, &stored).await.unwrap()
    }

    pub async fn open_tenants(&self) -> Vec<String> {
        self.account().await.iter().flat_map(Account::open_tenants).map(|tenant| tenant.slug.clone()).collect()
    }

    /// The whole trip, with the tenant's provider saying `claims`.
    pub async fn sign_on(&self, slug: &str, claims: Claims) -> Result<Account> {
        let begun = sign_on::begin(&self.service, slug, self.account().await.as_ref(), "/", LOOPBACK).await?;
        let attempt =
            sign_on::resume(&self.service, slug, &begun.browser_key, &begun.challenge.state, LOOPBACK).await?;
        sign_on::complete(&self.service, &attempt, claims, &self.session, "").await?;
        self.session.save().await.unwrap();
        Ok(self.account().await.unwrap())
    }
}
