//! `langyard new`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use langyard_languages::defaults;

use crate::console::{Console, Failure, Status};

/// In a template, this and a path begin each file. Both have placeholders, which [`expand`] fills in.
const FILE_MARK: &str = ">>> ";

/// Each kind of language, with its template and the commands to try first.
const KINDS: [(&str, &str, &[&str]); 5] = [
    ("script", include_str!("../templates/script.txt"), &["run examples/hello.NAME"]),
    ("rules", include_str!("../templates/rules.txt"), &["run --each examples/facts.jsonl"]),
    (
        "model",
        include_str!("../templates/model.txt"),
        &["check", "render --template templates/types.ts.j2 model"],
    ),
    ("config", include_str!("../templates/config.txt"), &["run --format json"]),
    (
        "teaching",
        include_str!("../templates/teaching.txt"),
        &["run", "inspect --rules exercise.yaml examples", "play examples --locked --export site"],
    ),
];

#[derive(Args)]
pub struct NewArgs {
    /// The folder to make. Its name is that of the project
    #[arg(value_name = "NAME", required_unless_present = "language")]
    folder: Option<PathBuf>,
    /// Make a language, with examples and tests: script (the default), rules, model, config or teaching
    #[arg(long, value_name = "KIND")]
    language: Option<Option<String>>,
    /// Make a library, and not a program
    #[arg(long, conflicts_with = "language")]
    lib: bool,
}

pub fn run(console: Console, out: &mut impl Write, args: &NewArgs) -> Result<Status, Failure> {
    let (folder, kind) = match (&args.folder, args.language.as_ref().map(Option::as_deref)) {
        (Some(folder), kind) => (folder.as_path(), kind),
        // The one word after the flag is the name.
        (None, Some(Some(name))) => (Path::new(name), Some(None)),
        (None, _) => {
            return Err(console
                .unable("the language needs a name, as in `new alerts --language rules`")
                .into());
        }
    };
    let find = |kind: &str| {
        let all = KINDS.map(|it| it.0).join(", ");
        KINDS
            .iter()
            .find(|it| it.0 == kind)
            .ok_or_else(|| console.unable(format!("there is no kind `{kind}`: there are {all}")))
    };
    let (language, shown) =
        (kind.map(|it| find(it.unwrap_or(KINDS[0].0))).transpose()?, folder.display());
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if !name.starts_with(char::is_alphabetic)
        || !name.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_'))
    {
        return Err(console.unable(format!("`{shown}` cannot be a project: a name is a letter, and then letters, digits, `-` or `_`")).into());
    }
    let is_taken = ["corpus", defaults::APP_ENDING, defaults::LIBRARY_ENDING]
        .contains(&&*name.to_lowercase())
        || langyard::Notation::of_file(format!("a.{name}")).is_some()
        || langyard::Grammar::bundled_name_for(format!("a.{name}")).is_some();
    if language.is_some() && is_taken {
        return Err(console
            .unable(format!(
                "a language cannot be called `{name}`, since its files would be taken for others"
            ))
            .into());
    }
    if folder.symlink_metadata().is_ok() {
        return Err(console.unable(format!("{shown} exists already")).into());
    }
    let (what, template) = match language {
        Some(kind) => ("language", kind.1),
        None if args.lib => ("library", include_str!("../templates/library.txt")),
        None => ("program", include_str!("../templates/program.txt")),
    };
    langyard_replace::create_folder(folder, |new| fill(new, name, template))
        .map_err(|error| console.unable(format!("cannot make {shown}: {error}")))?;
    let commands = language.into_iter().flat_map(|it| it.2.iter().chain(&["test"]));
    let commands =
        String::from_iter(commands.map(|it| format!("\n  langyard {}", expand(it, name))));
    let advice = language.map(|_| format!(". Try:\n  cd {shown}{commands}")).unwrap_or_default();
    writeln!(out, "Made the {what} {name}{advice}")?;
    Ok(Status::Success)
}

fn fill(folder: &Path, name: &str, template: &str) -> io::Result<()> {
    template.split(FILE_MARK).filter_map(|it| it.split_once('\n')).try_for_each(|(path, text)| {
        let whole = folder.join(expand(path, name));
        if path.ends_with('/') {
            return fs::create_dir_all(whole);
        }
        fs::create_dir_all(whole.parent().expect("it is in the folder"))?;
        fs::write(whole, expand(text, name))
    })
}

fn expand(template: &str, name: &str) -> String {
    let placeholders = [
        ("MANIFEST", defaults::MANIFEST),
        ("SOURCE_FOLDER", defaults::SOURCE_FOLDER),
        ("PROGRAM_ENTRY", defaults::PROGRAM_ENTRY),
        ("LIBRARY_ENTRY", defaults::LIBRARY_ENTRY),
        ("OUTPUT_FOLDER", defaults::OUTPUT_FOLDER),
        ("MODULES_FOLDER", defaults::MODULES_FOLDER),
        ("TYPE_MAPS_FOLDER", defaults::TYPE_MAPS_FOLDER),
        // It comes last, since a project may be called like a placeholder.
        ("NAME", name),
    ];
    placeholders.iter().fold(template.to_owned(), |text, (key, value)| text.replace(key, value))
}
