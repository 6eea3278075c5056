//! Any JSON is read as an AST or refused. An AST can be written again, checked, and run within limits.

#![no_main]

use langyard::{Ast, Host, Limits};

libfuzzer_sys::fuzz_target!(|json: &str| {
    let ast = match Ast::from_json("ast.json", json) {
        Ok(ast) => ast,
        Err(error) => return langyard_fuzz::show(json, error.diagnostics()),
    };
    let mut written = Vec::new();
    ast.write_compact_json(&mut written).unwrap();
    let again = Ast::from_json("ast.json", str::from_utf8(&written).unwrap()).unwrap();
    assert_eq!(again.to_string(), ast.to_string());
    let host = Host::new().output(|_| Ok(())).limits(Limits::new().steps(2000).memory(1 << 22));
    langyard_fuzz::show(&ast.source().text, &host.check(&ast));
    if let Err(error) = host.compile(&ast).and_then(|it| it.instance().run_as_command(())) {
        langyard_fuzz::show(&ast.source().text, error.diagnostics());
    }
});
