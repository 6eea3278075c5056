//! `langyard run`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use langyard::{Ast, Cause, Checks, Error, Host, Instance, Program, internals};
use langyard_dependencies::check_installed;
use langyard_host::{equip, equip_buffered};
use langyard_packages::{Origin, Package, archive, is_compiled};
use langyard_project::Project;

use crate::args::{LineFormat, RunArgs, RunEngine};
use crate::console::{Console, Failure, Messages, Status};
use crate::each::{self, Conditions, Lines};
use crate::grammars::Grammars;
use crate::input;
use crate::program::{self, Given};
use crate::screen::Screen;

enum Code {
    Ast(Box<Ast>),
    Compiled(Vec<u8>),
}

pub fn run(console: Console, args: &RunArgs) -> Result<Status, Failure> {
    let screen = Screen::new();
    if args.reference {
        screen.write(&Host::reference(), true)?;
        return Ok(Status::Success);
    }
    let (project, file) = program::project_and_entry(console, args.file.as_deref())?;
    let (project, origin, code) = open(console, args, project, &file)?;
    let mut lines = args.each.as_deref().map(|it| Lines::open(console, it, &file)).transpose()?;
    let mut given = Given::new(console, &project, &args.parameters)?;
    if let (Some(lines), false) = (&mut lines, given.is_typed) {
        let names = match &code {
            Code::Ast(ast) => {
                let host = equip(given.host(), &project, origin.clone());
                each::parameters(&host.checker(Checks::new()), ast, &lines.first_keys())
            }
            Code::Compiled(bytes) => internals::compiled_parameters(bytes),
        };
        given = given.with_names(names);
    }
    if let (Code::Ast(ast), Origin::Files(grammar), false) = (&code, &origin, args.no_check)
        && internals::is_checked_before_run(&given.host(), ast)
    {
        program::require_no_errors(console, &project, (grammar, ast), &given)?;
    }
    let buffered = screen.clone();
    let flush = Box::new(move || buffered.write("", true));
    let mut host = equip_buffered(screen.attach(given.host()), &project, origin, flush)
        .arguments(&args.arguments)
        .limits(args.limits.limits(project.manifest.time_limit()))
        .optimize(!args.no_optimize);
    if let Some(folder) = crate::cache::Folder::of_user() {
        host = internals::with_cache(host, folder);
    }
    if let Some(now) = args.now {
        host = with_stopped_clock(host, now);
    }
    if let LineFormat::Json = args.format {
        host = host.output(|line| io::stderr().write_all(line.as_bytes()));
    }
    let conditions = Conditions::default();
    host = match (lines.is_some(), args.explain) {
        (true, _) => each::prepare(host, args.explain.then_some(&conditions)),
        (false, true) => {
            let screen = screen.clone();
            host.explain(move |it| {
                _ = screen.write("", true).and_then(|()| writeln!(io::stderr(), "{it}"))
            })
        }
        (false, false) => host,
    };
    if args.explain && matches!(code, Code::Compiled(_)) {
        return Err(console.unable("`--explain` needs the source, and this is compiled").into());
    }
    if let Some(lines) = lines {
        let program = code.compile(&host, args.engine, &file, false);
        let mut instance = program.map_err(|error| console.refusal(&error))?.instance();
        let conditions = args.explain.then_some(&conditions);
        return each::run(
            console,
            lines,
            (&mut instance, &given.schema),
            conditions,
            &console.wording(&input::name(&file)),
        );
    }
    if let LineFormat::Json = args.format {
        let program = code.compile(&host, args.engine, &file, true);
        let value = program.and_then(|it| it.instance().run_to_json(given.schema.facts("{}")));
        screen.write(&(value.map_err(|error| console.refusal(&error))? + "\n"), true)?;
        return Ok(Status::Success);
    }
    let run = move |instance: &mut Instance| instance.run_as_command(given.schema.facts("{}"));
    let ended = match code {
        Code::Ast(ast) if args.engine == RunEngine::Auto && !args.explain => {
            internals::run_on_faster(&host, *ast, run)
        }
        // Freeing a large heap would only delay the exit.
        code => code
            .compile(&host, args.engine, &file, true)
            .and_then(|it| run(&mut ManuallyDrop::new(it.instance()))),
    };
    screen.write("", true)?;
    match ended {
        Ok(status) => Ok(Status::Chosen(status as u8)),
        Err(error) if let Some(Cause::Output(kind)) = error.stopped_by() => {
            Err(Failure::Output(kind.into()))
        }
        Err(error) => Err(console.refusal(&error).into()),
    }
}

impl Code {
    fn compile(
        self,
        host: &Host,
        engine: RunEngine,
        file: &Path,
        is_one_run: bool,
    ) -> Result<Program, Error> {
        let name = file.to_string_lossy();
        match self {
            Self::Ast(ast) if engine != RunEngine::Wasm => host.compile(&ast),
            Self::Ast(ast) => {
                let own = ast.clone();
                internals::compile_within_limits(host, &name, is_one_run, move |it| {
                    it.to_wasm(&own)
                })
                .map(|it| internals::program_of(it, &ast))
            }
            Self::Compiled(bytes) => {
                internals::compile_within_limits(host, &name, is_one_run, |_| Ok(bytes))
            }
        }
    }
}

fn open(
    console: Console,
    args: &RunArgs,
    project: Project,
    file: &Path,
) -> Result<(Project, Origin, Code), Messages> {
    let unreadable =
        |error: io::Error| console.unable(format!("cannot read {}: {error}", file.display()));
    if is_compiled(file) {
        if args.engine == RunEngine::Interpreter {
            return Err(console.unable(format!(
                "{} is compiled, so the interpreter cannot run it",
                file.display()
            )));
        }
        file.metadata().map_err(unreadable)?;
        return Ok((
            project,
            Origin::Compiled,
            Code::Compiled(archive::read_file(file).map_err(|it| console.refusal(&it))?),
        ));
    }
    if !Package::is_package(file) {
        check_installed(&project).map_err(|error| console.refusal(&error))?;
        let grammar = Grammars::plain(console, args.language.grammar.as_deref())?.for_file(file)?;
        let ast = program::read(console, &grammar, file)?;
        return Ok((project, Origin::Files(grammar), Code::Ast(ast.into())));
    }
    file.metadata().map_err(unreadable)?;
    let package = Package::open(file).map_err(|error| console.refusal(&error))?;
    if package.manifest.is_library() {
        return Err(
            console.unable(format!("{} is a library: use it through `Lib.load`", file.display()))
        );
    }
    let code = match package.compiled().filter(|_| args.engine != RunEngine::Interpreter) {
        Some(bytes) => Code::Compiled(bytes.into()),
        None => Code::Ast(
            package.module(&package.entry).map_err(|error| console.refusal(&error))?.into(),
        ),
    };
    let project = Project { manifest: package.manifest.clone(), ..Project::default() };
    Ok((project, Origin::Package(Arc::new(package)), code))
}

/// Only the program's own waiting moves it, and takes no time.
fn with_stopped_clock(host: Host, start: Duration) -> Host {
    let now = Arc::new(Mutex::new(start));
    let (read, moved) = (now.clone(), now);
    host.clock_with(
        move || *read.lock().unwrap_or_else(PoisonError::into_inner),
        move |time| *moved.lock().unwrap_or_else(PoisonError::into_inner) += time,
    )
}
