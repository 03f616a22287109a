//! The preconditions of a draft, each under a name that outlasts most edits.

use std::collections::HashMap;

use petriplot_syntax::plot::{Condition, Conflict, Manuscript, Test, Tokens};

use super::Topic;

pub struct Precondition {
    pub topic: Topic,
    /// The age of a take counts as a `<has>`.
    pub test: Test,
}

impl Precondition {
    /// In a draft these often stand in for something that happens in the world.
    pub fn is_time_or_chance(&self) -> bool {
        let condition = &self.test.condition;
        condition.wait().is_some() || matches!(condition, Condition::Chance(_))
    }
}

/// In the order in which [`rewrite`] comes to them.
pub fn list(plot: &mut Manuscript) -> Vec<Precondition> {
    let mut found = Vec::new();
    rewrite(plot, &mut |owner, test| {
        found.push((owner.to_owned(), describe(test), test.clone()));
        None
    });
    // Namesakes are told apart by their figures, and not by their order, which an edit can change.
    let mut namesakes = HashMap::<_, usize>::new();
    for (owner, (brief, _), _) in &found {
        *namesakes.entry((owner.clone(), brief.clone())).or_default() += 1;
    }
    let mut twins = HashMap::<_, usize>::new();
    let name = |(owner, (brief, figure), test): (String, (String, String), Test)| {
        if let Condition::Will(will) = &test.condition {
            return Precondition { topic: Topic::Will(will.text.clone()), test };
        }
        let is_alone = namesakes[&(owner.clone(), brief.clone())] == 1;
        let of = if is_alone { brief } else { format!("{brief} {figure}").trim_end().into() };
        let twins = twins.entry((owner.clone(), of.clone())).and_modify(|n| *n += 1).or_insert(1);
        let of = if *twins == 1 { of } else { format!("{of} #{twins}") };
        Precondition { topic: Topic::Test { owner, of }, test }
    };
    found.into_iter().map(name).collect()
}

/// What a test looks at, and then the figure that an author tunes.
pub fn describe(test: &Test) -> (String, String) {
    let pattern = |verb: &str, Tokens { container, token, colour, state, age, count, .. }: &_| {
        let names = [token, colour, state].into_iter().flatten();
        let brief = names.fold(format!("{verb} {container}"), |text, it| format!("{text} {it}"));
        (brief, age.as_ref().map_or(count.to_string(), |age| age.timing.to_string()))
    };
    match &test.condition {
        Condition::Has(tokens) => {
            pattern(if tokens.age.is_some() { "age" } else { "has" }, &**tokens)
        }
        Condition::Lacks(tokens) => pattern("lacks", &**tokens),
        Condition::Reached(time) => ("time reached".into(), time.timing.to_string()),
        Condition::Before(time) => ("time before".into(), time.timing.to_string()),
        Condition::Chance(p) => ("chance".into(), p.to_string()),
        Condition::Fired { rule, times } => (format!("fired {rule}"), times.to_string()),
        Condition::If(expression) => (format!("if {expression}"), String::new()),
        Condition::Situation(situation) => (situation.to_string(), String::new()),
        Condition::Will(_)
        | Condition::World(_)
        | Condition::All(_)
        | Condition::Any(_)
        | Condition::Not(_) => Default::default(),
    }
}

/// What a conflict goes by in the bindings.
pub fn conflict_name(conflict: &Conflict) -> String {
    conflict.between.iter().fold("conflict".into(), |name, action| format!("{name} {action}"))
}

/// Is given a precondition and its owner's name, and may return what is to replace it.
type Replace<'a> = dyn FnMut(&str, &Test) -> Option<Test> + 'a;

/// Where an age is replaced, the tokens are still needed, at any age.
pub fn rewrite(plot: &mut Manuscript, replace: &mut Replace) {
    for rule in &mut plot.rules {
        in_tests(&rule.name.text, &mut rule.tests, replace);
        for tokens in rule.takes.iter_mut().map(|it| &mut it.tokens).filter(|it| it.age.is_some()) {
            let pattern = Tokens { called: None, with: Default::default(), ..tokens.clone() };
            let age = Test { span: tokens.span, condition: Condition::Has(pattern.into()) };
            if let Some(test) = replace(&rule.name.text, &age) {
                tokens.age = None;
                rule.tests.push(test);
            }
        }
    }
    for fire in &mut plot.fires {
        in_tests(&fire.action.text, &mut fire.tests, replace);
    }
    for conflict in &mut plot.conflicts {
        in_tests(&conflict_name(conflict), &mut conflict.tests, replace);
    }
}

fn in_tests(owner: &str, tests: &mut [Test], replace: &mut Replace) {
    for test in tests {
        match &mut test.condition {
            Condition::All(inner) | Condition::Any(inner) => in_tests(owner, inner, replace),
            Condition::Not(inner) => in_tests(owner, std::slice::from_mut(inner), replace),
            Condition::Has(_)
            | Condition::Lacks(_)
            | Condition::Reached(_)
            | Condition::Before(_)
            | Condition::Will(_)
            | Condition::World(_)
            | Condition::Situation(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_) => {
                let Some(new) = replace(owner, test) else { continue };
                let mut old = std::mem::replace(test, new);
                if let Condition::Has(tokens) = &mut old.condition
                    && tokens.age.take().is_some()
                {
                    test.condition = Condition::All(vec![old, test.clone()]);
                }
            }
        }
    }
}
