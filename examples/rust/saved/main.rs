//! A saved grammar: `langyard generate ../../query.yard --target json -o query.json`.

use langyard::Loader;

fn main() -> Result<(), langyard::Error> {
    let grammar = Loader::new().load("query.json", include_str!("query.json"))?;
    let tree = grammar.parse("select name from people");
    assert_eq!(tree.to_string(), r#"(query columns:(name "name") table:(name "people"))"#);
    println!("{tree}");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
