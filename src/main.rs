//! The `petriplot` program.

fn main() -> std::process::ExitCode {
    petriplot_cli::main(&petriplot_cli::Assets {
        starter: include_str!("../plots/starter.plot"),
        schema: include_str!("../schemas/plot.xsd"),
    })
}
