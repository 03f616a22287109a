//! One play, told line by line with clock times or turns.

use petriplot_analysis::wording::{forced, refusal, told};
use petriplot_engine::net::{Goal, Id, Named, Net, Will};
use petriplot_engine::step::{Outcome, Run, State};
use petriplot_engine::trace::Luck;
use petriplot_syntax::plot::Step;
use petriplot_syntax::source::printable;
use serde_json::{Value, json};

use super::text::{DOUBTFUL, FAINT, HEADING, WILL, padded, styled};

/// How a playthrough came to stop.
#[derive(Clone, Copy)]
pub enum Finish {
    Ended(Id<Goal>),
    /// Nothing can happen any more without another will.
    Stuck,
    OutOfSteps,
    EndOfTrace,
}

impl Finish {
    /// For scripts. The first three are the words of the CSV.
    pub fn word(self) -> &'static str {
        match self {
            Self::Ended(_) => "ended",
            Self::Stuck => "stuck",
            Self::OutOfSteps => "out-of-steps",
            Self::EndOfTrace => "end-of-trace",
        }
    }

    pub fn ending(self) -> Option<Id<Goal>> {
        let Self::Ended(ending) = self else { return None };
        Some(ending)
    }
}

pub fn wanted(net: &Net, step: Step, will: Id<Will>) -> String {
    line(net, step, &styled(WILL, format!("> {}", net.wills[will].origin.title())))
}

pub fn forcing(net: &Net, luck: Luck, state: &State) -> String {
    line(net, state.now, &styled(DOUBTFUL, format!("forced: {}", forced(net, luck, state))))
}

pub fn refused(net: &Net, step: Step, will: Id<Will>, run: &Run) -> String {
    line(net, step, &styled(DOUBTFUL, refusal(net, will, run)))
}

pub fn step(net: &Net, step: Step, outcome: &Outcome) -> String {
    let mut text = String::new();
    for (place, &rule) in outcome.fired.iter().enumerate() {
        let said: Vec<_> = outcome.effects_of(place).map(|it| told(&net.effects[it])).collect();
        if net.rules[rule].is_hidden && said.is_empty() {
            continue;
        }
        let name = styled(FAINT, format!("[{}]", net.rules[rule].title()));
        text += &line(net, step, format!("{} {name}", printable(&said.join(" "))).trim_start());
    }
    text
}

pub fn finish(net: &Net, step: Step, finish: Finish) -> String {
    match finish {
        Finish::Ended(ending) => {
            let ending = &net.endings[ending];
            let mut text: String =
                ending.says.iter().map(|said| line(net, step, &printable(said))).collect();
            text +=
                &line(net, step, &styled(HEADING, format!("The end: {}", ending.origin.title())));
            text
        }
        Finish::Stuck => {
            line(net, step, &styled(DOUBTFUL, "No ending: nothing more happens with these wills."))
        }
        Finish::EndOfTrace => line(net, step, &styled(DOUBTFUL, "The trace ends here.")),
        Finish::OutOfSteps => {
            line(net, step, &styled(DOUBTFUL, "Cut off with no ending yet; --max-steps sets when."))
        }
    }
}

fn line(net: &Net, step: Step, what: &str) -> String {
    let width = if net.turns { "turn 10".len() } else { 0 };
    format!("{}  {what}\n", styled(FAINT, padded(&net.moment(step), width)))
}

pub fn step_json(net: &Net, step: Step, outcome: &Outcome) -> Value {
    let said: Vec<_> = outcome.effects.iter().map(|&(_, it)| &net.effects[it].text).collect();
    json!({
        "step": step,
        "time": net.clock.time(step),
        "fired": outcome.fired.iter().map(|&rule| net.rules[rule].name()).collect::<Vec<_>>(),
        "said": said,
    })
}
