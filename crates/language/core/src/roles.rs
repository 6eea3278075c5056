//! What a method can stand in for. Which name takes which role is each language's convention.

macro_rules! roles {
    ($($role:ident $name:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Role {
            $($role,)+
        }

        impl Role {
            pub const ALL: &[Self] = &[$(Self::$role),+];

            /// The second name under which a class keeps such a method. No program can spell it.
            pub const fn key(self) -> &'static str {
                match self {
                    $(Self::$role => concat!("@", $name),)+
                }
            }
        }
    };
}

roles! {
    Constructor "new",
    Add "add", Subtract "sub", Multiply "mul", Divide "div", Remainder "mod", Power "pow",
    ReflectedAdd "radd", ReflectedSubtract "rsub", ReflectedMultiply "rmul",
    ReflectedDivide "rdiv", ReflectedRemainder "rmod", ReflectedPower "rpow",
    Equals "equals", Compare "compare", Negate "neg", Not "not",
    Bool "bool", Int "int", Float "float", Length "len", Type "type",
    ToString "toString", Repr "repr", ToJson "toJson",
    Get "get", Set "set", Contains "contains", Call "call", Iterate "iter", Next "next",
}

impl Role {
    /// What a grammar calls it.
    pub fn name(self) -> &'static str {
        &self.key()[1..]
    }
}
