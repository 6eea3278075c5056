//! `langyard new`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use langyard_languages::defaults;

use crate::args::NewArgs;
use crate::console::{Console, Failure, Status};

/// The paths and the texts have placeholders, which [`expand`] fills in.
const LANGUAGE: [(&str, &str); 4] = [
    ("langyard.json", include_str!("../templates/language/manifest.txt")),
    ("NAME.yard", include_str!("../templates/language/grammar.txt")),
    ("examples/hello.NAME", include_str!("../templates/language/example.txt")),
    ("tests/NAME.corpus", include_str!("../templates/language/corpus.txt")),
];

const PROGRAM: [(&str, &str); 4] = [
    (defaults::MANIFEST, include_str!("../templates/program/manifest.txt")),
    ("SOURCE_FOLDER/PROGRAM_ENTRY", include_str!("../templates/program/main.txt")),
    ("MODULES_FOLDER/", ""),
    (".gitignore", include_str!("../templates/program/ignore.txt")),
];

const LIBRARY: [(&str, &str); 4] = [
    (defaults::MANIFEST, include_str!("../templates/library/manifest.txt")),
    ("SOURCE_FOLDER/LIBRARY_ENTRY", include_str!("../templates/library/lib.txt")),
    PROGRAM[2],
    PROGRAM[3],
];

pub fn run(console: Console, out: &mut impl Write, args: &NewArgs) -> Result<Status, Failure> {
    let (folder, shown) = (&args.folder, args.folder.display());
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if !name.starts_with(char::is_alphabetic)
        || !name.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_'))
    {
        return Err(console.unable(format!("`{shown}` cannot be a project: a name is a letter, and then letters, digits, `-` or `_`")).into());
    }
    let is_taken = ["yard", "corpus", defaults::APP_ENDING, defaults::LIBRARY_ENDING]
        .contains(&&*name.to_lowercase())
        || langyard::Grammar::bundled_name_for(format!("a.{name}")).is_some();
    if args.language && is_taken {
        return Err(console
            .unable(format!(
                "a language cannot be called `{name}`, since its files would be taken for others"
            ))
            .into());
    }
    if folder.symlink_metadata().is_ok() {
        return Err(console.unable(format!("{shown} exists already")).into());
    }
    let template = if args.language {
        LANGUAGE
    } else if args.lib {
        LIBRARY
    } else {
        PROGRAM
    };
    langyard_replace::create_folder(folder, |new| fill(new, name, &template))
        .map_err(|error| console.unable(format!("cannot make {shown}: {error}")))?;
    match args.language {
        true => writeln!(
            out,
            "Made the language {name}. Try:\n  cd {shown}\n  langyard run examples/hello.{name}\n  langyard test"
        )?,
        false => writeln!(out, "Made the {} {name}", if args.lib { "library" } else { "program" })?,
    }
    Ok(Status::Success)
}

fn fill(folder: &Path, name: &str, template: &[(&str, &str)]) -> io::Result<()> {
    template.iter().try_for_each(|(path, text)| {
        if path.ends_with('/') {
            return fs::create_dir_all(folder.join(expand(path, name)));
        }
        let path = folder.join(expand(path, name));
        fs::create_dir_all(path.parent().expect("it is in the folder"))?;
        fs::write(path, expand(text, name))
    })
}

fn expand(template: &str, name: &str) -> String {
    let placeholders = [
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
