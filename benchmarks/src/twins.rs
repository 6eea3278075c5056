//! The twins of a program in other languages. Each gives its best time, or `NaN` if it cannot be run.
//!
//! Those in a process of their own time themselves, so that its start does not count.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use crate::Outcome;
use crate::measure::time;
use crate::programs::Printed;

const ROUNDS: usize = 3;

const PYTHON_TIMER: &str = "import os, time
code = compile(open(os.environ['TWIN']).read(), 'twin', 'exec')
start = time.perf_counter()
exec(code, {})
print(time.perf_counter() - start)";

const LUAJIT_TIMER: &str = "local code, start = loadfile(os.getenv('TWIN')), os.clock()
code()
print(os.clock() - start)";

const NODE_TIMER: &str =
    "const code = new Function('console', fs.readFileSync(process.env.TWIN, 'utf8'));
let line;
const start = performance.now();
code({ log: (it) => (line = it) });
const seconds = (performance.now() - start) / 1000;
console.log(`${line}\n${seconds}`);";

pub fn python(path: &Path, expected: &str) -> Outcome<f64> {
    outside(["python3", "-c", PYTHON_TIMER], &path.with_extension("py"), expected)
}

/// LuaJIT lacks `//` and `~`, so some programs have a twin for it alone.
pub fn luajit(path: &Path, expected: &str) -> Outcome<f64> {
    let own = Some(path.with_extension("luajit")).filter(|it| it.exists());
    outside(["luajit", "-e", LUAJIT_TIMER], &own.unwrap_or(path.with_extension("lua")), expected)
}

pub fn node(path: &Path, expected: &str) -> Outcome<f64> {
    outside(["node", "--eval", NODE_TIMER], &path.with_extension("js"), expected)
}

pub fn rhai(path: &Path, expected: &str) -> Outcome<f64> {
    let twin = path.with_extension("rhai");
    if !twin.exists() {
        return Ok(f64::NAN);
    }
    let (mut engine, line) = (rhai::Engine::new(), Printed::default());
    let printer = line.clone();
    engine.on_print(move |line| printer.set(line));
    let program = engine.compile(std::fs::read_to_string(&twin)?)?;
    let best = (0..ROUNDS).map(|_| time(|| engine.run_ast(&program))).fold(f64::NAN, f64::min);
    agree(&twin, &line.get(), expected).map(|()| best)
}

fn outside([program, flag, timer]: [&str; 3], twin: &Path, expected: &str) -> Outcome<f64> {
    let mut best = f64::NAN;
    for _ in (0..ROUNDS).filter(|_| twin.exists()) {
        let output = match Command::new(program).args([flag, timer]).env("TWIN", twin).output() {
            Err(error) if error.kind() == ErrorKind::NotFound => break,
            other => other?,
        };
        let printed = String::from_utf8(output.stdout)?;
        let (line, seconds) = (printed.trim().split_once('\n'))
            .ok_or_else(|| format!("{} has failed", twin.display()))?;
        agree(twin, line, expected)?;
        best = best.min(seconds.parse()?);
    }
    Ok(best)
}

pub fn agree(twin: &Path, printed: &str, expected: &str) -> Outcome {
    match printed == expected {
        true => Ok(()),
        false => Err(format!("{} prints `{printed}`, not `{expected}`", twin.display()).into()),
    }
}
