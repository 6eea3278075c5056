//! The texts to parse: read from folders, or generated from a seed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

use crate::Outcome;

pub struct Input {
    pub name: String,
    pub text: String,
}

pub fn json_files(folder: Option<&Path>) -> Outcome<Vec<Input>> {
    if let Some(folder) = folder {
        return files(folder, "json");
    }
    let generated = |name: &str, text| Input { name: format!("generated {name}"), text };
    Ok(vec![
        generated("numbers", json_array(60_000, point)),
        generated("records", json_array(12_000, record)),
        generated("texts", json_array(4_000, message)),
    ])
}

/// The same for making mutants. The elements of the long generated arrays are too small to serve.
pub fn json_samples(folder: Option<&Path>) -> Outcome<Vec<Input>> {
    if let Some(folder) = folder {
        return files(folder, "json");
    }
    let arrays = (2..40).flat_map(|count| [point, record, message].map(|it| json_array(count, it)));
    Ok(arrays.map(|text| Input { name: "generated".to_owned(), text }).collect())
}

pub fn python_files(folder: Option<&Path>) -> Outcome<Vec<Input>> {
    match folder.map(Path::to_owned).or_else(standard_library) {
        Some(folder) => files(&folder, "py"),
        None => Ok(vec![Input { name: "generated".to_owned(), text: python_module(20_000) }]),
    }
}

pub fn toml_files(folder: Option<&Path>) -> Outcome<Vec<Input>> {
    let cargo_home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    match folder {
        Some(folder) => files(folder, "toml"),
        // These are the manifests as their authors wrote them.
        None => files(&cargo_home.unwrap_or_default().join("registry/src"), "orig"),
    }
}

/// The project's own.
pub fn cls_files() -> Outcome<Vec<Input>> {
    let of = |folder| files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), "clsx");
    Ok([of("programs")?, of("../examples")?, of("../languages")?].into_iter().flatten().collect())
}

fn standard_library() -> Option<PathBuf> {
    let script = "import sysconfig; print(sysconfig.get_path('stdlib'))";
    let output = Command::new("python3").args(["-c", script]).output().ok()?;
    Some(PathBuf::from(String::from_utf8(output.stdout).ok()?.trim())).filter(|path| path.is_dir())
}

/// The UTF-8 files with this extension, less installed packages.
pub fn files(folder: &Path, extension: &str) -> Outcome<Vec<Input>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_path(Ord::cmp);
    walk.filter_entry(|entry| entry.file_name() != "site-packages");
    let mut inputs = Vec::new();
    for entry in walk.build() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|found| found == extension)
            && let Ok(text) = fs::read_to_string(&path)
        {
            inputs.push(Input { name: path.strip_prefix(folder)?.display().to_string(), text });
        }
    }
    if inputs.is_empty() {
        return Err(format!("{} holds no .{extension} file", folder.display()).into());
    }
    Ok(inputs)
}

pub fn json_array(count: usize, element: fn(&mut Rng) -> String) -> String {
    let mut rng = Rng::with_seed(1);
    format!("[{}]", (0..count).map(|_| element(&mut rng)).collect::<Vec<_>>().join(","))
}

fn point(rng: &mut Rng) -> String {
    format!("[{},{}]", rng.f64() * 360.0 - 180.0, rng.f64() * 90.0)
}

pub fn record(rng: &mut Rng) -> String {
    let (id, name, open, seats) = (rng.u32(..), word(rng), rng.bool(), [rng.u16(..), rng.u16(..)]);
    format!(
        "\n    {{\n        \"id\": {id},\n        \"name\": \"{name}\",\n        \"open\": {open},\n        \
         \"logo\": null,\n        \"seats\": {seats:?}\n    }}"
    )
}

fn message(rng: &mut Rng) -> String {
    let text: Vec<String> = (0..rng.usize(5..40)).map(|_| word(rng)).collect();
    format!(
        "\n  {{\"user\": \"{}\", \"text\": \"{} \\\"é世界\\\"\\n\"}}",
        word(rng),
        text.join(" ")
    )
}

fn word(rng: &mut Rng) -> String {
    (0..rng.usize(2..10)).map(|_| rng.lowercase()).chain(['_']).collect()
}

/// Ten lines for each function.
pub fn python_module(functions: usize) -> String {
    let mut rng = Rng::with_seed(1);
    let function = |_| {
        let [name, items, total, key] = [(); 4].map(|()| word(&mut rng));
        format!(
            "def {name}({items}, limit={}):\n    \"\"\"Adds up the {key} of each item.\"\"\"\n    {total} = 0\n    \
             for item in {items}:\n        # Large ones count double.\n        \
             if item.{key} > limit and not item.is_hidden():\n            \
             {total} += 2 * item.{key} - len(item.parts[1:])\n    \
             return {{'total': {total}, 'names': [str(x) for x in {items}]}}\n\n\n",
            rng.u8(..)
        )
    };
    (0..functions).map(function).collect()
}

/// Copies of a program that declares a class and a function, to at least so many lines.
pub fn ledger(extension: &str, lines: usize) -> std::io::Result<String> {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/ledger").with_extension(extension);
    let part = std::fs::read_to_string(path)?;
    let copies = 0..lines.div_ceil(part.lines().count());
    Ok(copies.map(|copy| part.replace("_0", &format!("_{copy}"))).collect())
}
