//! The built-ins that wait, or reach outside the program.

use std::io;
use std::time::Duration;

use langyard_core::Role;

use super::{Call, natives};
use crate::address::redact_url;
use crate::capabilities::{Capabilities, Clock, Files, Request};
use crate::failure::{Cause, Failure, Outcome};
use crate::promise::Work;
use crate::text::Form;
use crate::value::Value;

natives! {
    "" () {
        /// Ends the program with a status from 0 to 255, by default 0.
        "exit": "(status: Int?) -> Any" => exit,
    }
    "" (Output) {
        /// Writes the text forms of the values, with spaces between them and a line break after.
        "print": "(values: Any...) -> Void" compounds => print,
    }
    "" (Input) {
        /// Writes the prompt and reads a line, less white space at its end. After the last, it is an error.
        "input": "(prompt: Any?) -> String" compounds => input,
    }
    "" (Clock) {
        /// The milliseconds since the start of 1970.
        "now": "() -> Int" => |call| Ok(Value::Int((clock(call).now)().as_millis() as i64)),
        /// Pauses the program, with all its tasks.
        "sleep": "(milliseconds: Float) -> Void" => |call| call.unit.sleep(duration(call, 0)?).map(|()| Value::Void),
    }
    "" (Arguments) {
        /// The arguments of the program.
        "args": "String[]" => |call| call.unit.arguments(),
    }
    "async" () {
        /// Starts the elements as tasks, in order. Its outcome is their results, or the first error.
        "all": "(promises: Any[] | Tuple) -> Promise<Any[]>" always => async |call| call.unit.all(promises(call)?),
        /// The outcome of the first element that has one. If none has, they all start as tasks.
        "race": "(promises: Any[] | Tuple) -> Promise<Any>" always => async |call| match promises(call)? {
            promises if promises.is_empty() => call.refuse("there is nothing to wait for"),
            promises => call.unit.race(promises),
        },
    }
    "async" (Clock) {
        /// A promise that is kept when so much time has passed since the call.
        "delay": "(milliseconds: Float) -> Promise<Void>" => |call| {
            call.unit.promise(Work::Delay(call.unit.timer(duration(call, 0)?)))
        },
    }
    "fs" (Files) {
        /// The text of a file.
        "readFile": "(path: String) -> String" => |call| call.unit.string(file(call, |files, path| files.read(path))?),
        /// Replaces or makes a file, with the text form of the value.
        "writeFile": "(path: String, value: Any) -> Void" compounds => async |call| {
            let text = call.unit.text(&call.get(1), Form::Plain).await?;
            file(call, |files, path| files.write(path, &text)).map(|()| Value::Void)
        },
        /// Whether there is such a file or folder.
        "exists": "(path: String) -> Bool" => |call| file(call, |files, path| files.exists(path)).map(Value::bool),
        /// Whether there is such a folder.
        "isDir": "(path: String) -> Bool" => |call| file(call, |files, path| files.is_folder(path)).map(Value::bool),
        /// Makes a folder, and those above it.
        "mkdir": "(path: String) -> Void" => |call| file(call, |files, path| files.make_folder(path)).map(|()| Value::Void),
        /// Removes a file, or a folder with all in it.
        "rm": "(path: String) -> Void" => |call| file(call, |files, path| files.remove(path)).map(|()| Value::Void),
        /// The working directory.
        "cwd": "() -> String" => |call| call.unit.string(on_path(call, ".", |files, _| files.current_folder())?),
        /// The names in a folder, by default the working directory, sorted.
        "listDir": "(path: String?) -> String[]" => list,
    }
    "http" (Network) {
        /// The body of the response. Other tasks run meanwhile. A final status outside 200 to 299 is an
        /// error, and so is taking longer than `timeout` milliseconds, by default 30,000.
        "get": "(url: String, timeout: Float?) -> String" always => async |call| fetch(call, None).await,
        /// The same for a POST. An array, a tuple, a record, a structure or an object without a method for its text
        /// is sent as JSON, and so is a string that holds a JSON array or object. All else is plain text.
        "post": "(url: String, body: Any, timeout: Float?) -> String" always => async |call| fetch(call, Some(body_text(call).await?)).await,
    }
    "Lib" (Imports) {
        /// The exports of the library `name.clslib`.
        "load": "(name: String) -> Any" always => async |call| call.unit.load_library(call.text(0)?).await,
    }
}

/// A longer wait is cut to this, so that adding it to the time cannot overflow.
pub const LONGEST_WAIT: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);
const IS_GIVEN: &str = "a native is in scope only if the host has given what it needs";

fn capabilities<'a>(call: &Call<'a>) -> &'a Capabilities {
    &call.unit.module.host.capabilities
}

pub fn clock<'a>(call: &Call<'a>) -> &'a Clock {
    capabilities(call).clock.as_ref().expect(IS_GIVEN)
}

fn duration(call: &Call<'_>, index: i32) -> Outcome<Duration> {
    call.float(index).map(wait_of)
}

pub fn wait_of(milliseconds: f64) -> Duration {
    Duration::from_secs_f64((milliseconds / 1e3).max(0.0).min(LONGEST_WAIT.as_secs_f64()))
}

fn exit(call: &Call<'_>) -> Outcome {
    let status = if call.has(0) { call.int(0)? } else { 0 };
    if u8::try_from(status).is_err() {
        return call.refuse(&format!("a status must be 0 to 255, not {status}"));
    }
    call.unit.stop(Cause::Exit(status), format!("the program has exited with the status {status}"))
}

async fn print(call: &Call<'_>) -> Outcome {
    let (unit, mut writer) = (call.unit, call.unit.writer());
    writer.values(call.arguments.iter().cloned(), " ", Form::Printed).await?;
    writer.append("\n")?;
    let write = capabilities(call).output.as_ref().expect(IS_GIVEN);
    write(&writer.text).or_else(|error| unit.raise(Failure::of_output(&error)))?;
    unit.check_time().map(|()| Value::Void)
}

async fn input(call: &Call<'_>) -> Outcome {
    let prompt =
        if call.has(0) { call.unit.text(&call.get(0), Form::Plain).await? } else { "".into() };
    let read = capabilities(call).input.as_ref().expect(IS_GIVEN);
    let line =
        call.unit.outside(|| read(&prompt))?.or_else(|error| call.refuse(&error.to_string()))?;
    call.unit.string(line.trim_end())
}

fn promises(call: &Call<'_>) -> Outcome<Vec<Value>> {
    let given = call.items(0)?;
    call.unit.spend(given.length().unwrap_or(0)).map(|()| given.items().collect())
}

fn file<T>(call: &Call<'_>, work: impl FnOnce(&dyn Files, &str) -> io::Result<T>) -> Outcome<T> {
    on_path(call, call.text(0)?, work)
}

fn on_path<T>(
    call: &Call<'_>,
    path: &str,
    work: impl FnOnce(&dyn Files, &str) -> io::Result<T>,
) -> Outcome<T> {
    let files = capabilities(call).files.as_deref().expect(IS_GIVEN);
    call.unit
        .outside(|| work(files, path))?
        .or_else(|error| call.refuse(&format!("{path}: {error}")))
}

fn list(call: &Call<'_>) -> Outcome {
    let mut names = on_path(call, if call.has(0) { call.text(0)? } else { "." }, |files, path| {
        files.list(path)
    })?;
    names.sort_unstable();
    call.unit.convert(&names)
}

async fn body_text(call: &Call<'_>) -> Outcome<String> {
    let body = call.get(1);
    let is_data = body.is_compound() && body.method(Role::ToString).is_none();
    Ok(call.unit.text(&body, if is_data { Form::Json } else { Form::Plain }).await?.into())
}

async fn fetch(call: &Call<'_>, body: Option<String>) -> Outcome {
    let (unit, url) = (call.unit, call.text(0)?);
    let last = 1 + i32::from(body.is_some());
    let timeout = call.has(last).then(|| duration(call, last)).transpose()?;
    let send = capabilities(call).network.as_ref().expect(IS_GIVEN);
    let request =
        Request { method: call.native.name.to_uppercase(), url: url.to_owned(), body, timeout };
    match unit.wait_for(unit.outside(|| send(request))?).await? {
        Ok(response) if (200..300).contains(&response.status) => unit.string(response.body),
        Ok(response) => {
            call.refuse(&format!("{}: the status is {}", redact_url(url), response.status))
        }
        Err(why) => call.refuse(&format!("{}: {why}", redact_url(url))),
    }
}
