//! What a connection's pages ask of its system: the steps of its test, and what there is to map or add.

use std::{collections::BTreeSet, sync::Arc};

use plure_connectors::erp::{Api, Error, Request, System};
use plure_domain::{
    ConnectionId, Message,
    connection::{
        Target,
        erp::{BusinessCentralSettings, DataverseSettings, is_api},
    },
    erp::StandardTable,
    message::some_names,
    msg, plural,
};
use plure_service::{
    OpContext, Result,
    connections::{self, Credential},
};

use super::section::find_company;
use crate::{Check, Toolbox};

/// The steps so far. Each method gives `None` once one has failed.
#[derive(Default)]
struct Trial(Vec<Check>);

impl Trial {
    fn step<T>(&mut self, step: Message, outcome: Result<(T, Message), Message>) -> Option<T> {
        let (found, outcome) = outcome.map_or_else(|why| (None, Err(why)), |(found, what)| (Some(found), Ok(what)));
        self.0.push(Check { step, outcome });
        found
    }

    async fn sign_in(&mut self, system: &System) -> Option<()> {
        let outcome = system.remote.sign_in().await;
        let reached = match &outcome {
            Err(error) if !matches!(error, Error::SignInRefused { .. }) => {
                Err(explained(msg!("Check the sign-in address, and that this server may reach it."), error))
            }
            _ => Ok(((), msg!("It answered."))),
        };
        self.step(msg!("Reach Microsoft Entra"), reached)?;
        let signed_in = outcome.map(|()| ((), msg!("It gave a token."))).map_err(|error| {
            let advice = match error {
                Error::SignInRefused { code: Some(90002 | 900023), .. } => msg!("Entra knows no such directory."),
                Error::SignInRefused { code: Some(700016), .. } => {
                    msg!("The directory has no app with this client ID.")
                }
                Error::SignInRefused { code: Some(7000215), .. } => {
                    msg!("The client secret is wrong. Enter the secret's value, not its ID.")
                }
                Error::SignInRefused { code: Some(7000222), .. } => {
                    msg!("The client secret has expired. Make a new one.")
                }
                Error::SignInRefused { code: Some(500011), .. } => {
                    msg!("The directory has no service at this address.")
                }
                _ => msg!("Check the directory, the client ID and the secret."),
            };
            explained(advice, &error)
        });
        self.step(msg!("Sign in as the app"), signed_in)
    }

    /// The first call with the token tells two things apart: whether the service is there, and whether it lets us in.
    fn enter<T>(&mut self, outcome: Result<T, Error>, if_absent: Message, if_refused: Message) -> Option<T> {
        let reached = match &outcome {
            Err(error) if !matches!(error.status(), Some(401 | 403)) => Err(explained(if_absent, error)),
            _ => Ok(((), msg!("It answered."))),
        };
        self.step(msg!("Reach the environment"), reached)?;
        let entered = outcome.map(|found| (found, msg!("It accepted the token.")));
        self.step(msg!("Enter as the app's user"), entered.map_err(|error| explained(if_refused, &error)))
    }

    async fn business_central(&mut self, system: &System, settings: &BusinessCentralSettings) -> Option<()> {
        let companies = self.enter(
            system.companies().await,
            msg!("Check the environment's name, or the address."),
            msg!(
                "Grant the app API.ReadWrite.All with admin consent, and enable it on Business Central's page Microsoft Entra Applications."
            ),
        )?;
        let names = some_names(companies.iter().map(|company| company.name.as_str()));
        let company = match (find_company(&companies, &settings.company), companies.first()) {
            (Some(company), _) => {
                Ok((company, msg!("Calls go to {name} unless they name another.", name = &company.name)))
            }
            (None, Some(first)) if settings.company.is_empty() => {
                Ok((first, msg!("There is no default, so each call must name one of: {names}.", names = names)))
            }
            (None, Some(_)) => Err(msg!("The default company is none of these: {names}.", names = names)),
            (None, None) => Err(msg!("The app's permission sets give it no company.")),
        };
        let company = self.step(msg!("Find the company"), company)?;

        let request = Request::get(System::api_path("v2.0")).at(format!("companies({})", company.id));
        let read = system.remote.json(request.at("companyInformation")).await;
        let advice = msg!("Give the app permission sets for this company, such as D365 BUS FULL ACCESS.");
        let read = read.map(|_| ((), msg!("It read the company's information.")));
        self.step(msg!("Read data"), read.map_err(|error| explained(advice, &error)))?;

        for api in settings.mapped.iter().map(|mapped| mapped.api.as_str()).collect::<BTreeSet<_>>() {
            let mapped = settings.mapped.iter().filter(|mapped| mapped.api == api).map(|mapped| mapped.set.as_str());
            let outcome = system.api(api).await.map_err(|error| no_api(&error));
            let outcome = outcome.and_then(|sets| all_there(mapped.collect(), |name| sets.contains_key(name)));
            self.step(msg!("Read the API {api}", api = api), outcome)?;
        }
        Some(())
    }

    async fn dataverse(&mut self, system: &System, settings: &DataverseSettings) -> Option<()> {
        let me = system.remote.json(Request::get(System::data_path()).at("WhoAmI")).await;
        self.enter(
            me,
            msg!("Check the environment's address."),
            msg!("Add the app as an application user of the environment, and give it a security role."),
        )?;
        let tables = system.table_names().await.map_err(|error| no_tables(&error)).map(|tables| {
            let standard = tables.iter().filter(|(name, _)| StandardTable::find(name).is_some()).count();
            (
                tables,
                plural!(
                    standard,
                    "It has {count} table of the built-in areas.",
                    "It has {count} tables of the built-in areas."
                ),
            )
        });
        let tables = self.step(msg!("List the tables"), tables)?;

        let request = Request::get(System::data_path()).at("accounts").with("$select", "accountid").with("$top", "1");
        let read = system.remote.json(request).await.map(|_| ((), msg!("It may read accounts.")));
        let advice = msg!("Give the application user a security role that can read the tables of your areas.");
        self.step(msg!("Read data"), read.map_err(|error| explained(advice, &error)))?;

        let added: Vec<_> = settings.tables.iter().map(|table| table.name.as_str()).collect();
        if !added.is_empty() {
            self.step(msg!("Find the added tables"), all_there(added, |name| tables.iter().any(|(it, _)| it == name)))?;
        }
        Some(())
    }
}

fn all_there(names: Vec<&str>, is_there: impl Fn(&str) -> bool) -> Result<((), Message), Message> {
    match names.iter().all(|name| is_there(name)) {
        true => Ok(((), msg!("Found: {names}.", names = some_names(names)))),
        false => {
            Err(msg!("No longer there: {names}.", names = some_names(names.into_iter().filter(|it| !is_there(it)))))
        }
    }
}

/// The cause stays in the service's own words.
fn explained(advice: Message, error: &Error) -> Message {
    msg!("{advice} Details: {cause}", advice = advice, cause = error.message())
}

fn no_api(error: &Error) -> Message {
    match error.status() {
        Some(404) => explained(msg!("There is no such API. Check that its extension is installed."), error),
        _ => explained(msg!("The API could not be read. Test the connection."), error),
    }
}

fn no_tables(error: &Error) -> Message {
    explained(msg!("The environment's tables could not be listed."), error)
}

impl Toolbox {
    pub(crate) async fn test_erp(&self, credential: &Credential) -> Result<Vec<Check>> {
        let (system, mut trial) = (self.erp.fresh(credential)?, Trial::default());
        if trial.sign_in(&system).await.is_some() {
            match &credential.connection.definition.target {
                Target::BusinessCentral(settings) => trial.business_central(&system, settings).await,
                Target::Dataverse(settings) => trial.dataverse(&system, settings).await,
                Target::Mcp(_) => None,
            };
        }
        Ok(trial.0)
    }

    /// The entity sets of one of the customer's own Business Central APIs, or why they cannot be read.
    pub async fn own_api(&self, cx: &OpContext, id: ConnectionId, api: &str) -> Result<Result<Arc<Api>, Message>> {
        let system = self.erp.get(&*connections::credential(cx, id).await?)?;
        if !is_api(api) {
            return Ok(Err(msg!("Write the API's publisher, group and version, such as contoso/warehouse/v1.0.")));
        }
        Ok(system.api(api).await.map_err(|error| no_api(&error)))
    }

    /// A Dataverse environment's tables, by logical name and label, or why they cannot be listed.
    pub async fn crm_tables(&self, cx: &OpContext, id: ConnectionId) -> Result<Result<TableNames, Message>> {
        let system = self.erp.get(&*connections::credential(cx, id).await?)?;
        Ok(system.table_names().await.map_err(|error| no_tables(&error)))
    }
}

type TableNames = Arc<Vec<(String, String)>>;
