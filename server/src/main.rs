use std::{io::IsTerminal, process::ExitCode};

use clap::{Parser, Subcommand};
use plure::{demo, operator, serve, settings::Settings};
use plure_practice::Size;
use tracing_subscriber::EnvFilter;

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
    },
    /// The server runs this to read a PDF apart from itself
    #[command(name = plure_runner::knowledge::pdf::COMMAND, hide = true)]
    ReadPdf { memory: u64 },
    /// Work with the audit log
    #[command(subcommand)]
    Audit(Audit),
    /// Print a link with which the owner of an account sets a new password
    ResetPassword { email: String },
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
    let Cli { command, settings } = Cli::parse();
    // rmcp logs a fault whenever a client is refused, or leaves.
    let filter = EnvFilter::try_from_env("PLURE_LOG").unwrap_or_else(|_| EnvFilter::new("warn,rmcp=off"));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    log.with_ansi(std::io::stderr().is_terminal()).init();

    let success = |()| ExitCode::SUCCESS;
    let outcome = match command {
        Command::Serve => serve::run(settings).await.map(success),
        Command::Demo { large } => {
            demo::run(settings, if large { Size::Large } else { Size::Small }).await.map(success)
        }
        Command::ReadPdf { memory } => {
            plure_runner::knowledge::pdf::serve_as_child(memory).map(success).map_err(Into::into)
        }
        Command::Audit(Audit::Verify { tenant }) => operator::verify_audit(&settings, tenant.as_deref()).await,
        Command::ResetPassword { email } => operator::reset_password(&settings, &email).await.map(success),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("plure: {error:#}");
        ExitCode::from(2)
    })
}
