//! The interpreter beside Lua, CPython and Rhai, on the programs in `programs/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use langyard::{Grammar, Host};

use crate::Outcome;
use crate::measure::{best_times, heading, ratio, row, time};

/// Times a program from the inside, so that Python's start does not count.
const PYTHON_TIMER: &str = "import sys, time
code = compile(open(sys.argv[1]).read(), sys.argv[1], 'exec')
start = time.perf_counter()
exec(code, {})
print(time.perf_counter() - start)";

/// The last line that a program printed.
#[derive(Clone, Default)]
struct Printed(Arc<Mutex<String>>);

impl Printed {
    fn set(&self, line: &str) {
        line.trim_end().clone_into(&mut self.0.lock().expect("no printer panics"));
    }

    fn get(&self) -> String {
        self.0.lock().expect("no printer panics").clone()
    }
}

/// Runs each program of `language`, and its twins in the other languages where it has them.
pub fn run(language: &str) -> Outcome {
    let grammar = Grammar::bundled(language).ok_or("there is no such language")?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(language);
    let mut paths: Vec<PathBuf> = folder.read_dir()?.flatten().map(|it| it.path()).collect();
    paths.retain(|path| grammar.is_for_file(path));
    paths.sort();
    let peers = if paths[0].with_extension("py").exists() {
        &["Lua", "CPython", "Rhai"][..]
    } else {
        &["Lua"]
    };
    let ratios: Vec<String> = peers.iter().map(|peer| format!("langyard : {peer}")).collect();
    let ratios: Vec<&str> = ratios.iter().map(String::as_str).collect();
    heading(
        &format!("Programs in {language}, ms"),
        &[&["Program", "langyard"], peers, &ratios].concat(),
    );
    let mut logarithms = vec![0.0; peers.len() + 1];
    let show = |name: &str, times: &[f64], target: f64| {
        let mut cells = vec![name.to_owned()];
        cells.extend(times.iter().map(|seconds| format!("{:.0}", seconds * 1e3)));
        cells.extend(times[1..].iter().map(|&peer| ratio(times[0], peer, target)));
        row(&cells);
    };
    for path in &paths {
        let mut times = beside_lua(grammar, path)?;
        if peers.len() > 1 {
            times.1.extend([python(path, &times.0)?, rhai(path, &times.0)?]);
        }
        logarithms.iter_mut().zip(&times.1).for_each(|(sum, time)| *sum += time.ln());
        show(&path.file_stem().unwrap_or_default().to_string_lossy(), &times.1, 0.0);
    }
    let means: Vec<f64> = logarithms.iter().map(|sum| (sum / paths.len() as f64).exp()).collect();
    show("geometric mean", &means, 0.7);
    Ok(())
}

/// What the program prints, and the times of langyard and Lua.
fn beside_lua(grammar: &Grammar, path: &Path) -> Outcome<(String, Vec<f64>)> {
    let (own_line, lua_line) = (Printed::default(), Printed::default());
    let (own_printer, lua_printer) = (own_line.clone(), lua_line.clone());
    let host = Host::new().output(move |line| {
        own_printer.set(line);
        Ok(())
    });
    let program = host.compile(&grammar.ast("program", &std::fs::read_to_string(path)?)?)?;
    let lua = mlua::Lua::new();
    let print = lua.create_function(move |_, line: String| {
        lua_printer.set(&line);
        Ok(())
    })?;
    lua.globals().set("print", print)?;
    let twin = lua.load(std::fs::read_to_string(path.with_extension("lua"))?).into_function()?;
    program.instance().run::<()>(())?;
    twin.call::<()>(())?;
    agree(path, "lua", &lua_line.get(), &own_line.get())?;
    let times =
        best_times([&mut || _ = program.instance().run::<()>(()), &mut || _ = twin.call::<()>(())]);
    Ok((own_line.get(), times.into()))
}

fn python(path: &Path, expected: &str) -> Outcome<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..3 {
        let output = Command::new("python3")
            .args(["-c", PYTHON_TIMER])
            .arg(path.with_extension("py"))
            .output()?;
        let printed = String::from_utf8(output.stdout)?;
        let (line, seconds) = printed.trim().split_once('\n').ok_or("the Python program failed")?;
        agree(path, "py", line, expected)?;
        best = best.min(seconds.parse()?);
    }
    Ok(best)
}

fn rhai(path: &Path, expected: &str) -> Outcome<f64> {
    let (mut engine, line) = (rhai::Engine::new(), Printed::default());
    let printer = line.clone();
    engine.on_print(move |line| printer.set(line));
    let program = engine.compile(std::fs::read_to_string(path.with_extension("rhai"))?)?;
    let best = (0..3).map(|_| time(|| engine.run_ast(&program))).fold(f64::INFINITY, f64::min);
    agree(path, "rhai", &line.get(), expected).map(|()| best)
}

fn agree(path: &Path, extension: &str, printed: &str, expected: &str) -> Outcome {
    let twin = path.with_extension(extension);
    match printed == expected {
        true => Ok(()),
        false => Err(format!("{} prints `{printed}`, not `{expected}`", twin.display()).into()),
    }
}
