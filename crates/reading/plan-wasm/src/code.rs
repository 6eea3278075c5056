//! The body of one function while it is written, with labels in place of branch depths.

use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, ValType};

pub type Local = u32;

/// An open block or loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(u32);

pub struct Code {
    bytes: Vec<u8>,
    parameters: u32,
    locals: Vec<ValType>,
    open_blocks: u32,
}

impl Code {
    pub fn new(parameters: u32) -> Self {
        Self { bytes: Vec::new(), parameters, locals: Vec::new(), open_blocks: 0 }
    }

    pub fn emit(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    pub fn local(&mut self, of_type: ValType) -> Local {
        self.locals.push(of_type);
        self.parameters + self.locals.len() as u32 - 1
    }

    /// Takes the number on the stack into a new local.
    pub fn keep(&mut self) -> Local {
        let local = self.local(ValType::I32);
        self.emit().local_set(local);
        local
    }

    /// A new local with the present value of `source`.
    pub fn copy(&mut self, source: Local) -> Local {
        self.emit().local_get(source);
        self.keep()
    }

    pub fn assign(&mut self, target: Local, source: Local) {
        self.emit().local_get(source).local_set(target);
    }

    pub fn add_to(&mut self, local: Local, amount: i32) {
        self.emit().local_get(local).i32_const(amount).i32_add().local_set(local);
    }

    /// Adds the number on the stack.
    pub fn add_stack_to(&mut self, local: Local) {
        self.emit().local_get(local).i32_add().local_set(local);
    }

    /// A branch to the label goes to the block's end.
    pub fn block(&mut self) -> Label {
        self.emit().block(BlockType::Empty);
        self.opened()
    }

    /// A branch to the label goes to the loop's start.
    pub fn begin_loop(&mut self) -> Label {
        self.emit().loop_(BlockType::Empty);
        self.opened()
    }

    /// A block that runs if the number on the stack is not 0.
    pub fn begin_if(&mut self) -> Label {
        self.emit().if_(BlockType::Empty);
        self.opened()
    }

    pub fn end(&mut self, label: Label) {
        debug_assert!(label == Label(self.open_blocks), "blocks end in the reverse of their order");
        self.emit().end();
        self.open_blocks -= 1;
    }

    pub fn jump(&mut self, to: Label) {
        let depth = self.open_blocks - to.0;
        self.emit().br(depth);
    }

    pub fn jump_if(&mut self, to: Label) {
        let depth = self.open_blocks - to.0;
        self.emit().br_if(depth);
    }

    pub fn jump_unless(&mut self, to: Label) {
        self.emit().i32_eqz();
        self.jump_if(to);
    }

    /// Jumps to the label that the number on the stack picks.
    pub fn jump_by(&mut self, labels: &[Label]) {
        let mut depths: Vec<u32> = labels.iter().map(|label| self.open_blocks - label.0).collect();
        let last = depths.pop().expect("there is a label");
        self.emit().br_table(depths, last);
    }

    /// Gives up the run if the number on the stack is not 0.
    pub fn give_up_if(&mut self) {
        self.emit().if_(BlockType::Empty).unreachable().end();
    }

    pub fn finish(mut self) -> Function {
        self.emit().end();
        let mut function = Function::new_with_locals_types(self.locals);
        function.raw(self.bytes);
        function
    }

    fn opened(&mut self) -> Label {
        self.open_blocks += 1;
        Label(self.open_blocks)
    }
}

/// An access at the address on the stack plus `offset`.
pub fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, memory_index: 0 }
}
