//! Puts into words all that changes a number.

use petriplot_engine::net::{Named, Net};

use super::{Reason, how_often};
use crate::check::explain::{Amount, Ledger};
use crate::wording::conditions::in_full;

/// So many entries of each sort are listed.
const MOST_ENTRIES: usize = 5;

/// If it `is_conditional`, its counts of firings hold only where the sentence before does.
pub fn ledger(
    net: &Net,
    Ledger { measure, initial, entries }: &Ledger,
    is_conditional: bool,
) -> Reason {
    let variable = net.variables.iter().find(|it| Some(&it.cell) == measure.as_variable());
    let list = |sign: i64| {
        let entries = entries.iter().filter(|it| it.amount.change().signum() == sign);
        let each = entries.map(|entry| {
            let (title, from) =
                (net.rules[entry.action].title(), if sign > 0 { "from" } else { "to" });
            let times =
                entry.times.map(|it| format!(" ({} at most)", how_often(it))).unwrap_or_default();
            match entry.amount {
                _ if entry.times == Some(0) => format!("nothing {from} `{title}`"),
                Amount::By(by) => format!("{} {from} `{title}`{times}", by.unsigned_abs()),
                Amount::UpTo(by) => format!("up to {} {from} `{title}`{times}", by.unsigned_abs()),
                Amount::To(value) => format!("to {value} by `{title}`"),
                Amount::Computed => format!("by `{title}`"),
            }
        });
        let mut parts: Vec<_> = each.collect();
        if parts.len() > MOST_ENTRIES {
            let rest = format!("more through {} other actions", parts.len() - MOST_ENTRIES + 1);
            parts.splice(MOST_ENTRIES - 1.., [rest]);
        }
        (!parts.is_empty()).then(|| in_full(parts, "and"))
    };
    let [gains, losses, sets] = [1, -1, 0].map(list);
    // One of a sum's variables may stop at its limit, and so lose less than is written.
    let is_all = variable.is_some() && sets.is_none();
    let is_counted = is_conditional && entries.iter().any(|it| it.times.is_some());
    let gains = match (gains, is_all) {
        (Some(gains), _) => {
            let (by_then, only) =
                (if is_counted { "by then " } else { "" }, if is_all { "only " } else { "" });
            Some(format!("{by_then}gains {only}{gains}"))
        }
        (None, _) => is_all.then(|| "never gains".into()),
    };
    let first = [initial.map(|it| format!("starts at {it}")), gains];
    let rest = [losses.map(|it| format!("loses {it}")), sets.map(|it| format!("is set {it}"))];
    let each = [first, rest].map(|it| Vec::from_iter(it.into_iter().flatten()).join(", and "));
    let each = Vec::from_iter(each.into_iter().filter(|it| !it.is_empty()));
    let text = format!("`{}` {}.", net.spell(measure), each.join(". It "));
    (text, variable.map(|it| it.origin.span).unwrap_or_default())
}
