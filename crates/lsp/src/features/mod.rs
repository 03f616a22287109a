//! The answer to each request, a file for each.

pub mod completion;
pub mod edits;
pub mod fixes;
pub mod formatting;
pub mod hover;
pub mod margin;
pub mod navigation;
pub mod outline;
pub mod rename;
pub mod tokens;

use crate::document::Document;
use crate::help::Help;
use crate::project::Project;
use crate::stories::Stories;
use crate::workspace::Workspace;

/// The file that a request is about, and all that is known around it.
pub struct Asked<'a> {
    pub document: &'a Document,
    pub project: &'a Project,
    pub workspace: &'a Workspace,
    pub stories: &'a Stories,
    pub help: &'a Help,
}
