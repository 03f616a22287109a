//! Where a play can still go. It is worked out in a worker of its own, which makes the moves again.

use std::time::Duration;

use petriplot_analysis::api::Error;
use petriplot_analysis::api::names::find;
use petriplot_analysis::debugger::{Loss, Lost, Outlook, Prospect};
use petriplot_analysis::host::Context;
use petriplot_engine::net::Named;
use petriplot_render::report::play::{hint, percent};
use serde_json::{Value, json};

use super::Play;

/// For each search, as in the terminal.
const PATIENCE: Duration = Duration::from_secs(3);
const MEMORY: usize = 256 << 20;

impl Play {
    pub fn outlook(
        mut self,
        player: &str,
        aim: Option<String>,
        context: &Context,
        tell: &dyn Fn(Value),
    ) -> Result<Value, Error> {
        let context = &context.clone().time_limit(Duration::MAX).memory_limit(MEMORY);
        self.work(context);
        let (session, net) = (&self.session, self.session.net());
        let mut outlook = Outlook::new(net, find(&net.players, "player", player)?);
        let aim = aim.and_then(|name| net.endings.find(&name));
        let shown = |outlook: &Outlook, losses: &[Loss], is_searching| {
            let endings = net.endings.entries().zip(&outlook.endings).map(|((id, ending), it)| {
                let prospect = match it.prospect {
                    Prospect::Pending => "pending",
                    Prospect::Unknown => "unknown",
                    Prospect::Attainable(_) => "attainable",
                    Prospect::Lost => "lost",
                };
                let loss = losses.iter().find(|it| it.of == Lost::Ending(id)).map(|it| {
                    let step = (it.step - 1).max(0);
                    json!({"step": step, "time": net.moment(step), "isExact": it.is_exact})
                });
                let (name, odds) = (ending.name(), it.odds.map(percent));
                json!({"name": name, "prospect": prospect, "odds": odds, "loss": loss})
            });
            let hint = aim.map(|aim| hint(session, outlook, aim, is_searching, false));
            json!({"endings": Vec::from_iter(endings), "hint": hint})
        };
        let mut losses = Vec::new();
        outlook.survey(session, aim).run(context, PATIENCE, &mut |finding| {
            losses.extend(outlook.take_in(finding));
            tell(shown(&outlook, &losses, true));
        });
        Ok(shown(&outlook, &losses, false))
    }
}
