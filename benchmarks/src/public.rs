//! The usual programs for comparing languages, as whole processes beside Lua 5.4 and LuaJIT.

use std::path::Path;
use std::process::Command;

use crate::measure::{Contender, best_times, consume, heading, ratio, row};
use crate::outside::command;
use crate::{Outcome, twins};

/// The engines have been tuned on the first set, and never on the second.
const SETS: [(&str, [&str; 5]); 2] = [
    (
        "tuned on",
        ["fannkuch.clsx", "json-writer.clsx", "k-nucleotide.clsx", "n-body.clsx", "sieve.clsx"],
    ),
    (
        "held out",
        ["binary-trees.clsx", "deltablue.clsx", "lists.lox", "richards.clsx", "spectral-norm.clsx"],
    ),
];

pub fn run() -> Outcome {
    let times = ["interpreter", "wasm", "cached", "auto", "Lua", "LuaJIT"];
    let ratios = ["interpreter : Lua", "wasm : Lua", "cached : LuaJIT", "auto : the faster"];
    heading(
        "Well-known programs, ms for the whole process",
        &[&["Program"][..], &times, &ratios].concat(),
    );
    let langyard = command()?.get_program().to_owned();
    for (set, names) in SETS {
        let mut means = [1.0; 6];
        for name in names {
            let times = measure(langyard.as_ref(), name)?;
            show(name, times);
            means = std::array::from_fn(|it| means[it] * times[it].powf(1.0 / names.len() as f64));
        }
        show(&format!("geometric mean, {set}"), means);
    }
    Ok(())
}

fn show(name: &str, times @ [interpreter, wasm, cached, auto, lua, luajit]: [f64; 6]) {
    let ratios = [
        ratio(interpreter, lua),
        ratio(wasm, lua),
        ratio(cached, luajit),
        ratio(auto, interpreter.min(wasm)),
    ];
    row(&[&[name.to_owned()][..], &times.map(|it| format!("{:.0}", it * 1e3)), &ratios].concat());
}

fn measure(langyard: &Path, name: &str) -> Outcome<[f64; 6]> {
    let (root, cache) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let path = root.join("programs/public").join(name);
    let own = |engine: &str, cache: &Path| {
        let mut command = Command::new(langyard);
        command.args(["run", "--engine", engine]).arg(&path).env("LANGYARD_CACHE", cache);
        if name.ends_with(".lox") {
            command.arg("-g").arg(root.join("../examples/lox/lox.yard"));
        }
        command
    };
    let twin = |program: &str| {
        let mut command = Command::new(program);
        command.arg(path.with_extension("lua"));
        command
    };
    let none = Path::new("");
    let mut all = [
        own("interpreter", none),
        own("wasm", none),
        own("wasm", cache.path()),
        own("auto", none),
        twin("lua5.4"),
        twin("luajit"),
    ];
    let expected =
        String::from_utf8(all[4].output().map_err(|_| "this needs `lua5.4` and `luajit`")?.stdout)?;
    for command in &mut all {
        twins::agree(&path, String::from_utf8(command.output()?.stdout)?.trim(), expected.trim())?;
    }
    let mut runs = all.each_mut().map(|it| move || consume(it.output()));
    Ok(best_times(runs.each_mut().map(|it| it as Contender<'_>)))
}
