//! Code with its indentation.

#[derive(Default)]
pub struct Writer {
    pub text: String,
    depth: usize,
}

/// Writes a formatted line.
macro_rules! line {
    ($writer:expr, $($format:tt)*) => { $writer.line(&format!($($format)*)) };
}
pub(crate) use line as emit;

impl Writer {
    /// A line that ends with `{` opens a level, and one that begins with `}` closes it.
    pub fn line(&mut self, line: &str) {
        self.depth -= usize::from(line.starts_with('}'));
        self.text.extend(std::iter::repeat_n("    ", if line.is_empty() { 0 } else { self.depth }));
        self.text.extend([line, "\n"]);
        self.depth += usize::from(line.ends_with('{'));
    }

    pub fn lines(&mut self, text: &str) {
        text.lines().for_each(|line| self.line(line.trim()));
    }
}
