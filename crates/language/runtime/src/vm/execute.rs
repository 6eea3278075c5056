//! The inner loop: the common case of each instruction. Any other goes to [`Task::general`].
//!
//! Registers, instructions and the tables that they name are reached without checks of bounds, which
//! took a third of the time of the benchmarks. That is sound because the compiler gives each function
//! a frame with all its registers, ends each path of its code with a `Return`, and numbers only what
//! it has put in the module; a call makes sure that the stack has room for the frame; and nothing that
//! this loop calls can reach the stack but through the references that it is handed.
#![expect(unsafe_code)]

use std::cell::RefCell;
use std::hint::cold_path;

use langyard_core::{Arithmetic, Tag, Tags, Unary};

use super::{Frame, GIVES_OBJECT, Position, State, TO_JOB, Task, release};
use crate::bytecode::{Instruction, Meaning, Op, PLAIN, Register};
use crate::failure::Unwind;
use crate::operators::on_numbers;
use crate::value::{Closure, Data, Value};

/// The registers of the frame that runs.
#[derive(Clone, Copy)]
struct Registers(*mut Value);

impl Registers {
    #[inline(always)]
    fn get<'a>(self, register: Register) -> &'a Value {
        // SAFETY: see the top of this file. No reference is used after a write to its register.
        unsafe { &*self.0.byte_add(register.0 as usize) }
    }

    #[inline(always)]
    fn run<'a>(self, first: Register, count: usize) -> &'a mut [Value] {
        // SAFETY: the same.
        unsafe { std::slice::from_raw_parts_mut(self.0.byte_add(first.0 as usize), count) }
    }

    #[inline(always)]
    fn set(self, register: Register, value: Value) {
        self.run(register, 1)[0].set(value);
    }

    #[inline(always)]
    fn take(self, register: Register) -> Value {
        std::mem::take(&mut self.run(register, 1)[0])
    }
}

#[inline(always)]
fn entry<T>(table: &[T], index: usize) -> &T {
    debug_assert!(index < table.len());
    // SAFETY: see the top of this file.
    unsafe { table.get_unchecked(index) }
}

/// The register so many after this one.
#[inline(always)]
fn after(register: Register, count: usize) -> Register {
    Register(register.0 + Register::at(count).0)
}

/// Whether a comparison jumps. `None` leaves it to the general case.
#[inline(always)]
fn compare(it: &Instruction, left: &Value, right: &Value) -> Option<bool> {
    let jumps = |is_greater: bool, is_not_less: bool| {
        it.bits >> (u8::from(is_greater) + u8::from(is_not_less)) & 1 != 0
    };
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Some(jumps(left > right, left >= right)),
        (&Value::Float(left), &Value::Float(right)) => {
            let (left, right) = (f64::from_bits(left), f64::from_bits(right));
            (!left.is_nan() && !right.is_nan()).then(|| jumps(left > right, left >= right))
        }
        _ => {
            cold_path();
            None
        }
    }
}

impl Task {
    #[inline(never)]
    pub(super) fn execute(&mut self) -> State {
        let (mut next, mut unit) = (self.position.next, self.position.unit());
        let mut registers = Registers(self.stack.as_mut_ptr().wrapping_add(self.position.base));
        let machine = &*unit.machine;
        let has_failed = 'run: loop {
            // SAFETY: see the top of this file.
            let it = unsafe { &*next };
            next = next.wrapping_add(1);

            /// Leaves the instruction to the general case unless there is a value.
            macro_rules! fast {
                ($value:expr) => {
                    match $value {
                        Some(value) => value,
                        None => {
                            cold_path();
                            break 'run false;
                        }
                    }
                };
            }
            macro_rules! checked {
                ($outcome:expr) => {
                    match $outcome {
                        Ok(value) => value,
                        Err(Unwind) => {
                            cold_path();
                            break 'run true;
                        }
                    }
                };
            }
            macro_rules! arithmetic {
                ($op:ident, $right:expr) => {
                    registers
                        .set(it.a, fast!(on_numbers(Arithmetic::$op, registers.get(it.b), $right)))
                };
            }
            macro_rules! jump_if {
                ($jumps:expr) => {
                    if $jumps {
                        next = next.wrapping_byte_offset(it.distance());
                        // This keeps it a branch, which the processor can predict, and not a select.
                        std::hint::black_box(());
                    }
                };
            }
            macro_rules! loop_if {
                ($jumps:expr) => {
                    if $jumps {
                        next = next.wrapping_byte_offset(it.distance());
                        checked!(unit.spend_on(machine, 1));
                    }
                };
            }
            // Pushes a frame for a function of this unit that has just its arguments.
            macro_rules! enter {
                ($function:expr, $captures:expr) => {{
                    let function = $function;
                    let distance = after(it.b, 2 - usize::from(function.has_this));
                    let callee = Registers(registers.0.wrapping_byte_add(distance.0 as usize));
                    let has_room = callee.0.wrapping_add(function.frame_size).cast_const()
                        <= self.stack.as_ptr_range().end;
                    fast!((has_room && self.frames.len() < self.max_calls).then_some(()));
                    checked!(unit.spend_on(machine, 1));
                    let captures: &[Value] = $captures;
                    let places = registers.run(after(it.b, 2 + it.count()), captures.len());
                    places
                        .iter_mut()
                        .zip(captures)
                        .for_each(|(place, capture)| place.set(capture.clone()));
                    self.frames.push(Frame { next, unit, distance, result: it.a.0 });
                    (next, registers) = (unit.code().wrapping_add(function.start), callee);
                }};
            }
            let (int, float) = (|| Value::Int(it.k), || Value::Float(it.k as u64));

            match it.op {
                Op::Move => registers.set(it.a, registers.get(it.b).clone()),
                Op::LoadInt => registers.set(it.a, int()),
                Op::LoadFloat => registers.set(it.a, float()),
                Op::LoadPlain => registers
                    .set(it.a, entry(&*std::mem::ManuallyDrop::new(PLAIN), it.k as usize).clone()),
                Op::LoadConstant => {
                    registers.set(it.a, checked!(unit.constant(it.k as usize)).clone())
                }
                Op::GetGlobal => {
                    registers.set(it.a, entry(&unit.globals, it.k as usize).borrow().clone())
                }
                Op::SetGlobal => entry(&unit.globals, it.k as usize)
                    .replace(registers.get(it.a).clone())
                    .set(Value::Unset),
                Op::GetCell => {
                    let value = fast!(registers.get(it.b).object()).cell().borrow().clone();
                    registers.set(it.a, value);
                }
                Op::SetCell => {
                    let (cell, value) = (fast!(registers.get(it.b).object()), registers.get(it.a));
                    unit.note_store(cell, value);
                    cell.cell().replace(value.clone()).set(Value::Unset);
                }
                Op::NewCell => {
                    registers.set(it.a, checked!(unit.new_value(Data::Cell(RefCell::default()))))
                }

                Op::Add => arithmetic!(Add, registers.get(it.c)),
                Op::Subtract => arithmetic!(Subtract, registers.get(it.c)),
                Op::Multiply => arithmetic!(Multiply, registers.get(it.c)),
                Op::Divide => arithmetic!(Divide, registers.get(it.c)),
                Op::Remainder => arithmetic!(Remainder, registers.get(it.c)),
                Op::BitXor => arithmetic!(BitXor, registers.get(it.c)),
                Op::Arithmetic => {
                    let Meaning::Arithmetic(op) = it.meaning else { break false };
                    registers
                        .set(it.a, fast!(on_numbers(op, registers.get(it.b), registers.get(it.c))));
                }
                Op::AddInt => arithmetic!(Add, &int()),
                Op::SubtractInt => arithmetic!(Subtract, &int()),
                Op::MultiplyInt => arithmetic!(Multiply, &int()),
                Op::DivideInt => arithmetic!(Divide, &int()),
                Op::RemainderInt => arithmetic!(Remainder, &int()),
                Op::AddFloat => arithmetic!(Add, &float()),
                Op::SubtractFloat => arithmetic!(Subtract, &float()),
                Op::MultiplyFloat => arithmetic!(Multiply, &float()),
                Op::DivideFloat => arithmetic!(Divide, &float()),
                Op::Unary => registers.set(
                    it.a,
                    match (it.meaning, registers.get(it.b)) {
                        (Meaning::Unary(Unary::Negate), &Value::Float(bits)) => {
                            Value::float(-f64::from_bits(bits))
                        }
                        (Meaning::Unary(Unary::Negate), Value::Int(value)) => {
                            Value::Int(fast!(value.checked_neg()))
                        }
                        (Meaning::Unary(Unary::Not), value) => {
                            Value::bool(!fast!(value.plain_truth()))
                        }
                        _ => break false,
                    },
                ),
                Op::Widen => registers.set(it.a, registers.get(it.b).clone().widened()),

                Op::Jump => next = next.wrapping_byte_offset(it.distance()),
                Op::Loop => loop_if!(true),
                Op::JumpIfTrue => jump_if!(it.jumps_for(fast!(registers.get(it.a).plain_truth()))),
                Op::JumpIfTag => {
                    let (tags, value) = (Tags(it.k as u32), registers.get(it.a));
                    let is_plain = tags.0 < Tags::of(Tag::String).0;
                    let has_tag =
                        !(is_plain && value.object().is_some()) && tags.contains(value.tag());
                    jump_if!(it.jumps_for(has_tag));
                }
                Op::JumpIfCompare => {
                    jump_if!(fast!(compare(it, registers.get(it.a), registers.get(it.b))))
                }
                Op::JumpIfCompareInt => jump_if!(fast!(compare(it, registers.get(it.a), &int()))),
                Op::JumpIfCompareFloat => {
                    jump_if!(fast!(compare(it, registers.get(it.a), &float())))
                }
                Op::LoopIfCompare => {
                    loop_if!(fast!(compare(it, registers.get(it.a), registers.get(it.b))))
                }
                Op::LoopIfCompareInt => loop_if!(fast!(compare(it, registers.get(it.a), &int()))),

                Op::Closure => {
                    let captures =
                        registers.run(it.b, it.count()).iter_mut().map(std::mem::take).collect();
                    let closure = Closure { unit: unit.id, function: it.k as u32, captures };
                    registers.set(it.a, checked!(unit.new_value(Data::Closure(closure))));
                }
                Op::Push
                    if let Value::Heap(array) = registers.get(Register(it.k as u32))
                        && let Data::Array(items) = &array.data =>
                {
                    checked!(unit.push(array, items, registers.take(after(it.b, 2))));
                    registers.set(it.a, Value::Heap(array.clone()));
                }
                Op::Call | Op::Push => match registers.get(it.b) {
                    &Value::Native(index) => {
                        let outcome = fast!(
                            unit.call_plain(index, registers.run(after(it.b, 1), 1 + it.count()))
                        );
                        registers.set(it.a, checked!(outcome));
                    }
                    callee => {
                        let Some(Data::Closure(closure)) = callee.data() else { break false };
                        fast!((closure.unit == unit.id).then_some(()));
                        let function = entry(&unit.module.functions, closure.function as usize);
                        fast!((function.plain_count == Some(it.c.0)).then_some(()));
                        enter!(function, &closure.captures);
                    }
                },
                Op::CallFunction => enter!(entry(&unit.module.functions, it.k as usize), &[]),
                Op::CallNative => {
                    let outcome =
                        fast!(unit.call_plain(
                            it.k as usize,
                            registers.run(after(it.b, 1), 1 + it.count())
                        ));
                    registers.set(it.a, checked!(outcome));
                }
                Op::Return => {
                    let mut value = registers.take(it.a);
                    release(registers.run(Register(0), it.count()));
                    let Some(Frame { next: resume, unit: caller, distance, mut result }) =
                        self.frames.pop()
                    else {
                        unreachable!("code runs in a frame")
                    };
                    if result & (TO_JOB | GIVES_OBJECT) != 0 {
                        if result & GIVES_OBJECT != 0 {
                            value.set(Registers(registers.0.wrapping_sub(1)).take(Register(0)));
                            result -= GIVES_OBJECT;
                        }
                        if result & TO_JOB != 0 {
                            return State::Answer(Ok(value));
                        }
                    }
                    (next, unit) =
                        (resume, Position { unit: caller, ..Position::default() }.unit());
                    registers = Registers(registers.0.wrapping_byte_sub(distance.0 as usize));
                    registers.set(Register(result), value);
                }

                Op::GetLength if let Some(length) = registers.get(it.b).length_of_sequence() => {
                    registers.set(it.a, Value::Int(length as i64));
                }
                Op::GetMember | Op::GetLength => {
                    registers.set(
                        it.a,
                        fast!(entry(&unit.caches, it.count()).field(registers.get(it.b))),
                    );
                }
                Op::SetMember => {
                    let cache = entry(&unit.caches, it.count());
                    fast!(unit.set_cached(cache, registers.get(it.b), registers.get(it.a)));
                }
                Op::FindMethod => {
                    let object = registers.get(it.b);
                    let method = fast!(entry(&unit.caches, it.count()).callee(object));
                    registers.set(after(it.a, 1), object.clone());
                    registers.set(it.a, method);
                }
                Op::Length => {
                    registers.set(it.a, Value::Int(fast!(registers.get(it.b).length()) as i64))
                }
                Op::GetElement => registers.set(
                    it.a,
                    fast!(match *registers.get(it.c) {
                        Value::Int(index) => registers.get(it.b).item(index as usize),
                        ref key => registers.get(it.b).entry(key),
                    }),
                ),
                Op::GetElementInt => {
                    registers.set(it.a, fast!(registers.get(it.b).item(it.k as usize)))
                }
                Op::SetElement => {
                    let (Value::Heap(array), &Value::Int(index)) =
                        (registers.get(it.b), registers.get(it.c))
                    else {
                        break false;
                    };
                    let Data::Array(items) = &array.data else { break false };
                    let (mut items, value) = (items.borrow_mut(), registers.get(it.a));
                    let item = fast!(items.get_mut(index as usize));
                    unit.note_store(array, value);
                    item.set(value.clone());
                }
                Op::Contains => {
                    let outcome =
                        fast!(unit.plain_contains(registers.get(it.c), registers.get(it.b)));
                    registers.set(it.a, Value::bool(checked!(outcome)));
                }
                Op::Advance => {
                    let (Some(Data::Tuple(items)), &Value::Int(index)) =
                        (registers.get(it.b).data(), registers.get(it.c))
                    else {
                        break false;
                    };
                    registers.set(it.a, items.get(index as usize).cloned().unwrap_or_default());
                }
                Op::FixText => fast!((!registers.get(it.a).is_compound()).then_some(())),
                Op::Array => {
                    let items =
                        registers.run(it.b, it.count()).iter_mut().map(std::mem::take).collect();
                    registers.set(it.a, checked!(unit.array(items)));
                }
                Op::Concatenate => {
                    registers.set(it.a, checked!(unit.concatenate(registers.run(it.b, it.count()))))
                }
                Op::Record => {
                    let layout = entry(&unit.module.layouts, it.k as usize);
                    registers.set(
                        it.a,
                        checked!(unit.record_of(layout, registers.run(it.b, it.count()))),
                    );
                }
                Op::Class | Op::Primitive | Op::Import => break false,
            }
        };
        let base = (registers.0.addr() - self.stack.as_ptr().addr()) / size_of::<Value>();
        self.position = Position { next, unit, base };
        if has_failed {
            return State::Unwind;
        }
        let progress = self.general();
        self.proceed(progress)
    }
}
