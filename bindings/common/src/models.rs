//! Models. The host parses each file for itself, so a node is the number of its file and its place in the tree.

use langyard::internals::{self, Open};
use langyard::{Error, Grammar, Linker, Model, Node};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Units, Wording};

#[derive(Deserialize)]
pub struct Linking {
    files: Vec<String>,
    texts: Vec<(String, String)>,
    roots: Vec<String>,
}

/// What is asked, of which file and node, and a name.
pub type ModelQuestion = (String, u32, u32, String);

impl Linking {
    pub fn link(self, grammar: &Grammar, open: &Open<'_>) -> Result<Model, Error> {
        let linker = self.roots.iter().fold(Linker::new(grammar), Linker::import_root);
        let linker = self.files.into_iter().fold(linker, Linker::file);
        self.texts
            .into_iter()
            .fold(linker, |all, (name, text)| all.text(name, text))
            .link_with(open)
    }
}

pub fn ask_model(model: &Model, (what, id, node, name): ModelQuestion, units: Units) -> Value {
    let (store, file) = (internals::store(model), internals::model_file(model, id));
    let (node, place) = (|| store.node(id, node), |it: Node<'_>| store.place_of(it));
    match &*what {
        "files" => {
            let row = |id| {
                let imports = Vec::from_iter(store.index.located(id).iter().flatten());
                json!([
                    internals::model_file(model, id).name(),
                    store.index.is_prelude(id),
                    imports
                ])
            };
            (0..store.index.file_count()).map(row).collect()
        }
        "text" => file.tree().text().into(),
        "diagnostics" => {
            json!(Wording::problems(file.name(), file.tree().text(), &file.diagnostics(), units))
        }
        "json" => {
            let mut bytes = Vec::new();
            file.write_json(&mut bytes).expect("memory takes all");
            String::from_utf8_lossy(&bytes).into()
        }
        "follow" => json!(model.follow(node()).and_then(place)),
        "find" => json!(model.find(&name).and_then(place)),
        "path" => model.path(node()).into_iter().map(|it| json!(place(it))).collect(),
        "members" => model.members(node()).into_iter().map(|it| json!(place(it))).collect(),
        "qualifiedName" => model.qualified_name(node()).into(),
        "doc" => model.doc(node()).into(),
        _ => unreachable!("no host asks another"),
    }
}
