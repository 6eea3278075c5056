//! The open documents, and the URIs of all files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use gen_lsp_types::{Range, TextDocumentContentChangeEvent as Change, Uri};
use langyard::{Diagnostic, Source};
use langyard_ide::{Location, built_in_files, real_name};

use crate::lines::{Encoding, Lines};

#[derive(Default)]
pub struct Documents {
    pub encoding: Encoding,
    pub open: HashMap<Uri, Document>,
}

pub struct Document {
    pub version: i32,
    pub lines: Lines,
    /// What was published last, and for which version.
    pub published: Option<(i32, Vec<Diagnostic>)>,
}

/// Where the built-in files are put, for an editor to open.
static BUILT_IN: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let stated =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let cache = stated.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(cache.join(concat!("langyard-", env!("CARGO_PKG_VERSION"))))
});

/// What the workspace calls a document. One that is no file keeps its URI.
pub fn name_of(uri: &Uri) -> String {
    let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
    path.map_or_else(|| uri.to_string(), |path| real_name(&path))
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.as_ref().is_some_and(|folder| Path::new(name).starts_with(real_name(folder)))
}

impl Document {
    pub fn name(&self) -> &str {
        &self.lines.source.name
    }

    pub fn apply(&mut self, changes: Vec<Change>, encoding: Encoding) {
        let name = self.name().to_owned();
        let lines_of = |text: String| Lines::new(Arc::new(Source::new(&name, text)), encoding);
        // The lines before this one are as the index has them. Many changes mostly come last first.
        let (mut text, mut first_changed) = (self.lines.source.text.clone(), None);
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => {
                    (text, first_changed) = (whole.text, Some(0))
                }
                Change::TextDocumentContentChangePartial(part) => {
                    let Range { start, end } = part.range;
                    if first_changed
                        .is_some_and(|first| start.line.max(end.line).saturating_add(1) >= first)
                    {
                        self.lines = lines_of(text.clone());
                    }
                    let span = self.lines.span(part.range);
                    // The half of a surrogate pair that an edit leaves still takes a column.
                    let [before, after] = [start.min(end), start.max(end)]
                        .map(|it| if self.lines.splits_pair(it) { "\u{FFFD}" } else { "" });
                    let end = text.ceil_char_boundary(span.end + usize::from(!after.is_empty()));
                    text.replace_range(span.start..end, &[before, &part.text, after].concat());
                    first_changed = Some(self.lines.position(span.start).line);
                }
            }
        }
        self.lines = lines_of(text);
    }
}

impl Documents {
    pub fn uri(&self, name: &str) -> Option<Uri> {
        if let Some((uri, _)) = self.open.iter().find(|(_, it)| it.name() == name) {
            return Some(uri.clone());
        }
        if Path::new(name).is_absolute() {
            return Uri::from_file_path(name).ok();
        }
        let folder = BUILT_IN.as_ref()?;
        for file in built_in_files() {
            let (path, bytes) = (folder.join(&file.name), file.text.as_bytes());
            if !std::fs::read(&path).is_ok_and(|old| old == bytes) {
                langyard_replace::save(&path, bytes).ok()?;
            }
        }
        Uri::from_file_path(folder.join(name)).ok()
    }

    /// The ranges of places, file by file. Those of one file must be together.
    pub fn ranges(&self, places: &[Location]) -> Vec<(Uri, Vec<Range>)> {
        let of_file = |places: &[Location]| {
            let lines = Lines::new(places[0].source.clone(), self.encoding);
            Some((
                self.uri(&lines.source.name)?,
                places.iter().map(|it| lines.range(it.span)).collect(),
            ))
        };
        places
            .chunk_by(|one, other| one.source.name == other.source.name)
            .filter_map(of_file)
            .collect()
    }

    pub fn locations(&self, places: &[Location]) -> Vec<gen_lsp_types::Location> {
        let of_file = |(uri, ranges): (Uri, Vec<Range>)| {
            ranges.into_iter().map(move |range| gen_lsp_types::Location { uri: uri.clone(), range })
        };
        self.ranges(places).into_iter().flat_map(of_file).collect()
    }
}
