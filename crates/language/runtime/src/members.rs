//! Reading, writing and calling `object.name`.

use std::cell::Cell;
use std::rc::Rc;

use langyard_core::{self as core, MemberFlags, Tag, Text};

use crate::class::{Guard, MEMBER_BYTES};
use crate::failure::Outcome;
use crate::host::Host;
use crate::library;
use crate::machine::Unit;
use crate::value::{Data, Object, Value, copy_from};

/// One place in a program that names a member.
pub struct Access {
    name: Text,
    /// The constant that holds the name, and the cache for this place.
    key: usize,
    cache: usize,
    /// The class in which it is written.
    class: Option<u32>,
    is_through_this: bool,
    pub has_parent: bool,
    /// The built-in members of this name, with the types that have them.
    builtins: Box<[(Tag, usize)]>,
    /// The same for extensions, by the names of their types.
    extended: Box<[(&'static str, usize)]>,
}

pub enum Found {
    Value(Value),
    /// A function that takes the object.
    Method(Value),
}

/// In a cache, this bit tells a method from a field.
const IS_METHOD: u32 = 1 << 31;
/// In the cache of a write, this bit marks a field that makes a float of an integer.
const WIDENS: u32 = 1 << 30;
const CACHED_SHAPES: usize = 4;

/// Where one access has found its member: an inline cache.
pub struct Cache {
    /// Shapes, each at its remainder, with the place of the member.
    shapes: [Cell<(u32, u32)>; CACHED_SHAPES],
    /// Records that come from one literal have a key in the same place.
    in_record: Cell<usize>,
    /// The address of the constant that holds the name, once that has been made.
    key: Cell<*const Object>,
    /// A type that has no other members, and its built-in method.
    builtin: Cell<(Tag, usize)>,
}

/// The types that have a built-in member within reach of the access, each with that member.
pub fn builtin_members(access: &core::Access) -> impl Iterator<Item = (Tag, usize)> {
    let types = library::TYPES.into_iter().filter(|&it| !(it == Tag::Record && access.is_only_key));
    types.filter_map(|it| Some((it, library::find(it.type_name(), &access.name)?)))
}

impl Access {
    pub fn new(access: &core::Access, host: &Host, key: usize, cache: usize) -> Self {
        let member = |owner| Some((owner, host.find(Some(owner), &access.name)?));
        Self {
            name: access.name.clone(),
            key,
            cache,
            class: access.class,
            is_through_this: access.is_through_this,
            has_parent: access.parent.is_some(),
            builtins: builtin_members(access).collect(),
            extended: host.extension_types().filter_map(member).collect(),
        }
    }
}

impl Cache {
    pub fn new() -> Self {
        Self {
            shapes: [const { Cell::new((u32::MAX, 0)) }; _],
            in_record: Cell::new(0),
            key: Cell::new(std::ptr::null()),
            builtin: Cell::new((Tag::Hidden, 0)),
        }
    }

    #[inline(always)]
    fn of(&self, object: &Object) -> &Cell<(u32, u32)> {
        &self.shapes[object.shape.get() as usize % CACHED_SHAPES]
    }

    #[inline(always)]
    fn place(&self, object: &Object) -> Option<u32> {
        let (shape, place) = self.of(object).get();
        (object.shape.get() == shape).then_some(place)
    }

    #[inline(always)]
    fn is_key(&self, key: &Value) -> bool {
        key.object().is_some_and(|it| Rc::as_ptr(it) == self.key.get())
    }

    /// The field or the entry, if it is where it was last.
    #[inline(always)]
    pub fn field(&self, value: &Value) -> Option<Value> {
        let object = value.object()?;
        match &object.data {
            Data::Instance(_, fields) => {
                let place = self.place(object)? as usize;
                copy_from(fields, |fields| fields.get(place).filter(|it| it.is_set()))
            }
            Data::Record(record) => copy_from(record, |record| {
                let [key, value] = record.entries().get(self.in_record.get())?;
                self.is_key(key).then_some(value)
            }),
            _ => None,
        }
    }

    /// The entry of a small record, wherever it is.
    #[inline(always)]
    pub fn moved_entry(&self, value: &Value) -> Option<Value> {
        const MAX_SEARCHED: usize = 16;
        let Data::Record(record) = value.data()? else { return None };
        copy_from(record, |record| {
            let mut entries = record.entries().iter().take(MAX_SEARCHED).enumerate();
            let (place, [_, value]) = entries.find(|it| self.is_key(&it.1[0]))?;
            self.in_record.set(place);
            Some(value)
        })
    }

    /// The method of an instance, if it is where it was last.
    #[inline(always)]
    pub fn method<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        let object = value.object()?;
        let Data::Instance(class, _) = &object.data else { return None };
        let Data::Class(class) = &class.data else { return None };
        class
            .methods
            .get_index((self.place(object)? ^ IS_METHOD) as usize)
            .map(|(_, (method, _))| method)
    }

    /// The field, the entry or the built-in method.
    #[inline(always)]
    pub fn other_callee(&self, value: &Value) -> Option<Value> {
        let (tag, native) = self.builtin.get();
        self.field(value).or_else(|| (value.tag() == tag).then_some(Value::Native(native)))
    }

    /// Writes the field or the entry if it is where it was last, and gives the old value.
    #[inline(always)]
    pub fn replace(&self, target: &Value, value: &Value) -> Option<Value> {
        let object = target.object().filter(|it| !it.must_note(value))?;
        match &object.data {
            Data::Instance(_, fields) => {
                let place = self.place(object)?;
                let new =
                    || if place & WIDENS == 0 { value.clone() } else { value.clone().widened() };
                fields
                    .try_borrow_mut()
                    .ok()?
                    .get_mut((place & !WIDENS) as usize)
                    .map(|old| std::mem::replace(old, new()))
            }
            Data::Record(record) => {
                let mut record = record.try_borrow_mut().ok()?;
                let (_, old) =
                    record.entry_mut(self.in_record.get()).filter(|it| self.is_key(it.0))?;
                Some(std::mem::replace(old, value.clone()))
            }
            _ => None,
        }
    }
}

impl Unit {
    fn remember(&self, object: &Object, access: &Access, place: u32) {
        if object.shape.get() != 0 {
            self.caches[access.cache].of(object).set((object.shape.get(), place));
        }
    }

    pub fn bound(&self, found: Found, object: &Value) -> Outcome {
        match found {
            Found::Value(value) => Ok(value),
            Found::Method(method) => self.new_value(Data::Bound([method, object.clone()])),
        }
    }

    /// Looks for the key, and leaves its place in the cache.
    fn in_record(&self, object: &Value, access: &Access) -> Outcome<Option<Value>> {
        let Some(Data::Record(record)) = object.data() else { return Ok(None) };
        let (key, cache) = (self.constant(access.key)?, &self.caches[access.cache]);
        cache.key.set(key.object().map_or(std::ptr::null(), Rc::as_ptr));
        Ok(record.borrow_mut().get_near(key, &cache.in_record).cloned())
    }

    pub fn find(&self, object: &Value, access: &Access) -> Outcome<Found> {
        if let Some(value) = self.in_record(object, access)? {
            return Ok(Found::Value(value));
        }
        let tag = object.tag();
        let native = match object.extension().map(|it| it.type_name()) {
            Some(owner) => access.extended.iter().find(|it| it.0 == owner).map(|it| it.1),
            None => access.builtins.iter().find(|it| it.0 == tag).map(|it| it.1),
        };
        let Some(native) = native else {
            return self
                .find_declared(object, access)?
                .map_or_else(|| self.no_member(object, &access.name), Ok);
        };
        if !self.module.host.is_function(native) {
            let value = self.call_plain(native, &mut [object.clone()]);
            return value.expect("a property calls nothing").map(Found::Value);
        }
        if tag != Tag::Record && tag != Tag::Extension && !access.has_parent {
            self.caches[access.cache].builtin.set((tag, native));
        }
        Ok(Found::Method(Value::Native(native)))
    }

    fn find_declared(&self, value: &Value, access: &Access) -> Outcome<Option<Found>> {
        let (name, Some(object)) = (&*access.name, value.object()) else { return Ok(None) };
        let (found, guard, place) = match &object.data {
            Data::Instance(class, fields) => {
                if let Some((place, _, guard)) = class.class().fields.borrow().get_full(name)
                    && let Some(value) = fields.borrow().get(place).filter(|it| it.is_set())
                {
                    (Found::Value(value.clone()), *guard, place as u32)
                } else if let Some((place, _, (method, guard))) =
                    class.class().methods.get_full(name)
                {
                    (Found::Method(method.clone()), *guard, place as u32 | IS_METHOD)
                } else {
                    return Ok(None);
                }
            }
            Data::Class(class)
                if let Some((value, guard)) =
                    class.lineage().find_map(|it| it.statics.get(name)) =>
            {
                (Found::Value(value.borrow().clone()), *guard, 0)
            }
            Data::Enum(_, variants) => {
                let is_named =
                    |it: &&Value| matches!(it.data(), Some(Data::Variant(own)) if **own == *name);
                return Ok(variants.iter().find(is_named).cloned().map(Found::Value));
            }
            _ => return Ok(None),
        };
        self.check_guard(&guard, name, access.class)?;
        if !access.has_parent {
            self.remember(object, access, place);
        }
        Ok(Some(found))
    }

    /// A method as `parent` has it, or else a field of the object.
    pub fn find_in_parent(
        &self,
        object: &Value,
        parent: &Value,
        access: &Access,
    ) -> Outcome<Found> {
        if let Some((method, guard)) =
            parent.object().and_then(|it| it.class().methods.get(&access.name))
        {
            return self
                .check_guard(guard, &access.name, access.class)
                .map(|()| Found::Method(method.clone()));
        }
        match self.find(object, access)? {
            Found::Method(_) => self.no_member(object, &access.name),
            field @ Found::Value(_) => Ok(field),
        }
    }

    pub fn set_member(&self, target: &Value, access: &Access, value: Value) -> Outcome<()> {
        let (name, Some(object)) = (&*access.name, target.object()) else {
            return self.no_member(target, &access.name);
        };
        match &object.data {
            Data::Record(_) => {
                self.in_record(target, access)?;
                self.set_element(target, self.constant(access.key)?, value).map(drop)
            }
            Data::Instance(class, _) => {
                let (class, method) = (class.class(), class.class().methods.get(name));
                let known =
                    class.fields.borrow().get_full(name).map(|(place, _, guard)| (place, *guard));
                let (place, guard) = match known {
                    Some(known) => known,
                    None if class.is_structure => return self.no_member(target, &access.name),
                    None => {
                        self.reserve(MEMBER_BYTES)?;
                        let guard = method.map(|it| it.1).unwrap_or_default();
                        (class.fields.borrow_mut().insert_full(access.name.clone(), guard).0, guard)
                    }
                };
                self.check_write(&guard, access)?;
                if method.is_some() && place >= class.declared_count {
                    // The field hides a method in this object alone.
                    object.shape.set(0);
                }
                self.remember(
                    object,
                    access,
                    place as u32 | if guard.flags.has(MemberFlags::WIDENS) { WIDENS } else { 0 },
                );
                self.write_field(object, place, guard.admit(value))
            }
            Data::Class(_) => {
                let mut lineage =
                    std::iter::successors(Some(object), |class| class.class().parent.object());
                let Some(owner) = lineage.find(|class| class.class().statics.contains_key(name))
                else {
                    return self.no_member(target, &access.name);
                };
                self.check_write(&owner.class().statics[name].1, access)?;
                self.set_static(owner, name, value);
                Ok(())
            }
            _ => self.no_member(target, &access.name),
        }
    }

    fn check_write(&self, guard: &Guard, access: &Access) -> Outcome<()> {
        self.check_guard(guard, &access.name, access.class)?;
        match guard.flags.has(MemberFlags::READONLY) && !access.is_through_this {
            true => self.fail(format!("member '{}' is readonly", access.name)),
            false => Ok(()),
        }
    }

    pub fn no_member<T>(&self, object: &Value, name: &str) -> Outcome<T> {
        self.fail(format!("no member '{name}' on {}", object.type_name()))
    }
}
