//! The events and facts that a final plot cannot end without.
//!
//! Each suspect would take a search of its own. But if the story can end from every state with a
//! whole group of them silent, it hangs on none of them. So they are tried together, and only a
//! group that fails is halved.

use std::collections::HashSet;

use petriplot_engine::Plot;
use petriplot_engine::net::{Id, Named, Net, Will};
use petriplot_syntax::plot::{self, Cast, Condition, Firing, Manuscript, Name, Test};
use petriplot_syntax::source::{LoadError, Problems};

use super::preconditions;
use crate::check::{Answer, Inquiry, Polish, Question};
use crate::explore::Budget;

/// There is a dead end if this event never comes, or this fact never changes.
pub struct Hang {
    pub input: Id<Will>,
    /// Whether it is a fact that holds for ever.
    pub holds: bool,
    /// Otherwise a limit left it open.
    pub is_proved: bool,
}

pub fn hangs(plot: &Manuscript, net: &Net, budget: &Budget) -> Result<Vec<Hang>, LoadError> {
    let suspects = suspects(plot, net);
    let facts: Vec<_> = suspects.iter().copied().filter(|&it| net.wills[it].is_fact()).collect();
    let mut left = suspects.len() + facts.len();
    let (mut groups, mut hangs) = (vec![(&facts[..], true), (&suspects[..], false)], Vec::new());
    while let Some((group, holds)) = groups.pop() {
        let has_dead_end = |plot: &Manuscript, cast| {
            let net = Plot::compile(plot, cast, net.sources.clone(), Problems::default())?.net;
            let inquiry = Inquiry::new(&net, Some(Question::DeadEnd));
            let budget = budget.share(if left == 1 {
                1.0
            } else {
                (group.len() as f64 / left as f64).clamp(0.3, 0.6)
            });
            let mut findings = Inquiry { polish: Polish::None, ..inquiry }.run(&budget);
            Ok::<_, LoadError>(findings.answers.remove(&Question::DeadEnd).unwrap_or_default())
        };
        // The fall into silence needs a rule that can fire beside any other.
        let can_group = net.firing == Firing::All && !net.turns;
        let answer = match *group {
            [] => continue,
            [input] => has_dead_end(plot, Cast::Stuck(net.wills[input].name(), holds))?,
            _ if can_group => has_dead_end(&falling_silent(plot, net, group, holds), Cast::World)?,
            _ => Answer::Unknown,
        };
        match (answer, group) {
            (Answer::No, _) => {}
            (answer, &[input]) => {
                hangs.push(Hang { input, holds, is_proved: matches!(answer, Answer::Yes(_)) })
            }
            _ => {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([(second, holds), (first, holds)]);
                continue;
            }
        }
        left -= group.len();
    }
    Ok(hangs)
}

/// The plot in which, from any step on, all of `group` may be stuck at `holds` for good.
fn falling_silent(plot: &Manuscript, net: &Net, group: &[Id<Will>], holds: bool) -> Manuscript {
    let names: HashSet<&str> = group.iter().map(|&input| net.wills[input].name()).collect();
    // No author can write this name.
    let (mut plot, span, name) = (plot.clone(), plot.span, Name::new("\0silence", plot.span));
    let test = |condition| Test { span, condition };
    let is_silent = test(Condition::Fired { rule: name.clone(), times: 1 });
    preconditions::rewrite(&mut plot, &mut |_, old| {
        let Condition::World(query) = &old.condition else { return None };
        names.contains(query.call.to_string().as_str()).then(|| {
            test(match holds {
                true => Condition::Any(vec![is_silent.clone(), old.clone()]),
                false => Condition::All(vec![
                    test(Condition::Not(is_silent.clone().into())),
                    old.clone(),
                ]),
            })
        })
    });
    plot.wills.push(plot::Will { name: name.clone(), label: None });
    let tests = vec![test(Condition::Will(name.clone()))];
    plot.rules.push(plot::Rule { name, span, times: Some(1), tests, ..Default::default() });
    plot
}

/// What only replaces a will is the player's, whom the draft waited for as well.
fn suspects(plot: &Manuscript, net: &Net) -> Vec<Id<Will>> {
    let mut worldly = HashSet::new();
    plot.each_test(|test| {
        if let Condition::World(query) = &test.condition
            && !Test::all_in(query.stand_in.iter().flatten())
                .any(|it| matches!(it.condition, Condition::Will(_)))
        {
            worldly.insert(query.call.to_string());
        }
    });
    net.wills.ids().filter(|&will| worldly.contains(net.wills[will].name())).collect()
}

#[cfg(test)]
mod tests {

    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::host::Context;
    use petriplot_syntax::source::Sources;

    /// A token that the world moves on through five rooms, with a time-out here and there.
    fn corridor(seed: u64) -> String {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let inputs = ["event name='a'", "event name='b'", "fact name='c'", "fact name='d'"];
        let action = |n: usize| {
            let (from, to, input) = (n % 4, n % 4 + 1, inputs[rng.random_range(0..4)]);
            let test = match rng.random_range(0..3) {
                0 => format!("<{input}/>"),
                1 => format!("<not><{input}/></not>"),
                _ => format!("<any><{input}/><has in='r{from}' age='3'/></any>"),
            };
            format!("<action name='go{n}'>{test}<move from='r{from}' to='r{to}'/></action>")
        };
        let actions: String = (0..6).map(action).collect();
        let world: String = inputs.map(|input| format!("<{input}/>")).concat();
        let rooms: String = (1..5).map(|n| format!("<container name='r{n}'/>")).collect();
        format!(
            "<plot version='1' stage='final'><world>{world}</world>{rooms}{actions}
            <container name='r0'><token/></container><ending name='out'><has in='r4'/></ending></plot>"
        )
    }

    #[test]
    fn groups_find_what_a_search_for_each_does() {
        let (budget, mut counts) = (Budget::new(&Context::untimed(1 << 28)), HashSet::new());
        petriplot_testkit::for_each_text(40, corridor, |xml, _| {
            let mut sources = Sources::default();
            let file = sources.add("corridor.xml", xml.as_bytes()).unwrap();
            let (Plot { net, .. }, plot) = Plot::with_manuscript(sources.clone(), file).unwrap();
            let hangs_on = |&(input, holds): &(Id<Will>, bool)| {
                let cast = Cast::Stuck(net.wills[input].name(), holds);
                let stuck =
                    Plot::compile(&plot, cast, sources.clone(), Problems::default()).unwrap();
                let findings = Inquiry::new(&stuck.net, Some(Question::DeadEnd)).run(&budget);
                matches!(findings.answers[&Question::DeadEnd], Answer::Yes(_))
            };
            let facts = net.wills.ids().filter(|&it| net.wills[it].is_fact());
            let each = net.wills.ids().map(|it| (it, false)).chain(facts.map(|it| (it, true)));
            let found = hangs(&plot, &net, &budget).unwrap();
            assert!(found.iter().map(|it| (it.input, it.holds)).eq(each.filter(hangs_on)));
            counts.insert(found.len().min(2));
        });
        assert_eq!(counts.len(), 3);
    }
}
