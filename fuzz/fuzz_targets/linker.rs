//! Any files give a model, whose JSON is sound. They can import one another as `0`, `1` and so on.

#![no_main]

use langyard::Linker;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((grammar, files)) = langyard_fuzz::grammar_and_rest(input) else { return };
    let files = files.split('\0').enumerate();
    let linker =
        files.fold(Linker::new(&grammar), |all, (it, text)| all.text(it.to_string(), text));
    let Ok(model) = linker.link() else { return };
    for file in model.files() {
        langyard_fuzz::show(file.tree().text(), &file.diagnostics());
        let mut json = Vec::new();
        file.write_json(&mut json).unwrap();
        serde_json::from_slice::<Box<serde_json::value::RawValue>>(&json).unwrap();
        for node in file.tree().nodes() {
            let target = model.follow(node).unwrap_or(node);
            model.qualified_name(target).and_then(|it| model.find(&it));
            model.members(target);
        }
    }
});
