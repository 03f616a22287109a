//! `petriplot schema`.

use clap::Args;

use super::exit::{Exit, Status};
use super::output::print;

/// Print the XML schema, with which an editor completes a plot and explains it on hover
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot schema > plot.xsd")]
pub struct Schema {}

impl Schema {
    pub fn run(self, schema: &str) -> Exit {
        print(schema).map(|()| Status::Done)
    }
}
