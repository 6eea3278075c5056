//! `langyard render`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use langyard::Source;
use langyard_project::disk;
use langyard_render::Rendered;

use crate::args::Force;
use crate::console::{Console, Failure, Messages, Status};
use crate::input;
use crate::model::{Linked, ModelArgs};
use crate::output::{self, Format, Output};
use crate::watch::Watch;

/// A template's text has no place for a checksum, so each output folder has a list of them.
const CHECKSUMS: &str = ".langyard-rendered";

#[derive(Args)]
pub struct RenderArgs {
    /// The Jinja template
    #[arg(short, long, value_name = "FILE")]
    template: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    /// The file to write [default: standard output], or for a template with `file` blocks, the folder
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    watch: Watch,
}

pub fn run(console: Console, out: &mut impl Write, args: &RenderArgs) -> Result<Status, Failure> {
    args.watch.run(console, out, "Rendering", &args.model.paths, |out| render(console, out, args))
}

fn render(console: Console, out: &mut impl Write, args: &RenderArgs) -> Result<Status, Failure> {
    let template = Source::new(
        input::name(&args.template),
        input::read(console, &args.template, Status::Unable)?,
    );
    let (all, status) = args.model.link(console)?;
    if status != Status::Success {
        return Ok(status);
    }
    let rendered = langyard_render::render(
        template,
        args.output.as_deref(),
        &Vec::from_iter(all.iter().flat_map(Linked::named)),
        &Vec::from_iter(all.iter().flat_map(Linked::others)),
    );
    let Rendered { text, files } =
        rendered.map_err(|fault| console.diagnostics("", "", &[*fault], Status::Rejected))?;
    let inputs = all
        .iter()
        .flat_map(Linked::all)
        .filter_map(|it| Path::new(it.name()).canonicalize().ok())
        .collect();
    match (&args.output, files) {
        (None, None) => out.write_all(text.as_bytes())?,
        (None, Some(_)) => {
            return Err(console
                .unable("the template has `file` blocks, so name a folder for them with `-o`")
                .into());
        }
        (Some(folder), Some(files)) => {
            write(console, folder, &files, &inputs, args)?;
            out.write_all(if text.trim().is_empty() { "" } else { &text }.as_bytes())?;
        }
        (Some(file), None) => {
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            write(console, file.parent().unwrap_or(file), &[(name, text)], &inputs, args)?;
        }
    }
    Ok(Status::Success)
}

fn write(
    console: Console,
    folder: &Path,
    files: &[(String, String)],
    inputs: &BTreeSet<PathBuf>,
    args: &RenderArgs,
) -> Result<(), Messages> {
    let (list, here) = (folder.join(CHECKSUMS), Path::new(".").join(folder));
    // Several renders may share a folder, as under `make -j`. Not every system can lock one.
    let _lock = std::fs::create_dir_all(&here)
        .and_then(|()| File::open(&here))
        .and_then(|it| it.lock().map(|()| it));
    let (real, old) = (here.canonicalize(), disk::read_text(&list).unwrap_or_default());
    let refuse =
        |path: &Path, why| Err(console.unable(format!("cannot write {}: {why}", path.display())));
    if list.is_symlink() {
        return refuse(&list, "it is a link");
    }
    let mut sums: BTreeMap<&str, String> =
        old.lines().filter_map(|it| it.split_once(' ')).map(|it| (it.1, it.0.into())).collect();
    let (mut outputs, is_one) = (Vec::new(), args.output.as_deref() != Some(folder));
    for (name, text) in files {
        let path = folder.join(name);
        // The user has named a single file, and a link there is theirs to follow.
        let nearest = path.ancestors().find(|it| it.symlink_metadata().is_ok()).filter(|_| !is_one);
        let is_outside = real.as_ref().is_ok_and(|real| {
            nearest.is_some_and(|it| !it.canonicalize().is_ok_and(|it| it.starts_with(real)))
        });
        if is_outside || name.eq_ignore_ascii_case(CHECKSUMS) {
            return refuse(&path, "it is no file of the output folder's own");
        } else if path.canonicalize().is_ok_and(|it| inputs.contains(&it)) {
            return refuse(&path, "it is a part of the model");
        }
        let last = sums.get(&**name).and_then(|it| it.as_bytes().try_into().ok());
        outputs.push(Output::new(path, Format::Listed(last), &**text));
    }
    // Those that were written before a failure are listed too.
    let result = output::write_all(console, &outputs, Some(&args.template), args.force);
    let is_written = |(path, text): (&Path, &str)| {
        !path.starts_with("/dev")
            && path.is_file()
            && (result.is_ok() || std::fs::read(path).is_ok_and(|it| it == text.as_bytes()))
    };
    let written =
        files.iter().zip(&outputs).filter(|(file, output)| is_written((output.path(), &file.1)));
    sums.extend(written.map(|((name, text), _)| (&**name, output::checksum(text.as_bytes()))));
    let lines: String = sums.iter().map(|(name, sum)| format!("{sum} {name}\n")).collect();
    let listed =
        if lines == old { Ok(()) } else { langyard_replace::save(&list, lines.as_bytes()) };
    result.and(listed.map_err(|why| console.unable(why)))
}
