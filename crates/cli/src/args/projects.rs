//! The arguments of the commands that work on projects.

use std::path::PathBuf;

use clap::Args;
use langyard_languages::defaults::{
    APP_ENDING, APP_STEM, COMPILED_ENDING, LIBRARY_ENDING, OUTPUT_FOLDER, TYPE_MAPS_FOLDER,
};

use super::Language;

#[derive(Args)]
pub struct BuildArgs {
    /// The program [default: the manifest's entry]
    pub file: Option<PathBuf>,
    #[arg(short, long, value_name = "OUT", help = format!(
        "The file to write [default: {OUTPUT_FOLDER}/{APP_STEM}.{APP_ENDING}, for a library \
         {OUTPUT_FOLDER}/NAME.{LIBRARY_ENDING}, and for wasm the same as .{COMPILED_ENDING}]"
    ))]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub force: super::Force,
    /// Pack this file or folder, named from the project's root, although git ignores it
    #[arg(long, value_name = "PATH")]
    pub include: Vec<PathBuf>,
    #[command(flatten)]
    pub language: Language,
    /// What the program is built for
    #[arg(long, value_enum, default_value = "interpreter")]
    pub target: super::Runner,
    #[arg(long, help = format!(
        "Also write OUT.mjs, which runs the .{COMPILED_ENDING} in Node or in a browser"
    ))]
    pub loader: bool,
    /// Build it even if `check` finds errors in it
    #[arg(long)]
    pub no_check: bool,
    #[command(flatten)]
    pub parameters: super::Parameters,
}

#[derive(Args)]
pub struct MaptypeArgs {
    /// A file or a folder
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// The folder for the maps
    #[arg(short, long, default_value = TYPE_MAPS_FOLDER, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub force: super::Force,
    #[command(flatten)]
    pub watch: crate::watch::Watch,
    #[command(flatten)]
    pub language: Language,
}

#[derive(Args)]
pub struct RegistryArg {
    /// A folder or an http(s) address [default: the manifest's registry]
    #[arg(long)]
    pub registry: Option<String>,
}

#[derive(Args)]
pub struct AddArgs {
    /// A name, or NAME@RANGE such as dates@^1.2 [default range: that of the latest release]
    #[arg(value_name = "PKG")]
    pub package: String,
    /// Add it to `devDependencies`, which the project's users do not get
    #[arg(long)]
    pub dev: bool,
    #[command(flatten)]
    pub from: RegistryArg,
}

#[derive(Args)]
pub struct RemoveArgs {
    #[arg(value_name = "PKG")]
    pub package: String,
}

#[derive(Args)]
pub struct InstallArgs {
    /// Take the latest versions that the ranges allow, and not those of the lock file
    #[arg(long)]
    pub update: bool,
    /// Discard edits and extra files inside installed packages
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub from: RegistryArg,
}

#[derive(Args)]
pub struct PublishArgs {
    #[command(flatten)]
    pub to: RegistryArg,
    /// Publish this file or folder, named from the project's root, although git ignores it
    #[arg(long, value_name = "PATH")]
    pub include: Vec<PathBuf>,
    /// Publish it even if `check` finds errors in it
    #[arg(long)]
    pub no_check: bool,
    #[command(flatten)]
    pub language: Language,
}

#[derive(Args)]
pub struct Ignored {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}
