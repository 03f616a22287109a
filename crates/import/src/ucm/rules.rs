//! Writes the plot: a container for each spot, and a will and an action for each event.
//!
//! An event that has only one way to it, starting at a marker, moves that marker itself. Any other
//! puts a token, its *note*, in a container. Hidden instant actions then move the markers before
//! the next call, in the order of [`Phase`].

use std::collections::BTreeMap;

use petriplot_syntax::plot::write::names::Namer;
use petriplot_syntax::plot::{
    Condition, Container, Firing, Goal, Manuscript, Name, Rule, Statement, Take, Test, Tokens, Will,
};
use petriplot_syntax::source::{Markers, Problem, Span};

use super::Formula;
use super::model::{Event, Kind, Model};
use super::openness::{Openness, all, is_false};
use super::paths::{Paths, not};
use super::spots::{Landing, Part, Spot, slug};
use super::ways::{Origin, Way, Ways};

/// The container of notes. It is empty between calls.
const NOTES: &str = "call";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Call,
    /// A join on the chosen way collects the markers that lead to it.
    Collect,
    Collected,
    /// The markers that answer the call are picked, while the variables are as they were.
    Choose,
    Chosen,
    /// They arrive behind the event.
    Arrive,
    /// Each marker goes on as far as it is certain to.
    Advance,
    /// Signals that nobody waits for are lost.
    Forget,
    TimeOut,
}

pub fn write(
    model: &Model,
    paths: &Paths,
    ways: &Ways,
    markers: Markers,
    plot: &mut Manuscript,
) -> Result<(), Problem> {
    let containers = containers(model, paths, ways, plot);
    let openness = Openness::new(model, paths, ways, containers);
    let mut writer =
        Writer { openness, rules: Vec::new(), names: Namer::default(), notes: Namer::default() };
    let mut of_events = vec![Vec::new(); model.events.len()];
    let mut of_timers = Vec::new();
    for (goal, ways) in &ways.to {
        match (&model.nodes[goal.node].kind, &paths.stops[goal].onward) {
            (Kind::Event { event, .. }, _) => of_events[*event].extend(ways),
            // A timeout that only starts the same wait again would never stop.
            (_, Some(onward)) if *onward != Landing::from([(*goal, 1)]) => of_timers.extend(ways),
            _ => {}
        }
    }
    for event in &model.events {
        writer.names.name(&event.name.text, '-');
        plot.wills.push(Will { name: event.name.clone(), label: None });
    }
    for (event, ways) in model.events.iter().zip(&of_events) {
        writer.event(event, ways.clone(), markers)?;
    }
    ways.crossed.iter().try_for_each(|&join| writer.collect(join))?;
    writer.advance()?;
    writer.time_out(of_timers, of_events.concat())?;

    let openness = &writer.openness;
    let gone = ways.occupied.iter().filter(|spot| !spot.is_signal());
    let gone = gone.map(|&it| Test {
        span: openness.span(it),
        condition: Condition::Lacks(openness.markers(it, 1).into()),
    });
    let mut tests: Vec<Test> = gone.collect();
    tests.extend(tests.is_empty().then(|| condition(Formula::Number(1), plot.span)));
    let name = Name::new("finished", plot.span);
    plot.endings.push(Goal { name, span: plot.span, tests, ..Goal::default() });
    if markers == Markers::Random {
        plot.firing = Firing::One;
    }
    writer.rules.sort_by_key(|&(phase, _)| phase);
    plot.rules.extend(writer.rules.into_iter().map(|(_, rule)| rule));
    // A join with no event behind it has rules that take notes, and none that puts them.
    let takes = plot.rules.iter().flat_map(|rule| &rule.takes);
    if takes.map(|take| &take.tokens).any(|tokens| tokens.container.text == NOTES) {
        let (name, label) = (Name::new(NOTES, plot.span), Some("the call under way".into()));
        plot.containers.push(Container { name, label, ..Container::default() });
    }
    Ok(())
}

fn containers(
    model: &Model,
    paths: &Paths,
    ways: &Ways,
    plot: &mut Manuscript,
) -> BTreeMap<Spot, Name> {
    let mut namer = Namer::default();
    let container = |&spot: &Spot| {
        let (name, label) = paths.copies.names(model, spot);
        let name = Name::new(&namer.name(&name, '-'), model.nodes[spot.node].element.tag);
        let tokens =
            paths.start.get(&spot).map(|&count| Tokens::of(name.clone(), count, name.span));
        let (label, tokens) = (Some(label), Vec::from_iter(tokens));
        plot.containers.push(Container {
            name: name.clone(),
            label,
            tokens,
            ..Container::default()
        });
        (spot, name)
    };
    ways.occupied.iter().map(container).collect()
}

struct Writer<'a> {
    openness: Openness<'a>,
    rules: Vec<(Phase, Rule)>,
    names: Namer,
    notes: Namer,
}

impl Writer<'_> {
    fn event(
        &mut self,
        event: &Event,
        mut ways: Vec<&Way>,
        markers: Markers,
    ) -> Result<(), Problem> {
        let (name, span) = (event.name.clone(), event.name.span);
        let will = Test { span, condition: Condition::Will(name.clone()) };
        let call = Rule { name, span, tests: vec![will], ..Rule::default() };
        ways.sort_by_key(|way| way.rank());
        match markers {
            Markers::All => return self.move_all(call, &ways, &event.script),
            Markers::Last => ways.reverse(),
            Markers::Random if ways.len() > 1 => {
                // Instant actions have no luck, so here each way is an action of its own.
                for (index, way) in ways.iter().enumerate() {
                    let mut rule = call.clone();
                    if index > 0 {
                        rule.name.text = self.names.name(&event.name.text, '-');
                    }
                    self.follow(Phase::Call, rule, way, &event.script)?;
                }
                return Ok(());
            }
            Markers::First | Markers::Random => {}
        }
        self.move_one(Phase::Call, call, &ways, &event.script)
    }

    /// Makes `rule` move the marker on the first of `ways` that is open.
    fn move_one(
        &mut self,
        phase: Phase,
        rule: Rule,
        ways: &[&Way],
        script: &[Statement],
    ) -> Result<(), Problem> {
        if let [way] = ways {
            return self.follow(phase, rule, way, script);
        }
        let (name, note) = self.announce(phase, rule, ways)?;
        for way in ways {
            let mut rule = self.hidden(&format!("{name} by {}", self.origin(way)), note.span);
            rule.takes.push(take(note.clone()));
            self.follow(Phase::Choose, rule, way, script)?;
        }
        Ok(())
    }

    fn move_all(&mut self, rule: Rule, ways: &[&Way], script: &[Statement]) -> Result<(), Problem> {
        let (name, note) = self.announce(Phase::Call, rule, ways)?;
        for way in ways {
            let mut rule = self.hidden(&format!("{name} by {}", self.origin(way)), note.span);
            rule.tests.push(has(note.clone()));
            self.set_out(&mut rule, way)?;
            self.arrive_later(Phase::Choose, rule, way, Vec::new());
        }
        if let Some(first) = ways.first() {
            let mut rule = self.hidden(&format!("{name} done"), note.span);
            rule.takes.push(take(note));
            rule.body = self.body(first, script);
            self.add(Phase::Chosen, rule);
        }
        Ok(())
    }

    /// Makes `rule` leave a note if one of `ways` is open.
    fn announce(
        &mut self,
        phase: Phase,
        mut rule: Rule,
        ways: &[&Way],
    ) -> Result<(String, Tokens), Problem> {
        let name = rule.name.text.clone();
        let note = self.note(&name, rule.span);
        rule.tests.insert(0, self.openness.any(ways.iter().copied(), rule.span)?);
        rule.puts.extend((!ways.is_empty()).then(|| note.clone()));
        self.add(phase, rule);
        Ok((name, note))
    }

    /// Makes `rule` take a marker along `way`, and past the event at its end.
    fn follow(
        &mut self,
        phase: Phase,
        mut rule: Rule,
        way: &Way,
        script: &[Statement],
    ) -> Result<(), Problem> {
        self.set_out(&mut rule, way)?;
        let body = self.body(way, script);
        if let Origin::Join(_) = way.origin {
            self.arrive_later(phase, rule, way, body);
        } else {
            self.arrive(phase, Rule { body, ..rule }, way);
        }
        Ok(())
    }

    /// Makes `rule` test that `way` is open, and take the markers at its origin.
    fn set_out(&mut self, rule: &mut Rule, way: &Way) -> Result<(), Problem> {
        let mut tests = self.openness.gates(way);
        match way.origin {
            Origin::Marker(spot) => rule.takes.push(take(self.openness.markers(spot, 1))),
            Origin::Join(join) => {
                tests.push(self.openness.can_pass(join)?);
                rule.puts.extend(self.requests(join));
            }
        }
        // Order matters for speed: these fail sooner than a timeout's test that nothing is legal.
        let at = if rule.is_instant && rule.takes.is_empty() { 0 } else { rule.tests.len() };
        rule.tests.splice(at..at, tests);
        Ok(())
    }

    fn arrive(&mut self, phase: Phase, mut rule: Rule, way: &Way) {
        let onward = self.openness.paths.stops[&way.goal].onward.iter();
        onward.chain([&way.aside]).for_each(|landing| self.put(&mut rule, landing));
        self.add(phase, rule);
    }

    /// Parks the marker until all the markers that answer this call have been picked.
    fn arrive_later(&mut self, phase: Phase, mut rule: Rule, way: &Way, body: Vec<Statement>) {
        let mut arrival = self.hidden(&format!("{} arrives", rule.name.text), rule.span);
        let note = self.note(&arrival.name.text, rule.span);
        rule.puts.push(note.clone());
        arrival.takes.push(take(note));
        self.add(phase, rule);
        self.arrive(Phase::Arrive, Rule { body, ..arrival }, way);
    }

    fn body(&self, way: &Way, script: &[Statement]) -> Vec<Statement> {
        match &self.openness.model.nodes[way.goal.node].kind {
            Kind::Event { statements, .. } => [statements, script].concat(),
            _ => Vec::new(),
        }
    }

    /// For each input of the join, the note that asks for its markers.
    fn requests(&self, join: usize) -> Vec<Tokens> {
        let inputs = &self.openness.paths.joins[join].inputs;
        let name = self.name_of(inputs[0]);
        // No slug has a dot, so no other note has such a name.
        let note =
            |(index, &input)| note(&format!("{name}.{join}.{index}"), self.openness.span(input));
        inputs.iter().enumerate().map(note).collect()
    }

    fn collect(&mut self, id: usize) -> Result<(), Problem> {
        let (join, requests) = (&self.openness.paths.joins[id], self.requests(id));
        for (&input, request) in join.inputs.iter().zip(&requests) {
            for way in self.openness.ways.leading_to(input) {
                let name = format!("{} by {}", self.name_of(input), self.origin(way));
                let mut rule = self.hidden(&name, request.span);
                match join.takes_all {
                    true => rule.tests.push(has(request.clone())),
                    false => rule.takes.push(take(request.clone())),
                }
                if let Origin::Join(earlier) = way.origin {
                    let under_way = self.requests(earlier).into_iter();
                    rule.tests.extend(
                        under_way.map(|it| Test {
                            span: it.span,
                            condition: Condition::Lacks(it.into()),
                        }),
                    );
                }
                self.set_out(&mut rule, way)?;
                self.put(&mut rule, &way.aside);
                self.add(Phase::Collect, rule);
            }
            let mut rule = self.hidden(&format!("{} done", self.name_of(input)), request.span);
            rule.takes.push(take(request.clone()));
            self.add(Phase::Collected, rule);
        }
        Ok(())
    }

    /// Adds the rules for the moves that need no call.
    fn advance(&mut self) -> Result<(), Problem> {
        let Openness { model, paths, ways, .. } = self.openness;
        for &spot in &ways.occupied {
            let (span, name) = (self.openness.span(spot), self.name_of(spot));
            for (index, branch) in paths.stops[&spot].branches.iter().enumerate() {
                let Some(rivals) = ways.rivals(paths, spot, index) else { continue };
                let mut rule = self.hidden(&format!("leave {name}"), span);
                let conditions =
                    branch.condition.iter().cloned().chain(rivals.into_iter().cloned().map(not));
                rule.tests.extend(conditions.map(|it| condition(it, span)));
                rule.takes.push(take(self.openness.markers(spot, 1)));
                self.put(&mut rule, &branch.to);
                self.add(Phase::Advance, rule);
            }
            let is_kept =
                matches!(model.nodes[spot.node].kind, Kind::Wait { keeps_signals: true, .. });
            if spot.part == Part::Signal && !is_kept {
                let waiters = paths.stops[&spot].joins.iter().map(|&it| paths.joins[it].inputs[0]);
                let awaited =
                    self.openness.any(waiters.flat_map(|it| ways.leading_to(it)), span)?;
                let mut rule = self.hidden(&format!("lose {name}"), span);
                rule.tests.push(denial(awaited));
                rule.takes.push(take(self.openness.markers(spot, 1)));
                self.add(Phase::Forget, rule);
            }
        }
        for join in
            paths.joins.iter().filter(|it| it.inputs.iter().all(|it| ways.occupied.contains(it)))
        {
            let at = Spot { part: Part::Itself, ..join.inputs[0] };
            let mut rule =
                self.hidden(&format!("pass {}", self.name_of(at)), self.openness.span(at));
            let inputs = join.inputs.iter().map(|&input| self.openness.markers(input, 1));
            rule.clears.extend(inputs.clone().filter(|_| join.takes_all));
            rule.takes.extend(inputs.map(take));
            self.put(&mut rule, &join.to);
            self.add(Phase::Advance, rule);
        }
        Ok(())
    }

    /// A timeout is like an event that is called when no other can be.
    fn time_out(&mut self, mut ways: Vec<&Way>, of_events: Vec<&Way>) -> Result<(), Problem> {
        ways.sort_by_key(|way| way.rank());
        let Some(first) = ways.first() else { return Ok(()) };
        let mut rule = self.hidden("time out", self.openness.span(first.goal));
        rule.tests.push(denial(self.openness.any(of_events, rule.span)?));
        self.move_one(Phase::TimeOut, rule, &ways, &[])
    }

    fn name_of(&self, spot: Spot) -> String {
        self.openness.paths.copies.names(self.openness.model, spot).0
    }

    fn origin(&self, way: &Way) -> String {
        self.name_of(way.from)
    }

    fn hidden(&mut self, name: &str, span: Span) -> Rule {
        let name = Name::new(&self.names.name(&slug(name), '-'), span);
        Rule { name, span, is_instant: true, is_hidden: true, ..Rule::default() }
    }

    fn note(&mut self, name: &str, span: Span) -> Tokens {
        note(&self.notes.name(&slug(&format!("for {name}")), '-'), span)
    }

    fn put(&self, rule: &mut Rule, landing: &Landing) {
        rule.puts.extend(landing.iter().map(|(&spot, &count)| self.openness.markers(spot, count)));
    }

    fn add(&mut self, phase: Phase, mut rule: Rule) {
        let mut wills = rule.tests.clone();
        wills.retain(|test| matches!(test.condition, Condition::Will(_)));
        rule.tests = match all(std::mem::take(&mut rule.tests), rule.span) {
            test if is_false(&test) => {
                [wills, vec![condition(Formula::Number(0), rule.span)]].concat()
            }
            Test { condition: Condition::All(tests), .. } => tests,
            test => vec![test],
        };
        self.rules.push((phase, rule));
    }
}

fn note(name: &str, span: Span) -> Tokens {
    Tokens { token: Some(Name::new(name, span)), ..Tokens::of(Name::new(NOTES, span), 1, span) }
}

fn take(tokens: Tokens) -> Take {
    Take { tokens, onward: None }
}

fn has(tokens: Tokens) -> Test {
    Test { span: tokens.span, condition: Condition::Has(tokens.into()) }
}

fn condition(formula: Formula, span: Span) -> Test {
    Test { span, condition: Condition::If(formula) }
}

fn denial(test: Test) -> Test {
    match test.span {
        span if is_false(&test) => all(Vec::new(), span),
        span => Test { span, condition: Condition::Not(test.into()) },
    }
}
