use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use plure::{arguments, as_code, backup, demo, doctor, key, logs, operator, serve, settings::Settings};
use plure_practice::Size;
use plure_service::maintenance::Existing;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the Admin Center. With no accounts yet, print a set-up link
    Serve,
    /// Serve sample companies on loopback, and print their accounts
    Demo {
        /// 200 tenants; the first has 1,000 agents, 5,000 people and a million audit rows
        #[arg(long)]
        large: bool,
        /// Add this MCP server to the first tenant, with the tools that pass screening accepted as reads
        #[arg(long, value_name = "URL")]
        upstream: Option<String>,
    },
    /// The server runs this to read a PDF apart from itself
    #[command(name = plure_runner::knowledge::pdf::COMMAND, hide = true)]
    ReadPdf { memory: u64 },
    /// Write a tenant's agents, skills, roles and knowledge as files
    Export(as_code::Export),
    /// Show what importing files would change. Exits with 0 for nothing, 3 for a change, 4 for one that widens access
    Plan(as_code::Plan),
    /// Import files as one change set, published at once or submitted for review
    Apply(as_code::Apply),
    /// Work with the audit log
    #[command(subcommand)]
    Audit(Audit),
    /// Print a link with which the owner of an account sets a new password
    ResetPassword { email: String },
    /// Remove the second factor of someone who has lost it and their recovery codes
    ResetSecondFactor { email: String },
    /// Check the database, the key, the mail server and the public address. Exits with 1 if one needs fixing
    Doctor,
    /// Copy the database as it is at one moment, while the server goes on working
    Backup {
        /// The file to make, or - for standard output
        file: PathBuf,
    },
    /// Put a backup into the database, whether that is SQLite or PostgreSQL. No server may be running
    Restore {
        file: PathBuf,
        /// Overwrite a database that has accounts
        #[arg(long)]
        replace: bool,
        /// Cancel the runs, waiting writes and queued mail in it, which may have been carried out since it was made
        #[arg(long, conflicts_with = "check")]
        cancel_unfinished: bool,
        /// Only check that the file is whole
        #[arg(long, conflicts_with = "replace")]
        check: bool,
    },
    /// Encrypt every stored secret with a new key. No server may be running
    RotateKey {
        /// The new key, where PLURE_SECRET_KEY gives the old one. A key in the data folder is replaced there
        #[arg(long, env = "PLURE_NEW_SECRET_KEY", hide_env_values = true)]
        new_secret_key: Option<String>,
        /// Go on without the old key. Every stored secret must then be entered again
        #[arg(long)]
        old_key_is_lost: bool,
    },
}

#[derive(Subcommand)]
enum Audit {
    /// Check each hash chain, and name its first altered or missing row. Exits with 1 if one is broken
    Verify {
        /// Only the tenant with this short name
        #[arg(long)]
        tenant: Option<String>,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    let Cli { command, settings } = arguments::parse();
    logs::start(settings.log, settings.log_format);

    let success = |()| ExitCode::SUCCESS;
    let outcome = match command {
        Command::Serve => serve::run(settings).await.map(success),
        Command::Demo { large, upstream } => {
            demo::run(settings, if large { Size::Large } else { Size::Small }, upstream).await.map(success)
        }
        Command::ReadPdf { memory } => {
            plure_runner::knowledge::pdf::serve_as_child(memory).map(success).map_err(Into::into)
        }
        Command::Export(arguments) => as_code::export(arguments).await,
        Command::Plan(arguments) => as_code::plan(arguments).await,
        Command::Apply(arguments) => as_code::apply(arguments).await,
        Command::Audit(Audit::Verify { tenant }) => operator::verify_audit(&settings, tenant.as_deref()).await,
        Command::ResetSecondFactor { email } => operator::reset_second_factor(&settings, &email).await.map(success),
        Command::ResetPassword { email } => operator::reset_password(&settings, &email).await.map(success),
        Command::Doctor => Ok(doctor::run(&settings, &Cli::command()).await),
        Command::Backup { file } => backup::backup(&settings, &file).await.map(success),
        Command::Restore { file, check: true, .. } => backup::check(&file).map(success),
        Command::Restore { file, replace, cancel_unfinished, .. } => {
            let existing = if replace { Existing::Replace } else { Existing::Keep };
            backup::restore(&settings, &file, existing, cancel_unfinished).await.map(success)
        }
        Command::RotateKey { new_secret_key, old_key_is_lost } => {
            key::rotate(&settings, new_secret_key.as_deref(), old_key_is_lost).await.map(success)
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("plure: {error:#}");
        ExitCode::from(2)
    })
}
