//! `langyard`, with CLS as its language.

fn main() -> std::process::ExitCode {
    langyard_cli::toolchain("clx", langyard_languages::defaults::LANGUAGE)
}
