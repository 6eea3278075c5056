//! What compiled code asks the host to do with the values of extensions.

use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::text::Form;
use crate::value::Value;

/// No program can name it.
pub const OWNER: &str = "extension";

natives! {
    "extension" () {
        /// The operation is the sign of an operator, or a word.
        "apply": "(operation: String, operands: Any...) -> Any" => apply,
    }
}

fn apply(call: &Call<'_>) -> Outcome {
    let (unit, left, right) = (call.unit, call.get(1), call.get(2));
    let member = || {
        let found = unit.module.host.find(Some(left.type_name()), right.as_text());
        found.map_or_else(|| unit.no_member(&left, right.as_text()), Ok)
    };
    let run = |member, arguments: &[Value]| {
        let mut values = [std::slice::from_ref(&left), arguments].concat();
        unit.call_plain(member, &mut values).expect("it calls nothing")
    };
    match call.text(0)? {
        "text" => call.number_text(&left),
        "json" => crate::call::at_once(call.text_in(Form::Json, &left)),
        "truth" => Ok(left.extension().is_some_and(|it| it.is_true()).into()),
        "==" => Ok((unit.plain_equals(&left, &right)? == Some(true)).into()),
        sign @ ("<" | "<=" | ">" | ">=") => match unit.plain_order(&left, &right)? {
            Some(Some(order)) => Ok(crate::library::order_number(Some(order)).into()),
            _ => unit.unsupported(sign, &left, &right),
        },
        // The value of a property in a list, or for a method, an empty list.
        "member" => match member()? {
            method if unit.module.host.describe(method).is_function => unit.array(Vec::new()),
            property => unit.array(vec![run(property, &[])?]),
        },
        "call" => run(member()?, call.arguments.get(3..).unwrap_or_default()),
        crate::extensions::NEGATE => unit.negate(&left),
        sign => unit
            .operate(sign, &left, &right)
            .unwrap_or_else(|| unit.unsupported(sign, &left, &right)),
    }
}
