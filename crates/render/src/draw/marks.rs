//! What `simulate` and `check` found, to be shown on the nodes.

use foldhash::HashMap;
use petriplot_analysis::check::{Answer, Findings, Question};
use petriplot_analysis::simulate::Tally;
use petriplot_engine::net::{Named, Net};

use super::{Line, Node, Tone};

/// By name.
#[derive(Default)]
pub struct Marks {
    pub(super) rules: HashMap<String, NodeMark>,
    pub(super) endings: HashMap<String, NodeMark>,
    pub(super) caption: Vec<Line>,
}

#[derive(Default)]
pub(super) struct NodeMark {
    pub share: Option<f64>,
    pub verdict: Option<Line>,
}

impl Marks {
    pub(super) fn of(&self, is_ending: bool, name: &str) -> Option<&NodeMark> {
        if is_ending { &self.endings } else { &self.rules }.get(name)
    }

    /// An action in a list.
    pub(super) fn line(&self, name: &str, title: &str) -> Line {
        let (mut line, mark) = (Line::new(Tone::Plain, title), self.rules.get(name));
        line.text.extend(mark.and_then(|it| it.share).map(|it| format!(" · {}", percent(it))));
        match mark.and_then(|it| it.verdict.as_ref()) {
            Some(verdict) => Line::new(verdict.tone, format!("{} · {}", line.text, verdict.text)),
            None => line,
        }
    }

    pub fn shade(&mut self, net: &Net, tally: &Tally, player: &str) {
        let share = |count: u64| Some(count as f64 / tally.runs.max(1) as f64);
        for (rule, times) in net.rules.iter().zip(&tally.actions) {
            self.rules.entry(rule.name().into()).or_default().share = share(times.total());
        }
        for (ending, closes) in net.endings.iter().zip(&tally.closes) {
            self.endings.entry(ending.name().into()).or_default().share =
                share(closes.times.total());
        }
        let runs = tally.runs;
        self.caption.push(Line::new(
            Tone::Plain,
            format!("Shaded by the share of {runs} runs of the player “{player}”."),
        ));
        if let cut_off @ 1.. = tally.cut_off() {
            let text = format!("{cut_off} were cut off with no ending, so a share may be higher.");
            self.caption.push(Line::new(Tone::Plain, text));
        }
    }

    /// Marks the findings of `check`. `warnings` is how many the plot was loaded with.
    pub fn judge(&mut self, net: &Net, findings: &Findings, warnings: usize) {
        let (flaw, doubt) =
            (|text| Line::new(Tone::Flaw, text), |text| Line::new(Tone::Faint, text));
        let mut mark = |is_ending, name: &str, verdict| {
            let marks = if is_ending { &mut self.endings } else { &mut self.rules };
            marks.entry(name.into()).or_default().verdict = Some(verdict);
        };
        for &rule in findings.fatal.iter().flat_map(|fatal| &fatal.actions) {
            mark(false, net.rules[rule].name(), flaw("point of no return"));
        }
        let mut remarks = Vec::new();
        for (&question, answer) in &findings.answers {
            match (question, answer) {
                (Question::Action(it), _) if net.rules[it].is_hidden => {}
                (Question::Action(it), Answer::No) => {
                    mark(false, net.rules[it].name(), flaw("never fires"))
                }
                (Question::Action(it), Answer::Unknown) => {
                    mark(false, net.rules[it].name(), doubt("not known to fire"))
                }
                (Question::Ending(it), Answer::No) => {
                    mark(true, net.endings[it].name(), flaw("unattainable"))
                }
                (Question::Ending(it), Answer::Unknown) => {
                    mark(true, net.endings[it].name(), doubt("not known to be attainable"))
                }
                (Question::Never(it), Answer::Yes(_)) => {
                    remarks.push(Line::new(
                        Tone::Flaw,
                        format!("The never “{}” is broken.", net.nevers[it].title()),
                    ));
                }
                (Question::Lost(it), Answer::Yes(_)) => {
                    let title = net.possibilities[it].title();
                    remarks
                        .push(Line::new(Tone::Flaw, format!("The possible “{title}” is broken.")));
                }
                (Question::DeadEnd, Answer::Yes(_)) => remarks.push(flaw("There is a dead end.")),
                _ => {}
            }
        }
        let flaws = findings.flaws(false);
        let warnings = warnings + findings.flaws(true) - flaws;
        let summary = match (flaws, findings.unknowns(), warnings) {
            (0, 0, 0) => "Checked: no flaw.".into(),
            (_, open, _) => {
                format!(
                    "Checked. Flaws: {flaws}. Warnings: {warnings}. Questions left open: {open}."
                )
            }
        };
        self.caption.push(Line::new(Tone::Plain, summary));
        self.caption.extend(remarks);
    }
}

impl NodeMark {
    pub fn put_on(&self, node: &mut Node) {
        node.heat = self.share;
        node.lines.extend(self.share.map(|it| Line::new(Tone::Plain, percent(it))));
        node.lines.extend(self.verdict.clone());
    }
}

/// A share that is not exactly 0 or 1 is never rounded to 0% or 100%.
pub(super) fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.01 => "<1%".into(),
        _ if share > 0.99 && share < 1.0 => ">99%".into(),
        _ => format!("{:.0}%", share * 100.0),
    }
}
