//! JSON, beside derived pest and simd-json.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use langyard::{Engine, Grammar};
use pest::Parser;

use crate::inputs::Input;
use crate::measure::{best_times, consume, heading, megabytes_per_second, ratio, row};
use crate::outside::{command, succeed};
use crate::{Outcome, compiled};

const SMALL_TEXT: &str = r#"{"id":7,"ok":[true]}"#;
const FILES: usize = 90;
const SMALL_CALLS: usize = 1_000;

#[derive(pest_derive::Parser)]
#[grammar = "json.pest"]
pub struct Pest;

pub fn run(inputs: &[Input]) -> Outcome {
    let (native, vm) = (compiled("json", Engine::Native)?, compiled("json", Engine::Vm)?);
    heading(
        "JSON, MB/s",
        &[
            "File",
            "native",
            "VM",
            "pest",
            "simd-json",
            "native : pest",
            "native : simd-json",
            "VM : pest",
        ],
    );
    for Input { name, text } in inputs {
        check_agreement(&native, &vm, text).map_err(|error| format!("{name}: {error}"))?;
        // simd-json writes into its input, so it needs a copy, as the native engine does.
        let (mut copy, mut buffers) =
            (text.clone().into_bytes(), simd_json::Buffers::new(text.len()));
        let times = best_times([
            &mut || consume(native.parse(text)),
            &mut || consume(vm.parse(text)),
            &mut || consume(Pest::parse(Rule::document, text)),
            &mut || {
                copy.copy_from_slice(text.as_bytes());
                consume(simd_json::to_tape_with_buffers(&mut copy, &mut buffers));
            },
        ]);
        let [native, vm, pest, simd] = times;
        let speeds = times.map(|seconds| megabytes_per_second(text.len(), seconds));
        let ratios = [ratio(native, pest), ratio(native, simd), ratio(vm, pest)];
        row(&[&[name.clone()][..], &speeds, &ratios].concat());
    }
    small(&native, &vm)?;
    commands(inputs)
}

pub fn parse_folder(folder: &Path) -> Outcome {
    for entry in folder.read_dir()? {
        consume(simd_json::to_tape(&mut fs::read(entry?.path())?)?);
    }
    Ok(())
}

fn commands(inputs: &[Input]) -> Outcome {
    let folder = tempfile::tempdir()?;
    for (index, input) in inputs.iter().cycle().take(FILES).enumerate() {
        fs::write(folder.path().join(format!("{index}.json")), &input.text)?;
    }
    let (mut own, mut peer) = (command()?, Command::new(std::env::current_exe()?));
    succeed(
        own.args(["parse", "--format", "none"]).arg(folder.path()).env("RAYON_NUM_THREADS", "1"),
    )?;
    succeed(peer.arg("--simd-json").arg(folder.path()))?;
    let times = best_times([&mut || consume(own.status()), &mut || consume(peer.status())]);
    heading("JSON as a command on one thread, ms", &["Files", "langyard", "simd-json", "ratio"]);
    let [own, peer] = times.map(|it| format!("{:.0}", it * 1e3));
    row(&[FILES.to_string(), own, peer, ratio(times[0], times[1])]);
    Ok(())
}

fn small(native: &Grammar, vm: &Grammar) -> Outcome {
    check_agreement(native, vm, SMALL_TEXT)?;
    let texts = || (0..SMALL_CALLS).map(|_| black_box(SMALL_TEXT));
    let times = best_times([
        &mut || texts().for_each(|text| consume(native.parse(text))),
        &mut || texts().for_each(|text| consume(vm.parse(text))),
        &mut || texts().for_each(|text| consume(Pest::parse(Rule::document, text))),
    ]);
    let [native, vm, pest] = times;
    heading("JSON, ns per call", &["Text", "native", "VM", "pest", "native : pest", "VM : pest"]);
    let nanoseconds = times.map(|seconds| format!("{:.0}", seconds * 1e9 / SMALL_CALLS as f64));
    let ratios = [ratio(native, pest), ratio(vm, pest)];
    row(&[&[format!("{} bytes", SMALL_TEXT.len())][..], &nanoseconds, &ratios].concat());
    Ok(())
}

/// The engines must give one tree, pest the same spans, and simd-json as many keys and values.
fn check_agreement(native: &Grammar, vm: &Grammar, text: &str) -> Outcome {
    let tree = native.parse(text);
    if let Some(error) = tree.errors().first() {
        return Err(error.clone().into());
    }
    let pairs =
        Pest::parse(Rule::document, text)?.flatten().filter(|pair| pair.as_rule() != Rule::EOI);
    let pest_spans = pairs.map(|pair| pair.as_span().start()..pair.as_span().end());
    let values = tree.nodes().filter(|node| node.kind() != "member").count();
    let agree = tree.to_string() == vm.parse(text).to_string()
        && tree.root().descendants().map(|node| node.span().range()).eq(pest_spans)
        && values == simd_json::to_tape(&mut text.as_bytes().to_vec())?.0.len();
    if agree { Ok(()) } else { Err("the parsers disagree".into()) }
}
