//! `langyard model`, and how all commands make models of the files that were named.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use langyard::internals::{self, Opened};
use langyard::{Grammar, Linker, Model, ModelFile, Source};
use langyard_project::{Project, languages};
use rayon::prelude::*;

use crate::args::GrammarArgs;
use crate::batch::{self, Job};
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::{input, watch};

#[derive(Args)]
pub struct ModelArgs {
    /// Files, folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarArgs,
    #[command(flatten)]
    roots: ImportRoots,
}

#[derive(Args)]
pub struct ImportRoots {
    /// A folder that a model's imports start from. It may be repeated [default: the manifest's `importRoots`]
    #[arg(long, value_name = "DIR")]
    import_root: Vec<PathBuf>,
}

pub struct Linked {
    model: Model,
    /// The files that were named come first.
    named: usize,
    /// After them, so many are there only because they share their names.
    neighbours: usize,
}

/// The files of one language in one project.
struct Group {
    grammar: Grammar,
    project: Project,
    sources: Vec<(PathBuf, Arc<Source>)>,
}

pub fn run(console: Console, out: &mut impl Write, args: &ModelArgs) -> Result<Status, Failure> {
    let (all, status) = args.link(console)?;
    for file in all.iter().flat_map(Linked::named) {
        file.write_json(&mut *out)?;
        writeln!(out)?;
    }
    Ok(status)
}

impl ModelArgs {
    /// It prints the diagnostics.
    pub fn link(&self, console: Console) -> Result<(Vec<Linked>, Status), Messages> {
        let mut jobs =
            batch::jobs(console, &mut Grammars::new(console, &self.grammar)?, &self.paths)?;
        // A folder may hold files of other languages too, such as the manifest.
        jobs.retain(|job| {
            job.as_ref().map_or(true, |it| it.grammar.is_model() || !it.is_in_folder)
        });
        if jobs.is_empty() {
            return Err(console.unable(
                "there is no file whose grammar has attributes about names, such as `@declares`",
            ));
        }
        link(console, jobs.into_iter().collect::<Result<_, _>>()?, &self.roots)
    }
}

/// It prints the diagnostics of the files, and of those that they need.
pub fn link(
    console: Console,
    jobs: Vec<Job>,
    roots: &ImportRoots,
) -> Result<(Vec<Linked>, Status), Messages> {
    if let Some(root) = roots.import_root.iter().find(|it| !it.is_dir()) {
        return Err(console.unable(format!("the import root {} is no folder", root.display())));
    }
    let (mut groups, mut projects, mut status) =
        (Vec::<Group>::new(), HashMap::new(), Status::Success);
    for Job { path, grammar, .. } in jobs {
        let project = projects
            .entry(path.parent().map(Path::to_owned))
            .or_insert_with(|| Project::of_file(&path));
        let project = project.as_ref().map_err(|why| console.unable(why))?;
        if languages::script_kind([&grammar], &path).is_some() {
            continue;
        }
        let text = input::read(console, &path, Status::Rejected)
            .map_err(|it| status = status.max(it.print()));
        let is_its = |it: &Group| {
            it.project.root == project.root && std::ptr::eq(it.grammar.text(), grammar.text())
        };
        let index = groups.iter().position(is_its).unwrap_or_else(|| {
            groups.push(Group { grammar, project: project.clone(), sources: Vec::new() });
            groups.len() - 1
        });
        let name = input::name(&path).into_owned();
        groups[index].sources.extend(text.map(|text| (path, Source::new(name, text).into())));
    }
    let all = groups
        .iter()
        .map(|it| it.link(roots))
        .collect::<Result<Vec<_>, _>>()
        .map_err(|why| console.unable(why))?;
    for linked in &all {
        let (model, own) = (&linked.model, internals::store(&linked.model));
        let first = (0..).find(|&it| !own.index.is_prelude(it)).unwrap_or_default();
        let neighbours =
            first + linked.named as u32..first + (linked.named + linked.neighbours) as u32;
        let mut ids = BTreeSet::from_iter(
            (first..own.index.file_count()).filter(|it| !neighbours.contains(it)),
        );
        if !neighbours.is_empty() {
            ids = own.resolve(|it| it.needed_by(ids.into_iter().collect()));
        }
        let files = ids.range(first..).map(|&it| internals::model_file(model, it));
        let messages = |file: ModelFile<'_>| {
            console.diagnostics(
                file.name(),
                file.tree().text(),
                &file.diagnostics(),
                Status::Rejected,
            )
        };
        let all: Vec<Messages> = Vec::from_iter(files).into_par_iter().map(messages).collect();
        status = all
            .iter()
            .filter(|it| !it.text.is_empty())
            .map(Messages::print)
            .fold(status, Status::max);
    }
    Ok((all, status))
}

pub fn on_disk<'a>(path: &str) -> Option<Opened<'a>> {
    watch::note([path]);
    internals::on_disk(path)
}

impl Group {
    fn link(&self, roots: &ImportRoots) -> Result<Linked, langyard::Error> {
        let roots = if roots.import_root.is_empty() {
            self.project.import_roots()
        } else {
            roots.import_root.clone()
        };
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let known: HashMap<_, _> = self
            .sources
            .iter()
            .map(|(path, source)| (path.to_string_lossy(), (real(path), source)))
            .collect();
        let named: BTreeSet<&PathBuf> = known.values().map(|it| &it.0).collect();
        let neighbours = self
            .neighbours(&roots)
            .into_iter()
            .map(|it| (real(&it), it))
            .filter(|it| !named.contains(&it.0));
        let neighbours = std::collections::BTreeMap::from_iter(neighbours);
        let paths = self.sources.iter().map(|it| &it.0).chain(neighbours.values());
        let linker = paths
            .fold(roots.iter().fold(Linker::new(&self.grammar), Linker::import_root), Linker::file);
        let open = |path: &str| -> Option<Opened<'_>> {
            let Some((real, source)) = known.get(path) else { return on_disk(path) };
            Some((real.to_string_lossy().into(), Box::new(|| Ok(Arc::clone(source)))))
        };
        Ok(Linked {
            model: linker.link_with(&open)?,
            named: named.len(),
            neighbours: neighbours.len(),
        })
    }

    /// Where all files see one another, they are those of the roots, or of the project, or else of the same folders.
    fn neighbours(&self, roots: &[PathBuf]) -> Vec<PathBuf> {
        if !internals::shares_names(&self.grammar) {
            return Vec::new();
        }
        let below = |folder: &Path| batch::files_in(folder).into_iter().flatten();
        let named = || self.sources.iter().map(|it| &it.0).filter(|it| !input::is_stdin(it));
        let mut found: Vec<PathBuf> = match self.project.manifest_path {
            _ if !roots.is_empty() => roots.iter().flat_map(|it| below(it)).collect(),
            Some(_) => below(&self.project.folder()).collect(),
            None => {
                let folders = BTreeSet::from_iter(named().filter_map(|it| it.parent()));
                let entries = |folder: &Path| {
                    let all =
                        Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
                    Vec::from_iter(
                        all.filter(|it| it.path().is_file()).map(|it| folder.join(it.file_name())),
                    )
                };
                folders.into_iter().flat_map(entries).collect()
            }
        };
        let endings = BTreeSet::from_iter(named().filter_map(|it| it.extension()));
        let is_like = |path: &Path| {
            self.grammar.file_patterns().next().is_none()
                && path.extension().is_some_and(|it| endings.contains(it))
        };
        found.retain(|it| {
            (self.grammar.is_for_file(it) || is_like(it))
                && languages::script_kind([&self.grammar], it).is_none()
        });
        found
            .into_iter()
            .map(|it| it.strip_prefix(".").map_or(it.clone(), Path::to_owned))
            .collect()
    }
}

impl Linked {
    pub fn all(&self) -> impl Iterator<Item = ModelFile<'_>> {
        self.model.files()
    }

    pub fn others(&self) -> impl Iterator<Item = ModelFile<'_>> {
        self.model.files().skip(self.named)
    }

    pub fn named(&self) -> impl Iterator<Item = ModelFile<'_>> {
        self.model.files().take(self.named)
    }
}
