//! `petriplot merge`.

use std::path::PathBuf;

use clap::Args;

use super::exit::Ending;
use super::study::Showing;
use crate::simulate::merge;
use crate::source::Sources;

/// Put the shards of a simulation together, into the very result of one big run
#[derive(Args)]
#[command(after_help = "Example:
  petriplot simulate pub.xml --seed 7 --runs 10000000 --shard 1/2 > 1.json
  petriplot simulate pub.xml --seed 7 --runs 10000000 --shard 2/2 > 2.json
  petriplot merge 1.json 2.json --report pub.html")]
pub struct Merge {
    /// What `simulate --shard` printed, each shard once and in any order
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    showing: Showing,
}

impl Merge {
    pub fn run(self) -> Ending {
        let mut sources = Sources::default();
        let files: Vec<_> =
            self.shards.iter().map(|it| sources.read(it)).collect::<Result<_, _>>()?;
        let study = merge(&sources, files[0], &files[1..])?;
        self.showing.foresee(&study, &sources)?;
        self.showing.show(&study, None, &sources, false)
    }
}
