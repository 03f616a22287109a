//! The first step in which an action can fire, by bisection. Each probe asks the checker about a
//! `never`: that the action has fired before a deadline.

use petriplot_analysis::check::{Answer, Inquiry, Polish, Question};
use petriplot_analysis::explore::Budget;
use petriplot_analysis::host::Context;
use petriplot_engine::Plot;
use petriplot_engine::net::{Id, compile};
use petriplot_syntax::lower::lower;
use petriplot_syntax::plot::{
    Cast, Condition, Goal, Length, Manuscript, Name, Step, Test, Timing, Wait,
};
use petriplot_syntax::source::Problems;

/// How many times its even share of the time an action may take, since most need far less.
const SHARES: f64 = 4.0;

/// A step in which some play fires an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Earliest {
    pub step: Step,
    /// No play does so sooner.
    pub is_proved: bool,
}

/// Takes actions, each with any step in which it is known to fire, and tells what it finds of each.
pub fn earliest(
    plot: &Plot,
    known: &[(String, Option<Step>)],
    context: &Context,
    mut tell: impl FnMut(&str, Earliest),
) {
    // Once it is lowered, `<fired>` sees an action that takes time begin.
    let mut manuscript = plot.written.cast(Cast::World).into_owned();
    lower(&mut manuscript, &mut Problems::default());
    let budget = Budget::new(context);
    for (done, (action, step)) in known.iter().enumerate().take_while(|_| budget.look().is_ok()) {
        let budget = budget.share((SHARES / (known.len() - done) as f64).min(0.5));
        let mut fires_by = |last| fires_by(plot, &mut manuscript, action, last, &budget);
        let found = || match fires_by(None) {
            Answer::Yes(way) => way.map(|it| (it.steps() - 1).max(0)),
            Answer::No | Answer::Unknown => None,
        };
        let Some(step) = step.or_else(found) else { continue };
        let (mut least, mut most) = (0, step);
        // The known step is often the first.
        let mut deadline = most - 1;
        while least < most {
            match fires_by(Some(deadline)) {
                Answer::Yes(Some(way)) => most = (way.steps() - 1).clamp(0, deadline),
                Answer::Yes(None) => most = deadline,
                Answer::No => least = deadline + 1,
                Answer::Unknown => break,
            }
            deadline = least + (most - least) / 2;
        }
        tell(action, Earliest { step: most, is_proved: least >= most });
    }
}

/// Whether some play fires `action` in step `last` or before, or else at all.
fn fires_by(
    plot: &Plot,
    manuscript: &mut Manuscript,
    action: &str,
    last: Option<Step>,
    budget: &Budget,
) -> Answer {
    let span = manuscript.span;
    // A firing shows in the step after its own.
    let timing = last.map(|last| Timing::Exactly(Length::Steps((last + 2) * 1000)));
    let deadline =
        timing.map(|timing| Condition::Before(Wait { span, name: None, timing, redraw: false }));
    let fired = Condition::Fired { rule: Name::new(action, span), times: 1 };
    let tests =
        [fired].into_iter().chain(deadline).map(|condition| Test { span, condition }).collect();
    let name = Name::new("early", span);
    manuscript.nevers =
        vec![Goal { name, span, label: None, tests, says: Vec::new(), share: None }];
    let mut problems = Problems::default();
    let net = compile(manuscript, plot.net.sources.clone(), &mut problems);
    if problems.has_errors() {
        return Answer::Unknown;
    }
    let question = Question::Never(Id::new(0));
    let inquiry = Inquiry { polish: Polish::None, ..Inquiry::new(&net, Some(question)) };
    inquiry.run(budget).answers[&question].clone()
}

#[cfg(test)]
mod tests {
    use petriplot_analysis::api::{SimulateOptions, simulate};
    use petriplot_testkit::for_random_plots;

    use super::*;

    fn first(plot: &Plot, action: &str, known: Option<Step>) -> Earliest {
        let (mut found, context) = (None, Context::untimed(1 << 28));
        earliest(plot, &[(action.into(), known)], &context, |_, first| found = Some(first));
        found.unwrap()
    }

    #[test]
    fn luck_walks_and_an_ending_in_the_same_step_are_counted() {
        let xml = r#"<plot version="2"><places names="gate inn" apart="10m"/>
            <person name="you" at="gate" played="true"/><container name="bell"/>
            <action name="ring" times="1"><time reached="uniform(7m, 50m)"/><put into="bell"/></action>
            <choice name="sup" takes="30m"><at place="inn"/></choice>
            <action name="close"><take from="bell" age="20m"/></action>
            <ending name="shut"><fired action="close"/></ending></plot>"#;
        let plot = Plot::parse("inn.xml", xml).unwrap();
        for (action, step) in [("ring", 7), ("sup", 10), ("close", 27)] {
            assert_eq!(first(&plot, action, None), Earliest { step, is_proved: true }, "{action}");
        }
    }

    #[test]
    fn no_random_play_is_sooner_than_what_is_proved() {
        let (mut proved, mut sooner) = (0, 0);
        for_random_plots(30, |plot, seed| {
            let context = Context::untimed(1 << 28);
            let play = |runs| {
                let mut options = SimulateOptions::default();
                (options.runs, options.seed, options.max_steps) = (Some(runs), seed, Some(12));
                (options.players, options.skips_verdicts) = (vec!["random".into()], true);
                simulate(plot, &options, &context).map(|it| it.results()[0].actions.clone())
            };
            let (Ok(few), Ok(many)) = (play(1), play(200)) else { return };
            for (action, known) in
                few.iter().filter_map(|(name, it)| Some((name, it.first_step?.min)))
            {
                let found = first(plot, action, Some(known));
                assert!(
                    !found.is_proved || found.step <= many[action].first_step.unwrap().min,
                    "{action}"
                );
                proved += usize::from(found.is_proved && found.step > 0);
                sooner += usize::from(found.step < known);
            }
        });
        assert!(proved > 5 && sooner > 2, "{proved} proved, {sooner} sooner");
    }
}
