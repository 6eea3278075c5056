//! Runs a plan's WebAssembly module as machine code, through wasmtime.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use langyard_syntax::flat::RawNode;
use langyard_vm::Limits;
use langyard_vm::plan::{END_BYTE, Plan};
use wasmtime::{Config, Engine, Memory, Module, Store, Trap, TypedFunc};

use crate::wasm::{self, LEVEL_BYTES, PADDING, PAGE_BYTES};

/// Deeper input goes to the VM, whose stack is on the heap.
const STACK_BYTES: usize = 256 << 10;

/// An instance that has grown past this is dropped after use, to give its memory back.
const LARGEST_KEPT_MEMORY: usize = 256 << 20;

/// Threads keep idle instances on different shelves, so that they seldom wait for a lock.
const SHELVES: usize = 16;

const NODE_BYTES: usize = size_of::<RawNode>();

static ENGINE: LazyLock<Result<Engine, String>> = LazyLock::new(|| {
    let mut config = Config::new();
    config.max_wasm_stack(STACK_BYTES).wasm_backtrace_max_frames(None);
    Engine::new(&config).map_err(|error| format!("{error:#}"))
});

/// One compiled module, shared by all threads.
pub struct Native {
    module: Module,
    input_address: usize,
    idle: [Shelf; SHELVES],
}

/// On a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Shelf(Mutex<Option<Box<Instance>>>);

/// A fresh one costs more than most parses, so instances are used again.
struct Instance {
    store: Store<()>,
    memory: Memory,
    parse: TypedFunc<wasm::Arguments, u32>,
}

impl Native {
    pub fn compile(plan: &Plan) -> Result<Self, String> {
        let wasm::Emitted { module, input_address } = wasm::emit(plan);
        let module =
            Module::from_binary(ENGINE.as_ref()?, &module).map_err(|error| format!("{error:#}"))?;
        Ok(Self { module, input_address, idle: Default::default() })
    }

    /// The nodes, unless the text does not match or the run gives up.
    pub fn parse(&self, text: &str, limits: Limits) -> Option<Vec<RawNode>> {
        let shelf =
            || self.idle[shelf_of_thread()].0.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = shelf().take();
        let mut instance = idle.or_else(|| self.instantiate().ok())?;
        let nodes = instance.run(self.input_address, text, limits);
        if instance.memory.data_size(&instance.store) <= LARGEST_KEPT_MEMORY {
            *shelf() = Some(instance);
        }
        nodes
    }

    fn instantiate(&self) -> wasmtime::Result<Box<Instance>> {
        let mut store = Store::new(self.module.engine(), ());
        let instance = wasmtime::Instance::new(&mut store, &self.module, &[])?;
        let memory = instance.get_memory(&mut store, "memory").expect("the module exports it");
        let parse = instance.get_typed_func(&mut store, "parse")?;
        Ok(Box::new(Instance { store, memory, parse }))
    }
}

impl Instance {
    fn run(&mut self, input: usize, text: &str, limits: Limits) -> Option<Vec<RawNode>> {
        let levels = (input + text.len() + PADDING).next_multiple_of(NODE_BYTES);
        // Room for a block in every 16 bytes; a text with more goes to the VM.
        let nodes = levels + (text.len() / 16 + 64).next_multiple_of(NODE_BYTES) * LEVEL_BYTES;
        let mut node_bytes = 4 * text.len() + PAGE_BYTES;
        self.reserve(nodes + node_bytes)?;
        let memory = &mut self.memory.data_mut(&mut self.store)[input..];
        memory[..text.len()].copy_from_slice(text.as_bytes());
        memory[text.len()..][..PADDING].fill(END_BYTE);
        let (start, length) = (langyard_vm::first_pos(text) as u32, text.len() as u32);
        let arguments =
            (start, length, limits.budget, limits.fast_calls(), levels as u32, nodes as u32);
        loop {
            match self.parse.call(&mut self.store, arguments) {
                Ok(0) => return None,
                Ok(end) => {
                    let (written, _) =
                        self.memory.data(&self.store)[nodes..end as usize].as_chunks();
                    return Some(written.iter().map(decode).collect());
                }
                Err(error) if error.downcast_ref() == Some(&Trap::MemoryOutOfBounds) => {
                    node_bytes = 4 * node_bytes.max(self.memory.data_size(&self.store) - nodes);
                    self.reserve(nodes + node_bytes)?;
                }
                Err(_) => return None,
            }
        }
    }

    /// Makes the memory at least this large. Pages cost nothing until they are touched.
    fn reserve(&mut self, bytes: usize) -> Option<()> {
        let lacking = bytes.saturating_sub(self.memory.data_size(&self.store));
        // Addresses must not wrap round, so the last page is never used.
        u32::try_from(bytes + 2 * PAGE_BYTES).ok()?;
        if lacking > 0 {
            self.memory.grow(&mut self.store, lacking.div_ceil(PAGE_BYTES) as u64).ok()?;
        }
        Some(())
    }
}

fn decode(bytes: &[u8; NODE_BYTES]) -> RawNode {
    let word =
        |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
    let half = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    RawNode { kind: half(0), field: half(2), start: word(4), end: word(8), descendants: word(12) }
}

fn shelf_of_thread() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static SHELF: usize = THREADS.fetch_add(1, Ordering::Relaxed) % SHELVES);
    SHELF.with(|shelf| *shelf)
}
