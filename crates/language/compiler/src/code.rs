//! WebAssembly with names in place of indexes, as the compiler and the build script both write it.
//!
//! Where a call may suspend its task, nothing else is on the operand stack, and no block around it
//! has a result but a `SiteBlock`. That lets `link/suspend.rs` go back into the middle of a function.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    I32,
    I64,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    U8,
    U16,
    I32,
    I64,
    F64,
}

pub type Label = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A function of the support library.
    Support(u32),
    /// One that has been compiled from the program.
    Own(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Plain(Plain),
    I32(i32),
    I64(i64),
    F64(u64),
    Get(u32),
    Set(u32),
    GetGlobal(u32),
    SetGlobal(u32),
    Load(Width, u32),
    Store(Width, u32),
    Copy,
    Fill,
    MemorySize,
    MemoryGrow,
    Block(Label),
    /// A block whose result is the site of a failure.
    SiteBlock(Label),
    Loop(Label),
    If,
    /// The same, for a branch that is seldom taken.
    IfRarely,
    Else,
    End,
    Br(Label),
    BrIf(Label),
    BrIfRarely(Label),
    Call(Callee),
    /// Calls a closure's code, by its index in the table.
    CallClosure,
    /// The same in the place of the function, whose results it must share.
    TailCallClosure,
    /// What the function's prologue has taken off the context.
    Spent,
    /// Calls an import that takes and gives values, by its index in the table.
    CallOutlet,
    /// These stand around a call, with its arguments and the storing of its results.
    BeforeCall,
    AfterCall,
    /// The address of a constant string.
    Text(&'static str),
    /// The index of a function in the table.
    Slot(Callee),
    /// The same for an import, such as `fs.readFile`.
    Outlet(&'static str),
    /// A number that is known only once the program is linked.
    Extern(&'static str),
}

/// Hands the instructions that have no immediates to a macro.
macro_rules! plain_instructions {
    ($then:ident) => {
        $then! {
            Unreachable Return Drop Select
            I32Eqz I32Eq I32Ne I32LtS I32LtU I32GtS I32LeS I32GeS I32GeU
            I32Add I32Sub I32Mul I32DivS I32RemS I32And I32Or I32Xor I32Shl I32ShrS I32ShrU I32Ctz I32Clz
            I64Eq I64Ne I64LtS I64LtU I64GtS I64LeS I64GeS I64GeU
            I64Add I64Sub I64Mul I64DivS I64RemS I64DivU I64RemU I64And I64Or I64Xor I64Shl I64ShrS I64ShrU
            F64Eq F64Ne F64Lt F64Gt F64Le F64Ge F64Add F64Sub F64Mul F64Div
            F64Abs F64Neg F64Ceil F64Floor F64Trunc F64Sqrt F64Copysign
            I32WrapI64 I64ExtendI32S I64ExtendI32U F64ConvertI64S I64TruncSatF64S
            I64ReinterpretF64 F64ReinterpretI64
        }
    };
}
pub(crate) use plain_instructions;

macro_rules! declare {
    ($($name:ident)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(dead_code, reason = "each operator of the support's language has one")]
        pub enum Plain {
            $($name,)+
        }
    };
}
plain_instructions!(declare);

impl Word {
    pub fn zero(self) -> Op {
        match self {
            Self::I32 => Op::I32(0),
            Self::I64 => Op::I64(0),
            Self::F64 => Op::F64(0),
        }
    }
}

impl From<Word> for Width {
    fn from(word: Word) -> Self {
        match word {
            Word::I32 => Self::I32,
            Word::I64 => Self::I64,
            Word::F64 => Self::F64,
        }
    }
}

impl From<Plain> for Op {
    fn from(plain: Plain) -> Self {
        Self::Plain(plain)
    }
}

/// Where a value has its tag. Its payload comes first.
pub const TAG_OFFSET: u32 = 8;
pub const VALUE_BYTES: u32 = 16;

/// By how much a call moves the pointer of the shadow stack, where it keeps its roots.
///
/// A frame of the machine's stack is taken to be at most 8 times as large, so the shadow stack runs
/// out first, with an error that the program can catch.
pub fn frame_bytes(roots: u32, locals: usize) -> u32 {
    (4 * roots).max((8 + locals as u32 * 5 / 4).next_multiple_of(4))
}
