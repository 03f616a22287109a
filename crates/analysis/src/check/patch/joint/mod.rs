//! One net that plays as the old plot, is saved and restored after any one of its steps, and then
//! plays as the new plot. It has every play of a restored save, and may have more: a wait that the
//! patch has changed is drawn anew. So if it has no dead end, no save is in one.
//!
//! A variable holds the *phase*. It is 0 before the restore, counts through the restore's own instant
//! rules, and is at its greatest afterwards. A rule that only one plot has tests it.

mod compare;
mod copy;
mod influence;
mod renumber;

use petriplot_engine::net::{
    Aim, Cell, Chance, Condition, Goal, Habits, Id, Kind, Law, Match, Net, Origin, Pattern, Player,
    Possibility, Put, Rule, Site, Statement, Test, Variable, Wait, Want, Will,
};
use petriplot_engine::step::{Drawn, Script};
use petriplot_syntax::plot::{Expression, Firing, Operator, Weight};
use petriplot_syntax::source::Span;

pub use self::compare::Comparison;
use self::compare::Side;
use self::copy::{summarise, test};
pub use self::influence::Stability;
use crate::check::logic::{all, any, not, unfired};
use crate::check::replay::up_to;
use crate::check::without::count_firings;
use crate::check::{Question, Walkthrough};

/// How likely a simulated player is to restore in a step.
const RESTORING: f64 = 0.01;

pub struct Joint {
    pub net: Net,
    /// It fires in the last step of the old plot.
    saves: Id<Rule>,
    /// The first of the restore's instant rules.
    restores: Id<Rule>,
}

/// Fills in what follows from the net's rules and conflicts.
fn link(net: &mut Net) {
    net.rules.ids().for_each(|it| net.rules[it].conflicts.clear());
    for conflict in net.conflicts.ids() {
        for rule in net.conflicts[conflict].between.clone() {
            net.rules[rule].conflicts.push(conflict);
        }
    }
    let mut priorities = net.rules.iter().filter(|it| !it.is_instant).map(|it| it.priority);
    net.has_priorities = priorities.next().is_some_and(|first| priorities.any(|it| it != first));
    net.has_bindings = net.rules.iter().any(|it| it.binding.is_some());
    net.has_timed_instants = net.rules.iter().any(Rule::is_timed_instant);
}

/// The built-in players, for the checker's random walks.
fn add_players(net: &mut Net) {
    for (name, p) in [("idle", 0.0), ("random", Habits::USUAL_WANT)] {
        let wants = vec![vec![Want { tests: Vec::new(), p }]; net.wills.len()];
        let written = Habits { wants, likes: vec![1.0; net.rules.len()], pace: None };
        let origin = Origin { name: name.into(), ..Origin::default() };
        net.players.add(Player { origin, written, aims: None, skill: Default::default() });
    }
}

#[derive(Clone, Copy)]
struct Phase {
    variable: Id<Variable>,
    cell: Cell,
    last: i64,
}

impl Phase {
    /// Its variable is the net's last.
    fn of(net: &mut Net, last: i64) -> Self {
        let variable = Id::new(net.variables.len() - 1);
        net.variables[variable].max = last;
        Self { variable, cell: net.variables[variable].cell, last }
    }

    fn is(self, phase: i64) -> Test {
        let sides = [Expression::Variable(self.cell), Expression::Number(phase)];
        test(Condition::If(Expression::Binary(Operator::Equal, sides.into())))
    }

    fn guard(self, side: Side) -> Option<Test> {
        match side {
            Side::Old => Some(self.is(0)),
            Side::New => Some(self.is(self.last)),
            Side::Both => None,
        }
    }

    /// Has each rule and conflict apply only while its own plot is played.
    fn keep_apart(self, net: &mut Net, comparison: &Comparison) {
        for (id, &side) in net.rules.ids().zip(&comparison.sides) {
            self.guard(side).into_iter().for_each(|guard| require(net, id, guard));
        }
        for (id, &side) in net.conflicts.ids().zip(&comparison.conflict_sides) {
            net.conflicts[id].tests.splice(..0, self.guard(side));
        }
    }

    /// Adds an instant rule that goes on from that phase to the next.
    fn pass(
        self,
        net: &mut Net,
        from: i64,
        tests: &[Test],
        puts: &[Put],
        mut body: Vec<Statement>,
    ) -> Id<Rule> {
        body.push(Statement::Set { variable: self.variable, to: Expression::Number(from + 1) });
        let (state_tests, puts) = (tests.to_vec(), puts.to_vec());
        let id =
            net.rules.add(Rule { is_instant: true, state_tests, puts, body, ..blank("restore") });
        require(net, id, self.is(from));
        id
    }
}

fn require(net: &mut Net, id: Id<Rule>, guard: Test) {
    let Net { rules, variables, .. } = net;
    rules[id].still.extend(guard.expression().cloned());
    rules[id].state_tests.insert(0, guard);
    summarise(&mut rules[id], |it| variables[it].cell);
}

fn blank(name: &str) -> Rule {
    Rule {
        origin: Origin { name: name.into(), ..Origin::default() },
        site: Site::new(name.into()),
        trigger_of: None,
        times: None,
        fired: None,
        weight: Weight::Fixed(1.0),
        priority: 0,
        is_instant: false,
        is_hidden: true,
        needs: Vec::new(),
        state_tests: Vec::new(),
        open_tests: Vec::new(),
        still: Vec::new(),
        takes: Vec::new(),
        clears: Vec::new(),
        puts: Vec::new(),
        body: Vec::new(),
        binding: None,
        has_require: false,
        spends: Vec::new(),
        conflicts: Vec::new(),
        writes: Vec::new(),
        reads: Vec::new(),
    }
}

impl Joint {
    /// None where a restore cannot be told as the end of a step.
    pub fn new(comparison: &Comparison) -> Option<Self> {
        let mut net = comparison.net.clone();
        // A token that a restore makes is 0 steps old in the next step, and one that a step makes is 1.
        let is_aged = |&cell: &Cell| net.kinds[Id::<Kind>::new(cell)].arrivals.is_some();
        let lacks_endings = |side| comparison.endings.iter().all(|it| it.1 == side);
        if net.firing == Firing::One
            || comparison.disturbed().1.iter().any(is_aged)
            || lacks_endings(Side::Old) != lacks_endings(Side::New)
        {
            return None;
        }
        let phase = Phase::of(&mut net, comparison.gifts.len() as i64 + 1);
        phase.keep_apart(&mut net, comparison);
        for (ending, side) in &comparison.endings {
            let tests = phase.guard(*side).into_iter().chain(ending.tests.clone()).collect();
            net.endings.add(Goal { tests, ..ending.clone() });
        }
        let (origin, site) = (Origin::default(), Site::new("save".into()));
        // A will would use up a turn.
        let (wish, spends) = match net.turns {
            true => (Condition::Chance(net.chances.add(Chance { site, p: RESTORING })), Vec::new()),
            false => {
                let will =
                    Will { origin, site, call: None, is_directors: false, choice_group: None };
                let will = net.wills.add(will);
                (Condition::Will(will), vec![will])
            }
        };
        let saves = net.rules.add(Rule {
            times: Some(1),
            open_tests: vec![test(wish)],
            spends,
            ..blank("save")
        });
        count_firings(&mut net, saves);
        let copy = |&[from, variable]: &[Id<Variable>; 2]| Statement::Set {
            variable,
            to: Expression::Variable(net.variables[from].cell),
        };
        let copies = comparison.copies.iter().map(copy).collect();
        let is_saved = [not(unfired(&net, saves, 1)?)];
        let restores = phase.pass(&mut net, 0, &is_saved, &[], copies);
        // The old plot's instant rules come before the restore, and the new one's after all of it.
        net.instants.push(restores);
        for (from, gifts) in (1..).zip(&comparison.gifts) {
            for (tests, puts) in gifts {
                let gives = phase.pass(&mut net, from, tests, puts, Vec::new());
                net.instants.insert(0, gives);
            }
        }
        link(&mut net);
        add_players(&mut net);
        Some(Self { net, saves, restores })
    }

    /// One that is never restored, for questions about the old plot in the terms of both.
    pub fn of_the_old_plot(comparison: &Comparison) -> Net {
        let mut net = comparison.net.clone();
        Phase::of(&mut net, 1).keep_apart(&mut net, comparison);
        let endings = comparison.endings.iter().filter(|it| it.1 != Side::New);
        endings.for_each(|it| _ = net.endings.add(it.0.clone()));
        add_players(&mut net);
        net
    }

    /// The net with the question whether it cannot end straight after the restore.
    pub fn with_claim(&self) -> Option<(Net, Question)> {
        let mut net = Some(self.net.clone()).filter(|it| !it.endings.is_empty())?;
        // The last kind is spare. Its token is 1 step old in the step after the restore.
        let kind = Id::new(net.kinds.len() - 1);
        (net.kinds[kind].tested_age, net.kinds[kind].arrivals) = (2, Some(net.cells));
        net.cells += 1;
        net.rules[self.restores].puts.push(Put { kind, count: 1 });
        let (site, span, law) = (Site::default(), Span::default(), Law::exactly(2));
        let wait = net.waits.add(Wait { site, span, law, redraw: false, lapses: None });
        let has = |age| {
            let (container, matches) = (net.kinds[kind].container, vec![Match { kind, bit: 0 }]);
            test(Condition::Has(Pattern { span, container, matches, age, count: 1 }))
        };
        let during = vec![has(None), not(has(Some(wait)))];
        let aim = Aim::Tests(vec![any(net.endings.iter().map(|it| all(it.tests.clone())))]);
        let claim = Possibility { origin: Origin::default(), during, aim, is_episode: false };
        let question = Question::Lost(net.possibilities.add(claim));
        Some((net, question))
    }

    /// The part of `way` that the old plot plays.
    pub fn before_the_restore(&self, old: &Net, way: &Walkthrough) -> Script {
        let saved = way.beats.iter().find(|it| it.fired.contains(&self.saves));
        Self::in_the_old_plot(
            old,
            up_to(way.script.clone(), saved.map_or(way.steps(), |it| it.step + 1)),
        )
    }

    /// `script` without the parts that the old net lacks.
    pub fn in_the_old_plot(old: &Net, mut script: Script) -> Script {
        let is_drawn = |it: &Drawn| {
            old.kinds.get(it.kind.index()).is_some_and(|kind| kind.bit_of(it.wait) != 0)
        };
        let is_old = |rule: Id<Rule>| rule.index() < old.rules.len();
        script.waits.retain(|it, _| is_drawn(it));
        for cue in script.cues.values_mut() {
            cue.wills.retain(|it| it.index() < old.wills.len());
            cue.chances.retain(|it| it.0.index() < old.chances.len());
            cue.redrawn.retain(is_drawn);
            cue.winners.retain(|it| it.0.index() < old.conflicts.len() && is_old(it.1));
            cue.turns.retain(|&it| is_old(it));
        }
        for taken in script.cues.values_mut().map(|it| &mut it.taken).chain([&mut script.opening]) {
            taken.retain(|it| is_old(it.rule) && it.kind.index() < old.kinds.len());
            for it in taken {
                it.serial = it.serial.filter(|_| old.kinds[it.kind].arrivals.is_some());
            }
        }
        script
    }
}
