//! Reads wills with their times, as `--will` takes them.

use petriplot_engine::net::Net;
use petriplot_engine::trace::{Act, Move};
use petriplot_syntax::plot::Step;

use crate::api::Error;
use crate::api::names::find;

/// In the order of time.
pub fn moves(net: &Net, wills: &[String]) -> Result<Vec<Move>, Error> {
    let mut moves = Vec::new();
    for (text, place) in wills.iter().zip(0..) {
        // A will's name may be any text, so a whole name goes before one with a time.
        let Some((name, times)) = text.rsplit_once('@').filter(|_| net.wills.find(text).is_none())
        else {
            let act = Act::Want(find(&net.wills, "will", text)?);
            moves.push(Move { step: if net.turns { place } else { 0 }, act });
            continue;
        };
        if net.turns {
            find(&net.wills, "will", name)?;
            let message = format!("`{text}` has a time, and this plot goes by turns");
            return Err(Error::Options(message));
        }
        let (from, until) =
            times.split_once("..").map_or((times, None), |(from, until)| (from, Some(until)));
        let (will, from) = (find(&net.wills, "will", name)?, step(net, from)?);
        moves.push(Move { step: from, act: Act::Want(will) });
        match until.map(|until| step(net, until)).transpose()? {
            Some(_) if net.wills[will].is_event() => {
                let message = format!("`{name}` is an event, and lasts one step; give one time");
                return Err(Error::Options(message));
            }
            Some(until) if until <= from => {
                return Err(Error::Options(format!("`{text}` is over before it begins")));
            }
            until => moves.extend(until.map(|step| Move { step, act: Act::Withdraw(will) })),
        }
    }
    moves.sort_by_key(|it| (it.step, matches!(it.act, Act::Want(_))));
    Ok(moves)
}

/// The step of a time, or of a duration since the start.
fn step(net: &Net, text: &str) -> Result<Step, Error> {
    let step = net.clock.parse_time(text).map_err(String::from).and_then(|time| net.step_at(time));
    step.map_err(|cause| Error::Options(format!("`{text}` {cause}")))
}
