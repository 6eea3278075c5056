//! `--watch`: doing a command's work again whenever its input changes.
//!
//! It compares the times of files, which also works on network drives and in containers. It looks
//! at what the work has read, so that the command's own output does not start round after round.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use clap::Args;
use langyard_project::{MANIFEST_NAMES, Project, disk};

use crate::console::{Console, Failure, Status};
use crate::grammars::is_grammar_file;
use crate::{batch, input, progress};

const PAUSE: Duration = Duration::from_millis(200);

/// What all rounds have read. Outside a watch, nothing is kept.
static READ: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(None);

#[derive(Args, Clone, Copy)]
#[group(skip)]
pub struct Watch {
    /// Go on, and do it again whenever a file changes
    #[arg(short, long)]
    watch: bool,
}

/// The time and the size of each file that exists.
type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

/// Says that the work depends on these files.
pub fn note<P: AsRef<Path>>(files: impl IntoIterator<Item = P>) {
    if let Some(read) = &mut *read() {
        read.extend(files.into_iter().filter_map(|it| std::path::absolute(it).ok()));
    }
}

fn read() -> MutexGuard<'static, Option<BTreeSet<PathBuf>>> {
    READ.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    /// Does `work` on `paths` once, or until the command is stopped.
    pub fn run<W: Write>(
        self,
        console: Console,
        out: &mut W,
        doing: &'static str,
        paths: &[PathBuf],
        mut work: impl FnMut(&mut W) -> Result<Status, Failure>,
    ) -> Result<Status, Failure> {
        if !self.watch {
            return progress::during(console, doing, || work(out));
        }
        if paths.iter().any(|it| input::is_stdin(it)) {
            return Err(console.unable("`--watch` needs files, and not standard input").into());
        }
        *read() = Some(BTreeSet::new());
        _ = disk::OBSERVER.set(|path| note([path]));
        loop {
            let (started, before) = (SystemTime::now(), stamps(paths));
            console.wordings.forget();
            let ended = progress::during(console, doing, || work(out));
            out.flush()?;
            let status = Failure::print_reported(ended)?;
            let after = stamps(paths);
            // A file may have been saved during the round, perhaps after it was read.
            let is_stale = after.iter().any(|(file, stamp)| match before.get(file) {
                Some(old) => old != stamp,
                None => stamp.0.is_some_and(|it| it >= started && it <= SystemTime::now()),
            });
            let verdict =
                if status == Status::Success { "there is no error" } else { "it has failed" };
            console.note(format!("{verdict}; watching for changes")).print();
            if !is_stale && before.keys().all(|it| after.contains_key(it)) {
                wait_until(paths, |now| *now != after);
            }
            // An editor may save in several steps, and a checkout changes many files.
            sleep(PAUSE);
        }
    }
}

fn wait_until(paths: &[PathBuf], has_changed: impl Fn(&Stamps) -> bool) {
    let mut looked = Instant::now();
    while !has_changed(&stamps(paths)) {
        // A large folder is looked at less often.
        sleep(PAUSE.max(looked.elapsed() * 10));
        looked = Instant::now();
    }
}

fn stamps(paths: &[PathBuf]) -> Stamps {
    let mut files = read().clone().unwrap_or_default();
    let named = || paths.iter().filter_map(|it| std::path::absolute(it).ok());
    files.extend(named().filter(|it| !it.is_dir()));
    let is_manifest = |it: &&PathBuf| MANIFEST_NAMES.iter().any(|name| it.ends_with(name));
    let endings = BTreeSet::from_iter(
        files.iter().filter(|it| !is_manifest(it)).filter_map(|it| it.extension()),
    );
    let folders = BTreeSet::from_iter(files.iter().filter_map(|it| Some(it.parent()?.to_owned())));
    // A faulty grammar cannot tell its modules, but they lie among their like.
    let of_grammars = BTreeSet::from_iter(
        files.iter().filter(|it| is_grammar_file(it)).filter_map(|it| it.parent()),
    );
    let beside =
        of_grammars.into_iter().flat_map(|it| it.read_dir().into_iter().flatten().flatten());
    let beside = beside.map(|it| it.path()).filter(|it| is_grammar_file(it));
    let below = named().filter(|it| it.is_dir()).flat_map(|it| batch::files_in(&it)).flatten();
    let is_alike = |file: &PathBuf| {
        endings.is_empty() || file.extension().is_some_and(|it| endings.contains(it))
    };
    let (mut found, others): (Vec<_>, Vec<_>) = below.partition(is_alike);
    found.extend(beside);
    for folder in folders.into_iter().chain(named()) {
        found.extend(MANIFEST_NAMES.map(|name| folder.join(name)));
        if let Ok(Some(project)) = Project::find(&folder) {
            found.extend(project.messages_path().into_iter().chain(project.manifest_path));
        } else {
            found
                .extend(folder.ancestors().flat_map(|it| MANIFEST_NAMES.map(|name| it.join(name))));
        }
    }
    let stamp = |file: PathBuf| {
        let facts = file.metadata().ok()?;
        Some((file, (facts.modified().ok(), facts.len())))
    };
    // Of any other file in a folder, it only counts that it is there: it may be a log.
    let others = others.into_iter().map(|file| (file, (None, 0)));
    others.chain(found.into_iter().chain(files).filter_map(stamp)).collect()
}
