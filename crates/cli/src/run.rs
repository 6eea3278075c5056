//! `langyard run`.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use langyard::{Cause, Options};

use crate::args::RunArgs;
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::{input, program};

/// Standard output. A terminal gets each line at once, and a pipe or a file whenever the program
/// waits or ends.
#[derive(Clone)]
struct Screen {
    out: Arc<Mutex<BufWriter<Stdout>>>,
    is_watched: bool,
}

pub fn run(console: Console, args: &RunArgs) -> Result<Status, Failure> {
    let grammar = Grammars::with_options(console, args.grammar.as_deref(), Options::new())?
        .for_file(&args.file)?;
    let (ast, name) = (program::read(console, &grammar, &args.file)?, input::name(&args.file));
    let screen = Screen {
        out: Arc::new(Mutex::new(BufWriter::new(io::stdout()))),
        is_watched: io::stdout().is_terminal(),
    };
    let [printing, asking, sleeping] = [(); 3].map(|()| screen.clone());
    let (host, values) = program::host(&args.parameters);
    let host = host
        .output(move |line| printing.write(line, printing.is_watched))
        .input(move |prompt| asking.write(prompt, true).and_then(|()| read_line()))
        .clock_with(
            || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
            move |time| {
                // The next `print` reports a failure.
                _ = sleeping.write("", true);
                std::thread::sleep(time);
            },
        )
        .arguments(&args.arguments)
        .limits(args.limits())
        .optimize(!args.no_optimize);
    let mut instance = host
        .compile(&ast)
        .map_err(|error| console.error(&error, &name, Status::Rejected))?
        .instance();
    let ended = instance.run_as_command(values.as_slice());
    // Freeing a large heap would only delay the exit.
    std::mem::forget(instance);
    screen.write("", true)?;
    match ended {
        Ok(status) => Ok(Status::Chosen(status as u8)),
        Err(error) if let Some(Cause::Output(kind)) = error.stopped_by() => {
            Err(Failure::Output(kind.into()))
        }
        Err(error) => Err(Messages {
            status: Status::Rejected,
            ..console.error(&error, &name, Status::Rejected)
        }
        .into()),
    }
}

fn read_line() -> io::Result<String> {
    let mut line = String::new();
    io::stdin().read_line(&mut line).map(|_| line)
}

impl Screen {
    fn write(&self, text: &str, flushes: bool) -> io::Result<()> {
        let mut out = self.out.lock().unwrap_or_else(PoisonError::into_inner);
        out.write_all(text.as_bytes())?;
        if flushes { out.flush() } else { Ok(()) }
    }
}
