//! The report of `petriplot states`.

use serde_json::{Value, json};

use super::text::{DOUBTFUL, HEADING, cause, grouped, say, styled};
use crate::explore::Census;
use crate::net::Net;

pub fn json(census: &Census) -> Value {
    let is_known = census.tally.deadlock || census.stopped.is_none();
    json!({
        "states": census.states,
        "edges": census.tally.edges,
        "max_in_container": census.tally.most.in_container,
        "max_in_state": census.tally.most.in_state,
        "deadlock": is_known.then_some(census.tally.deadlock),
        "complete": census.stopped.is_none(),
        "limit": census.stopped.as_ref().map(|stop| cause(stop).0),
    })
}

pub fn text(net: &Net, census: &Census) -> String {
    let mut text = styled(HEADING, &net.name) + "\n";
    let at_least = if census.stopped.is_some() { "at least " } else { "" };
    say!(text, "  states                      {at_least}{}", grouped(census.states));
    say!(text, "  steps between them          {at_least}{}", grouped(census.tally.edges));
    say!(
        text,
        "  most tokens in a container  {at_least}{}",
        grouped(census.tally.most.in_container)
    );
    say!(text, "  most tokens in a state      {at_least}{}", grouped(census.tally.most.in_state));
    let deadlock = match (census.tally.deadlock, &census.stopped) {
        (true, _) => "yes",
        (false, None) => "no",
        (false, Some(_)) => "unknown",
    };
    say!(text, "  can come to a standstill    {deadlock}");
    if let Some(stop) = &census.stopped {
        say!(text, "{}", styled(DOUBTFUL, format!("The count stopped {}.", cause(stop).1)));
    }
    text
}
