//! Values as the bytes in which a compiled program takes and gives them.
//!
//! The form is that of `compiler/support/host.low`, and part of the format of a `.clbin`.

use langyard_core::Tag;

use crate::failure::{Cause, Outcome};
use crate::machine::Unit;
use crate::record::Record;
use crate::value::{Data, Value};

const VOID: u8 = Tag::Void as u8;
const NULL: u8 = Tag::Null as u8;
const BOOL: u8 = Tag::Bool as u8;
const INT: u8 = Tag::Int as u8;
const FLOAT: u8 = Tag::Float as u8;
const STRING: u8 = Tag::String as u8;
const ARRAY: u8 = Tag::Array as u8;
const TUPLE: u8 = Tag::Tuple as u8;
const RECORD: u8 = Tag::Record as u8;
const EXTENSION: u8 = Tag::Extension as u8;

/// A program leaves out what lies deeper than conversions go.
const MAX_DEPTH: usize = 200;

pub fn write(value: &Value, out: &mut Vec<u8>) {
    let mut head = |tag: u8, rest: &[u8]| out.extend([tag].iter().chain(rest));
    let count = (value.as_str().map(str::len).or(value.length()).unwrap_or(0) as u32).to_le_bytes();
    match (value, value.data()) {
        (Value::Null, _) => head(NULL, &[]),
        (Value::False | Value::True, _) => head(BOOL, &[matches!(value, Value::True).into()]),
        (Value::Int(whole), _) => head(INT, &whole.to_le_bytes()),
        (Value::Float(bits), _) => head(FLOAT, &bits.to_le_bytes()),
        (_, Some(Data::String(string))) => {
            head(STRING, &count);
            out.extend_from_slice(string.text.as_bytes());
        }
        (_, Some(list @ (Data::Array(_) | Data::Tuple(_)))) => {
            head(if matches!(list, Data::Array(_)) { ARRAY } else { TUPLE }, &count);
            value.items().for_each(|item| write(&item, out));
        }
        (_, Some(Data::Record(record))) => {
            head(RECORD, &count);
            record.borrow().entries().as_flattened().iter().for_each(|part| write(part, out));
        }
        (_, Some(Data::Extension(it))) => {
            head(EXTENSION, &[]);
            for text in
                [it.type_name().into(), it.data().map_or(it.to_string(), ToString::to_string)]
            {
                out.extend(
                    [STRING]
                        .into_iter()
                        .chain((text.len() as u32).to_le_bytes())
                        .chain(text.bytes()),
                );
            }
        }
        _ => head(VOID, &[]),
    }
}

/// In memory, the payload comes first, and then the tag. Returns whether it is no object.
#[inline]
pub fn write_plain(value: &Value, out: &mut [u8; 16]) -> bool {
    let (tag, word) = match *value {
        Value::Void => (VOID, 0),
        Value::Null => (NULL, 0),
        Value::False => (BOOL, 0),
        Value::True => (BOOL, 1),
        Value::Int(whole) => (INT, whole as u64),
        Value::Float(bits) => (FLOAT, bits),
        _ => return false,
    };
    *out = (u128::from(tag) << 64 | u128::from(word)).to_le_bytes();
    true
}

#[inline]
pub fn read_plain(bytes: &[u8; 16]) -> Value {
    plain(bytes[8], u64::from_le_bytes(bytes.as_chunks().0[0]))
}

#[inline]
fn plain(tag: u8, word: u64) -> Value {
    match tag {
        NULL => Value::Null,
        BOOL => Value::bool(word != 0),
        INT => Value::Int(word as i64),
        FLOAT => Value::Float(word),
        _ => Value::Void,
    }
}

pub fn read(unit: &Unit, bytes: &mut &[u8], depth: usize) -> Outcome {
    let malformed = || unit.stop(Cause::Usage, "the compiled program has given a malformed value");
    let Some(&tag) = bytes.split_off_first().filter(|_| depth < MAX_DEPTH) else {
        return malformed();
    };
    let size = match tag {
        BOOL => 1,
        INT | FLOAT => 8,
        STRING..=RECORD => 4,
        _ => 0,
    };
    let Some(head) = bytes.split_off(..size) else { return malformed() };
    let word = head.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let mut inner = || read(unit, bytes, depth + 1);
    match tag {
        ..=FLOAT => Ok(plain(tag, word)),
        STRING => bytes
            .split_off(..word as usize)
            .map_or_else(malformed, |text| unit.string(String::from_utf8_lossy(text))),
        ARRAY => unit.array((0..word).map(|_| inner()).collect::<Outcome<_>>()?),
        TUPLE => unit.new_value(Data::Tuple((0..word).map(|_| inner()).collect::<Outcome<_>>()?)),
        RECORD => {
            let mut record = Record::default();
            for _ in 0..word {
                let key = inner()?;
                record.insert(unit.key(&key)?, inner()?);
            }
            unit.record(record)
        }
        EXTENSION => unit.parse_extension(inner()?.as_text(), inner()?.as_text()),
        // No host can take such a value, so any function stands for it.
        _ => Ok(Value::Native(0)),
    }
}
