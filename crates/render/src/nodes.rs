//! The nodes of a model as the values of a template.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use langyard::internals::{self, FileId, Shape, Store};
use langyard::{Model, ModelFile};
use langyard_syntax::flat;
use minijinja::value::{DynObject, Kwargs, Object, ObjectRepr, Rest, ValueOrKwargs, from_args};
use minijinja::{Environment, Error, Value};

use crate::refusal;

#[derive(Debug)]
struct Node {
    model: Model,
    file: FileId,
    index: u32,
    /// The reference that has led to it.
    via: Option<(FileId, u32)>,
}

pub fn labels(file: ModelFile<'_>) -> &[String] {
    &langyard::bindings::names(&internals::store(internals::model_of(file)).grammar).fields
}

/// Gives the root of each of the `files`.
pub fn add_to(
    environment: &mut Environment<'_>,
    files: &[ModelFile<'_>],
    imported: &[ModelFile<'_>],
) -> Vec<Value> {
    let mut by_kind: HashMap<String, Vec<(usize, Value)>> = HashMap::new();
    let all = imported.iter().chain(files).flat_map(|&file| {
        file.tree().root().descendants().map(move |it| (internals::model_of(file), it))
    });
    for (order, (model, node)) in all.enumerate() {
        by_kind.entry(node.kind().into()).or_default().push((order, Node::value(model, node)));
    }
    let first_own: usize = imported.iter().map(|it| it.tree().root().descendants().count()).sum();
    let grammars = Vec::from_iter(
        files.iter().map(|&it| internals::store(internals::model_of(it)).grammar.clone()),
    );
    environment.add_function("all", move |arguments: Rest<ValueOrKwargs>| {
        let arguments = arguments.into_values();
        let (kinds, options): (Rest<String>, Kwargs) = from_args(&arguments)?;
        let first =
            if options.get::<Option<bool>>("imported")? == Some(true) { 0 } else { first_own };
        options.assert_all_used()?;
        let known = || {
            grammars
                .iter()
                .take(1)
                .flat_map(|it| &langyard::bindings::names(it).kinds)
                .map(|it| &*it.name)
        };
        if let Some(kind) =
            kinds.iter().find(|it| !by_kind.contains_key(*it) && known().all(|own| own != *it))
        {
            let meant =
                langyard_syntax::closest(kind, known()).map(|it| format!("; did you mean `{it}`?"));
            return Err(refusal(format!("there is no kind `{kind}`{}", meant.unwrap_or_default())));
        }
        let choices = grammars
            .iter()
            .flat_map(|grammar| kinds.iter().flat_map(|it| internals::choices(grammar, it)));
        let kinds = BTreeSet::from_iter(kinds.iter().map(String::as_str).chain(choices));
        let mut found =
            Vec::from_iter(kinds.into_iter().filter_map(|it| by_kind.get(it)).flatten());
        found.retain(|it| it.0 >= first);
        found.sort_by_key(|it| it.0);
        Ok(Value::from_iter(found.into_iter().map(|it| it.1.clone())))
    });
    environment.add_filter("path", |value: Value| -> Result<Value, Error> {
        let found = value.downcast_object_ref::<Node>().and_then(|it| Some((it, it.via?)));
        let (node, (file, index)) =
            found.ok_or_else(|| refusal("`path` takes a reference".into()))?;
        Ok(node
            .model
            .path(node.store().node(file, index))
            .into_iter()
            .map(|it| Node::value(&node.model, it))
            .collect())
    });
    environment.add_filter("ordered", ordered);
    let mut filter = |name: &'static str, ask: fn(&Model, langyard::Node<'_>) -> Value| {
        environment.add_filter(name, move |value: Value| -> Result<Value, Error> {
            let wrong = || {
                refusal(format!(
                    "`{name}` takes a node, and not a value of the type {}",
                    value.kind()
                ))
            };
            let node = value.downcast_object_ref::<Node>().ok_or_else(wrong)?;
            Ok(ask(&node.model, node.inner()))
        });
    };
    filter("kind", |model, node| {
        let store = internals::store(model);
        store.place_of(node).map(|(file, index)| store.holder(file, index).kind()).into()
    });
    filter("text", |_, node| node.text().into());
    filter("qualified", |model, node| model.qualified_name(node).into());
    filter("doc", |model, node| model.doc(node).into());
    filter("parent", |model, node| node.parent().map(|it| Node::value(model, it)).into());
    filter("members", |model, node| {
        model.members(node).into_iter().map(|it| Node::value(model, it)).collect()
    });
    files.iter().map(|&it| Node::value(internals::model_of(it), it.tree().root())).collect()
}

/// Each node comes after those of the list that it refers to, or into. In a cycle, the order stays.
fn ordered(items: Vec<Value>) -> Result<Vec<Value>, Error> {
    let nodes = items.iter().map(Value::downcast_object_ref::<Node>).collect::<Option<Vec<_>>>();
    let nodes = nodes.ok_or_else(|| refusal("`ordered` takes a list of nodes".into()))?;
    let places: HashMap<_, _> = nodes.iter().map(|it| (it.file, it.index)).zip(0..).collect();
    let needs = |node: &&Node| {
        let targets = node.inner().descendants().filter_map(|it| node.model.follow(it));
        let listed = |target| {
            let mut around =
                std::iter::successors(Some(target), |it: &langyard::Node<'_>| it.parent());
            around.find_map(|it| places.get(&node.store().place_of(it)?).copied())
        };
        targets.filter_map(listed).collect()
    };
    let mut groups =
        langyard_plan::components(&Vec::<Vec<usize>>::from_iter(nodes.iter().map(needs)));
    groups.iter_mut().for_each(|it| it.sort_unstable());
    Ok(groups.into_iter().flatten().map(|it| items[it].clone()).collect())
}

impl Node {
    fn value(model: &Model, node: langyard::Node<'_>) -> Value {
        let (file, index) = internals::store(model).place_of(node).expect("it lies in the model");
        Value::from_object(Self { model: model.clone(), file, index, via: None })
    }

    fn store(&self) -> &Store {
        internals::store(&self.model)
    }

    fn inner(&self) -> langyard::Node<'_> {
        self.store().node(self.file, self.index)
    }

    /// A key that no rule has is an error even where an undefined one would pass, as in a test.
    fn misspelt(&self, key: &str) -> Option<Value> {
        let is_known = key == "$children"
            || langyard::bindings::names(&self.store().grammar).fields.iter().any(|it| it == key);
        let meant = langyard_syntax::closest(key, self.store().keys(self.inner()).map(|it| it.0))
            .map(|it| format!("; did you mean `{it}`?"));
        (!is_known).then(|| {
            refusal(format!(
                "`{}` has no label `{key}`{}",
                self.inner().kind(),
                meant.unwrap_or_default()
            ))
            .into()
        })
    }

    /// A reference stands for what it refers to.
    fn child(&self, node: langyard::Node<'_>) -> Value {
        match self.store().shape(self.file, node) {
            Shape::Object => Self::value(&self.model, node),
            Shape::Reference(Some(target)) => match self.store().node_of(target) {
                Some(declaration) => {
                    let (file, index) =
                        self.store().place_of(declaration).expect("it lies in the model");
                    Value::from_object(Self {
                        model: self.model.clone(),
                        file,
                        index,
                        via: Some((self.file, flat::index(node))),
                    })
                }
                None => self.store().index.qualified_name(target).into(),
            },
            Shape::Text | Shape::Reference(None) => node.text().into(),
        }
    }
}

impl Object for Node {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let (node, key) = (self.inner(), key.as_str()?);
        match key {
            "$kind" => Some(node.kind().into()),
            "$name" | "$ref" => self.model.qualified_name(node).map(Value::from),
            "$doc" => Some(self.model.doc(node).into()),
            "$text" => Some(node.text().into()),
            "$file" => Some(self.model.file_of(node)?.name().into()),
            _ => {
                let node = self.store().holder(self.file, self.index);
                let Some((_, field, is_many)) = self.store().keys(node).find(|it| it.0 == key)
                else {
                    return self.misspelt(key);
                };
                let mut children = node
                    .children()
                    .filter(|&it| flat::raw(it).field == field)
                    .map(|it| self.child(it));
                Some(if is_many { children.collect() } else { children.next().into() })
            }
        }
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        other.downcast_ref::<Self>().map(|it| (self.file, self.index).cmp(&(it.file, it.index)))
    }

    /// A declaration prints as its name, and any other node as its text.
    fn render(self: &Arc<Self>, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let declared = self.store().declared(self.file, self.index);
        formatter.write_str(declared.map_or(self.inner().text(), |it| self.store().index.name(it)))
    }
}
