//! The module `json`.

use super::{Call, natives};
use crate::failure::Outcome;
use crate::text::Form;

natives! {
    "json" () {
        /// The value of a JSON text. A number is an `Int` if it has no fraction or exponent. One that does
        /// not fit is an error, and is never rounded. Under `DecimalInput`, any other is a `Decimal`.
        "parse": "(text: String) -> Any" => |call| parse(call, false),
        /// A value as JSON, without spaces. An object is its public fields or what its method for `toJson`
        /// gives. A cycle, NaN and an infinity are errors, and whatever else JSON lacks is `null`.
        "stringify": "(value: Any) -> String" compounds => async |call| call.text_in(Form::Json, &call.get(0)).await,
    }
    "extension" () {
        /// What `json.parse` is under `DecimalInput`.
        "json.parse": "(text: String) -> Decimal | Any" => |call| parse(call, true),
    }
}

fn parse(call: &Call<'_>, is_exact: bool) -> Outcome {
    let text = call.text(0)?;
    call.spend_bytes(text.len() as i32)?;
    crate::facts::read_any(call.unit, text, is_exact)?.or_else(|why| call.refuse(&why))
}
