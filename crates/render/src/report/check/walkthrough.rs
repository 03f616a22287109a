//! A walkthrough for a person: the player's moves and what they depend on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use petriplot_analysis::check::{Beat, Causes, Firing, Luck, Walkthrough};
use petriplot_engine::net::{Named, Net, Origin, Test};
use petriplot_engine::step::Taken;
use petriplot_syntax::plot::Step;
use petriplot_syntax::source::printable;

use crate::report::text::{FAINT, WILL, counted, grouped, padded, say, styled};

/// Beside other verdicts, a walkthrough shows only so many lines at each end.
const LINES_AT_EACH_END: usize = 15;

/// Fewer firings, or lines, than this take no more room than saying that they are left out.
const LEAST_FOLDED: usize = 3;

/// The most lines that are looked for again straight after themselves.
const LONGEST_REPEAT: usize = 12;

/// So many of the actions that are left out are named.
const NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// As the next, without the middle of a long one.
    Brief,
    AllThatMatters,
    Everything,
}

/// For a play that comes to the tests of `goal`, or else to its last step.
pub fn walkthrough(net: &Net, way: &Walkthrough, goal: Option<&[Test]>, detail: Detail) -> String {
    let shown = way.beats.iter().flat_map(|beat| net.setting.shown_steps(beat.step, &beat.fired));
    let mut firings: Vec<_> = Causes::of(net, way, goal).firings.into_iter().zip(shown).collect();
    firings.retain(|it| !net.rules[it.0.rule].is_hidden);
    let folds = detail != Detail::Everything
        && firings.iter().filter(|it| !it.0.matters).count() >= LEAST_FOLDED;
    let routine = firings.extract_if(.., |it| folds && !it.0.matters).map(|it| it.0);
    let routine: Vec<_> = routine.collect();
    let said = way.beats.iter().flat_map(|beat| {
        let later = &firings[firings.partition_point(|it| it.0.step < beat.step)..];
        let own = &later[..later.partition_point(|it| it.0.step == beat.step)];
        let (within, after) = own.split_at(own.partition_point(|it| it.1 == beat.step));
        [(beat.step, what(net, beat, within)), (beat.step + 1, what(net, &Beat::default(), after))]
    });
    let said: Vec<_> = said.filter(|it| !it.1.is_empty()).collect();
    let mut lines = lines(net, &said, when(net, way.steps()).len(), detail != Detail::Everything);
    let middle = LINES_AT_EACH_END..lines.len().saturating_sub(LINES_AT_EACH_END);
    if detail == Detail::Brief && middle.len() > LINES_AT_EACH_END {
        let gap = format!("… {} more, which --only shows", grouped(middle.len()));
        lines.splice(middle, [styled(FAINT, gap)]);
    }
    let mut text = opening(net, &way.script.opening);
    lines.iter().chain(&meanwhile(net, &routine)).for_each(|line| say!(text, "  {line}"));
    text
}

/// Turns are numbered.
pub fn when(net: &Net, step: Step) -> String {
    if net.turns { format!("{}.", step + 1) } else { net.clock.time(step) }
}

fn opening(net: &Net, luck: &[Taken]) -> String {
    let takes = luck.iter().map(|&Taken { rule, kind, count, .. }| {
        let count = if count == 1 { String::new() } else { format!("{count} × ") };
        format!("`{}` takes {count}`{}`", net.rules[rule].title(), net.kinds[kind])
    });
    match takes.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => none,
        takes => format!("  {} {}\n", styled(FAINT, "at the start, by luck:"), printable(&takes)),
    }
}

fn what(net: &Net, beat: &Beat, firings: &[(Firing, Step)]) -> String {
    let wills = beat.wills.iter().map(|&will| match &net.wills[will].origin {
        Origin { label: Some(label), .. } => format!("will “{label}”"),
        Origin { name, .. } => format!("will {name}"),
    });
    let answers =
        beat.answers.iter().map(|&(_, rule)| format!("answer {}", net.rules[rule].title()));
    let choices = wills.chain(answers).collect::<Vec<_>>().join(", ");
    let words = |Firing { rule, luck, .. }: &Firing| {
        let title = printable(net.rules[*rule].title());
        match luck {
            Some(Luck::Fires) => format!("{title} {}", styled(FAINT, "(by luck)")),
            Some(Luck::Timing) => format!("{title} {}", styled(FAINT, "(timed by luck)")),
            None => title.into(),
        }
    };
    let (chosen, others): (Vec<_>, Vec<_>) =
        firings.iter().map(|it| &it.0).partition(|it| it.is_chosen);
    let [chosen, others] =
        [chosen, others].map(|it| Vec::from_iter(it.into_iter().map(words)).join(", "));
    let mut text = if choices.is_empty() { choices } else { styled(WILL, choices) };
    for (joint, part) in [(" → ", chosen), ("; ", others)].into_iter().filter(|it| !it.1.is_empty())
    {
        text += &format!("{}{part}", if text.is_empty() { "" } else { joint });
    }
    text
}

/// Each with its time. If it `folds`, lines that come again straight away are counted.
fn lines(net: &Net, mut said: &[(Step, String)], width: usize, folds: bool) -> Vec<String> {
    let mut lines = Vec::new();
    while !said.is_empty() {
        let repeats = |length: usize| {
            let same = said[length..].iter().zip(said).take_while(|(later, it)| later.1 == it.1);
            (length, same.count() / length)
        };
        let lengths = (1..=LONGEST_REPEAT.min(said.len() / 2)).filter(|_| folds).map(repeats);
        let worthwhile =
            lengths.filter(|(length, again)| length * again >= LEAST_FOLDED && *again > 1);
        let (length, again) =
            worthwhile.min_by_key(|(length, again)| Reverse(length * again)).unwrap_or((1, 0));
        for (step, what) in &said[..length] {
            lines.push(format!("{}  {what}", styled(FAINT, padded(&when(net, *step), width))));
        }
        let (folded, rest) = said.split_at(length * (again + 1));
        if let [_, .., (last, _)] = folded
            && again > 0
        {
            let those = if length == 1 { "that".into() } else { format!("those {length} lines") };
            let line =
                format!("… {those} {} more times, until {}", grouped(again), net.moment(*last));
            lines.push(styled(FAINT, line));
        }
        said = rest;
    }
    lines
}

fn meanwhile(net: &Net, routine: &[Firing]) -> Option<String> {
    let mut counts = BTreeMap::new();
    routine.iter().for_each(|it| *counts.entry(it.rule).or_insert(0_usize) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|it| Reverse(it.1));
    let named =
        counts.iter().take(NAMED).map(|&(rule, count)| match (net.rules[rule].title(), count) {
            (title, 1) => title.into(),
            (title, count) => format!("{title} × {}", grouped(count)),
        });
    let mut parts = named.collect::<Vec<String>>().join(", ");
    let rest: usize = counts.iter().skip(NAMED).map(|it| it.1).sum();
    if rest > 0 {
        parts += &format!(" and {}", counted(rest, "more firing"));
    }
    (!routine.is_empty()).then(|| styled(FAINT, format!("Meanwhile: {parts}, which --full shows")))
}
