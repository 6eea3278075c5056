//! `clx run`, and nothing else.

fn main() -> std::process::ExitCode {
    langyard_cli::runner("clxr", langyard_languages::defaults::LANGUAGE)
}
