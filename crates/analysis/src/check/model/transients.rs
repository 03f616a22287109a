//! The rules that cannot fire for ever, since each firing uses up something that nothing renews.

use petriplot_engine::net::Cell;
use petriplot_syntax::plot::Interval;

use super::{Claim, Flow, Model};

impl Model<'_> {
    /// By rule, whether every play from any state fires it only so often. With `is_idle`, that is
    /// said of the plays with no will on.
    pub fn transients(&self, is_idle: bool) -> Vec<bool> {
        let with_no_will = |leaf: &Claim| match leaf {
            Claim::Will(_, is_on) if is_idle => Claim::surely(!is_on),
            _ => Claim::surely(true),
        };
        let is_never = |claim: Claim| matches!(claim, Claim::Any(it) if it.is_empty());
        let each = self.net.rules.iter().zip(&self.rules);
        let mut is_transient: Vec<_> = each
            .map(|(rule, it)| rule.times.is_some() || is_never(it.ready.replace(&with_no_will)))
            .collect();
        loop {
            let is_final = |cell: Cell, way: i64| {
                self.movers.going(cell, Interval::just(-way)).all(|it| is_transient[it.index()])
            };
            let more =
                self.rules().filter(|(id, _)| !is_transient[id.index()]).filter(|(_, it)| {
                    let changes = &it.changes;
                    let taken = Flow::balance(&changes.flows).into_iter().filter(|it| it.1 < 0);
                    let set = changes.sets.iter().filter(|it| it.gate == 0 && !it.by.contains(0));
                    let mut sure = taken.chain(set.map(|it| (it.cell, it.by.low)));
                    let drains = |way: &Flow| {
                        way.from != way.to && way.from.is_some_and(|it| is_final(it, -1))
                    };
                    sure.any(|(cell, by)| is_final(cell, by.signum()))
                        || changes.picks.iter().any(|(_, ways)| ways.iter().all(drains))
                });
            let more: Vec<_> = more.map(|it| it.0).collect();
            if more.is_empty() {
                return is_transient;
            }
            more.into_iter().for_each(|it| is_transient[it.index()] = true);
        }
    }
}
