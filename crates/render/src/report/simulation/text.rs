//! For a person at a terminal.

use petriplot_analysis::api::SimulateReport;
use petriplot_analysis::simulate::{Histogram, Judged, Judgement, Prospect, Study, Title, Trial};
use petriplot_syntax::plot::Step;
use petriplot_syntax::source::list;

use super::{
    End, actions, by_player, caveats, circumstances, end_names, ends, interval, marks, mean,
    prospect, replay, span, variables,
};
use crate::report::ToText;
use crate::report::columns::{Entry, columns, left, right};
use crate::report::text::{
    BAD, DOUBTFUL, FAINT, GOOD, HEADING, counted, grouped, percent, say, styled,
};

const BAR: usize = 24;
const BINS: Step = 24;
/// Of the actions that never fired, so many are named.
const MOST_NAMED: usize = 8;

impl ToText for SimulateReport {
    fn to_styled_text(&self) -> String {
        text(self, false, self.results()[0].variables.is_some())
    }
}

pub fn text(report: &SimulateReport, with_actions: bool, with_variables: bool) -> String {
    let SimulateReport { study, judged, .. } = report;
    let mut text = format!(
        "{}: {}\n",
        styled(HEADING, &study.plot),
        styled(Default::default(), circumstances(study))
    );
    caveats(study).iter().for_each(|caveat| say!(text, "{}", styled(DOUBTFUL, caveat)));
    let mut parts = match study.only_trial() {
        Some(one) => vec![odds(study, one), times(study, one)],
        None => vec![side_by_side(study), mean_times(study)],
    };
    let with_variables = by_player(study).into_iter().filter(|_| with_variables);
    parts.extend(with_variables.map(|trial| variables::table(study, trial)));
    parts.push(match study.only_trial() {
        _ if !with_actions => never_fired(study),
        Some(one) => firsts(one),
        None => coverage(study),
    });
    for part in parts.into_iter().chain([expectations(study, judged)]).filter(|it| !it.is_empty()) {
        text += &format!("\n{part}");
    }
    text
}

fn odds(study: &Study, trial: &Trial) -> String {
    let row = |end: End| {
        let remark = match end.prospect {
            None => left(interval(end.share)).styled(FAINT),
            Some(Prospect::Impossible) => left("impossible for this player (proved)").styled(BAD),
            Some(open) => {
                let at_most = percent(end.share.interval()[1]);
                left(format!("below {at_most}: {}", prospect(open))).styled(DOUBTFUL)
            }
        };
        vec![
            left(end.title),
            left(bar(end.share.value())),
            right(percent(end.share.value())),
            remark,
        ]
    };
    let heading = vec![left("ending"), left(" ".repeat(BAR)), right("share"), left("95% interval")];
    columns(heading, ends(study, trial).into_iter().filter(End::is_worth_a_line).map(row))
}

fn times(study: &Study, trial: &Trial) -> String {
    let ends = ends(study, trial);
    // Those out of steps all stop at the limit, which would leave the others no room.
    let timed = &ends[..ends.len() - 1];
    let Some(whole) =
        span(timed.iter().map(|end| end.times)).or(span(ends.iter().map(|it| it.times)))
    else {
        return String::new();
    };
    let rows = ends.iter().enumerate().filter_map(|(index, end)| {
        let seed = right(end.seed?).styled(FAINT);
        let shape = if index < timed.len() {
            sparks(&end.times.histogram(whole, BINS))
        } else {
            String::new()
        };
        let marks = [mean(trial, end.times)].into_iter().chain(marks(trial, end.times)).map(right);
        Some([left(end.title)].into_iter().chain(marks).chain([left(shape), seed]).collect())
    });
    let [from, to] = whole.map(|step| trial.moment(step));
    let mut heading =
        vec![left("when"), right("mean"), right("5% by"), right("half by"), right("95% by")];
    heading.extend([left(format!("{from} to {to}")), right("seed")]);
    let hint = styled(FAINT, format!("To see a run: {}", replay(study, trial)));
    format!("{}\n{hint}\n", columns(heading, rows))
}

fn firsts(trial: &Trial) -> String {
    let rows = actions(trial).map(|(title, share, times)| {
        let style = if share.count == 0 { DOUBTFUL } else { Default::default() };
        let start = [left(title.shown()).styled(style), right(percent(share.value()))];
        start.into_iter().chain(marks(trial, times).map(right)).collect()
    });
    let heading = ["of runs", "first: 5% by", "half by", "95% by"].map(right);
    columns([left("action")].into_iter().chain(heading).collect(), rows)
}

/// Players stand side by side. The settings of a sweep are more, and stand one below another.
fn side_by_side(study: &Study) -> String {
    let names = end_names(study);
    let shares = |trial: &Trial| {
        let ends = ends(study, trial);
        let entry = |name: &&str| match ends.iter().find(|end| end.title == *name) {
            Some(end) if end.prospect.is_some() => right(end.summary()).styled(DOUBTFUL),
            Some(end) => right(end.summary()),
            None => right(""),
        };
        let margin = right(format!("±{}", percent(trial.tally.margin()))).styled(FAINT);
        let runs = right(grouped(trial.tally.runs)).styled(FAINT);
        names.iter().map(entry).chain([margin, runs]).collect::<Vec<_>>()
    };
    let names: Vec<_> = names.iter().copied().chain(["95% margin", "runs"]).collect();
    of_each_trial(study, ["ending", "player"], &names, shares)
}

fn mean_times(study: &Study) -> String {
    let of = |trial: &Trial, name: &str| {
        let end = ends(study, trial).into_iter().find(|end| end.title == name);
        end.map(|end| mean(trial, end.times)).unwrap_or_default()
    };
    let mut names = end_names(study);
    names.retain(|name| study.trials.iter().any(|trial| !of(trial, name).is_empty()));
    let times = |trial: &Trial| names.iter().map(|name| right(of(trial, name))).collect();
    if names.is_empty() {
        String::new()
    } else {
        of_each_trial(study, ["mean time"; 2], &names, times)
    }
}

/// A table of some entries for each trial. The first corner is for players, and the second for a sweep.
fn of_each_trial(
    study: &Study,
    corners: [&str; 2],
    names: &[&str],
    entries: impl Fn(&Trial) -> Vec<Entry>,
) -> String {
    let names = || names.iter().copied();
    if study.swept.is_empty() {
        return by_trial(study, corners[0], names(), study.trials.iter().map(entries).collect());
    }
    let rows = by_player(study).into_iter().map(|trial| {
        let values = study.swept.iter().map(|name| right(trial.value(name)));
        [left(&trial.player)].into_iter().chain(values).chain(entries(trial)).collect()
    });
    let heading = study.swept.iter().map(String::as_str).chain(names()).map(right);
    columns([left(corners[1])].into_iter().chain(heading).collect(), rows)
}

/// A row for each name, from a column for each trial.
fn by_trial<'a>(
    study: &Study,
    corner: &str,
    names: impl Iterator<Item = &'a str>,
    entries: Vec<Vec<Entry>>,
) -> String {
    let titles = study.trials.iter().map(|trial| right(study.title(trial)));
    let rows = names.enumerate().map(|(row, name)| {
        [left(name)].into_iter().chain(entries.iter().map(|it| it[row].clone())).collect()
    });
    columns([left(corner)].into_iter().chain(titles).collect(), rows)
}

fn coverage(study: &Study) -> String {
    let names = study.actions(Title::shown);
    let column = |trial| {
        let shares: std::collections::HashMap<_, _> = actions(trial)
            .map(|(title, share, _)| (title.shown(), percent(share.value())))
            .collect();
        names.iter().map(|name| shares.get(name).map(right).unwrap_or_default()).collect()
    };
    by_trial(study, "action", names.iter().copied(), study.trials.iter().map(column).collect())
}

fn never_fired(study: &Study) -> String {
    let fired = study.trials.iter().flat_map(actions).filter(|(_, share, _)| share.count > 0);
    let fired: std::collections::HashSet<_> = fired.map(|(title, ..)| title.shown()).collect();
    let mut idle = study.actions(Title::shown);
    idle.retain(|name| !fired.contains(name));
    let named = match idle.len() {
        0 => return String::new(),
        1..=MOST_NAMED => list(idle, "and"),
        count => format!("{}, which --actions lists", counted(count, "action")),
    };
    let is_cut = study.trials.iter().any(|trial| trial.tally.cut_off() > 0);
    let reach = if is_cut { ", as far as they went" } else { "" };
    format!("{}\n", styled(DOUBTFUL, format!("In no run{reach}: {named}.")))
}

fn expectations(study: &Study, judged: &[Judged]) -> String {
    let row = |judged: &Judged| {
        let verdict = match judged.judgement {
            Judgement::Met => left("met").styled(GOOD),
            Judgement::TooClose => left("too close to call; use more runs").styled(DOUBTFUL),
            Judgement::CutOff => left("unknown: runs were cut off").styled(DOUBTFUL),
            Judgement::Missed => left("MISSED").styled(BAD),
        };
        let (text, title) = (left(&judged.text), left(study.title(&study.trials[judged.trial])));
        let share = right(percent(judged.share.value()));
        vec![text, title, share, left(interval(judged.share)).styled(FAINT), verdict]
    };
    let heading = vec![left("expected"), left("of"), right("share"), left("95% interval")];
    if judged.is_empty() { String::new() } else { columns(heading, judged.iter().map(row)) }
}

fn bar(share: f64) -> String {
    let eighths = (share * (BAR * 8) as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn sparks(Histogram { counts, .. }: &Histogram) -> String {
    let most = counts.iter().copied().max().unwrap_or(0).max(1);
    let heights = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    counts.iter().map(|count| heights[(count * 8).div_ceil(most) as usize]).collect()
}
