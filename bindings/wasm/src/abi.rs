//! What the module exports and imports. `bindings/js/src/port.js` is the other side.
#![expect(unsafe_code, reason = "it names symbols, and trusts JavaScript's encoder")]

use std::cell::{Cell, RefCell};

use serde::Serialize;

/// Room that is used again need not be cleared.
const MAX_KEPT_BYTES: usize = 16 << 20;

thread_local! {
    static INCOMING: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
    static OUTGOING: RefCell<(Reply, [usize; 4])> = RefCell::default();
}

#[derive(Default)]
pub struct Reply {
    json: Vec<u8>,
    bytes: Option<Box<dyn AsBytes>>,
}

/// Lets a list of numbers or nodes go out without a copy.
trait AsBytes {
    fn as_bytes(&self) -> &[u8];
}

impl<T: bytemuck::Pod> AsBytes for Vec<T> {
    fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

impl Reply {
    pub fn of(value: &impl Serialize) -> Self {
        Self { json: serde_json::to_vec(value).expect("its keys are strings"), bytes: None }
    }

    pub fn with(self, items: Vec<impl bytemuck::Pod>) -> Self {
        Self { bytes: Some(Box::new(items)), ..self }
    }
}

/// The bytes of a request that brings a string.
pub fn text(bytes: &[u8]) -> &str {
    // SAFETY: `TextEncoder` has written them. Checking them again took a tenth of a parse of JSON.
    unsafe { str::from_utf8_unchecked(bytes) }
}

/// Where JavaScript is to write its next message.
#[unsafe(no_mangle)]
extern "C" fn room(size: usize) -> *mut u8 {
    OUTGOING.take();
    let mut room =
        Some(INCOMING.take()).filter(|it| it.len() >= size).unwrap_or_else(|| vec![0; size]);
    let address = room.as_mut_ptr();
    INCOMING.set(room);
    address
}

/// Gives the address of four words: the address and the size of the reply's JSON, and of its bytes.
#[unsafe(no_mangle)]
extern "C" fn ask(json_size: usize, size: usize) -> *const usize {
    let message = INCOMING.take();
    let reply = crate::answer(&message[..json_size], &message[json_size..][..size]);
    if message.len() <= MAX_KEPT_BYTES {
        INCOMING.set(message);
    }
    let (json, bytes) = (&reply.json, reply.bytes.as_ref().map_or(&[][..], |it| it.as_bytes()));
    let words = [json.as_ptr().addr(), json.len(), bytes.as_ptr().addr(), bytes.len()];
    OUTGOING.with_borrow_mut(|outgoing| {
        *outgoing = (reply, words);
        outgoing.1.as_ptr()
    })
}

#[cfg(feature = "core")]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Gives the size of the answer, which it has written to a [`room`].
    safe fn call(json: *const u8, size: usize) -> usize;
    /// Times are in milliseconds.
    pub safe fn now(is_since_1970: bool) -> f64;
    pub safe fn sleep(time: f64);
    pub safe fn random() -> f64;
}

/// Asks the JavaScript whose request is being answered.
#[cfg(feature = "core")]
pub fn ask_back(question: &serde_json::Value) -> Vec<u8> {
    let json = question.to_string();
    let size = call(json.as_ptr(), json.len());
    let mut answer = INCOMING.take();
    answer.truncate(size);
    answer
}
