//! The `petriplot` program: a file for each command.

#![allow(clippy::disallowed_methods, reason = "here are the files, the clock and the threads")]

mod analyze;
mod arguments;
mod audit;
mod check;
mod compare;
mod convert;
mod destination;
mod difficulty;
mod direct;
mod draw;
mod exit;
mod export;
mod flatten;
mod fmt;
mod import;
mod legal;
mod limits;
mod lsp;
mod managers;
mod manual;
mod merge;
mod new;
mod odds;
mod output;
mod play;
mod progress;
mod run;
mod saving;
mod schema;
mod seal;
mod serve;
mod signals;
mod simulate;
mod states;
mod study;
mod test;
mod traces;
mod translate;
mod tui;
mod voice;
mod watchdog;

use std::process::ExitCode;
use std::thread;

use clap::Parser;

/// Write, play, simulate and prove game stories that run in time and in parallel.
#[derive(Parser)]
#[command(name = "petriplot", version, after_help = EXAMPLE, max_term_width = 100)]
enum Command {
    New(new::New),
    Play(play::Play),
    Run(run::Run),
    Test(test::Test),
    #[command(mut_arg("stand_in", arguments::draft_by_default))]
    Simulate(simulate::Simulate),
    #[command(mut_arg("stand_in", arguments::draft_by_default))]
    Compare(compare::Compare),
    Merge(merge::Merge),
    #[command(mut_arg("stand_in", arguments::draft_by_default))]
    Odds(odds::Odds),
    #[command(mut_arg("stand_in", arguments::draft_by_default))]
    Difficulty(difficulty::Difficulty),
    Check(check::Check),
    Analyze(analyze::Analyze),
    Legal(legal::Legal),
    Audit(audit::Audit),
    #[command(mut_arg("stand_in", arguments::draft_by_default))]
    Direct(direct::Direct),
    Draw(draw::Draw),
    States(states::States),
    Import(import::Import),
    Convert(convert::Convert),
    Translate(translate::Translate),
    Voice(voice::Voice),
    Serve(serve::Serve),
    Export(export::Export),
    Flatten(flatten::Flatten),
    Fmt(fmt::Fmt),
    Lsp(lsp::Lsp),
    Schema(schema::Schema),
    Completions(manual::Completions),
    Man(manual::ManPage),
}

const EXAMPLE: &str = "Example:
  petriplot new story.plot && petriplot play story.plot

Exit status: 0 done, 1 a flaw was found, 2 bad input, 3 a limit left a question open.";

/// Files that are built into the program. They lie outside this crate, so it is handed them.
pub struct Assets {
    /// What `new` writes.
    pub starter: &'static str,
    /// What `schema` prints, and where `lsp` has its help from.
    pub schema: &'static str,
}

/// For each thread that loads plots. It is what Linux and macOS give the main thread.
const STACK_BYTES: usize = 8 << 20;

/// Runs the command line.
pub fn main(assets: &Assets) -> ExitCode {
    if !cfg!(windows) {
        return run(assets);
    }
    // Windows gives the main thread 1 MiB, which a deeply nested plot can overflow.
    thread::scope(|scope| {
        let roomy = thread::Builder::new().stack_size(STACK_BYTES);
        let running = roomy.spawn_scoped(scope, || run(assets)).expect("a thread can start");
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn run(assets: &Assets) -> ExitCode {
    // The shells of Windows leave it to the program to expand `*.plot`.
    exit::conclude(match Command::parse_from(wild::args_os()) {
        Command::New(command) => command.run(assets.starter),
        Command::Play(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::Simulate(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Merge(command) => command.run(),
        Command::Odds(command) => command.run(),
        Command::Difficulty(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Analyze(command) => command.run(),
        Command::Legal(command) => command.run(),
        Command::Audit(command) => command.run(),
        Command::Direct(command) => command.run(),
        Command::Draw(command) => command.run(),
        Command::States(command) => command.run(),
        Command::Import(command) => command.run(),
        Command::Convert(command) => command.run(),
        Command::Translate(command) => command.run(),
        Command::Voice(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Flatten(command) => command.run(),
        Command::Fmt(command) => command.run(),
        Command::Lsp(command) => command.run(assets.schema),
        Command::Schema(command) => command.run(assets.schema),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    })
}
