//! A rename that is made for a moment, to see what comes of it.

use std::sync::Arc;

use langyard::{Source, Span};

use crate::Location;
use crate::files::Files;

/// While it lives, the files have the new name. Even a panic puts their texts back.
pub struct Trial<'a> {
    files: &'a Files,
    /// Each changed file, with the editor's text if it is open.
    kept: Vec<(String, Option<Arc<Source>>)>,
    /// Where each place is in the changed texts.
    pub moved: Vec<Location>,
}

impl<'a> Trial<'a> {
    /// The places of one file must be together and in order.
    pub fn begin(files: &'a Files, places: &[Location], new: &str) -> Self {
        let mut trial = Self { files, kept: Vec::new(), moved: Vec::new() };
        for in_file in places.chunk_by(|one, other| one.source.name == other.source.name) {
            let old = &in_file[0].source;
            let (mut text, mut done, mut spans) = (String::new(), 0, Vec::new());
            for Location { span, .. } in in_file {
                text += &old.text[done..span.start];
                spans.push(Span::new(text.len(), text.len() + new.len()));
                text += new;
                done = span.end;
            }
            let changed = Arc::new(Source::new(&old.name, text + &old.text[done..]));
            trial.moved.extend(spans.into_iter().map(|span| Location::new(&changed, span)));
            trial.kept.push((old.name.clone(), files.set(&old.name, Some(changed))));
        }
        trial
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        for (name, source) in self.kept.drain(..) {
            self.files.set(&name, source);
        }
    }
}

/// The files of such places.
pub fn files_of(places: &[Location]) -> Vec<&str> {
    let mut names: Vec<&str> = places.iter().map(|it| it.source.name.as_str()).collect();
    names.dedup();
    names
}
