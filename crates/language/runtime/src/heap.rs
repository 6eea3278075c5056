//! Making, counting and freeing objects.
//!
//! Reference counts free all but cycles. A cycle can only be closed by storing into an object that
//! exists already, so such objects are kept as suspects. When the heap has doubled, the collector
//! counts the references among all that the suspects lead to. An object with more references than
//! that is held from outside; whatever no such object leads to is garbage, and is emptied.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use compact_str::CompactString;

use crate::bytecode::Layout;
use crate::failure::{Failure, Outcome};
use crate::machine::Unit;
use crate::record::Record;
use crate::value::{Data, Object, Text, Value};

/// No single string or array may be larger.
pub const LARGEST_VALUE: usize = 1 << 30;
const FIRST_COLLECTION: isize = 1 << 20;
/// A step is counted for this many bytes that are copied or compared.
pub const BYTES_PER_STEP: usize = 64;
/// Objects inside this many others that are being freed wait their turn, to spare the stack.
const MAX_DROP_DEPTH: u32 = 64;

const OBJECT_BYTES: usize = size_of::<Object>() + 2 * size_of::<usize>();
const IS_SUSPECT: u32 = 1 << 31;

thread_local! {
    /// The bytes of all objects on this thread. An instance owns what it has added to them.
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
    static DROP_DEPTH: Cell<u32> = const { Cell::new(0) };
    static HAS_UNDROPPED: Cell<bool> = const { Cell::new(false) };
    static UNDROPPED: RefCell<Vec<Data>> = const { RefCell::new(Vec::new()) };
}

/// Counts bytes without looking at the limit, which the next new object will.
#[inline(always)]
pub fn count(bytes: isize) -> isize {
    LIVE_BYTES.with(|live| {
        live.set(live.get() + bytes);
        live.get()
    })
}

/// The bytes of a buffer that lives while code of the program runs, and so could pile up.
#[derive(Default)]
pub struct Held(usize);

impl Drop for Held {
    fn drop(&mut self) {
        count(-(self.0 as isize));
    }
}

#[derive(Default)]
pub struct Heap {
    suspects: RefCell<Vec<Weak<Object>>>,
    /// During a run, the bytes on this thread that are not the instance's; between runs, those that are.
    base: Cell<isize>,
    /// How many bytes the instance may have before the next collection.
    allowance: Cell<isize>,
    pub limit: Cell<Option<usize>>,
}

impl Heap {
    /// Called at the start of a run and at its end.
    #[inline(always)]
    pub fn switch(&self) {
        self.base.set(count(0) - self.base.get());
    }

    pub fn set_limit(&self, limit: Option<usize>) {
        self.limit.set(limit);
        self.allowance.set(0);
    }

    pub fn collect(&self) {
        let mut suspects = self.suspects.take();
        let before = suspects.len();
        let bump = |object: &Object| object.mark.replace(object.mark.get() + 1) & !IS_SUSPECT == 0;
        // From here on, a mark counts the references from `all` and from the objects in it.
        let mut all: Vec<Rc<Object>> =
            suspects.iter().filter_map(Weak::upgrade).inspect(|it| _ = bump(it)).collect();
        let mut next = 0;
        while let Some(object) = all.get(next).cloned() {
            object.data.for_each_container(|child| {
                all.extend(bump(child).then(|| child.clone()).inspect(|it| _ = bump(it)));
            });
            next += 1;
        }
        let unmark = |object: &Object| {
            object.mark.replace(object.mark.get() & IS_SUSPECT) & !IS_SUSPECT != 0
        };
        let is_held = |object: &&Rc<Object>| {
            Rc::strong_count(object) > (object.mark.get() & !IS_SUSPECT) as usize
        };
        let mut due: Vec<Rc<Object>> = all.iter().filter(is_held).cloned().collect();
        due.iter().for_each(|object| _ = unmark(object));
        while let Some(object) = due.pop() {
            object
                .data
                .for_each_container(|child| due.extend(unmark(child).then(|| child.clone())));
        }
        all.iter().filter(|object| unmark(object)).for_each(|garbage| garbage.data.clear());
        drop(all);
        suspects.retain(|suspect| suspect.strong_count() > 0);
        count(-(((before - suspects.len()) * OBJECT_BYTES) as isize));
        self.suspects.replace(suspects);
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.collect();
    }
}

impl Unit {
    #[inline(always)]
    pub fn object(&self, data: Data) -> Outcome<Rc<Object>> {
        let bytes = OBJECT_BYTES + data.bytes();
        let object = Rc::new(Object { mark: Cell::new(0), shape: Cell::new(0), data });
        self.charge(bytes as isize).map(|()| object)
    }

    #[inline(always)]
    pub fn new_value(&self, data: Data) -> Outcome {
        self.object(data).map(Value::Heap)
    }

    pub fn string(&self, text: impl Into<CompactString>) -> Outcome {
        let text: CompactString = text.into();
        self.spend(text.len() / BYTES_PER_STEP)?;
        self.new_value(Data::String(Text {
            length: if text.is_ascii() { text.len() } else { text.chars().count() },
            text,
            cursor: Cell::default(),
        }))
    }

    #[inline(always)]
    pub fn array(&self, items: Vec<Value>) -> Outcome {
        self.new_value(Data::Array(RefCell::new(items.into())))
    }

    pub fn record(&self, record: Record) -> Outcome {
        self.new_value(Data::Record(RefCell::new(record)))
    }

    /// Takes the values.
    pub fn record_of(&self, layout: &Layout, values: &mut [Value]) -> Outcome {
        let mut entries = Vec::with_capacity(values.len());
        for (&key, value) in layout.keys.iter().zip(values) {
            entries.push([self.constant(key)?.clone(), std::mem::take(value)]);
        }
        if !layout.has_repeats {
            return self.record(Record::from_distinct(entries));
        }
        let mut record = Record::default();
        entries.into_iter().for_each(|[key, value]| _ = record.insert(&key, value));
        self.record(record)
    }

    /// Makes sure that a value of this size may be made, before the memory is taken.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Outcome<()> {
        if bytes > LARGEST_VALUE {
            return self.fail("the value is too large: the limit is 1 GiB");
        }
        let charged = self.charge(bytes as isize);
        count(-(bytes as isize));
        charged
    }

    /// Makes `held` stand for `bytes`, if there is room.
    pub fn hold(&self, held: &mut Held, bytes: usize) -> Outcome<()> {
        *held = Held::default();
        self.reserve(bytes)?;
        count(bytes as isize);
        held.0 = bytes;
        Ok(())
    }

    /// Runs `change` on an object that may grow or shrink by it.
    #[inline]
    pub fn resize<T>(&self, object: &Object, change: impl FnOnce() -> T) -> Outcome<T> {
        let before = object.data.bytes();
        let result = change();
        match object.data.bytes() {
            after if after == before => Ok(result),
            after => {
                self.charge(after as isize - before as isize)?;
                if after > LARGEST_VALUE {
                    self.reserve(after).map(|()| result)
                } else {
                    Ok(result)
                }
            }
        }
    }

    /// Must be called whenever `value` is stored into an object that is not new.
    #[inline(always)]
    pub fn note_store(&self, object: &Rc<Object>, value: &Value) {
        if object.must_note(value) {
            self.suspect(object);
        }
    }

    #[cold]
    fn suspect(&self, object: &Rc<Object>) {
        object.mark.set(IS_SUSPECT);
        self.machine.heap.suspects.borrow_mut().push(Rc::downgrade(object));
        // The weak reference keeps the object's own bytes until the next collection.
        count(OBJECT_BYTES as isize);
    }

    /// Counts bytes, also if that fails. They must be given back by a negative charge or a drop.
    #[inline(always)]
    pub fn charge(&self, bytes: isize) -> Outcome<()> {
        let heap = &self.machine.heap;
        if count(bytes) - heap.base.get() > heap.allowance.get() && bytes > 0 {
            self.make_room()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn make_room(&self) -> Outcome<()> {
        let heap = &self.machine.heap;
        heap.collect();
        let (owned, limit) = (
            count(0) - heap.base.get(),
            heap.limit.get().map_or(isize::MAX, |it| it.min(isize::MAX as usize) as isize),
        );
        heap.allowance.set((2 * owned).max(FIRST_COLLECTION).min(limit));
        if owned > limit {
            return self.raise(Failure::of_memory(limit as usize));
        }
        // Close to the limit, collections come ever more often, so they must use up steps.
        if 2 * owned > limit { self.spend(owned as usize / BYTES_PER_STEP) } else { Ok(()) }
    }
}

impl Object {
    /// Whether storing the value here needs [`Unit::note_store`].
    #[inline(always)]
    pub fn must_note(&self, value: &Value) -> bool {
        value.data().is_some_and(Data::is_container) && self.mark.get() & IS_SUSPECT == 0
    }
}

impl Data {
    #[inline(always)]
    fn is_container(&self) -> bool {
        !matches!(
            self,
            Self::String(_)
                | Self::Enum(..)
                | Self::Variant(_)
                | Self::Failure(_)
                | Self::Extension(_)
        )
    }

    /// What it holds outside its object.
    #[inline(always)]
    fn bytes(&self) -> usize {
        let values = |count: usize| count * size_of::<Value>();
        match self {
            Self::String(Text { text, .. }) => {
                usize::from(text.is_heap_allocated()) * text.capacity()
            }
            Self::Array(items) => values(items.borrow().capacity()),
            Self::Instance(_, fields) => values(fields.borrow().capacity()),
            Self::Tuple(items) | Self::Enum(_, items) => values(items.len()),
            Self::Closure(closure) => values(closure.captures.len()),
            Self::Record(record) => record.borrow().bytes(),
            Self::Class(class) => class.bytes,
            Self::Promise(promise) => promise.bytes.get(),
            Self::Failure(failure) => failure.bytes(),
            Self::Extension(extension) => extension.bytes(),
            Self::Bound(_) | Self::Cell(_) | Self::Variant(_) => 0,
        }
    }

    /// What is being changed just now is left out, and so seems to be held from outside.
    fn for_each_container(&self, mut visit: impl FnMut(&Rc<Object>)) {
        if let Self::Instance(class, _) = self {
            visit(class);
        }
        let mut all = |values: &[Value]| {
            values
                .iter()
                .filter_map(Value::object)
                .filter(|it| it.data.is_container())
                .for_each(&mut visit)
        };
        match self {
            Self::Array(items) => items
                .try_borrow()
                .iter()
                .for_each(|items| <[_; 2]>::from(items.as_slices()).into_iter().for_each(&mut all)),
            Self::Instance(_, fields) => fields.try_borrow().iter().for_each(|fields| all(fields)),
            Self::Tuple(items) => all(items),
            Self::Record(record) => {
                record.try_borrow().iter().for_each(|it| all(it.entries().as_flattened()))
            }
            Self::Closure(closure) => all(&closure.captures),
            Self::Bound(parts) => all(parts),
            Self::Promise(promise) => promise.with_values(all),
            Self::Cell(cell) => {
                cell.try_borrow().iter().for_each(|value| all(std::slice::from_ref(value)))
            }
            Self::Class(class) => class.for_each_value(|value| all(std::slice::from_ref(value))),
            Self::String(_) | Self::Enum(..) | Self::Variant(_) | Self::Failure(_) => {}
            Self::Extension(_) => {}
        }
    }

    /// Lets go of all that could have been stored after it was made.
    fn clear(&self) {
        let before = self.bytes();
        match self {
            Self::Array(items) => drop(items.take()),
            Self::Instance(_, fields) => drop(fields.take()),
            Self::Record(record) => drop(record.take()),
            Self::Cell(cell) => drop(cell.take()),
            Self::Promise(promise) => promise.clear(),
            Self::Class(class) => class.statics.values().for_each(|(value, _)| drop(value.take())),
            _ => {}
        }
        count(self.bytes() as isize - before as isize);
    }
}

impl Drop for Object {
    #[inline]
    fn drop(&mut self) {
        count(-((OBJECT_BYTES + self.data.bytes()) as isize));
        if !self.data.is_container() {
            return;
        }
        let (data, depth) = (
            std::mem::replace(&mut self.data, Data::Bound([Value::Unset, Value::Unset])),
            DROP_DEPTH.get(),
        );
        if depth >= MAX_DROP_DEPTH {
            return postpone(data);
        }
        DROP_DEPTH.set(depth + 1);
        drop(data);
        if depth == 0 && HAS_UNDROPPED.get() {
            drop_postponed();
        }
        DROP_DEPTH.set(depth);
    }
}

#[cold]
fn postpone(data: Data) {
    // Once the thread is ending, leaking is better than running out of stack.
    let mut data = std::mem::ManuallyDrop::new(Some(data));
    HAS_UNDROPPED
        .set(UNDROPPED.try_with(|undropped| undropped.borrow_mut().extend(data.take())).is_ok());
}

#[cold]
fn drop_postponed() {
    while let Ok(Some(data)) = UNDROPPED.try_with(|undropped| undropped.borrow_mut().pop()) {
        drop(data);
    }
    HAS_UNDROPPED.set(false);
}
