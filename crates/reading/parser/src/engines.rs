//! An optimized plan on the bytecode VM and on the JIT, and the choice between the two.

#[cfg(feature = "native")]
use langyard_jit::Jit;
use langyard_plan::{Plan, Vocabulary};
use langyard_syntax::flat::RawNode;
use langyard_vm::{Limits, Parsed, Vm};

/// How a grammar is run. Every engine gives the same trees and the same errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// A JIT: starts in the VM, and moves to machine code once enough input repays compiling.
    #[default]
    Auto,
    /// Bytecode, which is ready at once.
    Vm,
    /// Machine code, compiled from WebAssembly by wasmtime. It needs the `native` feature.
    Native,
}

/// One entry rule of a grammar, on every engine.
pub struct Engines {
    vm: Vm,
    #[cfg(feature = "native")]
    jit: Jit,
}

impl Engines {
    pub fn new(careful: Plan, fast: Plan, vocabulary: Vocabulary) -> Self {
        Self {
            vm: Vm::new(careful, &fast, vocabulary),
            #[cfg(feature = "native")]
            jit: Jit::new(fast),
        }
    }

    /// Gets `engine` ready, or says why it cannot run.
    pub fn prepare(&self, engine: Engine) -> Result<(), String> {
        match engine {
            Engine::Auto | Engine::Vm => Ok(()),
            #[cfg(feature = "native")]
            Engine::Native => self.jit.compile().map(drop),
            #[cfg(not(feature = "native"))]
            Engine::Native => Err("langyard was built without its `native` feature".to_owned()),
        }
    }

    /// Lets the JIT start after `sample` bytes, if `total` would repay it.
    #[cfg_attr(not(feature = "native"), expect(unused_variables))]
    pub fn expect(&self, total: u64, sample: u64) {
        #[cfg(feature = "native")]
        self.jit.expect(total, sample);
    }

    /// Whatever the native engine cannot finish, the VM does again from the start.
    #[inline]
    pub fn parse(&self, text: &str, engine: Engine, depth_limit: u32) -> Parsed {
        let limits = Limits::new(text, depth_limit);
        match self.parse_natively(text, engine, limits) {
            Some(nodes) => self.vm.success(nodes),
            None => self.vm.parse(text, limits),
        }
    }

    /// The native engine's own result, with no hand-over.
    #[inline]
    #[cfg_attr(not(feature = "native"), expect(unused_variables))]
    pub fn parse_natively(
        &self,
        text: &str,
        engine: Engine,
        limits: Limits,
    ) -> Option<Vec<RawNode>> {
        #[cfg(feature = "native")]
        return match engine {
            _ if text.len() > langyard_syntax::MAX_INPUT_BYTES => None,
            Engine::Native => self.jit.compile().ok(),
            Engine::Auto => self.jit.if_worthwhile(text.len()),
            Engine::Vm => None,
        }?
        .parse(text, limits);
        #[cfg(not(feature = "native"))]
        None
    }

    #[inline]
    pub fn vm(&self) -> &Vm {
        &self.vm
    }
}
