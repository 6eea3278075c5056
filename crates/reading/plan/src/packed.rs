//! Plans as bytes, for generated Rust to carry. People check that code in, so a number here must
//! never change its meaning.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Arm, ByteSet, Call, Class, ClassId, KeywordFilter, Layout, Limit, Op, OpId, Plan, Proc, ProcId,
    RuleId, RuleInfo, Stack, Tag, TokenId, TokenInfo, TokenRole, Vocabulary, Wide,
};

pub fn pack(careful: &Plan, fast: &Plan, vocabulary: &Vocabulary) -> Vec<u8> {
    let mut bytes = Vec::new();
    careful.write(&mut bytes);
    without_unused(fast).write(&mut bytes);
    vocabulary.write(&mut bytes);
    bytes
}

/// `bytes` must come from [`pack`].
pub fn unpack(mut bytes: &[u8]) -> (Plan, Plan, Vocabulary) {
    (Packed::read(&mut bytes), Packed::read(&mut bytes), Packed::read(&mut bytes))
}

/// Less the operations that the optimizer has left behind.
fn without_unused(plan: &Plan) -> Plan {
    let mut kept = Plan { ops: Plan::default().ops, facts: Plan::default().facts, ..plan.clone() };
    let mut ids = FxHashMap::default();
    for (index, proc) in plan.procs.iter().enumerate() {
        plan.visit(proc.body, &mut |op| {
            _ = ids.insert(op, kept.add(plan[op].clone().map_children(|child| ids[&child])))
        });
        kept.procs[index].body = ids[&proc.body];
    }
    kept
}

trait Packed {
    fn write(&self, out: &mut Vec<u8>);
    fn read(bytes: &mut &[u8]) -> Self;
}

/// Seven bits to a byte, the lowest first.
impl Packed for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let shifts =
            (0..u64::BITS).step_by(7).take_while(|&shift| shift == 0 || self >> shift != 0);
        out.extend(
            shifts.map(|shift| (self >> shift) as u8 & 0x7F | u8::from(self >> shift > 0x7F) << 7),
        );
    }

    fn read(bytes: &mut &[u8]) -> Self {
        let length = 1 + bytes.iter().take_while(|&&byte| byte > 0x7F).count();
        let own = bytes.split_off(..length).expect("the plan is whole");
        own.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7F))
    }
}

impl<T: Packed> Packed for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u64).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(bytes: &mut &[u8]) -> Self {
        (0..u64::read(bytes)).map(|_| T::read(bytes)).collect()
    }
}

/// Packs each type as another.
macro_rules! by_way_of {
    ($([$($generic:ident)?] $own:ty => $other:ty, $there:expr, $back:expr;)*) => {$(
        impl$(<$generic: Packed + Clone>)? Packed for $own {
            fn write(&self, out: &mut Vec<u8>) {
                let there: fn(Self) -> $other = $there;
                there(self.clone()).write(out);
            }

            fn read(bytes: &mut &[u8]) -> Self {
                let back: fn($other) -> Self = $back;
                back(Packed::read(bytes))
            }
        }
    )*};
}

by_way_of! {
    [] u8 => u64, u64::from, |it| it as u8;
    [] u16 => u64, u64::from, |it| it as u16;
    [] u32 => u64, u64::from, |it| it as u32;
    [] i32 => u32, i32::cast_unsigned, u32::cast_signed;
    [] bool => u64, u64::from, |it| it != 0;
    [] (char, char) => u64, |(low, high)| u64::from(high) << 21 | u64::from(low), |it| [it & 0x1F_FFFF, it >> 21].map(|code| char::from_u32(code as u32).unwrap_or_default()).into();
    [] String => Vec<u8>, String::into_bytes, |it| String::from_utf8(it).unwrap_or_default();
    [T] Option<T> => Vec<T>, Vec::from_iter, |mut it| it.pop();
    [T] Box<[T]> => Vec<T>, Vec::from, Box::from;
    [T] Arc<[T]> => Vec<T>, |it| it.to_vec(), Arc::from;
    [] ByteSet => Vec<u64>, |it| it.0.into(), |it| ByteSet(it.try_into().unwrap_or_default());
    [] Box<[bool; KeywordFilter::SLOTS]> => Vec<u16>, |table| (0..).zip(*table).filter(|it| it.1).map(|it| it.0).collect(), |hits| Box::new(std::array::from_fn(|slot| hits.contains(&(slot as u16))));
    [] OpId => u32, |it| it.0, OpId;
    [] ProcId => u32, |it| it.0, ProcId;
    [] ClassId => u32, |it| it.0, ClassId;
    [] RuleId => u32, |it| it.0, RuleId;
    [] TokenId => u32, |it| it.0, TokenId;
}

macro_rules! structs {
    ($($name:ident { $($field:ident)* $(.. $rest:expr)? })*) => {$(
        impl Packed for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            fn read(bytes: &mut &[u8]) -> Self {
                Self { $($field: Packed::read(bytes),)* $(..$rest)? }
            }
        }
    )*};
}

structs! {
    Arm { guard op backtracks }
    Call { proc limit }
    Class { ascii wide }
    KeywordFilter { table folds_case }
    Proc { body rule gives_node ..Proc::default() }
    RuleInfo { name description }
    Tag { kind field }
    TokenInfo { text role }
    Vocabulary { rules tokens leaf_kinds root_kind }
}

macro_rules! enums {
    ($($name:ident { $($number:literal $variant:ident $(($($item:ident)*))? $({ $($field:ident)* })?),* })*) => {$(
        impl Packed for $name {
            fn write(&self, out: &mut Vec<u8>) {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        out.push($number);
                        $($($item.write(out);)*)? $($($field.write(out);)*)?
                    }
                )*}
            }

            fn read(bytes: &mut &[u8]) -> Self {
                match u8::read(bytes) {
                    $($number => {
                        $($(let $item = Packed::read(bytes);)*)? $($(let $field = Packed::read(bytes);)*)?
                        Self::$variant $(($($item),*))? $({ $($field),* })?
                    })*
                    _ => panic!("this parser was generated by a later version of langyard"),
                }
            }
        }
    )*};
}

enums! {
    Op {
        0 Empty, 1 Fail, 2 Bytes(text), 3 Class(class), 4 Scan(class), 5 Advance, 6 Start, 7 End,
        8 Seq(items), 9 Choice(arms), 10 Loop(arm), 11 Count { body min max }, 12 Look { body negated },
        13 Commit(body), 14 Call(call), 15 Binds { level prefix }, 16 Leaf { tag body },
        17 Mark { body lead }, 18 Wrap { tag mark }, 19 WrapBare { tag mark }, 20 Field(field),
        21 EndToken, 22 Skip, 23 IfMoved(body then), 24 Unskip, 25 Word { body reserved },
        26 Same(first second), 27 Capture { slot body skips }, 28 Recall(slot), 29 Layout(step),
        30 Push(body), 31 Stack(step), 32 Progress(body), 33 Token { token body }, 34 Within { rule body }
    }
    Layout { 0 MayBreak, 1 Measure, 2 Align, 3 Indent, 4 Dedent, 5 Settled, 6 Open, 7 Close, 8 Bracketed,
        9 Suspend, 10 Resume, 11 AfterBreak }
    Limit { 0 Fixed(level), 1 Operand(level), 2 Inherited }
    Stack { 0 PushText(text), 1 Drop, 2 Clear, 3 Peek, 4 PeekAll, 5 Slice { start end } }
    TokenRole {
        0 Punctuation, 1 Keyword { reserved caseless }, 2 Word, 3 Pattern, 4 Recall, 5 Newline,
        6 Indent, 7 Dedent, 8 End, 9 Unchained
    }
    Wide { 0 None, 1 All, 2 Ranges(ranges) }
}

impl Packed for Plan {
    fn write(&self, out: &mut Vec<u8>) {
        self.procs.write(out);
        self.entry.write(out);
        self.list_elements.write(out);
        self.skip.write(out);
        self.keyword_filter.write(out);
        self.has_empty_nodes.write(out);
        self.captures.write(out);
        Vec::from_iter(self.classes.iter().cloned()).write(out);
        Vec::from_iter(self.ops.iter().cloned()).write(out);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        let mut plan = Self {
            procs: Packed::read(bytes),
            entry: Packed::read(bytes),
            list_elements: Packed::read(bytes),
            skip: Packed::read(bytes),
            keyword_filter: Packed::read(bytes),
            has_empty_nodes: Packed::read(bytes),
            captures: Packed::read(bytes),
            classes: Vec::read(bytes).into_iter().collect(),
            ..Self::default()
        };
        Vec::read(bytes).into_iter().for_each(|op| _ = plan.add(op));
        plan.analyze();
        plan
    }
}
