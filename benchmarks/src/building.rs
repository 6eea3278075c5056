//! A clean release build of a small crate that depends on this repository by its URL, beside pest.

use std::fs;
use std::process::Command;

use crate::Outcome;
use crate::measure::{heading, row, time};
use crate::outside::succeed;

const OWN: &str = r#"use langyard::Parser;
#[derive(Parser)] #[grammar = "grammar"] struct Json;
fn main() { assert!(Json::parse("[1]").is_ok()) }"#;

const PEER: &str = r#"use pest::Parser;
#[derive(pest_derive::Parser)] #[grammar = "grammar"] struct Json;
fn main() { assert!(Json::parse(Rule::document, "[1]").is_ok()) }"#;

pub fn run() -> Outcome {
    let repository = fs::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    let url = format!("file://{}", repository.display());
    let dependency = format!(
        r#"langyard = {{ git = {url:?}, default-features = false, features = ["derive"] }}"#
    );
    let own = build(&dependency, include_str!("../../languages/json/json.yard"), OWN)?;
    let peer = build("pest = \"2.9\"\npest_derive = \"2.9\"", include_str!("json.pest"), PEER)?;
    heading(
        "A clean release build of the last commit, s",
        &["Crate", "langyard", "pest", "times as long"],
    );
    row(&[
        "derives JSON".to_owned(),
        format!("{own:.0}"),
        format!("{peer:.0}"),
        format!("{:.1}× (at most 4×)", own / peer),
    ]);
    Ok(())
}

fn build(dependencies: &str, grammar: &str, main: &str) -> Outcome<f64> {
    let folder = tempfile::tempdir()?;
    let manifest =
        format!("[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\n{dependencies}");
    fs::create_dir(folder.path().join("src"))?;
    for (name, text) in
        [("Cargo.toml", manifest.as_str()), ("src/grammar", grammar), ("src/main.rs", main)]
    {
        fs::write(folder.path().join(name), text)?;
    }
    let cargo = |args: &[&str]| {
        succeed(
            Command::new(env!("CARGO"))
                .args(args)
                .arg("--quiet")
                .env("CARGO_TARGET_DIR", "target")
                .current_dir(&folder),
        )
    };
    cargo(&["fetch"])?;
    let seconds = time(|| cargo(&["build", "--release"]));
    cargo(&["run", "--release"]).map(|()| seconds)
}
