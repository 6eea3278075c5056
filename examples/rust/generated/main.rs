//! A parser whose code is checked in: `langyard generate pairs.yard --target rust -o pairs.rs`.

mod pairs;

use langyard::Parser;

fn main() -> Result<(), langyard::Error> {
    let tree = pairs::Parser::parse("colour = red, size = large")?;
    let keys: Vec<&str> = tree.root().pair().map(|pair| pair.key().text()).collect();
    assert_eq!(keys, ["colour", "size"]);
    println!("{keys:?}");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
