//! Reads each rule and ending as a *part*: a node with its links to containers, in Brom and
//! Abonyi's notation.

use std::collections::BTreeSet;

use foldhash::HashMap;
use petriplot_syntax::compose::{IS_RUNNING, TO_CANCEL, TO_START};
use petriplot_syntax::plot::{
    Acting, Condition, Expression, Goal, Lasting, Manuscript, Name, Ordered, Rule, Statement, Take,
    Term, Test, Tokens, Wait, Weight,
};
use petriplot_syntax::source::Span;

use super::labels::{Labels, given_word};
use super::{Line, Marks, Node, Shape, Stroke, Subject, Tone, abridge};

/// The most lines in a node, besides its name and its marks.
const MAX_NOTES: usize = 5;

pub struct Part<'a> {
    pub name: &'a str,
    pub node: Node,
    pub inputs: Vec<Link<'a>>,
    pub outputs: Vec<Link<'a>>,
    /// Its links to the rules that must have fired.
    pub causes: Vec<Link<'a>>,
    /// How many rules must fire one after another before it can, roughly.
    pub depth: usize,
    /// Whether it starts, ends or cancels its episode.
    pub is_lifecycle: bool,
}

#[derive(Clone, PartialEq)]
pub struct Link<'a> {
    /// A container, or for a cause a rule.
    pub end: &'a str,
    /// See [`Labels::sort`].
    pub state: Option<&'a str>,
    pub stroke: Stroke,
    pub label: Vec<Line>,
    /// Whether the part must wait for it.
    pub is_needed: bool,
    /// Where it is written, if it stands for one test or consequence.
    pub span: Option<Span>,
}

impl Part<'_> {
    /// Hides a rule's test that its own episode runs, if it waits for something else too.
    pub fn drop_running_tests(&mut self) {
        let is_running_test = |link: &Link| {
            let is_own =
                link.end.strip_suffix(IS_RUNNING).is_some_and(|it| self.name.starts_with(it));
            is_own
                && link.stroke == Stroke::Test
                && link.label.iter().all(|it| it.tone == Tone::Will)
        };
        let mut running: Vec<_> = self.inputs.extract_if(.., |it| is_running_test(it)).collect();
        let waits_for_more = self.inputs.iter().chain(&self.causes).any(|it| it.is_needed);
        self.inputs.extend(running.pop().filter(|it| !waits_for_more || !it.label.is_empty()));
    }
}

/// Whether the container is one of those by which an episode starts and stops.
fn is_switch(tokens: &Tokens) -> bool {
    let name = tokens.container.text.rsplit_once('.');
    name.is_some_and(|it| [IS_RUNNING, TO_START, TO_CANCEL].contains(&it.1))
}

fn is_lifecycle(rule: &Rule) -> bool {
    rule.takes.iter().any(|take| is_switch(&take.tokens))
}

impl<'a> Link<'a> {
    /// One that the part need not wait for.
    pub fn cause(end: &'a str, stroke: Stroke, label: Vec<Line>) -> Self {
        Self { end, state: None, stroke, label, is_needed: false, span: None }
    }

    /// Whether one's tokens can be the other's.
    pub fn meets(&self, other: &Self) -> bool {
        self.end == other.end && self.state.zip(other.state).is_none_or(|(a, b)| a == b)
    }
}

/// In the order of the file, the endings last. `local` shortens the names that are shown.
pub fn of<'a>(
    plot: &'a Manuscript,
    labels: &Labels,
    marks: &Marks,
    local: &dyn Fn(&str) -> String,
) -> Vec<Part<'a>> {
    let mut fires = HashMap::<&str, Vec<&[Test]>>::default();
    plot.fires.iter().for_each(|it| fires.entry(&it.action.text).or_default().push(&it.tests));
    let mut rivals = HashMap::<&str, Vec<&str>>::default();
    for conflict in &plot.conflicts {
        let names = conflict.between.iter().map(|name| name.text.as_str());
        names.clone().for_each(|it| rivals.entry(it).or_default().extend(names.clone().take(4)));
    }
    let lifecycle: BTreeSet<_> =
        plot.rules.iter().filter(|it| is_lifecycle(it)).map(|it| it.span).collect();
    let rules = plot.rules.iter().map(|rule| {
        let name = rule.name.text.as_str();
        let shape = if rule.trigger_of.is_some() { Shape::Trigger } else { Shape::Action };
        let mut reader = Reader::new(plot, name, shape, labels, local);
        // An episode's rules test that none of its endings holds. That is hidden too.
        let is_shown = |test: &&Test| {
            !(matches!(test.condition, Condition::Not(_)) && lifecycle.contains(&test.span))
        };
        rule.tests.iter().filter(is_shown).for_each(|test| reader.test(test, true, false));
        reader.rule(rule, fires.get(name).map_or(&[], Vec::as_slice));
        let others = rivals.get(name).into_iter().flatten().filter(|&&it| it != name);
        others.for_each(|other| reader.note(format!("conflicts with {}", labels.rule(other))));
        let title = match rule.outcome_of {
            Some(_) => rule.label.as_deref().unwrap_or(rule.short_name()).into(),
            None => local(labels.rule(name)),
        };
        let mut part = reader
            .finish(Line::new(if rule.is_hidden { Tone::Faint } else { Tone::Strong }, title));
        marks.rules.get(name).inspect(|mark| mark.put_on(&mut part.node));
        part
    });
    let endings = plot.endings.iter().map(|Goal { name, tests, .. }| {
        let mut reader = Reader::new(plot, &name.text, Shape::Ending, labels, local);
        tests.iter().for_each(|test| reader.test(test, true, false));
        let mut part = reader.finish(Line::new(Tone::Strong, local(labels.ending(&name.text))));
        marks.endings.get(&name.text).inspect(|mark| mark.put_on(&mut part.node));
        part
    });
    rules.chain(endings).collect()
}

struct Reader<'a, 'l> {
    part: Part<'a>,
    plot: &'a Manuscript,
    wills: Vec<Line>,
    labels: &'l Labels<'l>,
    local: &'l dyn Fn(&str) -> String,
}

impl<'a, 'l> Reader<'a, 'l> {
    fn new(
        plot: &'a Manuscript,
        name: &'a str,
        shape: Shape,
        labels: &'l Labels<'l>,
        local: &'l dyn Fn(&str) -> String,
    ) -> Self {
        let (inputs, outputs, causes, wills) = Default::default();
        let subject = Subject::new(if shape == Shape::Ending { "ending" } else { "action" }, name);
        let node = Node { subject: Some(subject), ..Node::new(shape, Vec::new()) };
        Self {
            part: Part { name, node, inputs, outputs, causes, depth: 0, is_lifecycle: false },
            plot,
            wills,
            labels,
            local,
        }
    }

    fn finish(mut self, title: Line) -> Part<'a> {
        let Part { node, inputs, .. } = &mut self.part;
        abridge(&mut self.wills, MAX_NOTES);
        abridge(&mut node.lines, MAX_NOTES);
        match inputs.last_mut() {
            Some(link) => link.label.extend(self.wills),
            None => _ = node.lines.splice(..0, self.wills),
        }
        node.lines.insert(0, title);
        self.part
    }

    fn note(&mut self, text: String) {
        let line = Line::short(Tone::Faint, (self.local)(&text));
        if self.part.node.lines.last() != Some(&line) {
            self.part.node.lines.push(line);
        }
    }

    /// Reads all of a rule but its own tests.
    fn rule(&mut self, rule: &'a Rule, fires: &[&'a [Test]]) {
        fires.iter().copied().flatten().for_each(|test| self.test(test, true, fires.len() > 1));
        self.part.is_lifecycle = is_lifecycle(rule);
        for tokens in rule.clears.iter().filter(|it| !is_lifecycle(rule) && !is_switch(it)) {
            let mut link = Link { is_needed: false, ..self.link(tokens, Stroke::Flow) };
            link.label.insert(0, Line::new(Tone::Plain, "all"));
            self.part.inputs.push(link);
        }
        rule.takes.iter().for_each(|take| self.take(take));
        for tokens in &rule.puts {
            let mut link = self.link(tokens, Stroke::Flow);
            link.label.extend(self.with(tokens));
            link.state = link.state.or(given_word(tokens));
            self.part.outputs.push(link);
        }
        match (&rule.outcome_of, &rule.weight) {
            (Some(owner), Weight::Fixed(p)) => {
                let label = vec![Line::new(Tone::Plain, exact_percent(*p))];
                self.part.causes.push(Link {
                    is_needed: true,
                    ..Link::cause(&owner.text, Stroke::Flow, label)
                });
            }
            (_, Weight::Fixed(1.0)) => {}
            (_, weight) => self.note(format!("weight {weight}")),
        }
        if rule.priority != 0 && !self.part.is_lifecycle {
            self.note(format!("priority {}", rule.priority));
        }
        rule.times.into_iter().for_each(|times| self.note(format!("{times}×")));
        self.body(&rule.body, "");
        rule.acting.iter().for_each(|acting| self.acting(acting));
        for order in &rule.orders {
            match &order.what {
                Ordered::Every(each) => self.block("every token:", each),
                Ordered::Send { .. } | Ordered::Resume | Ordered::Interrupt { .. } => {
                    self.note(order.to_string())
                }
            }
        }
    }

    fn acting(&mut self, Acting { is_choice, is_migration, who, lasting }: &'a Acting) {
        self.wills.extend(is_migration.then(|| Line::short(Tone::Will, "migration")));
        self.wills.extend(is_choice.then(|| Line::short(Tone::Will, "choice")));
        who.iter().for_each(|doer| self.note(format!("by {doer}")));
        let Some(Lasting { span: _, duration, first, throughout, interrupted }) = lasting else {
            return;
        };
        self.note(duration.to_string());
        throughout.iter().for_each(|test| self.test(test, true, false));
        first.iter().for_each(|rule| self.block("first:", rule));
        interrupted.iter().for_each(|rule| self.block("if interrupted:", rule));
    }

    /// Reads a part of a rule that has consequences of its own. Its notes come under the heading.
    fn block(&mut self, heading: &str, rule: &'a Rule) {
        if !rule.body.iter().all(Statement::is_output) || !rule.orders.is_empty() {
            self.note(heading.into());
        }
        let is_lifecycle = self.part.is_lifecycle;
        self.rule(rule, &[]);
        self.part.is_lifecycle = is_lifecycle;
    }

    fn take(&mut self, Take { tokens, onward }: &'a Take) {
        let mut input = self.link(tokens, Stroke::Flow);
        let word = given_word(tokens).filter(|_| tokens.state.is_none());
        match onward {
            None => {}
            Some(onward)
                if onward.to.text == input.end && onward.becomes.is_none() && word.is_none() =>
            {
                input.stroke = Stroke::TwoWay;
                input.label.extend(self.with(tokens));
            }
            Some(onward) => {
                let becomes = onward.becomes.as_ref().map(|it| it.text.as_str());
                let mark = becomes.map_or("«x»".into(), |state| format!("‹{state}›"));
                let label = [Line::short(Tone::Plain, counted(tokens.count, mark))];
                let label = label
                    .into_iter()
                    .filter(|_| becomes.is_some() || word.is_none())
                    .chain(self.with(tokens))
                    .collect();
                let state = becomes.or(word).or(input.state);
                self.part.outputs.push(Link { end: &onward.to.text, state, label, ..input });
            }
        }
        self.part.inputs.push(input);
    }

    fn body(&mut self, statements: &[Statement], prefix: &str) {
        for statement in statements {
            match statement {
                Statement::Set { variable, to, .. } => {
                    self.counts(to);
                    self.note(format!("{prefix}{variable} = {}", signs(to)))
                }
                Statement::Require { test, .. } => {
                    self.note(format!("{prefix}needs {}", signs(test)))
                }
                Statement::When { then, otherwise, .. } => {
                    [then, otherwise]
                        .into_iter()
                        .for_each(|statements| self.body(statements, "maybe "));
                }
                Statement::Say(_) | Statement::Effect(_) | Statement::Stop => {}
            }
        }
    }

    /// Reads a test that must come out as `truth`. It `is_choice` if another may do in its place.
    fn test(&mut self, test: &'a Test, truth: bool, is_choice: bool) {
        let (or, not) = (if is_choice { "or " } else { "" }, if truth { "" } else { "not " });
        let choice = is_choice.then(|| Line::new(Tone::Faint, "or"));
        let stroke = |is_there| if is_there { Stroke::Test } else { Stroke::Absence };
        match &test.condition {
            Condition::Has(tokens) | Condition::Lacks(tokens) => {
                let is_there = truth == matches!(test.condition, Condition::Has(_));
                let mut link = self.link(tokens, stroke(is_there));
                link.is_needed = is_there && !is_choice;
                link.label.splice(..0, choice);
                self.part.inputs.push(link);
            }
            Condition::Fired { rule, times } => {
                let fired = Line::new(Tone::Plain, counted(*times, "fired".into()));
                let label = choice.into_iter().chain([fired]).collect();
                let (is_needed, span) = (truth && !is_choice, Some(test.span));
                self.part.causes.push(Link {
                    is_needed,
                    span,
                    ..Link::cause(&rule.text, stroke(truth), label)
                });
            }
            Condition::Will(will) => {
                let will = (self.local)(self.labels.will(&will.text));
                self.wills.push(Line::short(Tone::Will, format!("{or}{not}will: {will}")));
            }
            Condition::World(query) => {
                let (sort, name) = (query.call.sort.word(), &query.call.name);
                self.wills.push(Line::short(Tone::Will, format!("{or}{not}{sort}: {name}")));
            }
            Condition::Reached(time) | Condition::Before(time) => {
                let is_reached = truth == matches!(test.condition, Condition::Reached(_));
                self.note(format!(
                    "{or}{} {}",
                    if is_reached { "from" } else { "before" },
                    wait(time)
                ));
            }
            Condition::Situation(situation) => self.note(format!("{or}{not}{situation}")),
            Condition::Chance(p) => {
                self.note(format!("{or}chance {}", exact_percent(if truth { *p } else { 1.0 - p })))
            }
            Condition::If(test) => {
                self.counts(test);
                self.note(format!("{or}{} {}", if truth { "if" } else { "unless" }, signs(test)))
            }
            Condition::All(tests) | Condition::Any(tests) => {
                let is_any =
                    truth == matches!(test.condition, Condition::Any(_)) && tests.len() > 1;
                tests.iter().for_each(|test| self.test(test, truth, is_choice || is_any));
            }
            Condition::Not(test) => self.test(test, !truth, is_choice),
        }
    }

    /// Links the containers that `expression` counts, by itself or through named values.
    fn counts(&mut self, expression: &Expression<Name>) {
        let (plot, mut left, mut seen) = (self.plot, vec![expression], BTreeSet::new());
        while let Some(next) = left.pop() {
            next.each_variable(&mut |name| {
                let value = plot.values.iter().find(|it| it.name.text == name.text);
                left.extend(value.filter(|it| seen.insert(&it.name.text)).map(|it| &it.is));
                let Some(Term::Count { container, .. }) = name.term() else { return };
                let counted = plot.containers.iter().find(|it| it.name.text == container.text);
                let is_new = |end: &&str| self.part.inputs.iter().all(|link| link.end != *end);
                let end = counted.map(|it| it.name.text.as_str()).filter(is_new);
                let (stroke, label) = (Stroke::Test, vec![Line::new(Tone::Faint, "count")]);
                let link = end.map(|end| Link::cause(end, stroke, label));
                self.part.inputs.extend(link);
            });
        }
    }

    fn link(&self, tokens: &'a Tokens, stroke: Stroke) -> Link<'a> {
        let filter = tokens
            .filter
            .as_ref()
            .map(|it| format!("where {}", signs(it)).replace(" and ", "\nand "));
        let filter = filter.iter().flat_map(|it| it.lines()).map(String::from);
        let age = tokens.age.as_ref().map(|age| format!("age {}", wait(age)));
        let label = [look(tokens)].into_iter().chain(filter).chain(age).filter(|it| !it.is_empty());
        Link {
            end: &tokens.container.text,
            state: self.labels.sort(tokens),
            stroke,
            label: label.map(|text| Line::short(Tone::Plain, (self.local)(&text))).collect(),
            is_needed: true,
            span: Some(tokens.span),
        }
    }

    fn with(&self, tokens: &Tokens) -> Option<Line> {
        (!tokens.with.is_empty())
            .then(|| Line::short(Tone::Plain, (self.local)(&signs(&tokens.with))))
    }
}

/// Such as `2× villager ‹angry›`. Empty for one token of which nothing is said.
pub fn look(tokens: &Tokens) -> String {
    let state = tokens.state.as_ref().or(tokens.colour.as_ref()).map(|it| format!("‹{it}›"));
    let words: Vec<String> = tokens.token.iter().map(ToString::to_string).chain(state).collect();
    counted(tokens.count, words.join(" "))
}

fn counted(count: u32, what: String) -> String {
    if count == 1 { what } else { format!("{count}× {what}").trim_end().into() }
}

fn wait(wait: &Wait) -> String {
    wait.name.as_ref().map_or_else(|| wait.timing.to_string(), ToString::to_string)
}

fn exact_percent(p: f64) -> String {
    format!("{}%", (p * 100.0) as f32)
}

/// An expression, with the comparisons that XML makes it spell out.
fn signs(expression: &impl ToString) -> String {
    let signs = [(" lt ", " < "), (" le ", " ≤ "), (" gt ", " > "), (" ge ", " ≥ ")];
    signs.iter().fold(expression.to_string(), |text, (word, sign)| text.replace(word, sign))
}
