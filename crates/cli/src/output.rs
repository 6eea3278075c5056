//! The files that commands write. One is replaced only if nobody's work is lost by that.
//!
//! Each output carries a checksum of itself, so the proof that nobody has edited it travels with
//! the file, into another clone too. A format that has none of its own gets one near its top.

use std::io::Write;
use std::path::{Path, PathBuf};

use langyard::Grammar;
use langyard_packages::Package;
use langyard_replace::Destination;

use crate::args::Force;
use crate::console::{Console, Failure, Messages, Status};

const CHECKSUM: &str = "langyard_checksum";
const CHECKSUM_DIGITS: usize = 16;

pub struct Output {
    path: PathBuf,
    format: Format,
    /// Without the checksum that is added to it.
    content: Vec<u8>,
}

/// Where an output has its checksum. The word that goes with a place is the kind of output. It is a
/// part of the sum, so that no command takes the output of another for its own.
#[derive(Clone, Copy)]
pub enum Format {
    /// In a `//` comment.
    Code(&'static str),
    /// In a `#` comment.
    Python,
    /// In a comment of CSS.
    Style,
    /// In a comment of HTML or SVG.
    Markup(&'static str),
    /// As the first key of an indented object.
    Json,
    SavedGrammar,
    ExtensionManifest,
    Package,
    Compiled,
    /// In a list beside it, which has this for the old file.
    Listed(Option<[u8; CHECKSUM_DIGITS]>),
    /// Nowhere: it is written once, and then belongs to the user.
    Template,
}

impl Output {
    pub fn new(path: impl Into<PathBuf>, format: Format, content: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), format, content: content.into() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Or why it cannot be written.
    fn check(&self, source: Option<&Path>, force: Force) -> Result<(), String> {
        let (path, shown) = (&self.path, self.path.display());
        if !matches!(Destination::of(path), Destination::File(_)) {
            return Ok(());
        }
        let Ok(old) = path.metadata() else {
            return match path.ancestors().find(|it| it.exists()).filter(|it| !it.is_dir()) {
                Some(file) => Err(format!("cannot write {shown}: {} is no folder", file.display())),
                None => Ok(()),
            };
        };
        if source.is_some_and(|source| source.canonicalize().ok() == path.canonicalize().ok()) {
            return Err(format!("{shown} is the grammar itself, and would be lost"));
        }
        if old.is_dir() || old.permissions().readonly() {
            let what = if old.is_dir() { "a folder" } else { "read-only" };
            return Err(format!("cannot write {shown}: it is {what}"));
        }
        // A device or a pipe has nothing to lose, and reading it could wait for ever.
        if force.force || !old.is_file() || old.len() == 0 {
            return Ok(());
        }
        match self
            .can_replace(&langyard_packages::archive::read_file(path).map_err(|it| it.to_string())?)
        {
            true => Ok(()),
            false => Err(format!(
                "{shown} may hold work that would be lost: move it away, or replace it with `--force`"
            )),
        }
    }

    fn can_replace(&self, old: &[u8]) -> bool {
        let texts = || Some((with_lf(old)?, with_lf(&self.content)?));
        match self.format {
            Format::Package => Package::is_intact(old),
            Format::Compiled => langyard_packages::is_intact_compiled(old),
            format => texts().is_some_and(|(old, new)| match format {
                _ if old == new => true,
                Format::Listed(sum) => {
                    sum.is_some_and(|it| it == checksum(old.as_bytes()).as_bytes())
                }
                Format::SavedGrammar => Grammar::is_unedited_json(&old),
                Format::ExtensionManifest => Grammar::vscode_manifest_loses_no_edit(&old, &new),
                _ => format
                    .without_checksum(&old)
                    .and_then(|rest| format.with_checksum(rest.as_bytes()))
                    .is_some_and(|intact| intact == old),
            }),
        }
    }
}

impl Format {
    /// Where in `text` its checksum goes, and what stands before and after the digits. The formats
    /// that have a checksum of their own have no such place.
    fn place(self, text: &str) -> Option<(usize, String, &'static str)> {
        let line_end = text.find('\n')?;
        Some(match self {
            // Readers of JSON with comments may take off just this one line.
            Self::Code(_) if text.starts_with("// @generated") => {
                (line_end, format!(" {CHECKSUM}: "), "")
            }
            Self::Code(_) => (0, format!("// {CHECKSUM}: "), "\n"),
            Self::Python => (line_end, format!(" {CHECKSUM}: "), ""),
            Self::Style => (0, format!("/* {CHECKSUM}: "), " */\n"),
            Self::Markup(_) => (line_end + 1, format!("<!-- {CHECKSUM}: "), " -->\n"),
            Self::Json => (line_end + 1, format!("  \"{CHECKSUM}\": \""), "\",\n"),
            _ => return None,
        })
    }

    fn with_checksum(self, content: &[u8]) -> Option<String> {
        let text = str::from_utf8(content).ok()?;
        let (place, before, after) = self.place(text)?;
        let kind = if let Self::Code(kind) | Self::Markup(kind) = self { kind } else { "" };
        let sum = checksum([kind, text].concat().as_bytes());
        Some([&text[..place], &before, &sum, after, &text[place..]].concat())
    }

    fn without_checksum(self, text: &str) -> Option<String> {
        let (_, before, after) = self.place(text)?;
        let (head, rest) = text.split_once(&before)?;
        Some([head, rest.get(CHECKSUM_DIGITS..)?.strip_prefix(after)?].concat())
    }
}

pub fn checksum(text: &[u8]) -> String {
    langyard_packages::archive::sha256(with_lf(text).unwrap_or_default().as_bytes())
        [..CHECKSUM_DIGITS]
        .into()
}

/// Git may have changed the line breaks, which is no edit.
fn with_lf(bytes: &[u8]) -> Option<String> {
    Some(str::from_utf8(bytes).ok()?.replace("\r\n", "\n"))
}

/// Writes all the files, or none if one is refused. Not even `force` replaces their `source`.
pub fn write_all(
    console: Console,
    outputs: &[Output],
    source: Option<&Path>,
    force: Force,
) -> Result<(), Messages> {
    let refusals = outputs.iter().filter_map(|output| output.check(source, force).err());
    let text: String = refusals.map(|why| console.unable(why).text).collect();
    if !text.is_empty() {
        crate::watch::note(outputs.iter().map(Output::path));
        return Err(Messages::plain(Status::Unable, text));
    }
    for Output { path, format, content } in outputs {
        let text = format.with_checksum(content);
        langyard_replace::save(path, text.as_ref().map_or(content, |it| it.as_bytes()))
            .map_err(|error| console.unable(error))?;
    }
    Ok(())
}

/// Prints the very text that a file would get, so that the two can be compared.
pub fn print(out: &mut impl Write, format: Format, text: &str) -> Result<Status, Failure> {
    out.write_all(format.with_checksum(text.as_bytes()).as_deref().unwrap_or(text).as_bytes())?;
    Ok(Status::Success)
}
