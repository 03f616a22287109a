//! Lowers the director's moves to ordinary rules, so that every command sees them.
//!
//! A plot point leaves a token in `director.after`. A move is a rule that takes it while it is one
//! step old, if the will `director.MOVE` is on. A denial is a variable that its point tests.

use std::borrow::Cow;

use petriplot_syntax::plot::{
    Condition, Container, Expression, Firing, Length, Manuscript, Name, Operator, Statement, Take,
    Test, Timing, Tokens, Variable, Wait, Will,
};
use petriplot_syntax::source::Span;

use crate::net::{Does, Drama, Id, Move, Point};

/// What the variable of a denial says of its point.
const DENIAL: [&str; 3] = ["allowed", "denied", "re-enabled"];
const ALLOWED: i64 = 0;
const DENIED: i64 = 1;
const RE_ENABLED: i64 = 2;

pub fn lower<'a>(plot: &'a Manuscript, drama: &Drama) -> Cow<'a, Manuscript> {
    let Some(first) = drama.moves.first() else { return Cow::Borrowed(plot) };
    let after = Name::new("director.after", first.origin.span);
    let mut lowering = Lowering { plot: plot.clone(), drama, after };
    // Points are lowered first, each with its causers, which let it fire without some of its tests.
    let mut ties = vec![(false, Vec::new()); drama.points.len()];
    for it in drama.moves.iter() {
        it.follows.iter().flatten().for_each(|point| ties[point.index()].0 = true);
        if let Does::Cause(point) = it.does {
            ties[point.index()].1.push(it);
        }
    }
    for (point, (is_followed, causers)) in drama.points.ids().zip(ties) {
        lowering.point(point, is_followed, &causers);
    }
    drama.moves.iter().for_each(|it| lowering.director_move(it));
    let Lowering { mut plot, after, .. } = lowering;
    plot.containers.push(Container { name: after, ..Container::default() });
    Cow::Owned(plot)
}

/// The name of the move's will, and of a denial's variable.
fn own_name(it: &Move) -> Name {
    Name::new(&format!("director.{}", it.origin.name), it.origin.span)
}

fn fired(it: &Move) -> Condition {
    Condition::Fired { rule: Name::new(&it.origin.name, it.origin.span), times: 1 }
}

fn compare(denial: &Move, operator: Operator, value: i64) -> Condition {
    let sides = [Expression::Variable(own_name(denial)), Expression::Number(value)];
    Condition::If(Expression::Binary(operator, sides.into()))
}

struct Lowering<'a> {
    plot: Manuscript,
    drama: &'a Drama,
    after: Name,
}

impl Lowering<'_> {
    /// The token of `point`, or any.
    fn token(&self, point: Option<Id<Point>>, span: Span) -> Tokens {
        let token = point.map(|point| Name::new(&self.drama.points[point].origin.name, span));
        Tokens { token, ..Tokens::of(self.after.clone(), 1, span) }
    }

    fn point(&mut self, id: Id<Point>, is_followed: bool, causers: &[&Move]) {
        let point = &self.drama.points[id];
        let span = point.origin.span;
        // Tokens that nothing tells apart would only multiply the states.
        let (old, new) = (self.token(None, span), self.token(is_followed.then_some(id), span));
        let mut ways: Vec<Test> = causers
            .iter()
            .map(|it| Test { span: it.origin.span, condition: Condition::All(self.cue(it)) })
            .collect();
        let rule = &mut self.plot.rules[point.rule.index()];
        rule.clears.push(old);
        rule.puts.push(new);
        let own: Vec<Test> =
            rule.tests.extract_if(.., |test| !ways.is_empty() && is_awaited(test)).collect();
        if !own.is_empty() {
            ways.insert(0, Test { span, condition: Condition::All(own) });
            rule.tests.push(Test { span, condition: Condition::Any(ways) });
        }
    }

    /// The tests that the director chooses this move, and may make it.
    fn cue(&self, it: &Move) -> Vec<Test> {
        let span = it.origin.span;
        let has = |point| Test { span, condition: Condition::Has(self.token(point, span).into()) };
        let timing = Timing::Exactly(Length::Steps(2000));
        let age = Some(Wait { span, name: None, timing, redraw: false });
        let mut condition = vec![
            Condition::Will(own_name(it)),
            match &it.follows {
                Some(points) => Condition::Any(points.iter().map(|&it| has(Some(it))).collect()),
                None => has(None).condition,
            },
        ];
        // In a plain plot, every step is a point or a move, and so no token grows old.
        if !self.drama.is_plain {
            condition.push(Condition::Lacks(Tokens { age, ..self.token(None, span) }.into()));
        }
        if matches!(it.does, Does::Cause(point) if self.drama.points[point].times > 1) {
            condition.push(Condition::Not(Test { span, condition: fired(it) }.into()));
        }
        condition.into_iter().map(|condition| Test { span, condition }).collect()
    }

    /// A hint's uses are not counted, since that would only multiply the states.
    fn director_move(&mut self, it: &Move) {
        let (drama, span) = (self.drama, it.origin.span);
        let (mut tests, tokens) = (self.cue(it), self.token(None, span));
        let Manuscript { rules, wills, variables, endings, firing, .. } = &mut self.plot;
        let test = |condition| Test { span, condition };
        let set = |denial, value| Statement::Set {
            variable: own_name(denial),
            to: Expression::Number(value),
        };
        let is_yet_to_come = |point: Id<Point>| {
            let Point { origin, times, .. } = &drama.points[point];
            let has_come = Condition::Fired { rule: Name::new(&origin.name, span), times: *times };
            (*times < u32::MAX).then(|| test(Condition::Not(test(has_come).into())))
        };
        let mut body = Vec::new();
        match it.does {
            Does::Deny { point, is_temporary } => {
                let max = if is_temporary { RE_ENABLED } else { DENIED };
                let values = DENIAL[..=max as usize].iter().map(|&it| it.into()).collect();
                let name = own_name(it);
                variables.push(Variable { name, label: None, min: 0, max, initial: 0, values });
                let is_allowed = test(compare(it, Operator::Unequal, DENIED));
                rules[drama.points[point].rule.index()].tests.push(is_allowed);
                tests.push(test(compare(it, Operator::Equal, ALLOWED)));
                tests.extend(is_yet_to_come(point));
                body.push(set(it, DENIED));
            }
            Does::ReEnable { denial, .. } => {
                tests.push(test(compare(&drama.moves[denial], Operator::Equal, DENIED)));
                body.push(set(&drama.moves[denial], RE_ENABLED));
            }
            Does::Cause(point) | Does::Hint { point, .. } => tests.extend(is_yet_to_come(point)),
            Does::End(ending) => {
                let tests = &mut endings[ending.index()].tests;
                let otherwise =
                    (!tests.is_empty()).then(|| test(Condition::All(std::mem::take(tests))));
                tests.push(test(Condition::Any(
                    otherwise.into_iter().chain([test(fired(it))]).collect(),
                )));
            }
        }
        wills.push(Will { name: own_name(it), label: it.origin.label.clone() });
        let rule = &mut rules[it.rule.index()];
        rule.tests = tests;
        rule.takes.push(Take { tokens, onward: None });
        rule.body.append(&mut body);
        rule.priority = match it.does {
            _ if drama.is_plain => 0,
            // The step's one firing is the point's.
            Does::Cause(_) if *firing == Firing::One => i32::MIN,
            _ => i32::MAX,
        };
    }
}

/// Whether the test waits for the player, the world, luck or time. A causer overrides such tests.
fn is_awaited(test: &Test) -> bool {
    match &test.condition {
        Condition::Will(_) | Condition::World(_) | Condition::Chance(_) | Condition::Reached(_) => {
            true
        }
        Condition::Has(tokens) => tokens.age.is_some(),
        Condition::All(tests) | Condition::Any(tests) => tests.iter().any(is_awaited),
        Condition::Not(_)
        | Condition::Situation(_)
        | Condition::Lacks(_)
        | Condition::Before(_)
        | Condition::Fired { .. }
        | Condition::If(_) => false,
    }
}
