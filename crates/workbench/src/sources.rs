//! A story as the page holds it: the text of each file, by its path from the top of the project.

use std::collections::BTreeMap;

use petriplot_engine::{LoadError, Loader, MemoryFiles, Plot};
use serde::{Deserialize, Serialize};

pub type Texts = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    pub main: String,
    pub files: Texts,
}

impl Sources {
    pub fn load(&self) -> Result<Plot, LoadError> {
        self.load_with(Loader::new())
    }

    pub fn load_with(&self, loader: Loader) -> Result<Plot, LoadError> {
        loader.files(in_memory(&self.files)).load(&self.main)
    }
}

/// Each gets a byte order mark, so that an XML declaration has no say in text that is decoded.
pub fn in_memory(texts: &Texts) -> MemoryFiles {
    texts.iter().map(|(path, text)| (path, format!("\u{feff}{text}"))).collect()
}
