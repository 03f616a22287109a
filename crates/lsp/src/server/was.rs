//! The offer to leave a `was`. It is made once the editor has applied the rename, since the user may
//! still call that off.

use std::collections::HashMap;

use lsp_server::{RequestId, Response};
use serde_json::json;

use super::Server;
use crate::features::rename::{Renamed, leave_was};
use crate::settings::LeaveWas;

const YES: &str = "Keep saves working";
const NO: &str = "There are no saves yet";

#[derive(Default)]
pub struct WasOffers {
    /// The last rename, until it has been applied.
    pub awaited: Option<Renamed>,
    asked: HashMap<RequestId, Renamed>,
}

impl Server {
    pub(super) fn offer_was(&mut self) {
        let is_applied = |Renamed { path, symbol, .. }: &mut Renamed| {
            let document = self.workspace.document(path);
            document
                .is_some_and(|it| it.mentions().declaration(symbol.kind, &symbol.name).is_some())
        };
        let Some(renamed) = self.was_offers.awaited.take_if(is_applied) else { return };
        match self.settings.leave_was {
            LeaveWas::Never => {}
            LeaveWas::Always => self.add_was(&renamed),
            LeaveWas::Ask => {
                let Renamed { symbol, old, .. } = &renamed;
                let message = format!(
                    "Saved games know the {} \"{}\" as \"{old}\". Leave a \"was\" on it, so that they still load?",
                    symbol.kind, symbol.name
                );
                let params = json!({"type": 3, "message": message, "actions": [{"title": YES}, {"title": NO}]});
                let id = self.request("window/showMessageRequest", params);
                self.was_offers.asked.insert(id, renamed);
            }
        }
    }

    pub(super) fn hear_about_was(&mut self, Response { id, response_result }: Response) {
        if let Some(renamed) = self.was_offers.asked.remove(&id)
            && response_result.is_ok_and(|answer| answer["title"] == YES)
        {
            self.add_was(&renamed);
        }
    }

    fn add_was(&mut self, renamed: &Renamed) {
        if let Some(document) = self.workspace.document(&renamed.path) {
            let edit = leave_was(&self.workspace.project(&document), renamed);
            self.request("workspace/applyEdit", json!({"label": "Leave a was", "edit": edit}));
        }
    }
}
