//! Fills Jinja templates from a model.
//!
//! This crate is internal to `langyard` and may change in any release. It reads templates, and writes nothing.

mod comparisons;
mod filters;
mod nodes;
mod overrides;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path};
use std::sync::{Arc, Mutex, PoisonError};

use langyard::{Diagnostic, ModelFile, Source, Span};
use langyard_project::disk;
use minijinja::syntax::SyntaxConfig;
use minijinja::{
    AutoEscape, Environment, Error, ErrorKind, HtmlEscape, State, UndefinedBehavior, Value, context,
};

/// A first part, and a part for each node.
const MAX_STEPS: [u64; 2] = [50_000_000, 10_000];
const MAX_NESTING: usize = 200;
const TEMPLATE_ENDINGS: [&str; 3] = [".j2", ".jinja", ".jinja2"];
const MARKUP_ENDINGS: [&str; 6] = ["html", "htm", "xhtml", "xml", "xsd", "svg"];

pub struct Rendered {
    /// What lies outside all `file` blocks.
    pub text: String,
    /// By path, below the output folder. There is a list if a template has such a block, even one that has not run.
    pub files: Option<Vec<(String, String)>>,
}

/// `output` is the name of the file that the text is for, if it is for one. The `models` have been named, and need what is `imported`.
pub fn render(
    template: Source,
    output: Option<&Path>,
    models: &[ModelFile<'_>],
    imported: &[ModelFile<'_>],
) -> Result<Rendered, Box<Diagnostic>> {
    let (path, mut environment) = (Path::new(&template.name), Environment::new());
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let folder = path.parent().unwrap_or(path).to_owned();
    let sources = Arc::new(Mutex::new(HashMap::from([(name.clone(), Arc::new(template))])));
    let (known, files) = (sources.clone(), Arc::new(Mutex::new(BTreeMap::new())));
    environment.set_loader(move |name| {
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        let path = folder.join(name);
        if !known.contains_key(name) && disk::is_file(&path) {
            let text = disk::read_text(&path).map_err(|why| refusal(why.to_string()))?;
            known.insert(name.into(), Source::new(path.to_string_lossy(), text).into());
        }
        Ok(known.get(name).map(|it| it.text.clone()))
    });
    // What a template of markup includes is markup too.
    let is_markup = is_markup(&name) || output.is_some_and(|it| is_markup(&it.to_string_lossy()));
    environment.set_auto_escape_callback(move |name| {
        if is_markup || self::is_markup(name) { AutoEscape::Html } else { AutoEscape::None }
    });
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build()
        .expect("it has the usual marks");
    environment.set_syntax(syntax.clone());
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_recursion_limit(MAX_NESTING);
    environment.set_fuel(Some(
        MAX_STEPS[0]
            + MAX_STEPS[1]
                * models
                    .iter()
                    .chain(imported)
                    .map(|it| it.tree().nodes().len() as u64)
                    .sum::<u64>(),
    ));
    let written = files.clone();
    environment.add_filter("file", move |state: &State<'_, '_>, text: Value, path: String| {
        check_path(&path, is_markup, state.auto_escape())?;
        let text = if self::is_markup(&path) && !text.is_safe() {
            HtmlEscape(&text.to_string()).to_string()
        } else {
            text.to_string()
        };
        // Two paths that differ only in case are one file on most desktops.
        match written
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.to_lowercase(), (path.clone(), text))
        {
            Some(_) => Err(refusal(format!("the file `{path}` is written twice"))),
            None => Ok(""),
        }
    });
    filters::add_to(&mut environment);
    overrides::add_to(&mut environment);
    let labels: HashSet<String> =
        models.iter().flat_map(|&it| nodes::labels(it)).cloned().collect();
    let models = nodes::add_to(&mut environment, models, imported);
    let text = environment
        .get_template(&name)
        .and_then(|it| it.render(context! { models => Value::from(models) }));
    let text = text.map_err(|error| {
        fault(&error, &name, &sources.lock().unwrap_or_else(PoisonError::into_inner))
    })?;
    let mut read =
        Vec::from_iter(sources.lock().unwrap_or_else(PoisonError::into_inner).values().cloned());
    read.sort_by(|one, other| one.name.cmp(&other.name));
    comparisons::check(&read, &syntax, labels)?;
    let files = std::mem::take(&mut *files.lock().unwrap_or_else(PoisonError::into_inner));
    let has_block = |source: &Arc<Source>| {
        let is_filter = |before: &str| before.ends_with('|') || before.ends_with("filter");
        source.text.match_indices("file(").any(|it| is_filter(source.text[..it.0].trim_end()))
    };
    let has_files = !files.is_empty() || read.iter().any(has_block);
    Ok(Rendered { text, files: has_files.then(|| files.into_values().collect()) })
}

fn refusal(why: String) -> Error {
    Error::new(ErrorKind::InvalidOperation, why)
}

fn is_markup(name: &str) -> bool {
    let name = TEMPLATE_ENDINGS.iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name);
    name.rsplit_once('.').is_some_and(|it| MARKUP_ENDINGS.contains(&&*it.1.to_lowercase()))
}

fn check_path(path: &str, is_in_markup: bool, escape: &AutoEscape) -> Result<(), Error> {
    let is_plain = |part: &str| {
        !part.contains(|it: char| it.is_control() || "\\:".contains(it))
            && matches!(Path::new(part).components().next(), Some(Component::Normal(_)))
    };
    if !path.split('/').all(is_plain) {
        return Err(refusal(format!(
            "{} is no path of a file inside the output folder",
            langyard_syntax::quote(path)
        )));
    }
    match is_markup(path) {
        true if !is_in_markup => Err(refusal(format!(
            "the text of `{path}` would not be escaped: write it from a template with a name like `pages.html.j2`"
        ))),
        false if matches!(escape, AutoEscape::Html) => Err(refusal(format!(
            "the text of `{path}` would be escaped as markup: write it from another template"
        ))),
        _ => Ok(()),
    }
}

/// The innermost error has the place, in whatever template.
fn fault(error: &Error, top: &str, sources: &HashMap<String, Arc<Source>>) -> Diagnostic {
    let chain = std::iter::successors(Some(error), |&it| {
        std::error::Error::source(it)?.downcast_ref::<Error>().filter(|it| it.name().is_some())
    });
    let error = chain.last().unwrap_or(error);
    let source = error.name().and_then(|it| sources.get(it)).unwrap_or(&sources[top]);
    let lines = langyard::internals::LineIndex::new(&source.text);
    let of_line = || lines.offset(&source.text, error.line()?, 1).map(|it| it..it);
    let range = error
        .range()
        .or_else(of_line)
        .filter(|it| source.text.get(it.clone()).is_some())
        .unwrap_or_default();
    let message = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "the template takes too many steps".into(),
        (ErrorKind::InvalidOperation, Some(detail)) => detail.into(),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    };
    let mut fault = Diagnostic::error(Span::new(range.start, range.end), message);
    fault.source = Some(source.clone());
    fault
}
