//! Work that could take time with the square of its size, as whole commands at two sizes.

use std::fs::{self, File};
use std::process::Command;

use crate::Outcome;
use crate::measure::{best_times, consume, heading, row};
use crate::outside::{command, folder};

struct Case {
    name: &'static str,
    /// Each takes the text on standard input, or from the file `input.yard`.
    commands: &'static [&'static str],
    size: usize,
    text: fn(usize) -> String,
}

const RUNS: &[&str] = &["run -g cls --engine interpreter -", "run -g cls --engine wasm -"];

fn repeated(start: &str, count: usize, body: &str) -> String {
    format!("{start}; for (var i = 0; i < {count}; i++) {{ {body} }}")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|it| line(it) + "\n").collect()
}

const CASES: [Case; 9] = [
    Case {
        name: "`s = s + a + b`",
        commands: RUNS,
        size: 300_000,
        text: |it| repeated("var s = ''; var a = 'a'", it, "s = s + a + a"),
    },
    Case {
        name: "`box.s = box.s + x`",
        commands: RUNS,
        size: 300_000,
        text: |it| repeated("var box = {s: ''}", it, "box.s = box.s + 'x'"),
    },
    Case {
        name: "a template that appends",
        commands: RUNS,
        size: 300_000,
        text: |it| repeated("var s = ''", it, "s = '${s}a$i'"),
    },
    Case {
        name: "a string read from both ends",
        commands: RUNS,
        size: 100_000,
        text: |it| {
            repeated(
                &format!("var s = '{}'; var c = 0", "é".repeat(it)),
                it,
                "if (s[i] == s[len(s) - 1 - i]) { c++ }",
            )
        },
    },
    Case {
        name: "slips for the members of a class",
        commands: &["check -g cls --diagnostics short -"],
        size: 500,
        text: |count| {
            format!(
                "class A {{ {} }} const a = A(); {}",
                lines(count, |it| format!("var field{it} = 0")),
                lines(count, |it| format!("print(a.feild{it});"))
            )
        },
    },
    Case {
        name: "a pasted function",
        commands: &["repl"],
        size: 2_000,
        text: |it| format!("function f(a) {{\n{}}}\n", "a = a + 1;\n".repeat(it)),
    },
    Case {
        name: "alternatives",
        commands: &[
            "generate input.yard --target rust",
            "generate input.yard --target js --force -o js",
        ],
        size: 100,
        text: |count| {
            format!(
                "skip s = \" \"; word w = [a-z0-9]+; file = ({})*; {}",
                lines(count, |it| format!("| r{it}")),
                lines(count, |it| format!("r{it} = \"k{it}\" w;"))
            )
        },
    },
    Case {
        name: "an error at the end of TOML",
        commands: &["parse -g toml --count -"],
        size: 100_000,
        text: |count| {
            lines(count, |it| format!("[t{it}]\nname = 'x'\nlist = [1, 2, 3]")) + "x = = 1"
        },
    },
    Case {
        name: "a long function",
        commands: &["run -g cls --engine wasm -"],
        size: 5_000,
        text: |it| {
            format!(
                "function f(a) {{ var x = a; {} return x }} f(len(args))",
                "x = x + a * 3;".repeat(it)
            )
        },
    },
];

pub fn run() -> Outcome {
    heading(
        "Ten times the work, ms for the whole process",
        &["Work", "Command", "size", "ms", "at ten times", "ratio"],
    );
    let (langyard, home) = (command()?.get_program().to_owned(), folder("growth", &[])?);
    for Case { name, commands, size, text } in CASES {
        for arguments in commands {
            let mut times = Vec::new();
            for count in [size, 10 * size] {
                fs::write(home.join("input.yard"), text(count))?;
                let run = || {
                    Command::new(&langyard)
                        .args(arguments.split(' '))
                        .current_dir(&home)
                        .env("LANGYARD_CACHE", "")
                        .stdin(File::open(home.join("input.yard"))?)
                        .output()
                };
                let first = run()?;
                if first.status.code().is_none_or(|it| it > 1) {
                    return Err(String::from_utf8(first.stderr)?.into());
                }
                times.extend(best_times([&mut || consume(run())]));
            }
            let shown = Vec::from_iter(arguments.split(' ').filter(|it| {
                ["interpreter", "wasm", "rust", "js", "repl", "check", "parse"].contains(it)
            }));
            let cells = [
                size.to_string(),
                format!("{:.0}", times[0] * 1e3),
                format!("{:.0}", times[1] * 1e3),
                format!("{:.1}×", times[1] / times[0]),
            ];
            row(&[&[name.to_owned(), format!("`{}`", shown[0])][..], &cells].concat());
        }
    }
    Ok(())
}
