//! Grammars of other tools, unchanged, beside those tools.

use std::process::Command;

use langyard::{Engine, Grammar, Notation, Options};

use crate::measure::{best_times, consume, heading, ratio, row};
use crate::outside::{folder, node, race, succeed};
use crate::{Outcome, inputs, published};

const BNF: &str = include_str!("json.bnf");
const NEARLEY: &str = include_str!("json.ne");

const BNF_PEER: &str = "
const { BNF, Compile } = require('bnf-parser'), read = (name) => fs.readFileSync(name, 'utf8');
const parser = Compile(BNF.parse(read('json.bnf'))), text = read('input.json');
const parse = () => parser.parse(text);
const count = (node) => Array.isArray(node.value) ? node.value.reduce((sum, it) => sum + count(it), 1) : 1;";

const NEARLEY_PEER: &str = "
const { Parser, Grammar } = require('nearley'), text = fs.readFileSync('input.json', 'utf8');
const grammar = Grammar.fromCompiled(require('./json.cjs'));
const parse = () => new Parser(grammar).feed(text).results, count = (results) => results.length;";

const PEST_MANIFEST: &str = r#"package = { name = "peer", edition = "2024" }
bin = [{ name = "peer", path = "main.rs" }]
dependencies = { pest = "2.9", pest_derive = "2.9" }
[workspace]"#;

/// Its arguments are a grammar's name, and a file of texts with a NUL between them.
const PEST_PEER: &str = r#"
macro_rules! peers { ($($name:ident $path:literal $start:ident)*) => {
    $(mod $name { #[derive(pest_derive::Parser)] #[grammar = $path] pub struct Parser; })*
    fn main() {
        let args: Vec<String> = std::env::args().collect();
        let texts = std::fs::read_to_string(&args[2]).unwrap();
        let texts: Vec<&str> = texts.split('\0').collect();
        $(if args[1] == stringify!($name) {
            let parse = |text| <$name::Parser as pest::Parser<_>>::parse($name::Rule::$start, text).unwrap();
            let (began, mut best) = (std::time::Instant::now(), f64::INFINITY);
            while began.elapsed().as_secs_f64() < 0.75 {
                let start = std::time::Instant::now();
                texts.iter().for_each(|text| drop(std::hint::black_box(parse(text))));
                best = best.min(start.elapsed().as_secs_f64());
            }
            println!("{best} {}", texts.iter().map(|text| parse(text).flatten().count()).sum::<usize>());
        })*
    }
}}"#;

/// bnf-parser cannot try a rule at the very end, so the last blank must be there.
fn json() -> String {
    inputs::json_array(700, inputs::record) + "\n"
}

fn on_both_engines(grammar: &Grammar, options: Options) -> Outcome<[Grammar; 2]> {
    let on = |engine| grammar.with_options(&options.clone().engine(engine));
    Ok([on(Engine::Native)?, on(Engine::Vm)?])
}

pub fn speed(bytes: usize, seconds: f64) -> String {
    let speed = bytes as f64 / seconds / 1e6;
    format!(
        "{speed:.0$}",
        if speed < 0.1 {
            3
        } else if speed < 10.0 {
            2
        } else {
            0
        }
    )
}

pub fn bnf() -> Outcome {
    let (text, grammar) = (json(), Grammar::from_text(Notation::Bnf, BNF)?);
    let [native, vm] = on_both_engines(&grammar, Options::new())?;
    let folder = folder("bnf", &[("json.bnf", BNF), ("input.json", &text)])?;
    let (own, peer) = race(
        [&mut || consume(native.parse(&text)), &mut || consume(vm.parse(&text))],
        &mut node(&folder, "bnf-parser@3.1.6", BNF_PEER)?,
        native.parse(&text).nodes().len(),
    )?;
    heading(
        "A `.bnf` grammar, MB/s",
        &["Text", "native", "VM", "bnf-parser", "native : bnf-parser", "VM : bnf-parser"],
    );
    let speeds = [own[0], own[1], peer].map(|seconds| speed(text.len(), seconds));
    row(&[
        &[format!("{} KB of JSON", text.len() / 1000)][..],
        &speeds,
        &own.map(|own| ratio(own, peer)),
    ]
    .concat());
    Ok(())
}

pub fn pest() -> Outcome {
    let peers =
        published::ALL.map(|it| format!("{} {:?} {}", it.name, it.grammar_file(), it.start));
    let main = format!("{PEST_PEER}\npeers!({});", peers.join("\n"));
    let folder = folder("pest", &[("Cargo.toml", PEST_MANIFEST), ("main.rs", &main)])?;
    succeed(
        Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--release", "--target-dir", "."])
            .current_dir(&folder),
    )?;
    heading(
        "Published `.pest` grammars, MB/s",
        &["Grammar", "texts", "bytes each", "native", "VM", "pest", "native : pest", "VM : pest"],
    );
    let mut logarithms = [0.0; 2];
    for published in published::ALL {
        let grammar = Grammar::from_file(published.grammar_file())?;
        let [native, vm] = on_both_engines(&grammar, Options::new().rule(published.start))?;
        let mut texts = published.texts();
        // Any string is a template, but only one with a tag is meant as such.
        let is_template = native.parse("plain words").errors().is_empty();
        texts.retain(|text| {
            !text.contains('\0')
                && vm.parse(text).errors().is_empty()
                && (!is_template || text.contains("{{") || text.contains("{%"))
        });
        std::fs::write(folder.join("texts"), texts.join("\0"))?;
        let parse_all =
            |grammar: &Grammar| texts.iter().for_each(|text| consume(grammar.parse(text)));
        let (own, peer) = race(
            [&mut || parse_all(&native), &mut || parse_all(&vm)],
            Command::new(folder.join("release/peer")).arg(published.name).arg(folder.join("texts")),
            texts.iter().map(|text| native.parse(text).nodes().len() - 1).sum(),
        )?;
        let bytes: usize = texts.iter().map(String::len).sum();
        let about =
            [published.name.to_owned(), texts.len().to_string(), (bytes / texts.len()).to_string()];
        row(&[
            &about[..],
            &[own[0], own[1], peer].map(|it| speed(bytes, it)),
            &own.map(|own| ratio(own, peer)),
        ]
        .concat());
        logarithms = [0, 1].map(|engine| logarithms[engine] + (own[engine] / peer).ln());
    }
    let [native, vm] = logarithms.map(|sum| (sum / published::ALL.len() as f64).exp());
    row(&[
        &["geometric mean", "", "", "", "", ""].map(str::to_owned)[..],
        &[ratio(native, 1.0), ratio(vm, 1.0)],
    ]
    .concat());
    Ok(())
}

pub fn nearley() -> Outcome {
    let (text, grammar) = (json(), Grammar::from_text(Notation::Nearley, NEARLEY)?);
    let folder = folder("nearley", &[("json.ne", NEARLEY), ("input.json", &text)])?;
    let mut peer = node(&folder, "nearley@2.20.1", NEARLEY_PEER)?;
    succeed(
        Command::new("npx")
            .args(["--no", "--", "nearleyc", "json.ne", "--out", "json.cjs"])
            .current_dir(&folder),
    )?;
    let derivations = usize::from(grammar.parse(&text).errors().is_empty());
    let ([own], peer) = race([&mut || consume(grammar.parse(&text))], &mut peer, derivations)?;
    heading("A `.ne` grammar, MB/s", &["Text", "langyard", "nearley", "ratio"]);
    row(&[
        format!("{} KB of JSON", text.len() / 1000),
        speed(text.len(), own),
        speed(text.len(), peer),
        ratio(own, peer),
    ]);

    heading("Lists of a `.ne` grammar, ns per item", &["Rule", "100,000 items", "1,000,000 items"]);
    for rule in [r#"list -> list "," "x""#, r#"list -> "x" "," list"#] {
        let grammar = Grammar::from_text(Notation::Nearley, &format!(r#"{rule} | "x""#))?;
        let [short, long] = [100_000, 1_000_000].map(|items| vec!["x"; items].join(","));
        let [short, long] = best_times([&mut || consume(grammar.parse(&short)), &mut || {
            consume(grammar.parse(&long))
        }]);
        row(&[format!("`{rule}`"), format!("{:.0}", short * 1e4), format!("{:.0}", long * 1e3)]);
    }
    Ok(())
}
