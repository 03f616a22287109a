//! Plain words that results, errors and reports share.

pub mod conditions;
pub mod limits;

use std::fmt::Display;

use petriplot_engine::net::{Id, Named, Net, Variable, Will};
use petriplot_engine::step::{Drawn, Run, State, Taken};
use petriplot_engine::trace::{Luck, owner};
use petriplot_engine::why::Asker;

/// `1,234,567`.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let comma_before =
        |at: usize| if at > 0 && (digits.len() - at).is_multiple_of(3) { "," } else { "" };
    digits.char_indices().map(|(at, digit)| format!("{}{digit}", comma_before(at))).collect()
}

/// `1 step`, `2,000 steps`.
pub fn counted(number: impl Display, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A piece of luck, in the step at which `state` stands.
pub fn forced(net: &Net, luck: Luck, state: &State) -> String {
    let wait_of = |Drawn { wait, kind, serial }: Drawn| {
        let name = owner(&net.waits[wait].site);
        let among = state.young_of(kind);
        let which = match among.len() {
            0 | 1 => String::new(),
            _ => format!(" for `{}` no. {}", net.kinds[kind], serial + 1),
        };
        let born = among.iter().find(|it| it.serials().contains(&serial)).map(|it| it.born);
        (format!("the wait of `{name}`{which}"), born)
    };
    match luck {
        Luck::Wait(drawn, length) => match wait_of(drawn) {
            (wait, Some(born)) if born + length == state.now => format!("{wait} ends now"),
            (wait, Some(born)) => format!("{wait} ends at {}", net.moment(born + length)),
            (wait, None) => format!("{wait} lasts {}", net.clock.duration(length)),
        },
        Luck::Redrawn(drawn) => format!("{} ends now", wait_of(drawn).0),
        Luck::Chance(chance, comes_up) => {
            let verdict = if comes_up { "comes up" } else { "does not come up" };
            format!("the chance in `{}` {verdict} now", owner(&net.chances[chance].site))
        }
        Luck::Wins(_, rule) | Luck::Prevails(rule) => format!("`{}` wins", net.rules[rule].title()),
        Luck::Turn(rule) => format!("`{}` has the next turn", net.rules[rule].title()),
        Luck::Takes(Taken { rule, kind, .. }) => match net.outcome_drawn(rule, kind) {
            Some(outcome) => format!("`{}` comes out as `{outcome}`", net.rules[rule].title()),
            None => format!("`{}` takes `{}`", net.rules[rule].title(), net.kinds[kind]),
        },
    }
}

/// Why a command does nothing now.
pub fn refusal(net: &Net, will: Id<Will>, run: &Run) -> String {
    let (title, why) = (net.wills[will].origin.title(), Asker::new(net, run).will(will));
    format!("You cannot “{title}” now: {}.", why.cause().text)
}

/// The line for a variable that the game has set.
pub fn setting(net: &Net, variable: Id<Variable>, to: i64) -> String {
    let variable = &net.variables[variable];
    format!("> game: {} = {}", variable.origin.name, variable.show(to))
}
