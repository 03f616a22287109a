//! `petriplot completions` and `petriplot man`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::Roff;

use super::Command;
use super::exit::{Exit, Failure, Status};
use super::output::print;

/// Print the script that completes commands and options in a shell
#[derive(Args)]
#[command(
    after_help = "Example:\n  petriplot completions bash > ~/.local/share/bash-completion/completions/petriplot"
)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Exit {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Command::command(), "petriplot", &mut script);
        print(&String::from_utf8_lossy(&script)).map(|()| Status::Done)
    }
}

/// Print the man page, which has every command
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot man > ~/.local/share/man/man1/petriplot.1")]
pub struct ManPage;

impl ManPage {
    pub fn run(self) -> Exit {
        let page = page().map_err(|cause| Failure::Write("the man page".into(), cause))?;
        print(&page).map(|()| Status::Done)
    }
}

fn page() -> std::io::Result<String> {
    let (mut program, mut page) = (Command::command().disable_help_subcommand(true), Vec::new());
    program.build();
    let head = Man::new(program.clone());
    head.render_title(&mut page)?;
    head.render_name_section(&mut page)?;
    head.render_synopsis_section(&mut page)?;
    head.render_extra_section(&mut page)?;
    for command in program.get_subcommands() {
        let (title, man) = (format!("petriplot {}", command.get_name()), Man::new(command.clone()));
        let mut part = Vec::new();
        man.render_description_section(&mut part)?;
        man.render_synopsis_section(&mut part)?;
        man.render_options_section(&mut part)?;
        man.render_extra_section(&mut part)?;
        Roff::new().control("SH", [title.as_str()]).to_writer(&mut page)?;
        // What would be the sections of a page of its own.
        page.extend(String::from_utf8_lossy(&part).replace("\n.SH ", "\n.SS ").bytes());
    }
    let page = String::from_utf8_lossy(&page);
    Ok(page.replace(".SH EXTRA", ".SH EXAMPLE").replace(".SS EXTRA", ".PP"))
}

#[test]
fn every_command_has_an_example_and_every_option_a_description() {
    let program = Command::command();
    program.clone().debug_assert();
    for command in program.get_subcommands() {
        let (name, after) = (command.get_name(), command.get_after_help().map(ToString::to_string));
        assert!(after.is_some_and(|it| it.contains(&format!("petriplot {name}"))), "{name}");
        assert!(command.get_arguments().all(|it| it.get_help().is_some()), "{name}");
        assert!(page().unwrap().contains(&format!(".SH \"petriplot {name}\"")), "{name}");
    }
}
