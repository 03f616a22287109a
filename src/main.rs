//! The `petriplot` program.

fn main() -> std::process::ExitCode {
    petriplot::main()
}
