//! The report of `petriplot states`.

use petriplot_analysis::api::StatesReport;
use petriplot_analysis::explore::StateCount;
use petriplot_engine::net::{Container, Id, Net};
use petriplot_syntax::source::printable;

use super::ToText;
use super::text::{DOUBTFUL, FAINT, HEADING, cause, grouped, say, styled};

impl ToText for StatesReport {
    fn to_styled_text(&self) -> String {
        let (net, count) = &*self.details;
        text(net, count)
    }
}

fn text(net: &Net, count: &StateCount) -> String {
    let mut text = styled(HEADING, &net.name) + "\n";
    let at_least = if count.is_complete() { "" } else { "at least " };
    say!(text, "  states                      {at_least}{}", grouped(count.states));
    say!(text, "  steps between them          {at_least}{}", grouped(count.tally.edges));
    say!(
        text,
        "  most tokens in a container  {at_least}{}",
        grouped(count.tally.most.in_container)
    );
    say!(text, "  most tokens in a state      {at_least}{}", grouped(count.tally.most.in_state));
    let deadlock = match (count.tally.deadlock, count.is_complete()) {
        (true, _) => "yes",
        (false, true) => "no",
        (false, false) => "unknown",
    };
    say!(text, "  can come to a standstill    {deadlock}");
    if let Some(stop) = &count.stopped {
        say!(text, "{}", styled(DOUBTFUL, format!("The count stopped {}.", cause(stop))));
    }
    if !count.unbounded.is_empty() {
        text += &growth(net, &count.unbounded);
        say!(
            text,
            "{}",
            styled(DOUBTFUL, "There are infinitely many states, so the count stopped.")
        );
    }
    text
}

/// A line for each container that is proved to grow without bound.
pub(super) fn growth(net: &Net, containers: &[Id<Container>]) -> String {
    let line = |&container: &Id<Container>| {
        let origin = &net.containers[container].origin;
        let place = styled(FAINT, net.sources.place(origin.span));
        format!("`{}` grows without bound.  {place}\n", printable(origin.title()))
    };
    containers.iter().map(line).collect()
}
