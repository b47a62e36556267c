//! Reading the command line and the environment, so that a wrong setting is named with an example.

use std::error::Error as _;

use clap::{
    Arg, Command, Parser,
    error::{ContextKind, ErrorKind},
};

/// Exits if they cannot be read. An empty variable counts as unset, since compose files and units leave such ones.
pub fn parse<T: Parser>() -> T {
    let is_empty = |arg: &Arg| arg.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    let mut command = T::command().mut_args(|arg| if is_empty(&arg) { arg.env(None) } else { arg });
    let parsed = command.try_get_matches_from_mut(std::env::args_os()).and_then(|found| T::from_arg_matches(&found));
    parsed.unwrap_or_else(|error| {
        let Some(explanation) = explain(&command, &error) else { error.exit() };
        eprintln!("plure: {explanation}");
        std::process::exit(2)
    })
}

/// clap's own words would name only the flag, and repeat a value that may be a secret.
fn explain(command: &Command, error: &clap::Error) -> Option<String> {
    matches!(error.kind(), ErrorKind::ValueValidation | ErrorKind::InvalidValue).then_some(())?;
    let flag = error.get(ContextKind::InvalidArg)?.to_string();
    let flag = flag.split(' ').next()?;
    let arg = command.get_arguments().find(|arg| arg.get_long() == flag.strip_prefix("--"))?;
    let (name, choices) = (arg.get_env()?.to_str()?, arg.get_possible_values());
    let choices: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
    let cause = error.source().map_or_else(|| format!("choose from {}", choices.join(", ")), ToString::to_string);
    Some(format!("{name} ({flag}) cannot be used: {cause}. For example: {name}={}", example(arg)?))
}

/// What its help gives after "such as", or else its default.
fn example(arg: &Arg) -> Option<String> {
    let help = arg.get_help()?.to_string();
    let given = help.split_once("such as ").and_then(|(_, rest)| rest.split(" [").next());
    given.or_else(|| arg.get_default_values().first()?.to_str()).map(str::to_owned)
}

/// The `PLURE_*` variables that are set and mean nothing, as when one is misspelt.
pub(crate) fn unknown_variables(command: &Command) -> Vec<String> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| name.starts_with("PLURE_") && !reads(command, name)).collect()
}

fn reads(command: &Command, variable: &str) -> bool {
    command.get_arguments().any(|arg| arg.get_env().is_some_and(|known| known == variable))
        || command.get_subcommands().any(|command| reads(command, variable))
}
