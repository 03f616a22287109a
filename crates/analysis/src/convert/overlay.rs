//! Lays the decisions over the draft.

use petriplot_syntax::plot::{
    Condition, Conflict, Expression, Manuscript, Name, Resolve, Statement, Test, Tokens, Wait, Will,
};
use petriplot_syntax::source::{Problem, Problems};

use super::bindings::{Bindings, Decision};
use super::{Draft, Topic, preconditions};

pub fn apply(draft: &Draft, bindings: &Bindings, problems: &mut Problems) -> Manuscript {
    let (mut plot, mut listed) = (draft.manuscript.clone(), draft.preconditions.iter());
    preconditions::rewrite(&mut plot, &mut |_, old| {
        let Decision::Test { test, time_out } = bindings.decision(&listed.next()?.topic) else {
            return None;
        };
        let mut test = Test::clone(test);
        give_stand_ins(&mut test, StandIn::Like(old.clone()));
        let late = time_out.as_ref().and_then(|after| problems.keep(time_out_of(old, after)));
        Some(match late {
            Some(late) => Test { span: test.span, condition: Condition::Any(vec![test, late]) },
            None => test,
        })
    });
    bind_choices(&mut plot, bindings, problems);
    for rule in &mut plot.rules {
        let name = || rule.name.text.clone();
        if let Decision::Test { test, time_out } = bindings.decision(&Topic::Addition(name())) {
            time_out.iter().for_each(|after| problems.add(no_wait(after)));
            let mut test = Test::clone(test);
            give_stand_ins(&mut test, StandIn::Always(true));
            rule.tests.push(test);
        }
        // First, so that no `<stop>` keeps them from the game.
        if let Decision::Effects(calls) = bindings.decision(&Topic::Effects(name())) {
            rule.body.splice(..0, calls.iter().cloned().map(Statement::Effect));
        }
        // An episode's timed ending is instant, but the world is heard only in a step.
        if rule.is_timed && rule.tests.iter().any(asks_the_world) {
            (rule.is_instant, rule.is_timed, rule.priority) = (false, false, 0);
        }
    }
    plot
}

/// A choice whose will is bound becomes an action of the same person, which tests that instead.
fn bind_choices(plot: &mut Manuscript, bindings: &Bindings, problems: &mut Problems) {
    let played = plot.setting.people.iter().find(|it| it.is_played).map(|it| it.name.clone());
    let (mut nobodys, declared) = (Vec::new(), plot.wills.len());
    for rule in &mut plot.rules {
        let Some(acting) = rule.acting.as_mut().filter(|it| it.is_choice) else { continue };
        nobodys.extend((played.is_none() && acting.who.is_empty()).then(|| rule.name.clone()));
        let topic = Topic::Will(rule.name.text.clone());
        let Decision::Test { test, time_out } = bindings.decision(&topic) else { continue };
        time_out.iter().for_each(|after| problems.add(no_wait(after)));
        let name = Name::new(&rule.name.text, rule.span);
        let mut test = Test::clone(test);
        let will = Test { span: rule.span, condition: Condition::Will(name) };
        give_stand_ins(&mut test, StandIn::Like(will));
        rule.tests.push(test);
        plot.wills.push(Will { name: rule.name.clone(), label: rule.label.clone() });
        acting.is_choice = false;
        acting.who.extend(played.clone().filter(|_| acting.who.is_empty()));
        rule.acting.take_if(|it| it.who.is_empty() && it.lasting.is_none());
    }
    // With no person to do one thing at a time, it takes a conflict to keep them rivals.
    if plot.wills.len() > declared && nobodys.len() > 1 {
        let (span, tests) = (nobodys[0].span, Vec::new());
        let resolve = Resolve::Random;
        plot.conflicts.push(Conflict { span, label: None, between: nobodys, resolve, tests });
    }
}

/// The draft's wait with another length.
fn time_out_of(old: &Test, after: &Wait) -> Result<Test, Problem> {
    let condition = match &old.condition {
        Condition::Reached(_) => Condition::Reached(after.clone()),
        Condition::Has(tokens) if tokens.age.is_some() => {
            Condition::Has(Tokens { age: Some(after.clone()), ..(**tokens).clone() }.into())
        }
        Condition::Has(_)
        | Condition::Lacks(_)
        | Condition::Before(_)
        | Condition::Will(_)
        | Condition::World(_)
        | Condition::Situation(_)
        | Condition::Fired { .. }
        | Condition::Chance(_)
        | Condition::If(_)
        | Condition::All(_)
        | Condition::Any(_)
        | Condition::Not(_) => return Err(no_wait(after)),
    };
    Ok(Test { span: after.span, condition })
}

fn no_wait(after: &Wait) -> Problem {
    Problem::error(after.span, "only an `age` or a `time reached` can have a time-out")
        .hint("elsewhere, put the event and a <time> or a <has> in an <any>")
}

/// What a test is to come to when there is no world to ask.
enum StandIn {
    Like(Test),
    Always(bool),
}

/// Gives the events and facts in `test` stand-ins, such that it comes to `wanted`. The first of them
/// carries that, and the others get a constant that does not change the result.
fn give_stand_ins(test: &mut Test, wanted: StandIn) {
    let (span, neutral) = (test.span, matches!(test.condition, Condition::All(_)));
    match (&mut test.condition, wanted) {
        (Condition::World(query), wanted) => {
            query.stand_in.get_or_insert(match wanted {
                StandIn::Like(old) => vec![old],
                StandIn::Always(true) => Vec::new(),
                StandIn::Always(false) => {
                    vec![Test { span, condition: Condition::If(Expression::Number(0)) }]
                }
            });
        }
        (Condition::All(inner) | Condition::Any(inner), wanted) => {
            let mut wanted = Some(wanted);
            for test in inner.iter_mut().filter(|test| asks_the_world(test)) {
                give_stand_ins(test, wanted.take().unwrap_or(StandIn::Always(neutral)));
            }
        }
        (Condition::Not(inner), StandIn::Always(holds)) => {
            give_stand_ins(inner, StandIn::Always(!holds))
        }
        (Condition::Not(inner), StandIn::Like(old)) => give_stand_ins(
            inner,
            StandIn::Like(Test { span, condition: Condition::Not(old.into()) }),
        ),
        (
            Condition::Has(_)
            | Condition::Lacks(_)
            | Condition::Reached(_)
            | Condition::Before(_)
            | Condition::Situation(_)
            | Condition::Will(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_),
            _,
        ) => {}
    }
}

fn asks_the_world(test: &Test) -> bool {
    Test::all_in([test]).any(|it| matches!(it.condition, Condition::World(_)))
}
