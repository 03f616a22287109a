//! The report of `petriplot simulate`.

use serde_json::{Map, Value, json};

use super::text::{DOUBTFUL, FAINT, HEADING, counted, padded, say, styled, widest};
use crate::net::{Named, Net};
use crate::simulate::{Experiment, Tally, wilson};
use crate::source::list;

const BAR: usize = 30;

pub fn json(net: &Net, experiment: Experiment, tally: &Tally) -> Value {
    let share = |count: u64| json!({"count": count, "interval": wilson(count, tally.runs)});
    let endings =
        net.endings.names().zip(&tally.endings).map(|(name, &count)| (name.into(), share(count)));
    let actions = net
        .rules
        .names()
        .zip(&tally.actions)
        .map(|(name, runs)| (name.into(), json!({"runs": runs})));
    json!({
        "runs": tally.runs,
        "seed": experiment.seed,
        "player": net.players[experiment.player].name(),
        "endings": endings.collect::<Map<_, _>>(),
        "unfinished": share(tally.unfinished()),
        "actions": actions.collect::<Map<_, _>>(),
    })
}

pub fn text(net: &Net, experiment: Experiment, tally: &Tally) -> String {
    let (runs, player) = (counted(tally.runs, "run"), net.players[experiment.player].name());
    let mut text = format!(
        "{}: {runs}, player {player}, seed {}\n\n",
        styled(HEADING, &net.name),
        experiment.seed
    );
    let unfinished = Some(("(unfinished)", tally.unfinished())).filter(|&(_, count)| count > 0);
    let rows: Vec<_> =
        net.endings.names().zip(tally.endings.iter().copied()).chain(unfinished).collect();
    let width = widest(rows.iter().map(|&(name, _)| name));
    for (name, count) in rows {
        let share = count as f64 / tally.runs as f64;
        let [low, high] = wilson(count, tally.runs).map(|bound| bound * 100.0);
        let interval = styled(FAINT, format!("{low:.2} to {high:.2}"));
        say!(
            text,
            "  {}  {} {:6.2}%  {interval}",
            padded(name, width),
            padded(&bar(share), BAR),
            share * 100.0
        );
    }
    say!(text, "\n{}", styled(FAINT, "Each range is a 95% interval."));
    let idle: Vec<_> = net
        .rules
        .names()
        .zip(&tally.actions)
        .filter(|&(_, &runs)| runs == 0)
        .map(|it| it.0)
        .collect();
    if !idle.is_empty() {
        say!(text, "{}", styled(DOUBTFUL, format!("In no run: {}.", list(idle, "and"))));
    }
    text
}

fn bar(share: f64) -> String {
    let eighths = (share * (BAR * 8) as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
