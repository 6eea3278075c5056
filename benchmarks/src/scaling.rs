//! What ten times the input costs. Each parse has a process of its own, for its peak memory.

use std::process::Command;

use langyard::Engine;

use crate::measure::{heading, kilobytes, row, time};
use crate::{Outcome, compiled, inputs};

const RUNS: usize = 3;

pub fn run() -> Outcome {
    heading("Ten times the input", &["Language", "Engine", "MB", "time", "memory"]);
    for language in ["json", "python"] {
        for engine in ["native", "vm"] {
            let [small, large] = [best(language, engine, 1)?, best(language, engine, 10)?];
            let sizes = format!("{:.0} to {:.0}", small[0] / 1e6, large[0] / 1e6);
            let [time, memory] =
                [1, 2].map(|figure| format!("{:.1}×", large[figure] / small[figure]));
            row(&[language.to_owned(), engine.to_owned(), sizes, time, memory]);
        }
    }
    Ok(())
}

/// The least of each figure that [`probe`] prints.
fn best(language: &str, engine: &str, copies: usize) -> Outcome<[f64; 3]> {
    let mut best = [f64::INFINITY; 3];
    for _ in 0..RUNS {
        let mut probe = Command::new(std::env::current_exe()?);
        let output = probe.args(["--probe", language, engine, &copies.to_string()]).output()?;
        for (best, figure) in
            best.iter_mut().zip(String::from_utf8(output.stdout)?.split_whitespace())
        {
            *best = best.min(figure.parse()?);
        }
    }
    Ok(best)
}

/// Prints the input's bytes, the seconds of a parse, and by how much it raised the peak memory.
pub fn probe(language: &str, engine: &str, copies: usize) -> Outcome {
    let grammar = compiled(language, if engine == "vm" { Engine::Vm } else { Engine::Native })?;
    let text = match language {
        "json" => {
            let mut text = (inputs::json_array(8_000, inputs::record) + ",").repeat(10 * copies);
            text.insert(0, '[');
            text.replace_range(text.len() - 1.., "]");
            text
        }
        _ => inputs::python_module(3_000).repeat(10 * copies),
    };
    let before = kilobytes(std::process::id(), "VmRSS:");
    let seconds = time(|| assert!(grammar.parse(&text).errors().is_empty()));
    println!("{} {seconds} {}", text.len(), kilobytes(std::process::id(), "VmHWM:") - before);
    Ok(())
}
