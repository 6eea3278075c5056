//! `langyard build`.

use std::io::Write;

use langyard::Host;
use langyard_dependencies::check_installed;
use langyard_host::equip;
use langyard_languages::defaults::{APP_ENDING, COMPILED_ENDING, LIBRARY_ENDING};
use langyard_packages::Origin;

use crate::args::{BuildArgs, Runner};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::output::{self, Format, Output};
use crate::program;

pub fn run(console: Console, out: &mut impl Write, args: &BuildArgs) -> Result<Status, Failure> {
    let (project, entry) = program::project_and_entry(console, args.file.as_deref())?;
    let grammar = Grammars::plain(console, args.language.grammar.as_deref())?.for_file(&entry)?;
    let is_wasm = args.target == Runner::Wasm;
    let usual = if is_wasm {
        project.default_package().with_extension(COMPILED_ENDING)
    } else {
        project.default_package()
    };
    let package = args.output.clone().unwrap_or(usual);
    let is_alone = is_wasm && langyard_packages::is_compiled(&package);
    if !is_alone && !langyard_packages::Package::is_package(&package) {
        let more = if is_wasm { format!(".{COMPILED_ENDING}, ") } else { String::new() };
        return Err(console
            .unable(format!(
                "the name of {} must end in {more}.{APP_ENDING} or .{LIBRARY_ENDING}",
                package.display()
            ))
            .into());
    }
    if args.loader && !is_alone {
        let message = format!("`--loader` needs `--target wasm` and a .{COMPILED_ENDING}");
        return Err(console.unable(message).into());
    }
    check_installed(&project).map_err(|error| console.refusal(&error))?;
    let given = program::Given::new(console, &project, &args.parameters)?;
    if !args.no_check {
        program::check_entry(console, &project, (&grammar, &entry), &given)?;
    }
    let compile = || {
        let host = equip(given.host(), &project, Origin::Files(grammar.clone()));
        langyard_packages::compile(host, &project, &grammar, &entry)
    };
    let refusal = |error| console.refusal(&error);
    let (outputs, warnings) = match is_wasm.then(compile).transpose().map_err(refusal)? {
        Some(bytes) if is_alone => {
            let name = package.file_name().unwrap_or_default().to_string_lossy();
            let loader = args.loader.then(|| Host::wasm_loader_for(&name, &bytes));
            let loader = loader
                .map(|it| Output::new(package.with_extension("mjs"), Format::Code("loader"), it));
            let mut outputs = vec![Output::new(&package, Format::Compiled, bytes)];
            outputs.extend(loader);
            let warnings =
                langyard_packages::warnings_for_compiled(&project, &grammar, &entry, &args.include);
            (outputs, warnings.map_err(refusal)?)
        }
        compiled => {
            let (bytes, warnings) = langyard_packages::build(
                &project,
                &grammar,
                &entry,
                &package,
                &args.include,
                compiled,
            )
            .map_err(refusal)?;
            (vec![Output::new(&package, Format::Package, bytes)], warnings)
        }
    };
    output::write_all(console, &outputs, None, args.force)?;
    console.diagnostics("", "", &warnings, Status::Rejected).print();
    writeln!(out, "Built {}", package.display())?;
    Ok(Status::Success)
}
