//! Classes and structures, and making their instances.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use langyard_ast::{Modifier, Modifiers};

use crate::call::release;
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::value::{Data, Object, Value};

/// About what a member costs its class.
pub const MEMBER_BYTES: usize = 128;
const MOST_ANCESTORS: usize = 1_000;

pub type Table<T> = IndexMap<Arc<str>, T, foldhash::fast::RandomState>;

/// The declaration of a class: its unit and its node.
pub type Identity = (u32, u32);

/// Inherited fields and methods come first, so that they keep their places.
#[derive(Default)]
pub struct Class {
    pub name: Arc<str>,
    pub identity: Identity,
    pub is_structure: bool,
    /// A class, or unset.
    pub parent: Value,
    pub shape: u32,
    pub bytes: usize,
    /// A field that some instance was given later is added here, and is unset in the others.
    pub fields: RefCell<Table<Guard>>,
    /// The declared fields with their places, in the order in which they get their values.
    pub initializers: Vec<(usize, Initializer)>,
    pub declared_count: usize,
    pub has_floats: bool,
    pub methods: Table<(Value, Guard)>,
    pub constructor: Option<Value>,
    pub statics: Table<(RefCell<Value>, Guard)>,
}

#[derive(Clone)]
pub enum Initializer {
    Value(Value),
    Call(Value),
}

/// Who may use a member.
#[derive(Clone, Default)]
pub struct Guard {
    pub modifiers: Modifiers,
    pub is_readonly: bool,
    /// Whether it makes a float of an integer.
    pub is_float: bool,
    /// The first and the last of the classes that declare it.
    pub owners: [Identity; 2],
}

/// A member as a declaration has it.
pub struct Member {
    pub name: Arc<str>,
    pub modifiers: Modifiers,
    pub is_method: bool,
    pub is_readonly: bool,
    pub is_float: bool,
}

impl Guard {
    /// The value as the field stores it.
    pub fn admit(&self, value: Value) -> Value {
        if self.is_float { value.widened() } else { value }
    }
}

impl Class {
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |class| {
            class.parent.object().map(|parent| parent.class())
        })
    }

    #[inline(always)]
    fn admit(&self, place: usize, value: Value) -> Value {
        if self.has_floats { self.fields.borrow()[place].admit(value) } else { value }
    }

    pub fn for_each_value(&self, mut visit: impl FnMut(&Value)) {
        let initializers = self
            .initializers
            .iter()
            .map(|(_, Initializer::Value(value) | Initializer::Call(value))| value);
        let methods = self.methods.values().map(|(method, _)| method).chain(&self.constructor);
        initializers.chain(methods).chain([&self.parent]).for_each(&mut visit);
        self.statics
            .values()
            .filter_map(|(value, _)| value.try_borrow().ok())
            .for_each(|value| visit(&value));
    }

    /// Adds a member. A static field gets its value later, once the class can be used.
    pub fn add(&mut self, member: &Member, value: Option<Initializer>) {
        let (name, modifiers) = (member.name.clone(), member.modifiers);
        let guard = |inherited: Option<&Guard>| Guard {
            modifiers,
            is_readonly: member.is_readonly,
            is_float: member.is_float,
            owners: [inherited.map_or(self.identity, |it| it.owners[0]), self.identity],
        };
        match value {
            Some(Initializer::Call(method))
                if member.is_method && modifiers.has(Modifier::Static) =>
            {
                self.statics.insert(
                    name,
                    (RefCell::new(method), Guard { is_readonly: true, ..guard(None) }),
                );
            }
            Some(Initializer::Call(method)) if member.is_method => {
                let guard = guard(self.methods.get(&name).map(|(_, guard)| guard));
                self.methods.insert(name, (method, guard));
            }
            _ if modifiers.has(Modifier::Static) => {
                _ = self.statics.insert(name, (RefCell::new(Value::Null), guard(None)))
            }
            _ => {
                let fields = self.fields.get_mut();
                let (place, inherited) = fields.insert_full(name.clone(), guard(fields.get(&name)));
                self.initializers.extend(
                    value
                        .or(inherited.map(|_| Initializer::Value(Value::Null)))
                        .map(|value| (place, value)),
                );
            }
        }
    }
}

impl Value {
    /// The entries of a record in order, or the public fields of an instance.
    pub fn public_entries(&self) -> Option<Vec<(String, Self)>> {
        match self.data()? {
            Data::Record(record) => {
                let entry = |[key, value]: &[Self; 2]| {
                    (key.as_str().unwrap_or_default().to_owned(), value.clone())
                };
                Some(record.borrow_mut().sorted().iter().map(entry).collect())
            }
            Data::Instance(class, fields) => {
                let (names, fields) = (class.class().fields.borrow(), fields.borrow());
                let is_hidden = |guard: &Guard| {
                    [Modifier::Private, Modifier::Protected]
                        .iter()
                        .any(|&it| guard.modifiers.has(it))
                };
                let public = names
                    .iter()
                    .zip(fields.iter())
                    .filter(|((_, guard), value)| value.is_set() && !is_hidden(guard));
                Some(public.map(|((name, _), value)| (name.to_string(), value.clone())).collect())
            }
            _ => None,
        }
    }

    /// A method of an object, whoever may use it.
    pub fn method(&self, name: &str) -> Option<&Self> {
        let Data::Instance(class, _) = self.data()? else { return None };
        class.class().methods.get(name).map(|(method, _)| method)
    }
}

impl Unit {
    /// A class with no members of its own yet.
    pub fn begin_class(&self, name: &Arc<str>, node: u32, parent: Value) -> Outcome<Class> {
        let shape = self.machine.last_shape.get().checked_add(1).filter(|&shape| shape < u32::MAX);
        shape.into_iter().for_each(|shape| self.machine.last_shape.set(shape));
        let mut class = Class {
            name: name.clone(),
            identity: (self.id, node),
            shape: shape.unwrap_or(0),
            ..Class::default()
        };
        match parent.data() {
            Some(Data::Class(inherited)) if !inherited.is_structure => {
                if inherited.lineage().count() > MOST_ANCESTORS {
                    return self.fail(format!(
                        "{name} has too many ancestors: the limit is {MOST_ANCESTORS}"
                    ));
                }
                let fields = inherited.fields.borrow();
                class.fields = RefCell::new(
                    fields
                        .iter()
                        .take(inherited.declared_count)
                        .map(|(name, guard)| (name.clone(), guard.clone()))
                        .collect(),
                );
                (class.initializers, class.methods) =
                    (inherited.initializers.clone(), inherited.methods.clone());
                self.machine.parents.borrow_mut().insert(class.identity, inherited.identity);
            }
            _ if parent.is_set() => {
                return self.fail(format!("{name} cannot extend {}", parent.type_name()));
            }
            _ => {}
        }
        Ok(Class { parent, ..class })
    }

    pub fn finish_class(&self, mut class: Class) -> Outcome<Rc<Object>> {
        class.declared_count = class.fields.get_mut().len();
        class.has_floats = class.fields.get_mut().values().any(|it| it.is_float);
        class.constructor = class.methods.get("main").map(|(method, _)| method.clone());
        let members = class.declared_count + class.methods.len() + class.statics.len();
        class.bytes = size_of::<Class>() + members * MEMBER_BYTES;
        self.spend(members)?;
        self.object(Data::Class(Box::new(class)))
    }

    /// Calls a class or a structure with the first `count` slots of `frame`.
    pub fn construct(
        &self,
        class_object: &Rc<Object>,
        frame: &mut [Value],
        count: usize,
    ) -> Outcome {
        let class = class_object.class();
        let mut fields = Vec::with_capacity(class.declared_count);
        if class.is_structure {
            let omitted = class.initializers.iter().filter(|&&(place, _)| place >= count).count();
            if count + omitted != class.declared_count {
                return self.fail(format!(
                    "{} expects {} arguments, got {count}",
                    class.name, class.declared_count
                ));
            }
            let given = frame[..count].iter_mut().map(std::mem::take).enumerate();
            fields.extend(given.map(|(place, value)| class.admit(place, value)));
        }
        let given = fields.len();
        fields.resize(class.declared_count, Value::Null);
        let object = self.object(Data::Instance(class_object.clone(), RefCell::new(fields)))?;
        object.shape.set(class.shape);
        let instance = Value::Heap(object.clone());
        for (place, initializer) in class.initializers.iter().filter(|&&(place, _)| place >= given)
        {
            let value = match initializer {
                Initializer::Value(value) => value.clone(),
                Initializer::Call(function) if class.is_structure => {
                    self.call_in(function, &mut frame[count..], 0)?
                }
                Initializer::Call(function) => {
                    self.call_method(function, instance.clone(), &mut frame[count..], 0)?
                }
            };
            self.write_field(&object, *place, class.admit(*place, value))?;
        }
        match &class.constructor {
            Some(constructor) => {
                drop(self.call_method(constructor, instance.clone(), frame, count)?)
            }
            None => release(&mut frame[..count]),
        }
        Ok(instance)
    }

    #[inline(always)]
    pub fn write_field(&self, object: &Rc<Object>, place: usize, value: Value) -> Outcome<()> {
        let Data::Instance(_, fields) = &object.data else { return Ok(()) };
        self.note_store(object, &value);
        if place >= fields.borrow().len() {
            self.resize(object, || fields.borrow_mut().resize(place + 1, Value::Unset))?;
        }
        let mut old = std::mem::replace(&mut fields.borrow_mut()[place], value);
        old.set(Value::Unset);
        Ok(())
    }

    /// Fails unless code written in the class `user` of this unit may use the member.
    pub fn check_guard(&self, guard: &Guard, name: &str, user: Option<u32>) -> Outcome<()> {
        let (user, parents) = (user.map(|node| (self.id, node)), self.machine.parents.borrow());
        let mut lineage =
            std::iter::successors(user, |class| parents.get(class).copied()).take(MOST_ANCESTORS);
        if guard.modifiers.has(Modifier::Private)
            && !user.is_some_and(|user| guard.owners.contains(&user))
        {
            return self.fail(format!("member '{name}' is private"));
        }
        if guard.modifiers.has(Modifier::Protected)
            && !lineage.any(|class| guard.owners.contains(&class))
        {
            return self.fail(format!("member '{name}' is protected"));
        }
        Ok(())
    }
}
