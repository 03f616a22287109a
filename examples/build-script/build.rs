//! Checks the game's plots, and fails the build if one has a flaw.

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use petriplot::Plot;
use petriplot::analysis::{CheckOptions, Context, System, ToText, check};

const PLOTS: &[&str] = &["plots/harbour.xml"];

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in PLOTS {
        if let Err(error) = check_plot(path) {
            eprintln!("{error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn check_plot(path: &str) -> Result<(), Box<dyn Error>> {
    let plot = Plot::load(path)?;
    // Its episodes are among these. A script that has failed is run again in any case.
    for file in plot.paths() {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    for warning in plot.warnings() {
        warning.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
    }

    let context = Context::new(System::new()).time_limit(Duration::from_secs(20));
    let report = check(&plot, &CheckOptions::default(), &context)?;
    if report.is_flawed() {
        return Err(report.to_text().into());
    }
    if !report.is_complete() {
        println!("cargo::warning={path} is not proved sound; run `petriplot check` on it");
    }
    Ok(())
}
