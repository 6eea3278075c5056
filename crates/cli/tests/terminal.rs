//! What a transcript cannot show: `--watch`, and progress on a terminal.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{ChildStderr, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// The command ends when this is dropped, or after a long time, so that a missed change fails the test.
struct Watching {
    lines: Lines<BufReader<ChildStderr>>,
    keeper: Option<(Sender<()>, JoinHandle<()>)>,
}

fn langyard(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_langyard"));
    command.args(words.split(' ')).current_dir(folder).stdout(Stdio::null());
    command
}

fn project(kind: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        langyard(folder.path(), &format!("new it --language {kind}")).status().unwrap().success()
    );
    folder
}

fn edit(file: &Path, old: &str, new: &str) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(old, new)).unwrap();
}

impl Watching {
    fn new(folder: &Path, words: &str) -> Self {
        let words = format!("{words} --watch --diagnostics short");
        let mut child = langyard(folder, &words).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let (alive, dropped) = mpsc::channel();
        let keeper = thread::spawn(move || {
            _ = dropped.recv_timeout(Duration::from_secs(120));
            _ = child.kill();
            _ = child.wait();
        });
        Self { lines, keeper: Some((alive, keeper)) }
    }

    /// Waits for the end of a round that has said this.
    fn expect(&mut self, wanted: &str) {
        let mut lines =
            self.lines.by_ref().map(Result::unwrap).skip_while(|it| !it.contains(wanted));
        assert!(lines.any(|it| it.ends_with("watching for changes")), "it has ended");
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let (alive, keeper) = self.keeper.take().unwrap();
        drop(alive);
        _ = keeper.join();
    }
}

#[test]
fn check_follows_files_their_imports_and_their_grammar() {
    let folder = project("model");
    let root = folder.path().join("it");
    let mut watching = Watching::new(&root, "check model/library.it");
    watching.expect("there is no error");
    edit(&root.join("model/people.it"), "Person", "Human");
    watching.expect("there is no record `Person`");
    edit(&root.join("it.yard"), "scalar = ", "scalar ");
    watching.expect("it.yard:");
    edit(&root.join("it.yard"), "scalar \"scalar\"", "scalar = \"scalar\"");
    fs::remove_file(root.join("model/people.it")).unwrap();
    watching.expect("there is no file `people.it`");
    fs::write(root.join("model/people.it"), "record Person { age: number; }").unwrap();
    watching.expect("there is no error");
}

#[test]
fn render_follows_its_template() {
    let folder = project("model");
    let root = folder.path().join("it");
    let mut watching =
        Watching::new(&root, "render -t templates/types.ts.j2 model -o model/types.ts");
    watching.expect("there is no error");
    edit(&root.join("templates/types.ts.j2"), "record.fields", "record.feilds");
    watching.expect("has no label `feilds`");
    edit(&root.join("templates/types.ts.j2"), "record.feilds", "record.fields[:0]");
    watching.expect("there is no error");
    assert!(!fs::read_to_string(root.join("model/types.ts")).unwrap().contains("title"));
}

#[test]
fn test_follows_a_script() {
    let folder = project("config");
    let root = folder.path().join("it");
    let mut watching = Watching::new(&root, "test");
    watching.expect("there is no error");
    edit(&root.join("checks.clsx"), "set twice", "set again");
    watching.expect("it has failed");
}

/// It reads a pipe, so that it takes as long as the test wants.
#[test]
#[cfg(target_os = "linux")]
fn long_work_shows_progress_on_a_terminal() {
    use std::io::{Read, Write};

    use rustix::pty::{OpenptFlags, grantpt, ioctl_tiocgptpeer, openpt, unlockpt};

    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = openpt(flags).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let mut child = langyard(Path::new("."), "check -g json -")
        .env("TERM", "xterm")
        .stdin(Stdio::piped())
        .stderr(ioctl_tiocgptpeer(&screen, flags).unwrap())
        .spawn()
        .unwrap();
    let (mut screen, mut shown) = (BufReader::new(fs::File::from(screen)), Vec::new());
    screen.read_until(b'g', &mut shown).unwrap();
    assert!(shown.ends_with(b"Checking"));
    child.stdin.take().unwrap().write_all(b"[1,").unwrap();
    // The end of a terminal's output is an error.
    _ = screen.read_to_end(&mut shown);
    let shown = String::from_utf8(shown).unwrap();
    let last = shown.rsplit("\x1b[2K").next().unwrap();
    assert!(last.contains("expected") && !last.contains("Checking"), "{shown:?}");
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_missing_import_is_awaited() {
    let folder = tempfile::tempdir().unwrap();
    ["own", "other"].iter().for_each(|it| fs::create_dir(folder.path().join(it)).unwrap());
    fs::write(folder.path().join("own/a.clsx"), "from \"../other/b\" import b; print(b)").unwrap();
    let mut watching = Watching::new(folder.path(), "check own/a.clsx");
    watching.expect("it has failed");
    fs::write(folder.path().join("other/b.clsx"), "export const b = 1;").unwrap();
    watching.expect("there is no error");
}
