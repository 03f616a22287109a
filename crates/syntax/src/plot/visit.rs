//! Visitors over a manuscript: its names, where they are declared and used, and its tests and
//! waits.

mod setting;

use self::setting::{in_acting, in_order, in_setting, in_situation};
use super::{
    Colour, Condition, Conflict, Container, Does, Expression, Fire, Goal, Manuscript, Move, Name,
    NamedValue, NamedWait, Onward, Player, Point, Possible, Role, Rule, Statement, Take, Term,
    Test, Tokens, Variable, Wait, Want, Weight, Will,
};

/// What a name is the name of. Each kind has names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Colour,
    State,
    Token,
    Variable,
    /// What a rule calls a token that it takes.
    Taken,
    Wait,
    Will,
    Container,
    Rule,
    Ending,
    Never,
    Possible,
    Player,
    // These matter only to saves, and are not visited.
    Episode,
    Field,
    Event,
    Fact,
}

impl Kind {
    /// Those that `<retired>` takes, each in the attribute of its name.
    pub const RETIRED: [Self; 12] = [
        Self::Rule,
        Self::Container,
        Self::Variable,
        Self::Will,
        Self::Ending,
        Self::Episode,
        Self::Token,
        Self::Colour,
        Self::State,
        Self::Field,
        Self::Event,
        Self::Fact,
    ];

    /// Whether an episode puts its name before such a name.
    pub fn has_name_space(self) -> bool {
        !matches!(self, Self::State | Self::Token | Self::Taken | Self::Event | Self::Fact)
    }
}

/// As messages call it.
impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Rule => f.write_str("action"),
            Self::Taken => f.write_str("token"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}

type Visit<'a> = dyn FnMut(Kind, &mut Name) + 'a;

impl Manuscript {
    /// Each declaration's name, with its label.
    pub fn each_declaration(
        &mut self,
        visit: &mut impl FnMut(Kind, &mut Name, &mut Option<String>),
    ) {
        macro_rules! each {
            ($($list:ident: $kind:ident),*) => {$(
                self.$list.iter_mut().for_each(|it| visit(Kind::$kind, &mut it.name, &mut it.label));
            )*};
        }
        each!(colours: Colour, variables: Variable, waits: Wait, wills: Will, containers: Container);
        each!(values: Variable);
        each!(rules: Rule, endings: Ending, nevers: Never, possibles: Possible, players: Player);
    }

    /// Changes every test, and then those that are in it.
    pub fn rewrite_tests(&mut self, change: &mut impl FnMut(&mut Test)) {
        let mut lists: Vec<_> = self.rules.iter_mut().flat_map(Rule::test_lists).collect();
        lists.extend(self.setting.roads.iter_mut().map(|road| &mut road.rule.tests));
        lists.extend(self.fires.iter_mut().map(|fire| &mut fire.tests));
        lists.extend(self.conflicts.iter_mut().map(|conflict| &mut conflict.tests));
        lists.extend(self.endings.iter_mut().chain(&mut self.nevers).map(|goal| &mut goal.tests));
        lists.extend(self.possibles.iter_mut().flat_map(|it| [&mut it.tests, &mut it.reach]));
        lists.extend(self.players.iter_mut().flat_map(|it| &mut it.wants).map(|it| &mut it.tests));
        lists.into_iter().for_each(|tests| rewrite(tests, change));
    }

    /// Every age and time that is tested.
    pub fn each_wait(&mut self, visit: &mut impl FnMut(&mut Wait)) {
        let roads = self.setting.roads.iter_mut().map(|road| &mut road.rule);
        for rule in self.rules.iter_mut().chain(roads) {
            rule.each_block(&mut |block| block.own_waits().for_each(&mut *visit));
        }
        self.rewrite_tests(&mut |test| match &mut test.condition {
            Condition::Has(it) | Condition::Lacks(it) => it.age.iter_mut().for_each(&mut *visit),
            Condition::Reached(time) | Condition::Before(time) => visit(time),
            Condition::Will(_)
            | Condition::World(_)
            | Condition::Situation(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => {}
        });
    }

    /// The declarations first, and then every other name.
    pub fn each_name(&mut self, visit: &mut Visit) {
        self.each_declaration(&mut |kind, name, _| visit(kind, name));
        let Self {
            name: _,
            span: _,
            firing: _,
            turns: _,
            bare_net: _,
            is_generated: _,
            world: _,
            draft: _,
            clock: _,
            taste: _,
            setting,
            glossary: _,
            colours,
            variables,
            values,
            waits,
            wills,
            containers,
            rules,
            fires,
            conflicts,
            endings,
            nevers,
            possibles,
            players,
            episodes: _,
            retired: _,
            intended: _,
        } = self;
        for Colour { name: _, label: _, states, fields: _ } in colours {
            states.iter_mut().for_each(|state| visit(Kind::State, state));
        }
        for Variable { name: _, label: _, min: _, max: _, initial: _, values: _ } in variables {}
        for NamedValue { name: _, label: _, is } in values {
            in_expression(is, visit);
        }
        for NamedWait { name: _, label: _, wait: _ } in waits {}
        for Will { name: _, label: _ } in wills {}
        for Container { name: _, label: _, is_actor: _, colour, tokens } in containers {
            colour.iter_mut().for_each(|colour| visit(Kind::Colour, colour));
            tokens.iter_mut().for_each(|tokens| in_tokens(tokens, visit));
        }
        rules.iter_mut().for_each(|rule| in_rule(rule, visit));
        in_setting(setting, visit);
        for Fire { span: _, action, tests } in fires {
            visit(Kind::Rule, action);
            in_tests(tests, visit);
        }
        for Conflict { span: _, label: _, between, resolve: _, tests } in conflicts {
            between.iter_mut().for_each(|rule| visit(Kind::Rule, rule));
            in_tests(tests, visit);
        }
        for Goal { name: _, span: _, label: _, tests, says, share: _ } in
            endings.iter_mut().chain(nevers)
        {
            in_tests(tests, visit);
            for line in says {
                line.text.each_expression(&mut |it| in_expression(it, visit));
            }
        }
        for Possible { name: _, label: _, tests, ending, reach } in possibles {
            ending.iter_mut().for_each(|ending| visit(Kind::Ending, ending));
            in_tests(tests, visit);
            in_tests(reach, visit);
        }
        for Player { name: _, label: _, aims, slips: _, reaction: _, pace: _, wants } in players {
            aims.iter_mut().for_each(|ending| visit(Kind::Ending, ending));
            for Want { will, often: _, tests } in wants {
                visit(Kind::Will, will);
                in_tests(tests, visit);
            }
        }
    }
}

pub fn rewrite(tests: &mut [Test], change: &mut impl FnMut(&mut Test)) {
    for test in tests {
        change(test);
        match &mut test.condition {
            Condition::All(inner) | Condition::Any(inner) => rewrite(inner, change),
            Condition::Not(inner) => rewrite(std::slice::from_mut(inner), change),
            Condition::World(query) => query.stand_in.iter_mut().for_each(|it| rewrite(it, change)),
            Condition::Has(_)
            | Condition::Lacks(_)
            | Condition::Reached(_)
            | Condition::Before(_)
            | Condition::Will(_)
            | Condition::Situation(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_) => {}
        }
    }
}

fn in_rule(rule: &mut Rule, visit: &mut Visit) {
    let Rule {
        name: _,
        span: _,
        label: _,
        trigger_of,
        outcome_of,
        priority: _,
        times: _,
        weight,
        is_instant: _,
        is_timed: _,
        is_hidden: _,
        role,
        acting,
        orders,
        tests,
        takes,
        clears,
        puts,
        body,
    } = rule;
    trigger_of.iter_mut().for_each(|home| visit(Kind::Container, home));
    outcome_of.iter_mut().for_each(|owner| visit(Kind::Rule, owner));
    match role.as_deref_mut() {
        Some(Role::Point(Point {
            location: _,
            subplot: _,
            thoughts: _,
            motivated_by,
            importance: _,
        })) => {
            motivated_by.iter_mut().for_each(|point| visit(Kind::Rule, point));
        }
        Some(Role::Move(Move { does, target, must_follow, must_follow_location: _, cost: _ })) => {
            visit(if *does == Does::End { Kind::Ending } else { Kind::Rule }, target);
            must_follow.iter_mut().for_each(|point| visit(Kind::Rule, point));
        }
        None => {}
    }
    acting.iter_mut().for_each(|acting| in_acting(acting, visit));
    orders.iter_mut().for_each(|order| in_order(order, visit));
    if let Weight::Varying(weight) = weight {
        in_expression(weight, visit);
    }
    in_tests(tests, visit);
    for Take { tokens, onward } in takes {
        // In a move's `with`, the name of a field that it sets is that field's old value.
        let with = tokens.with.clone();
        in_tokens(tokens, &mut |kind, name| {
            if kind != Kind::Variable || !with.assigns(&name.text) {
                visit(kind, name);
            }
        });
        if let Some(Onward { to, becomes }) = onward {
            visit(Kind::Container, to);
            becomes.iter_mut().for_each(|state| visit(Kind::State, state));
        }
    }
    clears.iter_mut().chain(puts).for_each(|tokens| in_tokens(tokens, visit));
    in_statements(body, visit);
}

fn in_tokens(tokens: &mut Tokens, visit: &mut Visit) {
    let Tokens { span: _, container, token, colour, state, age, filter: _, called, with, count: _ } =
        tokens;
    age.iter_mut().for_each(|age| in_wait(age, visit));
    called.iter_mut().for_each(|name| visit(Kind::Taken, name));
    with.0.iter_mut().for_each(|(_, to)| in_expression(to, visit));
    visit(Kind::Container, container);
    for (kind, name) in [(Kind::Token, token), (Kind::Colour, colour), (Kind::State, state)] {
        name.iter_mut().for_each(|name| visit(kind, name));
    }
}

fn in_wait(Wait { span: _, name, timing: _, redraw: _ }: &mut Wait, visit: &mut Visit) {
    name.iter_mut().for_each(|name| visit(Kind::Wait, name));
}

fn in_tests(tests: &mut [Test], visit: &mut Visit) {
    for Test { span: _, condition } in tests {
        match condition {
            Condition::Has(tokens) | Condition::Lacks(tokens) => in_tokens(tokens, visit),
            Condition::World(query) => query.stand_in.iter_mut().for_each(|it| in_tests(it, visit)),
            Condition::Situation(situation) => in_situation(situation, visit),
            Condition::Will(will) => visit(Kind::Will, will),
            Condition::Fired { rule, times: _ } => visit(Kind::Rule, rule),
            Condition::If(test) => in_expression(test, visit),
            Condition::All(tests) | Condition::Any(tests) => in_tests(tests, visit),
            Condition::Not(test) => in_tests(std::slice::from_mut(test), visit),
            Condition::Reached(time) | Condition::Before(time) => in_wait(time, visit),
            Condition::Chance(_) => {}
        }
    }
}

fn in_statements(statements: &mut [Statement], visit: &mut Visit) {
    for statement in statements {
        match statement {
            Statement::Set { variable, to } => {
                visit(Kind::Variable, variable);
                in_expression(to, visit);
            }
            Statement::When { test, then, otherwise } => {
                in_expression(test, visit);
                in_statements(then, visit);
                in_statements(otherwise, visit);
            }
            Statement::Require { span: _, test } => in_expression(test, visit),
            Statement::Say(line) => line.text.each_expression(&mut |it| in_expression(it, visit)),
            Statement::Effect(call) => {
                for (_, value) in &mut call.arguments {
                    value.each_expression_of_argument(&mut |it| in_expression(it, visit));
                }
            }
            Statement::Stop => {}
        }
    }
}

fn in_expression(expression: &mut Expression<Name>, visit: &mut Visit) {
    *expression = expression.replace(&mut |name| {
        let mut name = name.clone();
        match name.term() {
            Some(term) => in_term(term, &mut name, visit),
            None if name.word().is_none() => visit(Kind::Variable, &mut name),
            None => {}
        }
        Expression::Variable(name)
    });
}

/// `spelling` stays as it is written unless a name in it changes, so that its spans stay exact.
fn in_term(mut term: Term, spelling: &mut Name, visit: &mut Visit) {
    let before = term.to_string();
    match &mut term {
        Term::Count { container, words: _, filter: _ } => visit(Kind::Container, container),
        Term::Draw(bounds) => bounds.iter_mut().for_each(|bound| in_expression(bound, visit)),
    }
    if term.to_string() != before {
        spelling.text = term.to_string();
    }
}
