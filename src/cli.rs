//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::anyhow;
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use crate::clock::now;
use crate::commands::import::Run;
use crate::commands::{backup, copy, export, import};
use crate::config::{Data, Keeping, Settings, Signing};
use crate::domain::ids::UserId;
use crate::http::Tokens;
use crate::secrets::{self, Secret};
use crate::server::Server;
use crate::service::STACK_BYTES;
use crate::stdout::print;
use crate::store::Purpose;
use crate::{demo, graphql, logging};

/// A GraphQL messaging server for DMs, groups and shop inquiries, behind your own login.
#[derive(Parser)]
#[command(version, after_help = "New here? `dengon demo` starts a server with sample data and prints links to try it.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How the log is written
    #[arg(long, global = true, env = "DENGON_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    log_format: logging::Format,
}

#[derive(Subcommand)]
enum Command {
    /// Migrate the database, then serve. With no settings, everything is kept in ./dengon-data
    Serve(Settings),
    /// Serve sample people, a shop and conversations on loopback, and print sign-in links
    ///
    /// The demo keeps to the folder `demo` within the data directory, whatever database is set.
    Demo(Settings),
    /// Print a user's token, signed with the server's secret
    Token {
        /// The user's id in your app
        user_id: String,
        /// The name to show for them
        #[arg(long)]
        name: Option<String>,
        /// How long the token lasts, such as 15m, 1h or 7d
        #[arg(long, default_value = "1h", value_parser = humantime::parse_duration)]
        ttl: Duration,
        #[command(flatten)]
        data: Data,
        #[command(flatten)]
        signing: Signing,
    },
    /// Bring the database's tables up to date, and exit
    Migrate(Data),
    /// Copy a SQLite database and its files, while the server runs. The copy can be served as a data directory
    Backup {
        /// A new or empty folder
        dir: PathBuf,
        #[command(flatten)]
        data: Data,
    },
    /// Take in people and history from a file of JSON lines, also while the server runs
    ///
    /// The whole file is checked before anything is stored. Running it again adds only what is new.
    Import {
        /// The folder that holds dengon.jsonl and its files, or the .jsonl file itself
        dir: PathBuf,
        /// Check everything, and store nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        keeping: Keeping,
        #[command(flatten)]
        data: Data,
    },
    /// Write people and history as JSON lines, with the files, also while the server runs
    Export {
        /// A new or empty folder
        dir: PathBuf,
        /// Only this person's data, for an access request
        #[arg(long, value_name = "ID")]
        user: Option<String>,
        #[command(flatten)]
        data: Data,
    },
    /// Copy everything into an empty database of either kind, with the servers stopped
    Copy {
        /// sqlite://PATH or postgres://USER:PASSWORD@HOST/NAME
        #[arg(long, value_name = "URL")]
        to_database: String,
        /// file:///FOLDER or s3://BUCKET/PREFIX [default: the files stay where they are]
        #[arg(long, value_name = "URL")]
        to_storage: Option<String>,
        #[command(flatten)]
        data: Data,
    },
    /// Print the GraphQL schema
    Schema,
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| exit_naming_variable(&error));
    logging::start(cli.log_format);
    crate::store::prepare_sqlite();
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build();
    let result = runtime.map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(run(cli.command));
        runtime.shutdown_background();
        result
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", describe(&error));
            ExitCode::FAILURE
        }
    }
}

/// Each cause once: a driver's error repeats its own cause in its text.
fn describe(error: &anyhow::Error) -> String {
    error
        .chain()
        .skip(1)
        .map(ToString::to_string)
        .fold(error.to_string(), |text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") })
}

/// clap names a wrong setting by its flag alone, although it more often comes from the environment.
fn exit_naming_variable(error: &clap::Error) -> ! {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let flag = flag.trim_start_matches('-').split([' ', '=', '[']).next();
    let command = Cli::command();
    let mut arguments = command.get_subcommands().chain([&command]).flat_map(clap::Command::get_arguments);
    if matches!(error.kind(), ErrorKind::ValueValidation | ErrorKind::InvalidValue)
        && let Some(variable) = arguments.find(|argument| argument.get_long() == flag).and_then(clap::Arg::get_env)
    {
        eprintln!("{} is wrong.", variable.display());
    }
    error.exit()
}

async fn run(command: Command) -> anyhow::Result<()> {
    // SIGXFSZ: with it caught, a write past a quota fails as on a full disk, rather than ending the process.
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(25))?);
    match command {
        Command::Serve(settings) => {
            let server = Server::start(&settings).await?;
            server.announce();
            server.run().await
        }
        Command::Demo(settings) => demo::run(settings).await,
        Command::Token { user_id, name, ttl, data, signing } => {
            let user = UserId::parse("USER_ID", &user_id).map_err(|error| anyhow!(error.message))?;
            let secret = secrets::resolve(Secret::Jwt, signing.jwt_secret.as_deref(), &data.data_dir)?;
            let token = Tokens::new(&secret, None, signing.jwt_user_claim, None)?.sign(
                &user,
                name.as_deref(),
                now()..now().plus(ttl),
            );
            print(&format!("{}\n", token.map_err(|error| anyhow!(error.message))?))
        }
        Command::Migrate(data) => {
            data.open_store(Purpose::Maintain).await?.close().await;
            print("The database is up to date.\n")
        }
        Command::Backup { dir, data } => backup::run(&data, &dir).await,
        Command::Import { dir, dry_run, keeping, data } => {
            Box::pin(import::run(&data, &keeping, &dir, if dry_run { Run::Dry } else { Run::Real })).await
        }
        Command::Export { dir, user, data } => Box::pin(export::run(&data, &dir, user.as_deref())).await,
        Command::Copy { to_database, to_storage, data } => {
            Box::pin(copy::run(&data, &to_database, to_storage.as_deref())).await
        }
        Command::Schema => print(&graphql::sdl()),
    }
}
