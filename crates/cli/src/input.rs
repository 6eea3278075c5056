//! Reading files and standard input.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use langyard::{Diagnostic, MAX_INPUT_BYTES, Span};

use crate::console::{Console, Messages, Status};
use crate::{progress, watch};

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call a file.
pub fn name(path: &Path) -> Cow<'_, str> {
    if is_stdin(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

/// The text of a file. One that is too large or not text fails with the status `if_bad`.
pub fn read(console: Console, path: &Path, if_bad: Status) -> Result<String, Messages> {
    match read_lossily(console, path, if_bad)? {
        (text, Some(error)) => Err(console.diagnostics(&name(path), &text, &[error], if_bad)),
        (text, None) => Ok(text),
    }
}

/// The same, but bytes that are not text are replaced, and the error for them comes with the text.
pub fn read_lossily(
    console: Console,
    path: &Path,
    if_too_large: Status,
) -> Result<(String, Option<Diagnostic>), Messages> {
    let bytes = read_all(console, path, if_too_large)?;
    let (text, error) = langyard::decode(&bytes);
    Ok((text.into_owned(), error))
}

pub fn read_all(console: Console, path: &Path, if_too_large: Status) -> Result<Vec<u8>, Messages> {
    let name = name(path);
    watch::note([path]);
    let bytes = read_bytes(path).map_err(|error| unreadable(console, path, &error))?;
    let Some(bytes) = bytes else {
        let error =
            Diagnostic::error(Span::default(), "the input is too large: the limit is 2 GiB");
        return Err(console.diagnostics(&name, "", &[error], if_too_large));
    };
    Ok(bytes)
}

pub fn unreadable(console: Console, path: &Path, why: &io::Error) -> Messages {
    console.unable_on(&name(path), format!("cannot read {}: {why}", name(path)))
}

/// The bytes, unless there are too many.
fn read_bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let limit = MAX_INPUT_BYTES as u64;
    let mut bytes = Vec::new();
    if is_stdin(path) {
        let mut read = || io::stdin().take(limit + 1).read_to_end(&mut bytes);
        if io::stdin().is_terminal() { progress::aside(true, read) } else { read() }?;
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > limit {
            return Ok(None);
        }
        bytes.try_reserve_exact(size as usize)?;
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    Ok((bytes.len() <= MAX_INPUT_BYTES).then_some(bytes))
}
