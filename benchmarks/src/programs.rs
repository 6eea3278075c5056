//! The interpreter and compiled code, on the programs in `programs/`, beside their twins.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use langyard::{Backend, Grammar, Host};

use crate::measure::{best_times, heading, ratio, row, time};
use crate::{Outcome, twins};

/// The last line that a program printed.
#[derive(Clone, Default)]
pub struct Printed(Arc<Mutex<String>>);

/// In seconds. A peer that is not installed or has no twin takes `NaN`.
#[derive(Clone, Copy)]
struct Times {
    interpreter: f64,
    wasm: f64,
    compiling: f64,
    lua: f64,
    luajit: f64,
    node: f64,
    python: f64,
    rhai: f64,
}

impl Printed {
    pub fn set(&self, line: &str) {
        line.trim_end().clone_into(&mut self.0.lock().expect("no printer panics"));
    }

    pub fn get(&self) -> String {
        self.0.lock().expect("no printer panics").clone()
    }
}

pub fn run(language: &str) -> Outcome {
    let grammar = Grammar::bundled(language).ok_or("there is no such language")?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(language);
    let mut paths: Vec<PathBuf> = folder.read_dir()?.flatten().map(|it| it.path()).collect();
    paths.retain(|path| grammar.is_for_file(path));
    paths.sort();
    let mut rows = Vec::new();
    for path in &paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        rows.push((name, measure(grammar, path)?));
    }
    let mean = |part: fn(&Times) -> f64| {
        (rows.iter().map(|(_, it)| part(it).ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    let means = Times {
        interpreter: mean(|it| it.interpreter),
        wasm: mean(|it| it.wasm),
        compiling: mean(|it| it.compiling),
        lua: mean(|it| it.lua),
        luajit: mean(|it| it.luajit),
        node: mean(|it| it.node),
        python: mean(|it| it.python),
        rhai: mean(|it| it.rhai),
    };
    rows.push(("geometric mean".to_owned(), means));

    let columns = ["interpreter", "Lua", "CPython", "Rhai", ": Lua", ": CPython", ": Rhai"];
    heading(&format!("Interpreted {language}, ms"), &[&[language], &columns[..]].concat());
    for (name, it) in &rows {
        let peers = [it.lua, it.python, it.rhai];
        let ratios = peers.map(|peer| (it.interpreter, peer));
        show(name, &[&[it.interpreter], &peers[..]].concat(), &ratios);
    }
    let columns =
        ["wasm", "compiling", "LuaJIT", "Node", ": Lua", ": interpreter", ": LuaJIT", ": Node"];
    heading(&format!("Compiled {language}, ms"), &[&[language], &columns[..]].concat());
    for (name, it) in &rows {
        let ratios = [it.lua, it.interpreter, it.luajit, it.node].map(|peer| (it.wasm, peer));
        show(name, &[it.wasm, it.compiling, it.luajit, it.node], &ratios);
    }
    Ok(())
}

fn show(name: &str, times: &[f64], ratios: &[(f64, f64)]) {
    let unless_missing = |time: f64, text| if time.is_nan() { String::new() } else { text };
    let times = times.iter().map(|&it| unless_missing(it, format!("{:.1}", it * 1e3)));
    let ratios = ratios.iter().map(|&(own, peer)| unless_missing(peer, ratio(own, peer)));
    row(&[name.to_owned()].into_iter().chain(times).chain(ratios).collect::<Vec<_>>());
}

fn measure(grammar: &Grammar, path: &Path) -> Outcome<Times> {
    let line = Printed::default();
    let (own_printer, lua_printer) = (line.clone(), line.clone());
    let host = Host::new().output(move |line| {
        own_printer.set(line);
        Ok(())
    });
    let ast = grammar.ast("program", &std::fs::read_to_string(path)?)?;
    let interpreted = host.compile(&ast)?;
    let host = host.backend(Backend::Wasm);
    let compiled = host.compile(&ast)?;
    let lua = mlua::Lua::new();
    let print = lua.create_function(move |_, line: String| {
        lua_printer.set(&line);
        Ok(())
    })?;
    lua.globals().set("print", print)?;
    let twin = lua.load(std::fs::read_to_string(path.with_extension("lua"))?).into_function()?;

    interpreted.instance().run::<()>(())?;
    let expected = line.get();
    line.set("");
    compiled.instance().run::<()>(())?;
    twins::agree(path, &line.get(), &expected)?;
    line.set("");
    twin.call::<()>(())?;
    twins::agree(&path.with_extension("lua"), &line.get(), &expected)?;

    let [interpreter, wasm, lua] = best_times([
        &mut || _ = interpreted.instance().run::<()>(()),
        &mut || _ = compiled.instance().run::<()>(()),
        &mut || _ = twin.call::<()>(()),
    ]);
    Ok(Times {
        interpreter,
        wasm,
        compiling: (0..3).map(|_| time(|| host.compile(&ast))).fold(f64::INFINITY, f64::min),
        lua,
        luajit: twins::luajit(path, &expected)?,
        node: twins::node(path, &expected)?,
        python: twins::python(path, &expected)?,
        rhai: twins::rhai(path, &expected)?,
    })
}
