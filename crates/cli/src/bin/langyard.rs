fn main() -> std::process::ExitCode {
    langyard_cli::langyard()
}
