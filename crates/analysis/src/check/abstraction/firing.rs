//! What one firing does to a set of states. Only this and `model` look inside a rule.

use std::ops::ControlFlow;

use petriplot_engine::net::{Binding, Cell, Id, Made, Rule, Statement, Take};
use petriplot_syntax::plot::{Expression, Interval, Operator, Step};

use super::branch::Branch;
use super::groups::{Group, Sort};
use super::timing::Entry;
use super::valuation::plus;
use crate::check::Want;
use crate::check::model::is_small;

/// A take of more tokens than this, from several kinds, is not followed token by token.
const FEW_TOKENS: i64 = 4;

impl Branch<'_, '_> {
    /// None if it cannot fire now.
    pub fn fire(&mut self, id: Id<Rule>) -> Option<()> {
        let of = self.at.of;
        let rule = &of.groups.model.net.rules[id];
        let Rule {
            still,
            takes,
            puts,
            body,
            binding,
            fired,
            // They come after all the turns.
            clears: _,
            // These decide whether it is ready, and whether it has a turn.
            times: _,
            weight: _,
            priority: _,
            is_instant: _,
            state_tests: _,
            open_tests: _,
            conflicts: _,
            // These follow from the rest, or mean nothing to a play.
            origin: _,
            site: _,
            trigger_of: _,
            is_hidden: _,
            needs: _,
            has_require: _,
            spends: _,
            writes: _,
            reads: _,
        } = rule;
        let (changes, wants) = (self.at.trail.len(), self.fired.len());
        still.iter().all(|test| self.at.value(test).truth() != Some(false)).then_some(())?;
        for &(cell, range) in &of.groups.model.rule(id).at_its_turn {
            if of.groups.sort(cell) == Sort::Variable && !range.includes(self.at.cells[cell]) {
                self.at
                    .set(cell, Some(range.meet(self.at.cells[cell])).filter(|it| !it.is_empty())?);
            }
        }
        // For each take, the matches that it may have been given.
        let mut given = Vec::new();
        for take in takes {
            let matches = self.take(id, take)?;
            given.extend(binding.is_some().then_some(matches));
        }
        if let Some(binding) = binding {
            self.bind(binding, &given)?;
        }
        if self.perform(body, binding.is_some()) == ControlFlow::Break(None) {
            return None;
        }
        fired.iter().for_each(|&cell| self.adjust(cell, Interval::just(1)));
        puts.iter().for_each(|put| self.send(put.kind.index(), Interval::just(put.count.into())));
        // Other rules may change what is not tracked before the next turn.
        for at in changes..self.at.trail.len() {
            let cell = self.at.trail[at].0;
            if !of.tracks[cell].is_on() {
                self.at.cells[cell] = of.ranges[cell];
            }
        }
        if self.fired.len() == wants {
            self.fired.push(id.into());
        }
        Some(())
    }

    /// Whether the rule, if it is ready, fires at a turn that it has now, in every state.
    pub fn is_sure(&mut self, rule: &Rule) -> bool {
        let changes = self.at.trail.len();
        let mut is_sure = rule.still.iter().all(|test| self.at.value(test).truth() == Some(true));
        is_sure &= !rule.has_require || self.passes(&rule.body) != ControlFlow::Break(false);
        self.at.undo(changes);
        is_sure && self.has_tokens(rule, 0)
    }

    /// Whether the takes from that one on are sure to be met.
    fn has_tokens(&mut self, rule: &Rule, first: usize) -> bool {
        let tests = rule.binding.as_ref().map_or(&[][..], |it| &it.tests);
        let Some(Take { pattern, bundle, .. }) = rule.takes.get(first) else {
            return tests.iter().all(|(_, test)| self.of_fields(test).truth() == Some(true));
        };
        let (changes, count) = (self.at.trail.len(), i64::from(pattern.count));
        let is_alone =
            tests.is_empty() && rule.takes.iter().filter(|it| it.bundle == *bundle).count() == 1;
        if pattern.age.is_some() {
            // Which tokens are old enough is known only of the state as the step found it, and only
            // a tracked token cannot have gone unnoticed.
            let is_gone = |kind| self.drained.contains(&kind) || !self.at.of.tracks[kind].is_on();
            if !is_alone || pattern.cells().any(is_gone) {
                return false;
            }
        }
        if is_alone {
            return self.at.count(pattern).low >= count && self.has_tokens(rule, first + 1);
        }
        let bound = rule.binding.iter().flat_map(|it| &it.bound).find(|it| it.take == first);
        pattern.cells().enumerate().any(|(at, kind)| {
            let had = self.at.cells[kind];
            if had.low < count {
                return false;
            }
            self.at.set(kind, Interval { low: had.low - count, ..had });
            for (cell, values) in bound.iter().flat_map(|it| &it.fields) {
                self.at.set(*cell, Interval::just(values[at]));
            }
            let is_met = self.has_tokens(rule, first + 1);
            self.at.undo(changes);
            is_met
        })
    }

    /// A test of fields sees the tokens as they were before the rule took its own.
    fn of_fields(&self, test: &Expression<Cell>) -> Interval {
        let of = self.at.of;
        test.interval(&|&cell| {
            if of.groups.is_kind(cell) { of.ranges[cell] } else { self.at.cells[cell] }
        })
    }

    /// Breaks with true at a `<stop>`, and with false where a `<require>` may fail.
    fn passes(&mut self, statements: &[Statement]) -> ControlFlow<bool> {
        for statement in statements {
            match statement {
                Statement::Set { variable, to } => {
                    let variable = &self.at.of.groups.model.net.variables[*variable];
                    self.at.set(variable.cell, self.at.value(to).clamped(variable.range()));
                }
                Statement::When { test, then, otherwise } => match self.at.value(test).truth() {
                    Some(holds) => self.passes(if holds { then } else { otherwise })?,
                    None => return ControlFlow::Break(false),
                },
                Statement::Require { test, .. } if self.at.value(test).truth() != Some(true) => {
                    return ControlFlow::Break(false);
                }
                Statement::Require { .. } | Statement::Effect(_) => {}
                Statement::Stop => return ControlFlow::Break(true),
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether it matters which kind a token is of, so that the step tries each.
    fn is_told_apart(&self, kind: Cell) -> bool {
        let track = self.at.of.tracks[kind];
        track.is_exact() || track.clock.is_some()
    }

    /// Picks one of the `items` whose kind is told apart, or else keeps all the others.
    fn narrow(&mut self, items: &mut Vec<usize>, kind: impl Fn(usize) -> Cell) -> Option<()> {
        let apart = items.iter().filter(|&&it| self.is_told_apart(kind(it))).count();
        let nth = self.choose(apart + usize::from(apart < items.len()))?;
        match items.iter().copied().filter(|&it| self.is_told_apart(kind(it))).nth(nth) {
            Some(one) => items.retain(|&it| it == one),
            None => items.retain(|&it| !self.is_told_apart(kind(it))),
        }
        Some(())
    }

    /// Returns the matches that its last token may be of.
    fn take(&mut self, id: Id<Rule>, take: &Take) -> Option<Vec<usize>> {
        let (net, pattern) = (self.at.of.groups.model.net, &take.pattern);
        let (rule, kind) = (&net.rules[id], |at: usize| pattern.matches[at].kind.index());
        let (mut left, mut held) = (i64::from(pattern.count), Vec::new());
        while left > 0 {
            held.clear();
            held.extend((0..pattern.matches.len()).filter(|&at| self.at.cells[kind(at)].high > 0));
            let has_choice = held.len() > 1;
            let is_free = pattern.age.is_none()
                && pattern.count == 1
                && rule.bundles().all(|it| it.len() == 1);
            if let Some(pick) = self.pick.filter(|_| has_choice && is_free)
                && rule.binding.as_ref().is_none_or(|it| it.tests.is_empty())
            {
                let sure: Vec<_> =
                    held.iter().copied().filter(|&at| self.at.cells[kind(at)].low > 0).collect();
                self.picks = self.picks.max(sure.len());
                held = sure.get(pick % sure.len().max(1)).map_or(held, |&one| vec![one]);
            }
            let splits = held.len() > 1
                && left <= FEW_TOKENS
                && held.iter().any(|&at| self.is_told_apart(kind(at)));
            if splits {
                self.narrow(&mut held, kind)?;
            }
            let count = if splits { 1 } else { left };
            left -= count;
            let most = held
                .iter()
                .fold(0, |all: i64, &at| all.saturating_add(self.at.cells[kind(at)].high));
            (most >= count).then_some(())?;
            let is_one = held.len() == 1;
            for &at in &held {
                let had = self.at.cells[kind(at)];
                if self.at.of.tracks[kind(at)].is_on() {
                    let most =
                        if is_one && had.high < i64::MAX { had.high - count } else { had.high };
                    self.at.set(kind(at), Interval::new((had.low - count).max(0), most));
                    self.drained.push(kind(at));
                }
            }
            if let (&[at], true) = (&held[..], has_choice) {
                self.fired.push(Want { rule: id, kind: Some(pattern.matches[at].kind) });
            }
            if let (&[at], Some(wait)) = (&held[..], pattern.age) {
                self.assume_old(kind(at), net.waits[wait].law.shortest)?;
            }
            match &held[..] {
                _ if take.onward.is_empty() => {}
                &[at] => self.send(take.onward[at].index(), Interval::just(count)),
                _ => self
                    .send_to_any(held.iter().map(|&at| take.onward[at].index()).collect(), count),
            }
        }
        Some(held)
    }

    fn bind(
        &mut self,
        Binding { bound, tests, made }: &Binding,
        given: &[Vec<usize>],
    ) -> Option<()> {
        for (it, (cell, values)) in
            bound.iter().flat_map(|it| it.fields.iter().map(move |field| (it, field)))
        {
            self.at.set(
                *cell,
                given[it.take]
                    .iter()
                    .map(|&at| Interval::just(values[at]))
                    .reduce(Interval::join)?,
            );
        }
        tests.iter().all(|(_, test)| self.of_fields(test).truth() != Some(false)).then_some(())?;
        for Made { moved, count, fields, kinds } in made {
            let mut places = moved.map_or(vec![0], |it| given[bound[it].take].clone());
            for (to, min, max) in fields.iter().rev() {
                let (values, width) =
                    (self.at.value(to).clamped(Interval::new(*min, *max)), max.abs_diff(*min) + 1);
                let offsets =
                    values.low.abs_diff(*min) as usize..=values.high.abs_diff(*min) as usize;
                places = places
                    .iter()
                    .flat_map(|at| offsets.clone().map(move |it| at * width as usize + it))
                    .collect();
            }
            let mut cells: Vec<Cell> = places.into_iter().map(|at| kinds[at].index()).collect();
            cells.sort_unstable();
            cells.dedup();
            self.narrow(&mut cells, |cell| cell)?;
            self.send_to_any(cells, (*count).into());
        }
        Some(())
    }

    fn send(&mut self, kind: Cell, count: Interval) {
        self.arriving.extend(self.at.of.tracks[kind].is_on().then_some((kind, count)));
    }

    fn send_to_any(&mut self, mut kinds: Vec<Cell>, count: i64) {
        kinds.sort_unstable();
        kinds.dedup();
        let least = if kinds.len() == 1 { count } else { 0 };
        kinds.into_iter().for_each(|kind| self.send(kind, Interval::new(least, count)));
    }

    fn adjust(&mut self, cell: Cell, by: Interval) {
        if self.at.of.tracks[cell].is_on() {
            let most = self.at.of.ranges[cell].high;
            let Interval { low, high } = plus(self.at.cells[cell], by);
            self.at.set(cell, Interval::new(low.min(most), high.min(most)));
        }
    }

    /// Breaks with None if the rule cannot have fired.
    fn perform(&mut self, statements: &[Statement], has_fields: bool) -> ControlFlow<Option<()>> {
        for statement in statements {
            match statement {
                Statement::Set { variable, to } => {
                    let variable = &self.at.of.groups.model.net.variables[*variable];
                    self.assign(variable.cell, variable.range(), to);
                }
                Statement::When { test, then, otherwise } => {
                    let holds = match self.at.value(test).truth() {
                        None if self.skips(then) & self.skips(otherwise) => continue,
                        truth => truth.unwrap_or_else(|| self.choose(2) == Some(0)),
                    };
                    self.perform(if holds { then } else { otherwise }, has_fields)?;
                }
                Statement::Require { test, span: _ } => match self.at.value(test).truth() {
                    Some(true) => {}
                    // The dry run before the turn does not see fields, so a body with them can stop here.
                    _ if has_fields && self.choose(2) == Some(1) => {
                        return ControlFlow::Break(Some(()));
                    }
                    Some(false) => return ControlFlow::Break(None),
                    None => {}
                },
                Statement::Effect(_) => {}
                Statement::Stop => return ControlFlow::Break(Some(())),
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether the statements change nothing that is tracked. It forgets what else they set.
    fn skips(&mut self, statements: &[Statement]) -> bool {
        let of = self.at.of;
        statements.iter().all(|statement| match statement {
            Statement::Set { variable, .. } => {
                let cell = of.groups.model.net.variables[*variable].cell;
                (!of.bears_on(cell)).then(|| self.at.set(cell, of.ranges[cell])).is_some()
            }
            Statement::When { then, otherwise, .. } => self.skips(then) && self.skips(otherwise),
            Statement::Effect(_) => true,
            Statement::Require { .. } | Statement::Stop => false,
        })
    }

    fn assign(&mut self, cell: Cell, range: Interval, to: &Expression<Cell>) {
        let (of, was, value) = (self.at.of, self.at.cells[cell], self.at.value(to));
        let clamped = value.clamped(range);
        for (sum, own) in of.sums.iter().zip(of.groups.of.len()..) {
            let Some(&(_, factor)) = sum.iter().find(|term| term.0 == cell) else { continue };
            let change =
                |from: i64, by: i64| from.saturating_add(by).clamp(range.low, range.high) - from;
            let by = match self.increment(cell, to).filter(|_| is_small(value) && is_small(range)) {
                Some(by) => Interval::new(change(was.high, by.low), change(was.low, by.high)),
                None => clamped.apply(Operator::Minus, was),
            };
            self.at.set(
                own,
                plus(self.at.cells[own], by.apply(Operator::Times, Interval::just(factor))),
            );
        }
        // What the variable is known never to pass bounds it only once the body is done with it.
        self.at.set(
            cell,
            Some(clamped.meet(of.ranges[cell])).filter(|it| !it.is_empty()).unwrap_or(clamped),
        );
    }

    /// By how much the expression exceeds the cell, if it is that plus something.
    fn increment(&self, cell: Cell, to: &Expression<Cell>) -> Option<Interval> {
        let value = |side| Some(self.at.value(side)).filter(|&it| is_small(it));
        if let Expression::Variable(it) = to {
            return (*it == cell).then_some(Interval::just(0));
        }
        let Expression::Binary(operator @ (Operator::Plus | Operator::Minus), sides) = to else {
            return None;
        };
        match self.increment(cell, &sides[0]) {
            Some(by) => Some(by.apply(*operator, value(&sides[1])?)),
            None if *operator == Operator::Minus => None,
            None => Some(plus(self.increment(cell, &sides[1])?, value(&sides[0])?)),
        }
    }

    /// Performs the `<clear>`s of the firings from that one on.
    pub fn sweep(&mut self, first: usize) {
        let of = self.at.of;
        for at in first..self.fired.len() {
            for pattern in &of.groups.model.net.rules[self.fired[at].rule].clears {
                for kind in pattern.cells().filter(|&kind| of.tracks[kind].is_on()) {
                    let most = if pattern.age.is_some() { self.at.cells[kind].high } else { 0 };
                    self.at.set(kind, Interval::new(0, most));
                    self.drained.push(kind);
                }
            }
        }
    }

    /// Lets the tokens arrive, so many steps old, and sets the clocks by what has gone and come.
    /// None if that makes more tokens than any play has.
    pub fn land(&mut self, age: Step) -> Option<()> {
        while let Some(kind) = self.drained.pop() {
            match self.at.zone.clock(kind) {
                Some(clock) if self.at.cells[kind].high == 0 => self.at.zone.remove(clock),
                Some(clock) => self.rejuvenate(kind, clock, age),
                None => {}
            }
        }
        while let Some((kind, count)) = self.arriving.pop() {
            match self.at.zone.clock(kind) {
                Some(clock) if self.at.cells[kind].low == 0 => self.rejuvenate(kind, clock, age),
                None if self.at.of.tracks[kind].clock.is_some() => {
                    self.at.zone.start(kind, age);
                    self.note(Entry::Born(kind, age));
                }
                _ => {}
            }
            let had = self.at.cells[kind].low;
            self.adjust(kind, count);
            self.arrived.push(kind);
            let groups = &self.at.of.groups;
            if let Group { cells, sort: Sort::FewTokens, most, .. } = &groups.all[groups.of[kind]] {
                let others =
                    cells.iter().filter(|&&it| it != kind).map(|&it| self.at.cells[it].low);
                (had + count.low + others.sum::<i64>() <= *most).then_some(())?;
            }
        }
        Some(())
    }

    fn rejuvenate(&mut self, kind: Cell, clock: usize, least: Step) {
        self.at.zone.rejuvenate(clock, least);
        self.note(Entry::Younger(kind));
    }
}
