//! Commands that an operator runs beside the server, on the same data.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use plure_service::{Error, audit, password_reset};

use crate::settings::Settings;

pub async fn verify_audit(settings: &Settings, tenant: Option<&str>) -> Result<ExitCode> {
    let verdicts = audit::verify(&settings.open_existing().await?, tenant).await.map_err(|error| match error {
        Error::NotFound => anyhow!("there is no tenant with the short name “{}”", tenant.unwrap_or_default()),
        other => other.into(),
    })?;
    for audit::Verdict { chain, result } in &verdicts {
        match result {
            Ok(intact) if intact.rows == 0 => println!("{chain}: intact, no rows"),
            Ok(intact) => {
                let rows = if intact.rows == 1 { "1 row".to_owned() } else { format!("{} rows", intact.rows) };
                println!("{chain}: intact, {rows}; row {} has the hash {}", intact.last_seq, intact.last_hash)
            }
            Err(fault) => println!("{chain}: BROKEN, {fault}"),
        }
    }
    Ok(if verdicts.iter().all(|verdict| verdict.result.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub async fn reset_second_factor(settings: &Settings, email: &str) -> Result<()> {
    plure_service::second_factor::remove_for_operator(&settings.open_existing().await?, email).await?;
    println!("{email} now signs in with the password alone, and can set up a new second factor.");
    Ok(())
}

pub async fn reset_password(settings: &Settings, email: &str) -> Result<()> {
    let token = password_reset::link_for_operator(&settings.open_existing().await?, email).await?;
    let (link, minutes) = (plure_app::paths::password_reset(&token), password_reset::VALID_MINUTES);
    println!("Give this link to the account's owner. It works once, within {minutes} minutes:\n");
    println!("  {}{link}", settings.public_url());
    Ok(())
}
