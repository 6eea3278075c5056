//! Classes and structures, and making their instances.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;

use indexmap::IndexMap;
use langyard_core::{self as core, Arity, MemberFlags, Role, Text};

use crate::failure::Outcome;
use crate::machine::Unit;
use crate::value::{Data, Object, Value};

/// About what a member costs its class.
pub const MEMBER_BYTES: usize = 128;
const MAX_ANCESTORS: usize = 1_000;
/// A new object has room for up to this many fields that others have been given later.
const MAX_SPARE_FIELDS: usize = 16;

pub type Table<T> = IndexMap<Text, T, foldhash::fast::RandomState>;

/// The declaration of a class: its unit and its id there.
pub type Identity = (u32, u32);

/// Inherited fields and methods come first, so that they keep their places.
#[derive(Default)]
pub struct Class {
    pub name: Text,
    pub text: Text,
    pub instance_text: Option<Text>,
    identity: Identity,
    pub is_structure: bool,
    /// Whether any field needs a call for its first value.
    pub has_computed: bool,
    refuses_arguments: bool,
    /// A class, or unset.
    pub parent: Value,
    shape: u32,
    pub bytes: usize,
    /// A field that some instance was given later is added here, and is unset in the others.
    pub fields: RefCell<Table<Guard>>,
    /// The declared fields with their places, in the order in which they get their values.
    initializers: Vec<(usize, Initializer)>,
    pub declared_count: usize,
    pub methods: Table<(Value, Guard)>,
    roles: Vec<(Role, Value)>,
    pub constructor: Option<Value>,
    pub statics: Table<(RefCell<Value>, Guard)>,
}

#[derive(Clone)]
enum Initializer {
    Value(Value),
    Call(Value),
}

/// Who may use a member.
#[derive(Clone, Copy, Default)]
pub struct Guard {
    pub flags: MemberFlags,
    /// The first and the last of the classes that declare it.
    owners: [Identity; 2],
}

impl Guard {
    /// The value as the field stores it.
    pub fn admit(&self, value: Value) -> Value {
        if self.flags.has(MemberFlags::WIDENS) { value.widened() } else { value }
    }
}

impl Class {
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |class| class.parent.object().map(|it| it.class()))
    }

    pub fn for_each_value(&self, mut visit: impl FnMut(&Value)) {
        let initializers =
            self.initializers.iter().map(|(_, Initializer::Value(it) | Initializer::Call(it))| it);
        let methods =
            self.methods.values().map(|it| &it.0).chain(self.roles.iter().map(|it| &it.1));
        initializers
            .chain(methods)
            .chain(&self.constructor)
            .chain([&self.parent])
            .for_each(&mut visit);
        self.statics
            .values()
            .filter_map(|it| it.0.try_borrow().ok())
            .for_each(|value| visit(&value));
    }

    fn inherit(&mut self, parent: &Self) {
        let fields = parent.fields.borrow();
        let declared =
            fields.iter().take(parent.declared_count).map(|(name, guard)| (name.clone(), *guard));
        self.fields = RefCell::new(declared.collect());
        self.initializers.clone_from(&parent.initializers);
        self.methods.clone_from(&parent.methods);
        self.roles.clone_from(&parent.roles);
    }

    /// A static field gets its value later, once the class can be used.
    fn add(&mut self, identity: Identity, member: &core::Member, value: Option<Value>) {
        let (name, flags) = (member.name.clone(), member.flags);
        let guard = |inherited: Option<&Guard>| Guard {
            flags,
            owners: [inherited.map_or(identity, |it| it.owners[0]), identity],
        };
        if flags.has(MemberFlags::STATIC) {
            self.statics.insert(name, (RefCell::new(value.unwrap_or(Value::Null)), guard(None)));
        } else if flags.has(MemberFlags::METHOD) {
            let (method, guard) =
                (value.unwrap_or_default(), guard(self.methods.get(&name).map(|it| &it.1)));
            self.roles.retain(|(role, _)| !member.roles.contains(role));
            self.roles.extend(member.roles.iter().map(|&role| (role, method.clone())));
            self.methods.insert(name, (method, guard));
        } else {
            let fields = self.fields.get_mut();
            let guard = guard(fields.get(&name));
            let (place, inherited) = fields.insert_full(name, guard);
            let initializer = match value {
                Some(function) if flags.has(MemberFlags::COMPUTED) => {
                    Some(Initializer::Call(function))
                }
                value => value
                    .or(inherited.map(|_| Value::Null))
                    .map(|it| Initializer::Value(guard.admit(it))),
            };
            self.initializers.extend(initializer.map(|it| (place, it)));
        }
    }

    fn method(&self, role: Role) -> Option<&Value> {
        self.roles.iter().find(|it| it.0 == role).map(|it| &it.1)
    }
}

impl Value {
    /// A function's for a variant or a structure, which may have to be curried, and otherwise `Any`.
    pub fn type_for_input(&self) -> String {
        match self.data() {
            Some(Data::Class(class)) if class.is_structure => {
                format!("({}) -> Any", vec!["Any"; class.declared_count].join(", "))
            }
            _ => "Any".to_owned(),
        }
    }

    /// The entries of a record in order, or the public fields of an instance.
    pub fn public_entries(&self, keeps_order: bool) -> Option<Vec<(String, Self)>> {
        self.entries(keeps_order, MemberFlags(MemberFlags::PRIVATE.0 | MemberFlags::PROTECTED.0))
    }

    /// The same, but for the fields that have any of the `hidden` flags.
    pub fn entries(&self, keeps_order: bool, hidden: MemberFlags) -> Option<Vec<(String, Self)>> {
        match self.data()? {
            Data::Record(record) => {
                let entry = |[key, value]: &[Self; 2]| {
                    (key.as_str().unwrap_or_default().to_owned(), value.clone())
                };
                Some(record.borrow_mut().listed(keeps_order).iter().map(entry).collect())
            }
            Data::Instance(class, fields) => {
                let (names, fields) = (class.class().fields.borrow(), fields.borrow());
                let shown = names
                    .iter()
                    .zip(fields.iter())
                    .filter(|((_, guard), it)| it.is_set() && !guard.flags.has(hidden));
                Some(shown.map(|((name, _), value)| (name.to_string(), value.clone())).collect())
            }
            _ => None,
        }
    }

    /// The method of an object that has the role, whoever may use it.
    #[inline]
    pub fn method(&self, role: Role) -> Option<&Self> {
        let Data::Instance(class, _) = self.data()? else { return None };
        class.class().method(role)
    }
}

impl Unit {
    /// Takes the parent, if there is one, and then the value of each member that has one.
    pub fn define_class(&self, plan: &core::Class, values: &mut [Value]) -> Outcome {
        let (machine, identity, mut values) =
            (&self.machine, (self.id, plan.id), values.iter_mut().map(take));
        let shape = machine.last_shape.get().checked_add(1).filter(|&shape| shape < u32::MAX);
        shape.into_iter().for_each(|shape| machine.last_shape.set(shape));
        let mut class = Class {
            name: plan.name.clone(),
            text: plan.text.clone(),
            instance_text: plan.instance_text.clone(),
            is_structure: plan.is_structure,
            refuses_arguments: plan.refuses_arguments,
            identity,
            shape: shape.unwrap_or(0),
            ..Class::default()
        };
        if let Some(parent) = plan.parent.and_then(|_| values.next()) {
            let inherited = self.inheritable(&plan.name, &parent)?;
            class.inherit(inherited);
            machine.parents.borrow_mut().insert(identity, inherited.identity);
            class.parent = parent;
        }
        plan.members
            .iter()
            .for_each(|it| class.add(identity, it, it.value.and_then(|_| values.next())));
        class.declared_count = class.fields.get_mut().len();
        class.has_computed =
            class.initializers.iter().any(|it| matches!(it.1, Initializer::Call(_)));
        class.constructor = class.method(Role::Constructor).cloned();
        let members = class.declared_count + class.methods.len() + class.statics.len();
        class.bytes = size_of::<Class>() + members * MEMBER_BYTES;
        self.spend(members)?;
        self.new_value(Data::Class(Box::new(class)))
    }

    fn inheritable<'a>(&self, heir: &str, parent: &'a Value) -> Outcome<&'a Class> {
        match parent.data() {
            Some(Data::Class(class)) if class.lineage().count() > MAX_ANCESTORS => {
                self.fail(format!("{heir} has too many ancestors: the limit is {MAX_ANCESTORS}"))
            }
            Some(Data::Class(class)) if !class.is_structure => Ok(class),
            _ => self.fail(format!("{heir} cannot extend {}", parent.type_name())),
        }
    }

    pub fn set_static(&self, class: &Rc<Object>, name: &str, value: Value) {
        let (slot, guard) = &class.class().statics[name];
        self.note_store(class, &value);
        drop(slot.replace(guard.admit(value)));
    }

    /// A new instance, whose fields have their first values unless any needs a call. A structure
    /// takes the arguments.
    #[inline]
    pub fn allocate(
        &self,
        class_object: &Rc<Object>,
        arguments: &mut [Value],
    ) -> Outcome<Rc<Object>> {
        let (class, count) = (class_object.class(), arguments.len());
        let guards = class.fields.borrow();
        let room = guards.len().min(class.declared_count + MAX_SPARE_FIELDS);
        let mut fields = Vec::with_capacity(room);
        if class.is_structure {
            let omitted = class.initializers.iter().filter(|it| it.0 >= count).count();
            if count + omitted != class.declared_count {
                return self.fail(format!(
                    "{} expects {} arguments, got {count}",
                    class.name, class.declared_count
                ));
            }
            fields.extend(guards.values().zip(arguments).map(|(guard, it)| guard.admit(take(it))));
        } else if count > 0 && class.refuses_arguments && class.constructor.is_none() {
            return self.fail(format!(
                "{}: {}",
                class.name,
                Arity { least: 0, most: 0 }.refusal(count)
            ));
        }
        let given = fields.len();
        fields.resize_with(class.declared_count, || Value::Null);
        fields.resize_with(room, || Value::Unset);
        for (place, initializer) in &class.initializers {
            match initializer {
                Initializer::Value(value) if *place >= given && !class.has_computed => {
                    fields[*place].set(value.clone())
                }
                Initializer::Value(_) | Initializer::Call(_) => {}
            }
        }
        let object = self.object(Data::Instance(class_object.clone(), RefCell::new(fields)))?;
        object.shape.set(class.shape);
        Ok(object)
    }

    /// Finishes a new instance of a class with computed fields.
    pub async fn construct(&self, object: Rc<Object>, arguments: &[Value]) -> Outcome {
        let Data::Instance(class, _) = &object.data else { unreachable!("it has been allocated") };
        let (class, instance) = (class.class(), Value::Heap(object.clone()));
        let given = if class.is_structure { arguments.len() } else { 0 };
        for (place, initializer) in class.initializers.iter().filter(|it| it.0 >= given) {
            let value = match initializer {
                Initializer::Value(value) => value.clone(),
                Initializer::Call(function) => self.call_method(function, &instance, &[]).await?,
            };
            let guard = class.fields.borrow()[*place];
            self.write_field(&object, *place, guard.admit(value))?;
        }
        if let Some(constructor) = &class.constructor {
            self.call_method(constructor, &instance, arguments).await?;
        }
        Ok(instance)
    }

    pub fn write_field(&self, object: &Rc<Object>, place: usize, value: Value) -> Outcome<()> {
        let Data::Instance(_, fields) = &object.data else { return Ok(()) };
        self.note_store(object, &value);
        if place >= fields.borrow().len() {
            self.resize(object, || fields.borrow_mut().resize(place + 1, Value::Unset))?;
        }
        let _old = std::mem::replace(&mut fields.borrow_mut()[place], value);
        Ok(())
    }

    /// Fails unless code written in the class `user` of this unit may use the member.
    pub fn check_guard(&self, guard: &Guard, name: &str, user: Option<u32>) -> Outcome<()> {
        let (user, parents) = (user.map(|id| (self.id, id)), self.machine.parents.borrow());
        let mut lineage =
            std::iter::successors(user, |class| parents.get(class).copied()).take(MAX_ANCESTORS);
        if guard.flags.has(MemberFlags::PRIVATE)
            && !user.is_some_and(|it| guard.owners.contains(&it))
        {
            return self.fail(format!("member '{name}' is private"));
        }
        if guard.flags.has(MemberFlags::PROTECTED) && !lineage.any(|it| guard.owners.contains(&it))
        {
            return self.fail(format!("member '{name}' is protected"));
        }
        Ok(())
    }
}
