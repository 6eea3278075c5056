//! What a program or a grammar reaches through JavaScript: functions, files and the clock.

use std::task::Waker;
use std::time::Duration;

use langyard::bindings::{Dynamic, Platform};
use langyard_bindings::{Callee, Outside};
use serde_json::json;

use crate::abi;
use crate::values::{Flat, flatten, value_of};

pub const OUTSIDE: Outside = Outside {
    call,
    should_stop: None,
    since_1970: || duration(abi::now(true)),
    sleep,
    platform: Platform {
        now: || duration(abi::now(false)),
        park: sleep,
        waker: || Waker::noop().clone(),
    },
};

fn duration(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or_default()
}

fn sleep(time: Duration) {
    abi::sleep(time.as_secs_f64() * 1e3);
}

/// Else each instance would draw the same numbers.
pub fn seed() {
    fastrand::seed(abi::random().to_bits());
}

fn call(callee: Callee, arguments: Vec<Dynamic>) -> Result<Dynamic, String> {
    let answer = abi::ask_back(&json!([callee.index(), flatten(Dynamic::List(arguments))]));
    let answer: Result<Flat, String> =
        serde_json::from_slice(&answer).map_err(|it| it.to_string())?;
    answer.map(value_of)
}

pub fn read(path: &str) -> Result<String, String> {
    serde_json::from_slice(&abi::ask_back(&path.into())).map_err(|it| it.to_string())?
}

/// For a path that names no file, JavaScript gives no reason.
pub fn open<'a>(path: &str) -> Option<langyard::internals::Opened<'a>> {
    let (text, name) = (Some(read(path)).filter(|it| *it != Err(String::new()))?, path.to_owned());
    let source = move || match text {
        Ok(text) => Ok(langyard::Source::new(name, text).into()),
        Err(why) => Err(format!("cannot read {name}: {why}")),
    };
    Some((langyard::internals::beside("", path), Box::new(source)))
}
