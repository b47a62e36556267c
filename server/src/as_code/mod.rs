//! `plure export`, `plan` and `apply`: agents as code, from a terminal or a pipeline, through the management API.

mod folder;
mod printing;
mod remote;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail};
use base64::{Engine, engine::general_purpose::STANDARD};
use plure_domain::{Keyed, import::Reference};
use plure_service::{
    api::{
        State,
        import::{Import, Imported, Mapping},
    },
    transfer::Files,
};
use remote::Remote;

// 2 is for errors, as with every command.
const CHANGES: u8 = 3;
const WIDENS: u8 = 4;

#[derive(clap::Args)]
pub struct Export {
    /// Where to write the files
    folder: PathBuf,
    /// Only this agent and its descendants, by name or id, with the roles and skills that they list
    #[arg(long)]
    agent: Option<String>,
    /// Remove the definition files in the folder that the export does not have
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Args)]
pub struct Plan {
    /// A folder of definition files, or a zip of one
    path: PathBuf,
    /// What stands in for something missing, such as "role:Clerk=Sales clerk". With nothing after =, it is left out
    #[arg(long = "map", value_name = "KIND:NAME=OTHER", value_parser = mapping)]
    mapping: Vec<Mapping>,
    /// Leave out whatever else is missing. It then allows nothing
    #[arg(long)]
    leave_out_missing: bool,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Args)]
pub struct Apply {
    #[command(flatten)]
    plan: Plan,
    /// Go ahead although an agent or a person gains access
    #[arg(long)]
    accept_gains: bool,
}

fn mapping(typed: &str) -> Result<Mapping> {
    let kinds: Vec<_> = Reference::ALL.iter().map(|kind| kind.key()).collect();
    let parts =
        typed.split_once(':').and_then(|(kind, rest)| Some((Reference::from_key(kind)?, rest.rsplit_once('=')?)));
    let (kind, (name, to)) =
        parts.with_context(|| format!("write KIND:NAME=OTHER, where KIND is one of {}", kinds.join(", ")))?;
    Ok(Mapping { kind, name: name.to_owned(), to: Some(to.to_owned()).filter(|to| !to.is_empty()) })
}

pub async fn export(Export { folder, agent, prune, remote }: Export) -> Result<ExitCode> {
    let root = match agent {
        Some(name) => Some(remote.agent_id(&name).await?),
        None => None,
    };
    let files = Files::unzip(&remote.export(root).await?).map_err(|why| anyhow::anyhow!("{why}"))?;
    let left_over = folder::write(&folder, &files)?;
    println!("Wrote {} files to {}.", files.0.len(), folder.display());
    for path in left_over {
        if prune {
            std::fs::remove_file(folder.join(&path)).with_context(|| format!("cannot remove {path}"))?;
            println!("Removed {path}.");
        } else {
            println!("{path} is not in this export. Remove it with --prune, or apply will import it.");
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints the plan, and returns it with the request that made it.
async fn dry_run(Plan { path, mapping, leave_out_missing, remote }: &Plan) -> Result<(Import, Imported)> {
    let request = Import {
        archive: Some(STANDARD.encode(folder::archive(path)?)),
        mapping: Some(mapping.clone()),
        leave_out_missing: Some(*leave_out_missing),
        dry_run: Some(true),
        ..Import::default()
    };
    let planned = remote.import(&request).await?;
    print!("{}", printing::plan(&planned.plan));
    if planned.plan.missing.iter().any(|missing| !missing.answered) {
        bail!("say what stands in for what is missing, with --map KIND:NAME=OTHER or --leave-out-missing");
    }
    Ok((request, planned))
}

pub async fn plan(arguments: Plan) -> Result<ExitCode> {
    let (_, Imported { plan, .. }) = dry_run(&arguments).await?;
    Ok(match (plan.changes.is_empty(), plan.access_diff.widens) {
        (true, _) => ExitCode::SUCCESS,
        (false, false) => CHANGES.into(),
        (false, true) => WIDENS.into(),
    })
}

pub async fn apply(Apply { plan, accept_gains }: Apply) -> Result<ExitCode> {
    let (request, mut outcome) = dry_run(&plan).await?;
    if let Some(token) = outcome.confirm_token.take() {
        if outcome.plan.access_diff.widens && !accept_gains {
            eprintln!("plure: nothing was applied, because this gives access. To go ahead, add --accept-gains");
            return Ok(WIDENS.into());
        }
        outcome = plan.remote.import(&Import { dry_run: None, confirm_token: Some(token), ..request }).await?;
    }
    match outcome.state {
        State::Unchanged => {}
        State::Published => println!("Published."),
        State::InReview => println!("It waits for review in Agent Studio. Nothing changes until someone publishes it."),
    }
    Ok(ExitCode::SUCCESS)
}
