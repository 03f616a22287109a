//! What a Use Case Map is loaded with.

use std::str::FromStr;

use super::FileId;

/// Which marker moves on when an event of a Use Case Map is called and several wait for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Markers {
    /// The one that comes first in the file.
    #[default]
    First,
    /// The one that comes last.
    Last,
    /// One picked by the story's luck.
    Random,
    /// All of them.
    All,
}

impl Markers {
    #[doc(hidden)]
    pub const NAMES: [&str; 4] = ["first", "last", "random", "all"];

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl FromStr for Markers {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::First, Self::Last, Self::Random, Self::All].into_iter();
        all.find(|it| it.name() == name).ok_or("expected `first`, `last`, `random` or `all`")
    }
}

/// How a Use Case Map is to be read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapOptions {
    pub scripts: Option<FileId>,
    pub scenario: Option<String>,
    pub markers: Markers,
}
