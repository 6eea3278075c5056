//! Peers that run in a process of their own, and time themselves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Outcome;
use crate::measure::{Contender, best_times};

const ROUNDS: usize = 3;

/// Times `parse`, which a peer's script defines, after the JIT has had a second to warm up.
const NODE_TIMER: &str = "
let best = Infinity, tally;
for (const began = performance.now(); performance.now() - began < 1500 || best > 1e9; ) {
    const start = performance.now(), result = parse();
    best = Math.min(best, performance.now() - start);
    tally ??= count(result);
}
console.log(best / 1000, tally);";

/// A folder that is kept from run to run, with these files.
pub fn folder(name: &str, files: &[(&str, &str)]) -> Outcome<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/peers").join(name);
    fs::create_dir_all(&folder)?;
    for (name, text) in files {
        if fs::read_to_string(folder.join(name)).ok().as_deref() != Some(text) {
            fs::write(folder.join(name), text)?;
        }
    }
    Ok(folder)
}

/// Installs `package` into `folder`. The script must define `parse()` and `count(result)`.
pub fn node(folder: &Path, package: &str, script: &str) -> Outcome<Command> {
    succeed(
        Command::new("npm")
            .args(["install", "--silent", "--prefix", ".", package])
            .current_dir(folder),
    )?;
    let mut node = Command::new("node");
    node.args(["--eval", &[script, NODE_TIMER].concat()]).current_dir(folder);
    Ok(node)
}

/// The best times of `own`, and that of `peer`. It prints its seconds and what it has counted,
/// which must be `tally`.
pub fn race<const N: usize>(
    mut own: [Contender<'_>; N],
    peer: &mut Command,
    tally: usize,
) -> Outcome<([f64; N], f64)> {
    let (mut own_best, mut peer_best) = ([f64::INFINITY; N], f64::INFINITY);
    for _ in 0..ROUNDS {
        let output = peer.output()?;
        let printed = String::from_utf8(output.stdout)?;
        let (seconds, counted) =
            printed.trim().split_once(' ').ok_or(String::from_utf8(output.stderr)?)?;
        if counted != tally.to_string() {
            return Err(
                format!("the parsers disagree: the peer counts {counted}, not {tally}").into()
            );
        }
        peer_best = peer_best.min(seconds.parse()?);
        let times = best_times(own.each_mut().map(|it| &mut **it as Contender<'_>));
        own_best = std::array::from_fn(|index| own_best[index].min(times[index]));
    }
    Ok((own_best, peer_best))
}

pub fn succeed(command: &mut Command) -> Outcome {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

/// The command `langyard`, built for release.
pub fn command() -> Outcome<Command> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    // With this package beside it, the two share what has been built.
    let build = "build --quiet --release -p langyard-cli -p langyard-benchmarks --bin langyard";
    succeed(Command::new(env!("CARGO")).args(build.split(' ')).current_dir(root))?;
    let mut command = Command::new(std::env::current_exe()?.with_file_name("langyard"));
    command.env("LANGYARD_CACHE", "");
    Ok(command)
}
