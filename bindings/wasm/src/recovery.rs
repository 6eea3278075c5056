//! Parses for a generated package, where its fast parser has failed or given up.

use std::cell::OnceCell;

use langyard_bindings::{Units, Wording};
use langyard_vm::{Limits, Parsed, Vm};

use crate::abi::{self, Reply};

thread_local! {
    static VM: OnceCell<Vm> = const { OnceCell::new() };
}

/// The first request brings the packed plans. Each later one brings a text, the limit on its depth, and its name.
pub fn answer(json: &[u8], bytes: &[u8]) -> Reply {
    VM.with(|known| {
        let Some(vm) = known.get() else {
            let (careful, fast, vocabulary) = langyard_plan::unpack(bytes);
            _ = known.set(Vm::new(careful, &fast, vocabulary));
            return Reply::of(&());
        };
        let text = abi::text(bytes);
        let (depth, name): (u32, String) = serde_json::from_slice(json).expect("it has the two");
        let Parsed { nodes, errors, .. } = vm.parse(text, Limits::new(text, depth));
        Reply::of(&(Wording::problems(&name, text, &errors, Units::Utf16), text.len())).with(nodes)
    })
}
