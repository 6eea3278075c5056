//! The careful plan as `careful.js` reads it.

use indexmap::IndexSet;
use langyard_plan::{ByteSet, Effects, Limit, Op, OpId, Plan, Stack, TokenRole, Vocabulary, Wide};
use langyard_syntax::quote;
use serde_json::{Value, json};

pub fn to_json(plan: &Plan, vocabulary: &Vocabulary) -> Value {
    let classes = plan.classes().map(|class| {
        let wide = match &class.wide {
            Wide::None => &[][..],
            Wide::All => &[('\u{80}', char::MAX)],
            Wide::Ranges(ranges) => ranges,
        };
        let wide = wide.iter().flat_map(|&(first, last)| [u32::from(first), u32::from(last)]);
        Value::from_iter(ends(class.ascii).into_iter().chain(wide))
    });
    let procs = plan.procs.iter().map(|proc| {
        let description = proc.rule.and_then(|rule| vocabulary.rule(rule).description.as_ref());
        json!({ "body": proc.body.0, "description": description })
    });
    let tokens = vocabulary.tokens.iter().map(|token| match token.role {
        TokenRole::Unchained => Value::Null,
        _ if token.is_literal() => quote(&token.text).into(),
        _ => token.text.clone().into(),
    });
    let mut sets = IndexSet::new();
    let ops = Value::from_iter((0..plan.op_count() as u32).map(OpId).map(|id| {
        let (name, numbers) = op(plan, id);
        json!([
            name,
            flags(plan.facts(id).effects),
            numbers,
            sets.insert_full(plan.facts(id).viable()).0
        ])
    }));
    json!({ "ops": ops,
        "sets": Value::from_iter(sets.into_iter().map(words)),
        "skipStarts": words(plan.skip_starts()),
        "procs": Value::from_iter(procs),
        "entry": plan.proc(plan.entry).body.0,
        "skip": plan.skip.map_or(0, |skip| plan.proc(skip).body.0),
        "classes": Value::from_iter(classes),
        "tokens": Value::from_iter(tokens),
    })
}

/// The first and the last of each range.
fn ends(set: ByteSet) -> Vec<u32> {
    set.ranges()
        .into_iter()
        .flat_map(|range| [*range.start(), *range.end()])
        .map(u32::from)
        .collect()
}

fn words(set: ByteSet) -> Vec<i32> {
    let mut words = vec![0; 8];
    set.bytes().for_each(|byte| words[usize::from(byte / 32)] |= 1 << (byte % 32));
    words
}

/// Its name and its numbers.
fn op(plan: &Plan, id: OpId) -> (String, Vec<u32>) {
    let bytes = |bytes: &[u8]| bytes.iter().map(|&byte| byte.into()).collect();
    let (name, numbers) = match plan[id] {
        Op::Layout(step) => return (format!("{step:?}"), vec![]),
        Op::Bytes(ref text) => ("Bytes", bytes(text)),
        Op::Class(class) => ("Class", vec![class.0]),
        Op::Seq(ref items) => ("Seq", items.iter().map(|item| item.0).collect()),
        Op::Choice(ref arms) => ("Choice", arms.iter().map(|arm| arm.op.0).collect()),
        Op::Loop(arm) => ("Loop", vec![arm.op.0]),
        Op::Count { body, min, max } => ("Count", vec![body.0, min, max]),
        Op::Look { body, negated } => ("Look", vec![body.0, negated.into()]),
        Op::Commit(body) => ("Commit", vec![body.0]),
        Op::Call(call) => {
            let (mask, bits) = call.limit.mask_and_bits();
            ("Call", vec![call.proc.0, mask, bits, matches!(call.limit, Limit::Fixed(_)).into()])
        }
        Op::Binds { level, prefix } => ("Binds", vec![level.into(), if prefix { 16 } else { 0 }]),
        Op::Leaf { tag, body } => {
            ("Leaf", vec![body.0, u32::from(tag.field) << 16 | u32::from(tag.kind)])
        }
        Op::Mark { body, lead } => ("Mark", vec![body.0, lead.unwrap_or(Plan::EMPTY).0]),
        Op::Wrap { tag, .. } => ("Wrap", vec![u32::from(tag.field) << 16 | u32::from(tag.kind)]),
        Op::WrapBare { tag, .. } => {
            ("WrapBare", vec![u32::from(tag.field) << 16 | u32::from(tag.kind)])
        }
        Op::Field(field) => ("Field", vec![field.into()]),
        Op::IfMoved(body, then) => ("IfMoved", vec![body.0, then.0]),
        Op::Word { body, reserved } => ("Word", vec![body.0, reserved.0]),
        Op::Same(first, second) => ("Same", vec![first.0, second.0]),
        Op::Capture { slot, body, skips } => ("Capture", vec![body.0, slot.into(), skips.into()]),
        Op::Recall(slot) => ("Recall", vec![slot.into()]),
        Op::Push(body) => ("Push", vec![body.0]),
        Op::Progress(body) => ("Progress", vec![body.0]),
        Op::Token { token, body } => ("Token", vec![body.0, token.0]),
        Op::Within { body, .. } => ("Within", vec![body.0]),
        Op::Stack(Stack::PushText(ref text)) => ("PushText", bytes(text)),
        Op::Stack(Stack::Slice { start, end }) => {
            ("Slice", [start].into_iter().chain(end).map(i32::cast_unsigned).collect())
        }
        Op::Stack(ref step) => return (format!("{step:?}"), vec![]),
        ref plain => return (format!("{plain:?}"), vec![]),
    };
    (name.to_owned(), numbers)
}

fn flags(effects: Effects) -> u8 {
    // A remembered result holds neither captures nor an indentation that is yet to be aligned.
    let is_fleeting = effects.has(Effects::CAPTURES)
        || effects.has(Effects::MEASURES) && !effects.has(Effects::LINES);
    u8::from(effects.has(Effects::TREE))
        | u8::from(effects.has(Effects::LIMIT)) << 1
        | u8::from(is_fleeting) << 2
}
