//! `petriplot lsp`: the language server's transport, and the thread for its slow work.

use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use clap::Args;
use crossbeam_channel::{Sender, after, never, select, unbounded};
use lsp_server::Connection;
use petriplot_analysis::host::{Cancel, Context, System};
use petriplot_engine::Disk;
use petriplot_lsp::{Job, Report, Server};

use super::exit::{Exit, Failure, Status};

/// The slow work starts when no key has come for so long.
const PAUSE: Duration = Duration::from_millis(300);

/// Run the language server for an editor, on standard input and output
#[derive(Args)]
#[command(after_help = "Example:
  petriplot lsp

An editor runs this for you. docs/editors.md has the lines for Neovim.")]
pub struct Lsp {
    /// Changes nothing. Many editors pass it to every server
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self, schema: &str) -> Exit {
        let (Connection { sender, receiver }, threads) = Connection::stdio();
        let (mut server, (reporter, reports)) = (Server::new(Disk, schema), unbounded());
        let (mut wanted, mut cancel, mut pause) = (None, Cancel::new(), never());
        while server.exit().is_none() {
            select! {
                recv(receiver) -> message => match message {
                    Ok(message) => server.handle(message),
                    Err(_) => break,
                },
                recv(reports) -> report => report.into_iter().for_each(|it| server.receive(it)),
                recv(pause) -> _ => server.job().into_iter().for_each(|job| start(job, &cancel, &reporter)),
            }
            // Keys that came in the meantime are loaded together.
            receiver.try_iter().for_each(|message| server.handle(message));
            reports.try_iter().for_each(|report| server.receive(report));
            if server.wanted() != wanted {
                cancel.cancel();
            }
            if server.flush().into_iter().any(|message| sender.send(message).is_err()) {
                break;
            }
            if server.wanted() != wanted || cancel.is_cancelled() {
                std::mem::take(&mut cancel).cancel();
                (wanted, pause) = (server.wanted(), after(PAUSE));
            }
        }
        cancel.cancel();
        drop((sender, receiver));
        threads
            .join()
            .map_err(|cause| Failure::Usage(format!("cannot talk with the editor: {cause}")))?;
        Ok(if server.exit() == Some(false) { Status::Flawed } else { Status::Done })
    }
}

fn start(job: Job, cancel: &Cancel, reporter: &Sender<Report>) {
    // The other cores are the editor's.
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let host = System::with_threads(NonZeroUsize::new(cores / 2).unwrap_or(NonZeroUsize::MIN));
    let (context, reporter) = (Context::new(host).cancelled_by(cancel), reporter.clone());
    let work = move || job.run(&context, |report| _ = reporter.send(report));
    // Without a thread there are no verdicts, and all else still works.
    _ = thread::Builder::new().stack_size(crate::STACK_BYTES).spawn(work);
}
