//! The `langyard` command: arguments, files and printing.

mod args;
mod ast;
mod batch;
mod check;
mod console;
mod corpus;
mod grammars;
mod input;
mod inspect;
mod new;
mod parse;
mod program;
mod run;
mod sample;
mod test;
mod tokens;
mod trace;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};
use console::{Console, Failure, Status};

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.diagnostics);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    let result = match &cli.command {
        Command::Parse(args) => parse::run(console, &mut out, args),
        Command::Ast(args) => ast::run(console, &mut out, args),
        Command::Run(args) => run::run(console, args),
        Command::Inspect(args) => inspect::run(console, &mut out, args),
        Command::New(args) => new::run(console, &mut out, args),
        Command::Check(args) => check::run(console, &mut out, args),
        Command::Test(args) => test::run(console, &mut out, args),
        Command::Sample(args) => sample::run(console, &mut out, args),
        Command::Trace(args) => trace::run(console, &mut out, args),
        Command::Tokens(args) => tokens::run(console, &mut out, args),
    };
    let status = match result.and_then(|status| Ok(out.flush().map(|()| status)?)) {
        Ok(status) => status,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Status::Success,
        Err(Failure::Output(error)) => {
            console.unable(format!("cannot write the output: {error}")).print()
        }
        Err(Failure::Reported(messages)) => messages.print(),
    };
    status.into()
}
