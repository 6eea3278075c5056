//! The names of files and folders that projects have from CLS, and the default language.
//!
//! No other code spells them. People's projects and stored packages rely on each.

/// The language of the REPL outside a project, and of the commands `clx` and `clxr`.
pub const LANGUAGE: &str = "cls";

/// What a program's manifest is called, also inside a package. Its lock file has the same stem.
pub const MANIFEST: &str = "cls.json";
pub const SOURCE_FOLDER: &str = "src";
/// In the source folder.
pub const PROGRAM_ENTRY: &str = "main.clsx";
pub const LIBRARY_ENTRY: &str = "lib.clsx";
pub const OUTPUT_FOLDER: &str = "dist";
/// Where dependencies are installed, in a project and in the user's store.
pub const MODULES_FOLDER: &str = "modules";
pub const LIBRARIES_FOLDER: &str = "libs";
pub const TYPE_MAPS_FOLDER: &str = ".cls-types";

/// What `build` calls a program, before the ending.
pub const APP_STEM: &str = "app";
// Endings are without their dot.
pub const APP_ENDING: &str = "clsapp";
pub const LIBRARY_ENDING: &str = "clslib";
pub const COMPILED_ENDING: &str = "clbin";
/// What a package calls its compiled program.
pub const COMPILED_IN_PACKAGE: &str = "program.clbin";

/// The user's store, in the home folder.
pub const STORE_FOLDER: &str = ".cls";
/// In the store.
pub const STORED_LIBRARIES_FOLDER: &str = "clslibs";
/// The environment variable that lists more folders of libraries.
pub const LIBRARY_PATH_VARIABLE: &str = "CLS_LIB_PATH";
