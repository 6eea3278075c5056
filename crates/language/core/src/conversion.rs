//! Which parts of a host's value are of an extension's type, by what the host has declared.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// The value itself, to the type of this name.
    To(&'static str),
    /// Each element of an array, or value of a record.
    Each(Box<Self>),
    /// By key, or for a tuple by index.
    Fields(Vec<(String, Self)>),
}
