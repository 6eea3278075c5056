//! The commands: arguments, files and printing.
//!
//! This library is internal to `langyard` and may change in any release.

mod args;
mod ast;
mod batch;
mod build;
mod cache;
mod check;
mod console;
mod convert;
mod corpus;
mod dap;
mod diagram;
mod each;
mod format;
mod generate;
mod grammars;
mod help;
mod input;
mod inspect;
mod lsp;
mod maptype;
mod model;
mod new;
mod output;
mod packages;
mod parse;
mod play;
mod program;
mod progress;
mod render;
mod repl;
mod revise;
mod run;
mod sample;
mod sarif;
mod screen;
mod search;
mod test;
mod tokens;
mod trace;
mod trial;
mod type_map;
mod watch;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Arg, ArgAction, CommandFactory, FromArgMatches};

use args::{Cli, Command, RunnerCli};
use console::{Console, Failure, Status};

/// What serves the author of a grammar, and not the users of one language.
const FOR_AUTHORS: [&str; 11] = [
    "model", "render", "diagram", "play", "generate", "parse", "tokens", "test", "sample", "trace",
    "convert",
];

pub fn langyard() -> ExitCode {
    langyard_with(std::env::args_os().collect()).into()
}

/// Returns the exit status. The first argument is the command's name.
pub fn langyard_with(arguments: Vec<OsString>) -> u8 {
    let matches = help::grouped(Cli::command()).try_get_matches_from(arguments);
    let cli = match matches.and_then(|it| Cli::from_arg_matches(&it)) {
        Ok(cli) => cli,
        Err(error) => {
            let status = error.exit_code() as u8;
            help::print(error);
            return status;
        }
    };
    let console = Console::new(cli.diagnostics, cli.locale.clone());
    finish(console, |out| dispatch(console, out, &cli.command, Cli::command)).code()
}

/// The same commands for one bundled language. Every failure has the status 1.
pub fn toolchain(name: &'static str, language: &'static str) -> ExitCode {
    let command = Cli::command()
        .about(format!("The toolchain of {}", language.to_uppercase()))
        .after_help(None::<&str>)
        .mut_subcommands(|command| {
            let is_for_authors = FOR_AUTHORS.contains(&command.get_name());
            let examples = command.get_after_help().map(|it| examples_for(name, &it.to_string()));
            let command =
                command.after_help(examples.unwrap_or_default()).mut_args(
                    |argument| match argument.get_id().as_str() {
                        "grammar" => argument.required(false).default_value(language).hide(true),
                        "language" | "rule" | "partial" | "first" | "tokens" => argument.hide(true),
                        _ => argument,
                    },
                );
            if is_for_authors { command.hide(true) } else { command }
        });
    front(name, help::grouped(command.clone()), |cli: Cli| {
        let console = Console::new(cli.diagnostics, cli.locale.clone());
        finish(console, |out| dispatch(console, out, &cli.command, || command.name(name)))
    })
}

/// Those that fit a command for one language, with its name.
fn examples_for(name: &str, examples: &str) -> String {
    let fits = |line: &&str| {
        ![" -g ", ".yard", ".wist", ".mini", "--language"].iter().any(|it| line.contains(it))
    };
    let lines: Vec<&str> = examples.lines().skip(1).filter(fits).collect();
    format!(
        "Example{}:\n{}",
        if lines.len() > 1 { "s" } else { "" },
        lines.join("\n").replace("langyard", name)
    )
}

/// Only runs programs of one bundled language, and packages.
pub fn runner(name: &'static str, language: &'static str) -> ExitCode {
    front(name, RunnerCli::command(), |cli: RunnerCli| {
        let console = Console::new(cli.diagnostics, None);
        finish(console, |_| run::run(console, &cli.into_run(language)))
    })
}

fn front<T: FromArgMatches>(
    name: &'static str,
    command: clap::Command,
    run: impl FnOnce(T) -> Status,
) -> ExitCode {
    keep_freed_memory();
    let version =
        Arg::new("version").short('v').short_alias('V').long("version").action(ArgAction::Version);
    let command = command.name(name).disable_version_flag(true).arg(version.help("Print version"));
    match command.try_get_matches().and_then(|matches| T::from_arg_matches(&matches)).map(run) {
        Ok(Status::Unable) => ExitCode::FAILURE,
        Ok(status) => status.into(),
        Err(error) => {
            let status = u8::from(error.use_stderr());
            help::print(error);
            status.into()
        }
    }
}

/// glibc hands large blocks back to the system at once, and then each file pays for fresh pages.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    // SAFETY: it only takes numbers, and no other thread runs yet. Work on many or large files takes a tenth less time.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
    }
}

fn dispatch(
    console: Console,
    out: &mut impl Write,
    command: &Command,
    definition: impl FnOnce() -> clap::Command,
) -> Result<Status, Failure> {
    match command.doing() {
        Some(doing) => {
            progress::during(console, doing, || perform(console, out, command, definition))
        }
        None => perform(console, out, command, definition),
    }
}

fn perform(
    console: Console,
    out: &mut impl Write,
    command: &Command,
    definition: impl FnOnce() -> clap::Command,
) -> Result<Status, Failure> {
    match command {
        Command::Parse(args) => parse::run(console, out, args),
        Command::Tokens(args) => tokens::run(console, out, args),
        Command::Ast(args) => ast::run(console, out, args),
        Command::Check(args) => check::run(console, out, args),
        Command::Format(args) => format::run(console, out, args),
        Command::Search(args) => search::run(console, out, args),
        Command::Model(args) => model::run(console, out, args),
        Command::Render(args) => render::run(console, out, args),
        Command::Run(args) => run::run(console, args),
        Command::Repl(args) => repl::run(console, args),
        Command::Inspect(args) => inspect::run(console, out, args),
        Command::Maptype(args) => maptype::run(console, out, args),
        Command::New(args) => new::run(console, out, args),
        Command::Build(args) => build::run(console, out, args),
        Command::Add(args) => packages::add(console, out, args),
        Command::Remove(args) => packages::remove(console, out, args),
        Command::Install(args) => packages::install(console, out, args),
        Command::Publish(args) => packages::publish(console, out, args),
        Command::Lsp(args) => lsp::run(console, out, args),
        Command::Dap(args) => dap::run(console, args),
        Command::Test(args) => test::run(console, out, args),
        Command::Sample(args) => sample::run(console, out, args),
        Command::Trace(args) => trace::run(console, out, args),
        Command::Convert(args) => convert::run(console, out, args),
        Command::Diagram(args) => diagram::run(console, out, args),
        Command::Play(args) => play::run(console, out, args),
        Command::Generate(args) => generate::run(console, out, args),
        Command::Completions { shell } => {
            let (mut definition, mut script) = (definition(), Vec::new());
            let name = definition.get_name().to_owned();
            clap_complete::generate(*shell, &mut definition, name, &mut script);
            Ok(out.write_all(&script).map(|()| Status::Success)?)
        }
        Command::Reserved(_) => {
            Err(console.unable("this command is reserved, and does nothing yet").into())
        }
    }
}

fn finish(
    console: Console,
    work: impl FnOnce(&mut BufWriter<progress::Stdout>) -> Result<Status, Failure>,
) -> Status {
    let mut out = BufWriter::with_capacity(1 << 16, progress::Stdout::new());
    match work(&mut out).and_then(|status| Ok(out.flush().map(|()| status)?)) {
        Ok(status) => status,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Status::Success,
        Err(Failure::Output(error)) => {
            console.unable(format!("cannot write the output: {error}")).print()
        }
        Err(Failure::Reported(messages)) => messages.print(),
    }
}
