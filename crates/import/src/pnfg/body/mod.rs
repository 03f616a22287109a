//! Compiles a game's instructions to a rule's body. Loops are unrolled, and functions and enter and
//! exit blocks are inlined. The possible values of each variable are tracked, so that a test which
//! cannot fail is left out: `if (!lamp.lit) { +lamp.lit; }` needs no `require`.

use std::collections::{BTreeMap, HashSet};

use petriplot_syntax::plot::{Expression, Facts, Interval, Line, Name, Operator, Statement};
use petriplot_syntax::source::{Problem, Problems, Span};

use super::parse::{MAX_NESTING, too_deep};
use super::syntax::{Block, Does, Instruction, Switch};
use super::world::{LOSE, WIN, World, YOU};

mod names;

/// The most statements and tests that are compiled, after unrolling.
const MAX_PARTS: usize = 4_000_000;
/// The most that stay in the plot. The first limit bounds the time, and this one the memory.
const MAX_KEPT: usize = 1_000_000;

/// The error is a limit. Other problems are noted, and the instruction is left out.
type Done = Result<(), Problem>;

pub struct Compiler<'a, 'p> {
    world: &'a World<'a>,
    pub problems: &'p mut Problems,
    /// Each thing with each room that it may be moved to.
    pub moves: BTreeMap<(usize, usize), Span>,
    /// For each variable, the first instruction that sets it, and whether the plot needs it.
    pub set_at: Vec<Option<Span>>,
    pub is_mentioned: Vec<bool>,
    body: Vec<Statement>,
    /// What is known of the variables here. None in unreachable code, where names are still
    /// checked.
    facts: Option<Facts<'a>>,
    /// What each `$name` stands for; None while a function is read without a call.
    bound: Vec<(&'a str, Option<usize>)>,
    /// The functions and the enter and exit blocks that are being inlined.
    within: Vec<Span>,
    depth: usize,
    parts: usize,
    kept: usize,
    is_start: bool,
    /// An instruction may be compiled many times, but each fault in it is reported once.
    reported: HashSet<Span>,
}

impl<'a, 'p> Compiler<'a, 'p> {
    pub fn new(world: &'a World<'a>, problems: &'p mut Problems) -> Self {
        Self {
            world,
            problems,
            moves: BTreeMap::new(),
            set_at: vec![None; world.variables.len()],
            is_mentioned: vec![false; world.variables.len()],
            body: Vec::new(),
            facts: None,
            bound: Vec::new(),
            within: Vec::new(),
            depth: 0,
            parts: 0,
            kept: 0,
            is_start: false,
            reported: HashSet::new(),
        }
    }

    /// Checks functions and enter and exit blocks for faults, since perhaps no action reaches them.
    pub fn check_unused_blocks(&mut self) -> Done {
        for function in &self.world.game.functions {
            let bound = function.parameters.iter().map(|it| (it.text.as_str(), None)).collect();
            self.inline(&function.block, bound, function.name.span)?;
        }
        let mut doors = self.world.things.iter().flat_map(|it| [it.enter, it.exit]).flatten();
        doors.try_for_each(|block| self.inline(block, Vec::new(), block.span))
    }

    pub fn start(&mut self, block: &'a Block) -> Result<Vec<Statement>, Problem> {
        let mut facts = Facts::none(&self.world.ranges);
        for (variable, range) in self.world.ranges.iter().enumerate() {
            facts.assign(variable, Interval::just(range.low));
        }
        (self.facts, self.is_start) = (Some(facts), true);
        self.block(block)?;
        self.is_start = false;
        Ok(std::mem::take(&mut self.body))
    }

    /// The body of a whole turn, for a command that is given where the tests hold.
    pub fn turn(
        &mut self,
        tests: &[Expression<usize>],
        block: &'a Block,
    ) -> Result<Vec<Statement>, Problem> {
        let world = self.world;
        let mut facts = Facts::none(&world.ranges);
        [WIN, LOSE].into_iter().for_each(|over| facts.assign(over, Interval::just(0)));
        self.facts = tests.iter().try_fold(facts, |facts, test| facts.given(test, true));
        self.block(block)?;
        world.game.threads.iter().try_for_each(|thread| self.block(thread))?;
        for (&timer, written) in world.timers.iter().zip(&world.game.timers) {
            self.count(written.name.span)?;
            self.add(written.name.span, timer, Operator::Plus);
        }
        Ok(std::mem::take(&mut self.body))
    }

    fn block(&mut self, block: &'a Block) -> Done {
        if self.depth == MAX_NESTING && !block.instructions.is_empty() {
            return Err(too_deep(block.span));
        }
        self.count(block.span)?;
        self.depth += 1;
        block.instructions.iter().try_for_each(|instruction| self.instruction(instruction))?;
        self.depth -= 1;
        Ok(())
    }

    fn count(&mut self, span: Span) -> Done {
        self.parts += 1;
        if self.parts <= MAX_PARTS && self.kept <= MAX_KEPT {
            return Ok(());
        }
        let most = if self.kept > MAX_KEPT { MAX_KEPT } else { MAX_PARTS };
        let message = format!("the game grows past {most} statements and tests here");
        Err(Problem::limit(span, message)
            .hint("loops are unrolled, and functions and threads are copied into each action"))
    }

    fn instruction(&mut self, &Instruction { span, ref does }: &'a Instruction) -> Done {
        self.count(span)?;
        match does {
            Does::Say(text) => {
                let lines = self.lines(text, span);
                self.parts += text.len() / 64;
                if self.facts.is_some() {
                    self.kept += lines.len() + text.len() / 256;
                    self.body.extend(lines.into_iter().map(Line::plain).map(Statement::Say));
                }
            }
            Does::Move { thing, from, to } => {
                let found = (self.movable(thing), self.room(from), self.room(to));
                if let (Some(thing), Some(from), Some(to)) = found {
                    self.move_thing(span, thing, from, to)?;
                }
            }
            Does::Switch(state, switch) => {
                if let Some(state) = self.property(state, false) {
                    self.switch(span, state, *switch);
                }
            }
            Does::Add(counter, operator) => {
                if let Some(counter) = self.property(counter, true) {
                    self.add(span, counter, *operator);
                }
            }
            Does::Assign(counter, value) => {
                if let Some(counter) = self.counter_that_holds(counter, *value, span) {
                    self.set(span, counter, Expression::Number(*value));
                }
            }
            Does::If { test, then, otherwise } => {
                let test = self.test(test).unwrap_or(Expression::Number(0));
                self.branch(span, &test, [then, otherwise])?;
            }
            Does::For { set, element, block } => {
                let members = self.members(set);
                // With no members the block is still read, for its faults.
                let facts = if members.is_empty() { self.facts.take() } else { None };
                for member in
                    members.iter().copied().map(Some).chain(members.is_empty().then_some(None))
                {
                    self.bound.push((&element.text, member));
                    self.block(block)?;
                    self.bound.pop();
                }
                self.facts = self.facts.take().or(facts);
            }
            Does::Call { function, arguments } => {
                let things: Vec<_> = arguments.iter().map(|name| self.thing(name)).collect();
                if let Some(function) = self.function(function, arguments.len()) {
                    let names = function.parameters.iter().map(|it| it.text.as_str());
                    self.inline(&function.block, names.zip(things).collect(), span)?;
                }
            }
        }
        Ok(())
    }

    /// Compiles a block from elsewhere, which sees no `$name`s but its own.
    fn inline(&mut self, block: &'a Block, bound: Vec<(&'a str, Option<usize>)>, at: Span) -> Done {
        if self.within.contains(&block.span) {
            self.report(Problem::error(at, "this leads back to itself, without end").hint(
                "functions cannot recurse, and each `move you` runs an exit and an enter block",
            ));
            return Ok(());
        }
        let outer = std::mem::replace(&mut self.bound, bound);
        self.within.push(block.span);
        self.block(block)?;
        self.within.pop();
        self.bound = outer;
        Ok(())
    }

    fn move_thing(&mut self, span: Span, thing: usize, from: usize, to: usize) -> Done {
        let world = self.world;
        self.require(span, world.is_in(thing, Operator::Equal, from));
        let (Some(place), Some(room)) = (world.things[thing].place, world.things[to].room) else {
            return Ok(());
        };
        if from == to {
            return Ok(());
        }
        if thing == YOU {
            for block in [world.things[from].exit, world.things[to].enter].into_iter().flatten() {
                self.inline(block, Vec::new(), span)?;
            }
        }
        if self.facts.is_some() {
            self.moves.entry((thing, to)).or_insert(span);
        }
        self.set(span, place, Expression::Number(room));
        Ok(())
    }

    fn switch(&mut self, span: Span, state: usize, switch: Switch) {
        let is_on = Expression::Variable(state);
        let is_off = Expression::Not(is_on.clone().into());
        let to = match switch {
            Switch::Strictly(on) => {
                self.require(span, if on { is_off } else { is_on });
                Expression::Number(on.into())
            }
            Switch::Safely(on) => Expression::Number(on.into()),
            Switch::Toggle => is_off,
        };
        if state != WIN && state != LOSE {
            self.set(span, state, to);
        } else if self.facts.as_ref().is_some_and(|facts| facts.truth(&to) == Some(true)) {
            self.set(span, state, to);
            self.body.push(Statement::Stop);
            self.facts = None;
        }
    }

    fn add(&mut self, span: Span, counter: usize, operator: Operator) {
        let sides = [Expression::Variable(counter), Expression::Number(1)];
        self.set(span, counter, Expression::Binary(operator, sides.into()));
    }

    fn set(&mut self, span: Span, variable: usize, to: Expression<usize>) {
        let Some(facts) = &mut self.facts else { return };
        let bounds = facts.bounds(&to);
        facts.assign(variable, bounds);
        self.set_at[variable].get_or_insert(span);
        self.is_mentioned[variable] = true;
        self.kept += 1;
        let to = self.named(&bounds.single().map_or(to, Expression::Number), span);
        self.body.push(Statement::Set { variable: self.world.name_of(variable, span), to });
    }

    fn require(&mut self, span: Span, test: Expression<usize>) {
        let Some(facts) = self.facts.take_if(|facts| facts.truth(&test) != Some(true)) else {
            return;
        };
        if self.is_start {
            let hint = "everything is offscreen at first, and every state is false";
            self.report(Problem::error(span, "this stalls, so the game cannot start").hint(hint));
            self.facts = Some(facts);
            return;
        }
        self.facts = facts.given(&test, true);
        let test = self.named(&test, span);
        self.body.push(Statement::Require { span, test });
    }

    fn branch(&mut self, span: Span, test: &Expression<usize>, blocks: [&'a Block; 2]) -> Done {
        let facts = match self.facts.take() {
            None => [None, None],
            Some(facts) => match facts.truth(test) {
                Some(true) => [Some(facts), None],
                Some(false) => [None, Some(facts)],
                None => [facts.clone().given(test, true), facts.given(test, false)],
            },
        };
        let is_open = facts.iter().all(Option::is_some);
        let outer = std::mem::take(&mut self.body);
        let (mut bodies, mut after) = ([Vec::new(), Vec::new()], None);
        for ((block, facts), body) in blocks.into_iter().zip(facts).zip(&mut bodies) {
            self.facts = facts;
            self.block(block)?;
            after = Facts::either(after, self.facts.take());
            *body = std::mem::take(&mut self.body);
        }
        (self.body, self.facts) = (outer, after);
        let [then, otherwise] = bodies;
        if is_open && !(then.is_empty() && otherwise.is_empty()) {
            let test = self.named(test, span);
            self.body.push(Statement::When { test, then, otherwise });
        } else {
            self.body.extend(then.into_iter().chain(otherwise));
        }
        Ok(())
    }

    fn named(&mut self, expression: &Expression<usize>, span: Span) -> Expression<Name> {
        expression.each_variable(&mut |&variable| {
            self.is_mentioned[variable] = true;
            self.kept += 1;
        });
        self.world.named(expression, span)
    }

    fn report(&mut self, problem: Problem) {
        if self.reported.insert(problem.span) {
            self.problems.add(problem);
        }
    }
}
