//! Packages that must be refused.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::process::Command;

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const SOUND: &[u8] = include_bytes!("stored/1/app.clsapp");
const MAIN: &str = "src/main.clsx.ast.json";

type Entries = BTreeMap<String, Vec<u8>>;

fn changed(change: impl FnOnce(&mut Entries)) -> Vec<u8> {
    let (mut old, mut entries) = (ZipArchive::new(Cursor::new(SOUND)).unwrap(), Entries::new());
    for index in 0..old.len() {
        let mut entry = old.by_index(index).unwrap();
        entry.read_to_end(entries.entry(entry.name().to_owned()).or_default()).unwrap();
    }
    change(&mut entries);
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        new.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        new.write_all(&bytes).unwrap();
    }
    new.finish().unwrap().into_inner()
}

fn added(name: &str, size: usize) -> Vec<u8> {
    changed(|entries| _ = entries.insert(name.to_owned(), vec![0; size]))
}

/// What `clxr` says of a package, of which it has run nothing.
fn refusal(package: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.clsapp"), package).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_clxr"))
        .arg("a.clsapp")
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_fault_is_refused_with_its_reason() {
    let cases = [
        (changed(|entries| entries.get_mut(MAIN).unwrap().push(b' ')), "is not what was packed"),
        (changed(|entries| _ = entries.remove(MAIN)), "is missing"),
        (added("extra.txt", 1), "`extra.txt` is not what was packed"),
        (added("../up.txt", 1), "could point outside"),
        (added("/root.txt", 1), "could point outside"),
        (added("a\\..\\..\\up.txt", 1), "could point outside"),
        (added("zeros", 257 << 20), "unpacks to more than 256 MiB"),
        (
            changed(|entries| {
                _ = entries.insert(".contents.json".to_owned(), br#"{"version": 2}"#.into())
            }),
            "its format has version 2",
        ),
    ];
    for (package, reason) in cases {
        let message = refusal(&package);
        assert!(message.contains(reason), "{reason}: {message}");
    }
}

#[test]
fn a_package_cut_off_anywhere_is_refused() {
    for length in (0..SOUND.len()).step_by(97) {
        assert!(refusal(&SOUND[..length]).contains("it is damaged"), "{length}");
    }
}
