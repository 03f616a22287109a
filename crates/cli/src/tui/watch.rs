//! Notices when a plot's files are saved.
//!
//! It looks at them by name a few times a second. That sees a file that an editor replaces as well
//! as one that it rewrites, and works on shared drives, which send no events.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

const PAUSE: Duration = Duration::from_millis(120);

/// None while there is no such file.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub struct Watch {
    files: BTreeMap<String, Stamp>,
    is_changing: bool,
    since_look: Duration,
}

fn stamp(name: &str) -> Stamp {
    let about = std::fs::metadata(name).ok().filter(std::fs::Metadata::is_file)?;
    Some((about.modified().ok()?, about.len()))
}

impl Watch {
    pub fn add<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        for name in names {
            self.files.entry(name.into()).or_insert_with(|| stamp(name));
        }
    }

    /// Whether a file has changed and then kept still, so that one save is one reload.
    pub fn has_changed(&mut self, elapsed: Duration) -> bool {
        self.since_look += elapsed;
        if self.since_look < PAUSE {
            return false;
        }
        self.since_look = Duration::ZERO;
        let mut is_changing = false;
        for (name, known) in &mut self.files {
            let found = stamp(name);
            is_changing |= std::mem::replace(known, found) != found;
        }
        std::mem::replace(&mut self.is_changing, is_changing) && !is_changing
    }
}
