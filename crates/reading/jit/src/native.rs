//! Runs a plan's WebAssembly module as machine code, through wasmtime.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use langyard_plan::{END_BYTE, Plan};
use langyard_plan_wasm::{self as wasm, LEVEL_BYTES, PADDING, PAGE_BYTES};
use langyard_syntax::flat::RawNode;
use langyard_vm::Limits;
use wasmtime::{Config, Engine, Memory, Module, Store, Trap, TypedFunc};

/// Deeper input goes to the VM, whose stack is on the heap.
const STACK_BYTES: usize = 256 << 10;

/// An instance that has grown past this is dropped after use, to give its memory back.
const MAX_KEPT_MEMORY_BYTES: usize = 256 << 20;

/// How many instances are kept. Each thread tries a slot of its own first.
const POOL_SLOTS: usize = 64;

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
    idle: Box<[PoolSlot]>,
}

/// On a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct PoolSlot(Mutex<Option<Box<Instance>>>);

/// A fresh one costs more than most parses, so instances are used again.
struct Instance {
    store: Store<()>,
    memory: Memory,
    memory_bytes: usize,
    parse: TypedFunc<wasm::Arguments, u32>,
}

impl Native {
    pub fn compile(plan: &Plan) -> Result<Self, String> {
        if cfg!(target_endian = "big") {
            return Err("it writes nodes in little-endian order".to_owned());
        }
        let wasm::Emitted { module, input_address } = wasm::emit(plan, true);
        let module =
            Module::from_binary(ENGINE.as_ref()?, &module).map_err(|error| format!("{error:#}"))?;
        Ok(Self {
            module,
            input_address,
            idle: (0..POOL_SLOTS).map(|_| PoolSlot::default()).collect(),
        })
    }

    /// The nodes, unless the text does not match or the run gives up.
    pub fn parse(&self, text: &str, limits: Limits) -> Option<Vec<RawNode>> {
        let mut slots = self.idle.iter().cycle().skip(slot_of_thread()).take(POOL_SLOTS);
        let (mut locked, mut spare) = (slots.find_map(|slot| slot.0.try_lock().ok()), None);
        let place = locked.as_deref_mut().unwrap_or(&mut spare);
        if place.is_none() {
            *place = self.instantiate().ok();
        }
        let nodes = place.as_mut()?.run(self.input_address, text, limits);
        place.take_if(|instance| instance.memory_bytes > MAX_KEPT_MEMORY_BYTES);
        nodes
    }

    fn instantiate(&self) -> wasmtime::Result<Box<Instance>> {
        let mut store = Store::new(self.module.engine(), ());
        let instance = wasmtime::Instance::new(&mut store, &self.module, &[])?;
        let memory = instance.get_memory(&mut store, "memory").expect("the module exports it");
        let parse = instance.get_typed_func(&mut store, "parse")?;
        Ok(Box::new(Instance { memory_bytes: memory.data_size(&store), store, memory, parse }))
    }
}

impl Instance {
    fn run(&mut self, input: usize, text: &str, limits: Limits) -> Option<Vec<RawNode>> {
        let levels = (input + text.len() + PADDING).next_multiple_of(NODE_BYTES);
        // Room for a level in every 4 bytes, less in a huge text. One with more goes to the VM.
        let nodes = levels
            + ((text.len() / 16).max(text.len().min(1 << 26) / 4) + 64)
                .next_multiple_of(NODE_BYTES)
                * LEVEL_BYTES;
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
                    let written = &self.memory.data(&self.store)[nodes..end as usize];
                    return Some(bytemuck::cast_slice(written).to_vec());
                }
                Err(error) if error.downcast_ref() == Some(&Trap::MemoryOutOfBounds) => {
                    node_bytes = 4 * node_bytes.max(self.memory_bytes - nodes);
                    self.reserve(nodes + node_bytes)?;
                }
                Err(_) => return None,
            }
        }
    }

    /// Makes the memory at least this large. Pages cost nothing until they are touched.
    fn reserve(&mut self, bytes: usize) -> Option<()> {
        let lacking = bytes.saturating_sub(self.memory_bytes);
        // Addresses must not wrap round, so the last page is never used.
        u32::try_from(bytes + 2 * PAGE_BYTES).ok()?;
        if lacking > 0 {
            self.memory.grow(&mut self.store, lacking.div_ceil(PAGE_BYTES) as u64).ok()?;
            self.memory_bytes = self.memory.data_size(&self.store);
        }
        Some(())
    }
}

fn slot_of_thread() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static SLOT: usize = THREADS.fetch_add(1, Ordering::Relaxed) % POOL_SLOTS);
    SLOT.with(|slot| *slot)
}
