//! Makes machine code of a module, or finds it in a cache.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};
use wasmtime::{Config, Engine, Module};

use crate::support::constant;

/// The machine's stack needs 8 bytes for each of the shadow stack: see `code::frame_bytes`.
pub const STACK_BYTES: usize = 8 * constant::STACK_BYTES as usize + (8 << 20);

static ENGINE: LazyLock<Result<Engine, String>> = LazyLock::new(|| {
    let mut config = Config::new();
    config
        .max_wasm_stack(STACK_BYTES)
        .async_stack_size(STACK_BYTES)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .wasm_branch_hinting(true);
    Engine::new(&config).map_err(|error| format!("{error:#}"))
});

/// Keeps machine code between runs. What it gives is run, so no one else may be able to write there.
/// An entry that is damaged, or is for another engine or processor, is noticed and made anew.
pub trait Cache: Send + Sync {
    fn read(&self, key: &str) -> Option<Vec<u8>>;
    fn write(&self, key: &str, entry: &[u8]);
}

pub fn machine_code(bytes: &[u8], cache: Option<&dyn Cache>) -> Result<Module, String> {
    let engine = ENGINE.as_ref()?;
    let compile = || Module::from_binary(engine, bytes).map_err(|error| format!("{error:#}"));
    let Some(cache) = cache else { return compile() };
    let key = format!("{:x}", Sha256::digest(bytes));
    let seal = |code: &[u8]| Sha256::new_with_prefix(&key).chain_update(code).finalize();
    let entry = cache.read(&key).unwrap_or_default();
    let whole = entry.split_last_chunk::<32>().filter(|(code, sum)| seal(code)[..] == **sum);
    // SAFETY: by its sum, this is what `serialize` gave for this module, and wasmtime refuses that
    // of another version or processor. It saves some 40 ms a run.
    #[expect(unsafe_code)]
    let cached = whole.and_then(|(code, _)| unsafe { Module::deserialize(engine, code) }.ok());
    if let Some(module) = cached {
        return Ok(module);
    }
    let module = compile()?;
    if let Ok(code) = module.serialize() {
        cache.write(&key, &[&code, &seal(&code)[..]].concat());
    }
    Ok(module)
}
