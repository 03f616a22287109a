//! Warns of a window that looks daily and is not: opening hours that hold on the first day only.

use petriplot_syntax::form::element_at;
use petriplot_syntax::plot::{
    Condition, Length, Manuscript, NEVER, Rule, Step, Test, Timing, Wait,
};
use petriplot_syntax::source::{Problem, Slip};

use crate::net::{self, Net};

const DAY: i64 = 24 * 60 * 60 * 1000;

pub fn first_day_only(plot: &Manuscript, net: &Net, warn: &mut impl FnMut(Problem)) {
    let lasts_until = net.clock.start.saturating_add(length(net).saturating_mul(net.clock.step));
    let is_wanted = |test: &Test| matches!(test.condition, Condition::Will(_));
    let is_open = |rule: &&Rule| rule.times != Some(1) || rule.tests.iter().any(is_wanted);
    let fires = plot.fires.iter().flat_map(|fire| &fire.tests);
    for test in
        Test::all_in(plot.rules.iter().filter(is_open).flat_map(|rule| &rule.tests).chain(fires))
    {
        let Condition::All(parts) = &test.condition else { continue };
        let [
            Test { condition: Condition::Reached(from), span },
            Test { condition: Condition::Before(to), .. },
        ] = &parts[..]
        else {
            continue;
        };
        let Some((opens, closes)) = time_of_day(from).zip(time_of_day(to)) else { continue };
        // A window that is lowered from something else is not in a <time> of its own.
        let names_no_day = || {
            !net.sources.text(*span).contains("day")
                && element_at(&net.sources, *span).is_some_and(|it| it.value("reached").is_some())
        };
        if opens < DAY && closes <= DAY && lasts_until > opens + DAY && names_no_day() {
            let [opens, closes] = [from, to].map(|wait| net.sources.text(wait.span));
            let message = format!("{opens} to {closes} holds on the first day only");
            warn(Problem::slip(Slip::FirstDayOnly, *span, message).hint(format!(
                r#"for every day, add daily="true"; for the first, write `day 1 {opens}`"#
            )));
        }
    }
}

/// How many steps the story is written to last, as far as its tests show.
fn length(net: &Net) -> Step {
    let curfews = net.endings.iter().filter_map(|ending| {
        let [only] = &ending.tests[..] else { return None };
        let time = net::Test::pattern(only).filter(|it| it.container.is_none())?;
        Some(net.waits[time.age?].law.longest)
    });
    let has_calendar = !net.setting.cycles.is_empty();
    let longest_wait = net.waits.iter().map(|wait| wait.law.shortest).max().unwrap_or(0);
    curfews.min().unwrap_or(if has_calendar { NEVER } else { longest_wait })
}

/// In milliseconds since midnight of the first day.
fn time_of_day(wait: &Wait) -> Option<i64> {
    let Timing::Exactly(Length::OnTheClock(time)) = wait.timing else { return None };
    wait.name.is_none().then_some(time)
}
