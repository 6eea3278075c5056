//! The bundled languages, held to their corpora.

use std::process::Command;

#[test]
fn bundled_languages_pass_their_corpora_and_have_no_warnings() {
    for command in ["check", "test"] {
        let languages = concat!(env!("CARGO_MANIFEST_DIR"), "/../../languages");
        let output = Command::new(env!("CARGO_BIN_EXE_langyard"))
            .args([command, languages])
            .output()
            .unwrap();
        let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success() && printed[1].is_empty(), "{}", printed.concat());
    }
}
