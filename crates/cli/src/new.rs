//! `langyard new`.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, process};

use crate::args::NewArgs;
use crate::console::{Console, Failure, Status};

/// In the paths and the texts, `NAME` stands for the project's name.
const LANGUAGE: [(&str, &str); 4] = [
    ("langyard.json", include_str!("../templates/language/manifest.txt")),
    ("NAME.yard", include_str!("../templates/language/grammar.txt")),
    ("examples/hello.NAME", include_str!("../templates/language/example.txt")),
    ("tests/NAME.corpus", include_str!("../templates/language/corpus.txt")),
];

pub fn run(console: Console, out: &mut impl Write, args: &NewArgs) -> Result<Status, Failure> {
    let (folder, shown) = (&args.folder, args.folder.display());
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if !name.starts_with(char::is_alphabetic)
        || !name.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_'))
    {
        return Err(console.unable(format!("`{shown}` cannot be a project: a name is a letter, and then letters, digits, `-` or `_`")).into());
    }
    if ["yard", "corpus", "json"].contains(&&*name.to_lowercase()) {
        return Err(console
            .unable(format!(
                "a language cannot be called `{name}`, since its files would be taken for others"
            ))
            .into());
    }
    if folder.symlink_metadata().is_ok() {
        return Err(console.unable(format!("{shown} exists already")).into());
    }
    create(folder, name)
        .map_err(|error| console.unable(format!("cannot make {shown}: {error}")))?;
    writeln!(
        out,
        "Made the language {name}. Try:\n  cd {shown}\n  langyard run examples/hello.{name}\n  langyard test"
    )?;
    Ok(Status::Success)
}

/// A failure on the way leaves no half-made project.
fn create(folder: &Path, name: &str) -> io::Result<()> {
    let temporary = folder.with_file_name(format!(".{name}.{}.tmp", process::id()));
    let write = |(path, text): &(&str, &str)| {
        let path = temporary.join(path.replace("NAME", name));
        fs::create_dir_all(path.parent().expect("it is in the folder"))?;
        fs::write(path, text.replace("NAME", name))
    };
    let written = LANGUAGE.iter().try_for_each(write).and_then(|()| fs::rename(&temporary, folder));
    written.inspect_err(|_| _ = fs::remove_dir_all(&temporary))
}
