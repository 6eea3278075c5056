//! A parser that is derived from a grammar file: `cargo run --example derived`.

use langyard::Parser;
use query::Test;

#[derive(Parser)]
#[grammar = "../query.yard"]
struct Query;

fn describe(test: Test<'_>) -> String {
    match test {
        Test::Compare(it) => {
            format!("{} is {} {}", it.column().text(), it.operator().text(), it.value().text())
        }
        Test::Both(it) => format!("{}, and {}", describe(it.left()), describe(it.right())),
    }
}

fn main() -> Result<(), langyard::Error> {
    let tree = Query::parse("select name, age from people where age > 17 and city = oslo")?;
    let columns: Vec<&str> = tree.root().columns().map(|column| column.text()).collect();
    let filter = tree.root().filter().map_or("anything goes".to_owned(), describe);
    assert_eq!(
        (columns, filter.as_str()),
        (vec!["name", "age"], "age is > 17, and city is = oslo")
    );
    println!("{filter}");

    let broken = Query::recover("select name from");
    assert!(broken.root().is_some_and(|query| query.table().is_none()));
    println!("{}", broken.errors()[0]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
