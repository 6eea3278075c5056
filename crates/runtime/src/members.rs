//! Reading, writing and calling `object.name`.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use crate::class::{Guard, MEMBER_BYTES};
use crate::failure::Outcome;
use crate::library::{self, NATIVES};
use crate::machine::Unit;
use crate::value::{Data, Object, Value};

/// One place in a program that names a member.
pub struct Access {
    pub name: Arc<str>,
    /// The constant that holds the name, and the cache for this place.
    pub key: usize,
    pub cache: usize,
    /// The class in which it is written.
    pub class: Option<u32>,
    pub is_through_this: bool,
    /// The built-in members of this name, with the types that have them.
    pub builtins: Box<[(&'static str, usize)]>,
}

pub enum Found {
    Value(Value),
    /// A function that takes the object as its first argument.
    Method(Value),
}

/// In a cache, this bit tells a method from a field.
const IS_METHOD: u32 = 1 << 31;
/// In the cache of a write, this bit marks a field that makes a float of an integer.
const IS_FLOAT: u32 = 1 << 30;
const CACHED_SHAPES: usize = 4;

/// Where one access has found its member.
pub struct Cache {
    /// Shapes, each at its remainder, with the place of the member.
    shapes: [Cell<(u32, u32)>; CACHED_SHAPES],
    /// Records that come from one literal have a key in the same place.
    in_record: Cell<usize>,
}

impl Cache {
    pub fn new() -> Self {
        Self { shapes: [const { Cell::new((u32::MAX, 0)) }; _], in_record: Cell::new(0) }
    }

    #[inline(always)]
    fn of(&self, object: &Object) -> &Cell<(u32, u32)> {
        &self.shapes[object.shape.get() as usize % CACHED_SHAPES]
    }
}

impl Unit {
    #[inline(always)]
    fn cached<'a>(&self, object: &'a Value, access: &Access) -> Option<(&'a Rc<Object>, u32)> {
        let object = object.object()?;
        let (shape, place) = self.caches[access.cache].of(object).get();
        (object.shape.get() == shape).then_some((object, place))
    }

    fn remember(&self, object: &Object, access: &Access, place: u32) {
        if object.shape.get() != 0 {
            self.caches[access.cache].of(object).set((object.shape.get(), place));
        }
    }

    #[inline(always)]
    pub fn member(&self, object: &Value, access: &Access) -> Outcome {
        if let Some((object, place)) = self.cached(object, access)
            && let Data::Instance(_, fields) = &object.data
            && let Some(value) = fields.borrow().get(place as usize).filter(|it| it.is_set())
        {
            return Ok(value.clone());
        }
        self.in_record(object, access).map_or_else(|| self.member_slowly(object, access), Ok)
    }

    /// Looks only where this place has last found its key.
    #[inline(always)]
    fn in_record(&self, object: &Value, access: &Access) -> Option<Value> {
        let Data::Record(record) = object.data()? else { return None };
        let record = record.borrow();
        let [key, value] = record.entries().get(self.caches[access.cache].in_record.get())?;
        key.is_same_object(self.constants[access.key].get()?).then(|| value.clone())
    }

    #[inline(never)]
    fn member_slowly(&self, object: &Value, access: &Access) -> Outcome {
        self.bound(self.search(object, access)?, object)
    }

    pub fn bound(&self, found: Found, object: &Value) -> Outcome {
        match found {
            Found::Value(value) => Ok(value),
            Found::Method(method) => self.new_value(Data::Bound([method, object.clone()])),
        }
    }

    /// The method that this place has found in an object like this one.
    #[inline(always)]
    pub fn cached_method<'a>(&self, object: &'a Value, access: &Access) -> Option<&'a Value> {
        let (object, place) = self.cached(object, access)?;
        let Data::Instance(class, _) = &object.data else { return None };
        class.class().methods.get_index((place ^ IS_METHOD) as usize).map(|(_, (method, _))| method)
    }

    #[inline(always)]
    pub fn find(&self, object: &Value, access: &Access) -> Outcome<Found> {
        self.in_record(object, access)
            .map_or_else(|| self.search(object, access), |it| Ok(Found::Value(it)))
    }

    fn search(&self, object: &Value, access: &Access) -> Outcome<Found> {
        if let Some(Data::Record(record)) = object.data() {
            let (key, guess) = (self.constant(access.key)?, &self.caches[access.cache].in_record);
            if let Some(value) = record.borrow_mut().get_near(key, guess) {
                return Ok(Found::Value(value.clone()));
            }
        }
        let owner = object.type_name();
        match access
            .builtins
            .iter()
            .find(|(has_it, _)| std::ptr::eq(*has_it, owner) || *has_it == owner)
        {
            Some(&(_, native)) if NATIVES[native].is_function() => {
                Ok(Found::Method(Value::Native(native)))
            }
            Some(&(_, native)) => self.call_native(native, &mut [object.clone()]).map(Found::Value),
            None => self.find_declared(object, access),
        }
    }

    #[inline(never)]
    fn find_declared(&self, value: &Value, access: &Access) -> Outcome<Found> {
        let (name, Some(object)) = (&*access.name, value.object()) else {
            return self.no_member(value, access);
        };
        match &object.data {
            Data::Instance(class, fields) => {
                if let Some((place, _, guard)) = class.class().fields.borrow().get_full(name)
                    && let Some(value) = fields.borrow().get(place).filter(|it| it.is_set())
                {
                    self.check_guard(guard, name, access.class)?;
                    self.remember(object, access, place as u32);
                    return Ok(Found::Value(value.clone()));
                }
                if let Some((place, _, (method, guard))) = class.class().methods.get_full(name) {
                    self.check_guard(guard, name, access.class)?;
                    self.remember(object, access, place as u32 | IS_METHOD);
                    return Ok(Found::Method(method.clone()));
                }
            }
            Data::Class(class) => {
                if let Some((value, guard)) =
                    class.lineage().find_map(|class| class.statics.get(name))
                {
                    self.check_guard(guard, name, access.class)?;
                    return Ok(Found::Value(value.borrow().clone()));
                }
            }
            Data::Enum(_, variants) => {
                let is_named = |variant: &&Value| matches!(variant.data(), Some(Data::Variant(own)) if **own == *name);
                if let Some(variant) = variants.iter().find(is_named) {
                    return Ok(Found::Value(variant.clone()));
                }
            }
            _ => {}
        }
        self.no_member(value, access)
    }

    /// A method as `parent` has it, or else a field of the object.
    pub fn find_in_parent(
        &self,
        object: &Value,
        parent: &Value,
        access: &Access,
    ) -> Outcome<Found> {
        match parent.object().and_then(|parent| parent.class().methods.get(&access.name)) {
            Some((method, guard)) => self
                .check_guard(guard, &access.name, access.class)
                .map(|()| Found::Method(method.clone())),
            None => match self.find(object, access)? {
                Found::Method(_) => self.no_member(object, access),
                field => Ok(field),
            },
        }
    }

    /// Changes a number in its place, if this access has written there before.
    #[inline(always)]
    pub fn update(
        &self,
        object: &Value,
        access: &Access,
        change: impl FnOnce(&Value) -> Option<Value>,
    ) -> Option<()> {
        let apply = |old: &mut Value| change(old).map(|new| old.set(new));
        match object.data()? {
            Data::Instance(_, fields) => {
                let place = self.cached(object, access)?.1 & !IS_FLOAT;
                apply(fields.borrow_mut().get_mut(place as usize)?)
            }
            Data::Record(record) => {
                let (key, guess) = (self.constants[access.key].get()?, &self.caches[access.cache]);
                apply(record.borrow_mut().get_near(key, &guess.in_record)?)
            }
            _ => None,
        }
    }

    /// The same as [`Self::set_member`], for a value that the collector need not hear of.
    #[inline(always)]
    pub fn set_number(&self, object: &Value, access: &Access, new: Value) -> Outcome<()> {
        if let Some(Data::Record(record)) = object.data()
            && let Some(value) = record
                .borrow_mut()
                .get_near(self.constant(access.key)?, &self.caches[access.cache].in_record)
        {
            value.set(new);
            return Ok(());
        }
        self.set_member(object, access, new)
    }

    #[inline(always)]
    pub fn set_member(&self, object: &Value, access: &Access, value: Value) -> Outcome<()> {
        match self.cached(object, access) {
            Some((object, place)) => {
                let value = if place & IS_FLOAT == 0 { value } else { value.widened() };
                self.write_field(object, (place & !IS_FLOAT) as usize, value)
            }
            None => self.set_member_slowly(object, access, value),
        }
    }

    #[inline(never)]
    fn set_member_slowly(&self, target: &Value, access: &Access, value: Value) -> Outcome<()> {
        let (name, Some(object)) = (&*access.name, target.object()) else {
            return self.no_member(target, access);
        };
        let check = |guard: &Guard| {
            self.check_guard(guard, name, access.class)?;
            if guard.is_readonly && !access.is_through_this {
                self.fail(format!("member '{name}' is readonly"))
            } else {
                Ok(())
            }
        };
        match &object.data {
            Data::Record(_) => self.set_element(target, self.constant(access.key)?, value),
            Data::Instance(class, _) => {
                let (class, method) = (class.class(), class.class().methods.get(name));
                let known = class
                    .fields
                    .borrow()
                    .get_full(name)
                    .map(|(place, _, guard)| (place, guard.clone()));
                let (place, guard) = match known {
                    Some(known) => known,
                    None if class.is_structure => return self.no_member(target, access),
                    None => {
                        self.reserve(MEMBER_BYTES)?;
                        let guard = method.map(|(_, guard)| guard.clone()).unwrap_or_default();
                        (
                            class
                                .fields
                                .borrow_mut()
                                .insert_full(access.name.clone(), guard.clone())
                                .0,
                            guard,
                        )
                    }
                };
                check(&guard)?;
                if method.is_some() && place >= class.declared_count {
                    // The field hides a method in this object alone.
                    object.shape.set(0);
                }
                self.remember(
                    object,
                    access,
                    place as u32 | if guard.is_float { IS_FLOAT } else { 0 },
                );
                self.write_field(object, place, guard.admit(value))
            }
            Data::Class(_) => {
                let mut lineage =
                    std::iter::successors(Some(object), |class| class.class().parent.object());
                let Some((owner, (slot, guard))) =
                    lineage.find_map(|class| Some((class, class.class().statics.get(name)?)))
                else {
                    return self.no_member(target, access);
                };
                check(guard)?;
                self.note_store(owner, &value);
                drop(slot.replace(guard.admit(value)));
                Ok(())
            }
            _ => self.no_member(target, access),
        }
    }

    fn no_member<T>(&self, object: &Value, access: &Access) -> Outcome<T> {
        self.fail(format!("no member '{}' on {}", access.name, object.type_name()))
    }
}

/// The built-in members of this name.
pub fn builtins(name: &str) -> Box<[(&'static str, usize)]> {
    library::TYPES.iter().filter_map(|&owner| Some((owner, library::find(owner, name)?))).collect()
}
