//! Prints the optimized plan of a grammar: `cargo run --example plan -- FILE.yard`.

use langyard_grammar::{Checked, Optimizations};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a grammar file")?;
    let first = |mut faults: Vec<_>| faults.remove(0);
    let checked = Checked::from_yard(&std::fs::read_to_string(path)?).map_err(first)?;
    let compiled = checked.compile(checked.start(), Optimizations::ALL).map_err(first)?;
    for (id, rule) in compiled.vocabulary.rules.iter().enumerate() {
        println!("RuleId({id}) is {}", rule.name);
    }
    print!("{}", compiled.fast);
    Ok(())
}
