//! How a command ends.

use std::io;
use std::process::ExitCode;

use petriplot_analysis::api::Error;
use petriplot_render::report::text::counted;
use petriplot_syntax::source::{LoadError, Severity};

use super::output::{complain, show_diagnostics};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Flawed = 1,
    BadInput = 2,
    Limited = 3,
}

impl Status {
    /// A flaw counts for more than an open question.
    pub fn judged(is_flawed: bool, is_complete: bool) -> Self {
        match (is_flawed, is_complete) {
            (true, _) => Self::Flawed,
            (false, false) => Self::Limited,
            (false, true) => Self::Done,
        }
    }

    pub fn of(error: &LoadError) -> Self {
        let is_limit = error.diagnostics().iter().all(|it| it.severity() == Severity::Limit);
        if is_limit { Self::Limited } else { Self::BadInput }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    File(#[from] LoadError),
    #[error("the run with seed {0} cannot go on")]
    Run(u64, LoadError),
    #[error("{0}")]
    Usage(String),
    /// The work is sound, but more than can be done.
    #[error("{0}")]
    Limit(String),
    #[error("cannot write {0}: {1}")]
    Write(String, io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::File(error) => Self::File(error),
            Error::Limit(cause) => Self::Limit(cause),
            Error::Run { seed, cause } => Self::Run(seed, cause),
            Error::Rows(cause) => {
                Self::Write("the CSV rows".into(), io::Error::new(cause.kind(), cause))
            }
            error => Self::Usage(error.to_string()),
        }
    }
}

pub type Exit = Result<Status, Failure>;

pub fn conclude(exit: Exit) -> ExitCode {
    ExitCode::from(exit.unwrap_or_else(explain) as u8)
}

fn explain(failure: Failure) -> Status {
    match failure {
        Failure::File(error) => {
            let errors = error.diagnostics();
            show_diagnostics(errors);
            if errors.len() > 1 {
                complain(counted(errors.len(), "error"));
            }
            Status::of(&error)
        }
        Failure::Run(_, ref cause) => {
            complain(&failure);
            explain(cause.clone().into())
        }
        // Whoever reads has seen enough.
        Failure::Write(_, cause) if cause.kind() == io::ErrorKind::BrokenPipe => Status::Done,
        failure => {
            complain(&failure);
            if matches!(failure, Failure::Limit(_)) { Status::Limited } else { Status::BadInput }
        }
    }
}
