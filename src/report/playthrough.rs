//! One play, told line by line with clock times.

use serde_json::{Value, json};

use super::text::{DOUBTFUL, FAINT, HEADING, WILL, padded, say, styled};
use crate::net::{Goal, Id, Named, Net, Will};
use crate::plot::Step;
use crate::source::printable;
use crate::step::Outcome;

/// How a playthrough came to stop.
#[derive(Clone, Copy)]
pub enum Close {
    Ended(Id<Goal>),
    /// Nothing can happen any more without another will.
    Stuck,
    OutOfSteps,
}

pub fn wanted(net: &Net, step: Step, will: Id<Will>) -> String {
    line(net, step, &styled(WILL, format!("> {}", net.wills[will].origin.title())))
}

pub fn step(net: &Net, step: Step, outcome: &Outcome) -> String {
    let mut text = String::new();
    for (place, &rule) in outcome.fired.iter().enumerate() {
        let said: Vec<&str> =
            outcome.effects_of(place).map(|effect| net.effects[effect].text.as_str()).collect();
        let name = styled(FAINT, format!("[{}]", net.rules[rule].name()));
        text += &line(net, step, format!("{} {name}", printable(&said.join(" "))).trim_start());
    }
    text
}

pub fn close(net: &Net, step: Step, close: Close) -> String {
    match close {
        Close::Ended(ending) => {
            let ending = &net.endings[ending];
            let mut text: String =
                ending.says.iter().map(|said| line(net, step, &printable(said))).collect();
            text +=
                &line(net, step, &styled(HEADING, format!("The end: {}", ending.origin.title())));
            text
        }
        Close::Stuck => {
            line(net, step, &styled(DOUBTFUL, "No ending: nothing more happens with these wills."))
        }
        Close::OutOfSteps => line(net, step, &styled(DOUBTFUL, "No ending within --max-steps.")),
    }
}

fn line(net: &Net, step: Step, what: &str) -> String {
    let mut text = String::new();
    say!(text, "{}  {what}", styled(FAINT, padded(&net.clock.time(step), 5)));
    text
}

pub fn step_json(net: &Net, step: Step, outcome: &Outcome) -> Value {
    json!({
        "step": step,
        "time": net.clock.time(step),
        "fired": outcome.fired.iter().map(|&rule| net.rules[rule].name()).collect::<Vec<_>>(),
        "said": outcome.effects.iter().map(|&(_, effect)| &net.effects[effect].text).collect::<Vec<_>>(),
    })
}
