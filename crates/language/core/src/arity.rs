//! How many arguments a function takes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    pub least: usize,
    pub most: usize,
}

impl Arity {
    /// The `most` of one that takes any number.
    pub const UNLIMITED: usize = i32::MAX as usize;

    pub const ANY: Self = Self { least: 0, most: Self::UNLIMITED };

    /// Reads the parameters of a type such as `(A, b: B?, C...) -> R`. What is no function has none.
    pub const fn of(signature: &str) -> Self {
        let (bytes, mut arity) = (signature.as_bytes(), Self { least: 0, most: 0 });
        if !matches!(bytes, [b'(', ..]) || matches!(bytes, [b'(', b')', ..]) {
            return arity;
        }
        let (mut at, mut depth) = (1, 1);
        while depth > 0 {
            if depth == 1 && matches!(bytes[at], b',' | b')') {
                arity.least += !matches!(bytes[at - 1], b'?' | b'.') as usize;
                arity.most = if bytes[at - 1] == b'.' { Self::UNLIMITED } else { arity.most + 1 };
            }
            depth += (bytes[at] == b'(') as i32 - (bytes[at] == b')') as i32;
            at += 1;
        }
        arity
    }

    #[inline(always)]
    pub fn admits(self, count: usize) -> bool {
        (self.least..=self.most).contains(&count)
    }

    /// The message for a count that it does not admit.
    #[cold]
    pub fn refusal(self, count: usize) -> String {
        let (bound, wanted) =
            if count < self.least { ("at least ", self.least) } else { ("at most ", self.most) };
        let bound = if self.least == self.most { "" } else { bound };
        format!(
            "it takes {bound}{wanted} argument{}, not {count}",
            if wanted == 1 { "" } else { "s" }
        )
    }
}
