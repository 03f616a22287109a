//! Puts a test of tokens, or of the clock, into words.

use petriplot_syntax::plot::{NEVER, Step};

use super::{Asker, Reason, Truth};
use crate::net::{Chance, Container, Id, Kind, Net, Pattern, Wait, Watch, Will};
use crate::step::{Cohort, Draws, Sampler};

/// Lists of tokens are cut off after so many.
const FEW: usize = 3;

/// Answers for the waits that are already drawn. Redrawn waits all get one fixed answer.
pub(super) struct KnownWaits<'a> {
    luck: &'a Sampler,
    is_lucky: bool,
}

impl Draws for KnownWaits<'_> {
    fn will(&mut self, _: &Net, _: Id<Will>, _: Step) -> bool {
        false
    }

    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        false
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        match net.waits[watch.wait].redraw {
            true => self.is_lucky,
            false => now - cohort.born >= self.luck.length(net, watch.wait, cohort),
        }
    }
}

impl Asker<'_> {
    /// Evaluates a test with no redrawn wait over, and with all over. A wait that runs out can only
    /// help it.
    pub(super) fn at_worst_and_best(self, holds: impl Fn(&mut KnownWaits) -> bool) -> Truth {
        let holds = |is_lucky| holds(&mut KnownWaits { luck: &self.run.luck, is_lucky });
        if holds(false) {
            Truth::Yes
        } else if holds(true) {
            Truth::Maybe
        } else {
            Truth::No
        }
    }

    pub(super) fn has(self, pattern: &Pattern, wanted: bool) -> Reason {
        if let Some(reason) =
            self.person(pattern, wanted).or_else(|| self.under_way(pattern, wanted))
        {
            return reason;
        }
        let has = self.at_worst_and_best(|draws| self.view().has(pattern, draws));
        let truth = match has {
            Truth::Maybe => Truth::Maybe,
            _ => ((has == Truth::Yes) == wanted).into(),
        };
        let text = match (pattern.container, pattern.age) {
            (None, _) => self.time(pattern, wanted),
            (Some(container), Some(wait))
                if self.view().count_at_any_age(pattern) >= pattern.count.into() =>
            {
                self.age(pattern, container, wait, wanted)
            }
            (Some(container), _) => self.count(pattern, container, wanted),
        };
        Reason::new(truth, pattern.span, text).in_short(self.gist(pattern, wanted))
    }

    fn gist(self, pattern: &Pattern, wanted: bool) -> String {
        let (net, count) = (self.net, pattern.count);
        let is_there = self.view().count_at_any_age(pattern) >= count.into();
        let (Some(container), None) = (pattern.container, pattern.age.filter(|_| is_there)) else {
            let wait = pattern.age.filter(|&wait| wanted && !net.waits[wait].redraw);
            let over = wait.and_then(|wait| {
                let cohort = self.decisive(pattern, wait)?;
                Some(cohort.born + self.run.luck.length(net, wait, &cohort))
            });
            let otherwise = if wanted { "too soon" } else { "too late" };
            return over.map_or(otherwise.into(), |step| format!("from {}", net.moment(step)));
        };
        let token = wanted_token(net, pattern);
        let what = token.strip_suffix(" token").unwrap_or(net.containers[container].origin.title());
        let count = if count == 1 { String::new() } else { format!("{count} ") };
        format!("{} {count}{}", if wanted { "needs" } else { "not with" }, what.replace('`', ""))
    }

    fn count(self, pattern: &Pattern, container: Id<Container>, wanted: bool) -> String {
        let (net, cells) = (self.net, &self.run.state().cells);
        let (place, needed) = (&net.containers[container], pattern.count);
        let (name, token) = (place.origin.title(), wanted_token(net, pattern));
        let a = if token.trim_start_matches('`').starts_with(['a', 'e', 'i', 'o']) {
            "an"
        } else {
            "a"
        };
        match (self.view().count_at_any_age(pattern), needed, wanted) {
            _ if pattern.matches.is_empty() => format!("nothing ever puts such a token in {name}"),
            (0, 1, true) => {
                let held = place.kinds.iter().copied().filter(|kind| cells[kind.index()] > 0);
                match few(net, held, "and") {
                    held if held.is_empty() => format!("{name} is empty, needs {a} {token}"),
                    held => format!("{name} has no {token}, only {held}"),
                }
            }
            (0, 1, false) => format!("{name} has no {token}"),
            (_, 1, true) => format!("{name} has {a} {token}"),
            (_, 1, false) => format!("{name} has {a} {token}, and must not"),
            (count, _, _) => {
                let plural = if count == 1 { "" } else { "s" };
                let fewer = if wanted { "" } else { "fewer than " };
                format!("{name} has {count} {token}{plural}, needs {fewer}{needed}")
            }
        }
    }

    fn age(self, pattern: &Pattern, place: Id<Container>, wait: Id<Wait>, wanted: bool) -> String {
        let (clock, token) = (self.net.clock, wanted_token(self.net, pattern));
        let place = self.net.containers[place].origin.title();
        let subject = match pattern.count {
            1 => format!("the {token} in {place}"),
            count => format!("the last of {count} {token}s in {place}"),
        };
        let Some(cohort) = self.decisive(pattern, wait) else {
            let verdict = if wanted { "old enough" } else { "too old" };
            return format!("{subject} is {verdict}");
        };
        let age = clock.duration(self.run.state().now - cohort.born);
        let needed = self.length(wait, &cohort, |steps| clock.duration(steps));
        format!("{subject} is {age} old, needs {}{needed}", if wanted { "" } else { "less than " })
    }

    fn time(self, pattern: &Pattern, wanted: bool) -> String {
        let (clock, now) = (self.net.clock, self.net.clock.time(self.run.state().now));
        let needed = pattern.age.and_then(|wait| {
            let cohort = self.decisive(pattern, wait)?;
            Some(self.length(wait, &cohort, |step| clock.time(step)))
        });
        match (needed, wanted) {
            (Some(time), true) => format!("it is {now}, needs {time}"),
            (Some(time), false) => format!("it is {now}, needs to be before {time}"),
            (None, true) => format!("it is {now}, late enough"),
            (None, false) => format!("it is {now}, too late"),
        }
    }

    /// The token that the pattern waits for. None if the settled ones are enough.
    fn decisive(self, pattern: &Pattern, wait: Id<Wait>) -> Option<Cohort> {
        let state = self.run.state();
        let mut young: Vec<&Cohort> =
            pattern.matches.iter().flat_map(|found| state.young_of(found.kind)).collect();
        young.sort_by_cached_key(|cohort| match self.net.waits[wait].redraw {
            true => cohort.born,
            false => cohort.born + self.run.luck.length(self.net, wait, cohort),
        });
        let mut spare = self.view().count_at_any_age(pattern) - i64::from(pattern.count);
        let is_needed = |cohort: &&Cohort| {
            spare -= i64::from(cohort.count);
            spare < 0
        };
        young.into_iter().rfind(is_needed).copied()
    }

    fn length(self, id: Id<Wait>, cohort: &Cohort, show: impl Fn(Step) -> String) -> String {
        let Wait { law, redraw, .. } = &self.net.waits[id];
        let range = match law.longest {
            NEVER => format!("{} or more", show(law.shortest)),
            longest => format!("{} to {}", show(law.shortest), show(longest)),
        };
        let length = show(self.run.luck.length(self.net, id, cohort));
        match (redraw, law.is_drawn()) {
            (true, _) => format!("{range}, drawn anew in each step"),
            (false, true) => format!("{length} (drawn from {range})"),
            (false, false) => length,
        }
    }
}

/// What a pattern asks for, age and count aside: "`parked` token".
pub fn wanted_token(net: &Net, pattern: &Pattern) -> String {
    let kinds = || pattern.matches.iter().map(|found| &net.kinds[found.kind]);
    let shared = |part: fn(&Kind) -> Option<&String>| {
        let first = part(kinds().next()?)?;
        kinds().all(|kind| part(kind) == Some(first)).then(|| first.clone())
    };
    let word = shared(|kind| kind.state.as_ref()).or_else(|| shared(|kind| kind.token.as_ref()));
    let is_any = pattern.container.is_none_or(|it| net.containers[it].kinds.len() == kinds().len());
    let is_single = kinds().len() == 1 && kinds().all(|kind| kind.fields.is_empty());
    match (word, written_where(net, pattern)) {
        (Some(word), Some(test)) => format!("`{word}, {test}` token"),
        (None, Some(test)) => format!("`{test}` token"),
        (Some(word), None) if is_any || !is_single => format!("`{word}` token"),
        _ if is_any || kinds().len() == 0 => "token".into(),
        _ => format!("{} token", few(net, pattern.matches.iter().map(|it| it.kind), "or")),
    }
}

/// A `where` is compiled to the kinds that pass it, so its words are only in the file.
fn written_where<'a>(net: &'a Net, pattern: &Pattern) -> Option<&'a str> {
    if !net.sources.text(pattern.span).contains("where") {
        return None;
    }
    petriplot_syntax::form::element_at(&net.sources, pattern.span)?.value("where")
}

fn few(net: &Net, kinds: impl Iterator<Item = Id<Kind>>, joiner: &str) -> String {
    let mut names: Vec<String> = kinds.take(FEW + 1).map(|it| net.kinds[it].to_string()).collect();
    if let Some(last) = names.get_mut(FEW) {
        *last = "…".into();
    }
    petriplot_syntax::source::list(names, joiner)
}
