//! What a rule or a test reads and writes. Whatever needs to know that asks here, so that a new
//! part of a rule is accounted for in one place.

use petriplot_syntax::plot::{Expression, Weight};

use super::{
    Binding, Cell, Condition, Id, Kind, Made, Net, Pattern, Rule, Statement, Take, Test, Variable,
    Will,
};

/// All that a rule reads and writes, besides its [`Rule::tests`].
pub struct Footprint<'a> {
    /// Its weight, if that varies.
    pub weight: Option<&'a Expression<Cell>>,
    /// The expressions that its turn may evaluate.
    pub evaluated: Vec<&'a Expression<Cell>>,
    /// The cells in which those find the fields of its tokens.
    pub fields: Vec<Cell>,
    pub has_require: bool,
    pub takes: &'a [Take],
    pub clears: &'a [Pattern],
    /// What it puts, and the tokens whose fields it computes.
    pub made: Vec<Arrival<'a>>,
    pub sets: Vec<(Id<Variable>, &'a Expression<Cell>)>,
    /// See [`Rule::fired`].
    pub fired: Option<Cell>,
}

/// So many tokens, each of one of these kinds.
#[derive(Clone, Copy)]
pub struct Arrival<'a> {
    pub kinds: &'a [Id<Kind>],
    pub count: u32,
}

impl Arrival<'_> {
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.kinds.iter().map(|kind| kind.index())
    }
}

impl Rule {
    pub fn footprint(&self) -> Footprint<'_> {
        let Self {
            weight,
            still,
            takes,
            clears,
            puts,
            binding,
            fired,
            // Walked below.
            body: _,
            // See `Test::each_cell`.
            state_tests: _,
            open_tests: _,
            // These touch no cell of their own.
            origin: _,
            site: _,
            trigger_of: _,
            times: _,
            priority: _,
            is_instant: _,
            is_hidden: _,
            conflicts: _,
            // These follow from the rest.
            needs: _,
            has_require: _,
            spends: _,
            writes: _,
            reads: _,
        } = self;
        let puts = puts
            .iter()
            .map(|put| Arrival { kinds: std::slice::from_ref(&put.kind), count: put.count });
        let mut it = Footprint {
            weight: match weight {
                Weight::Fixed(_) => None,
                Weight::Varying(weight) => Some(weight),
            },
            evaluated: still.iter().collect(),
            fields: Vec::new(),
            has_require: false,
            takes,
            clears,
            made: puts.collect(),
            sets: Vec::new(),
            fired: *fired,
        };
        if let Some(Binding { bound, tests, made }) = binding.as_deref() {
            it.fields.extend(bound.iter().flat_map(|it| &it.fields).map(|field| field.0));
            it.evaluated.extend(tests.iter().map(|(_, test)| test));
            for Made { fields, kinds, count, moved: _ } in made {
                it.evaluated.extend(fields.iter().map(|(to, ..)| to));
                it.made.push(Arrival { kinds, count: *count });
            }
        }
        self.each_statement(|statement| match statement {
            Statement::Set { variable, to } => {
                it.evaluated.push(to);
                it.sets.push((*variable, to));
            }
            Statement::When { test, .. } => it.evaluated.push(test),
            Statement::Require { test, .. } => {
                it.evaluated.push(test);
                it.has_require = true;
            }
            Statement::Effect(_) | Statement::Stop => {}
        });
        it
    }
}

impl<'a> Footprint<'a> {
    pub fn expressions(&self) -> impl Iterator<Item = &'a Expression<Cell>> {
        self.evaluated.iter().copied().chain(self.weight)
    }

    /// What it moves, and then what it makes.
    pub fn arrivals(&self) -> impl Iterator<Item = Arrival<'a>> {
        let moved =
            self.takes.iter().map(|it| Arrival { kinds: &it.onward, count: it.pattern.count });
        moved.chain(self.made.iter().copied())
    }

    /// The most tokens of these kinds that arrive by one firing.
    pub fn most_arriving(&self, is_among: impl Fn(Cell) -> bool) -> i64 {
        self.arrivals().filter(|it| it.cells().any(&is_among)).map(|it| i64::from(it.count)).sum()
    }

    /// The kinds that can gain tokens. This list and all below are sorted, with no cell twice.
    pub fn filled(&self) -> Vec<Cell> {
        sorted(self.arrivals().flat_map(Arrival::cells))
    }

    /// The kinds that can lose tokens.
    pub fn drained(&self) -> Vec<Cell> {
        sorted(self.taken().chain(self.clears.iter().flat_map(Pattern::cells)))
    }

    /// The variables and the firing count that it changes.
    pub fn counters(&self, net: &Net) -> Vec<Cell> {
        sorted(self.variables(net).chain(self.fired))
    }

    /// Every cell that a firing can change.
    pub fn changes(&self, net: &Net) -> Vec<Cell> {
        sorted([self.filled(), self.drained(), self.counters(net)].into_iter().flatten())
    }

    /// For [`Rule::reads`].
    pub(super) fn turn_reads(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.evaluated.iter().for_each(|it| it.each_variable(&mut |&cell| cells.push(cell)));
        sorted(cells)
    }

    /// For [`Rule::writes`]. Clears and arrivals come after all turns, so they are not among these.
    pub(super) fn turn_writes(&self, net: &Net) -> Vec<Cell> {
        sorted(self.taken().chain(self.variables(net)))
    }

    fn taken(&self) -> impl Iterator<Item = Cell> {
        self.takes.iter().flat_map(|take| take.pattern.cells())
    }

    fn variables(&self, net: &Net) -> impl Iterator<Item = Cell> {
        self.sets.iter().map(|&(variable, _)| net.variables[variable].cell)
    }
}

fn sorted(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let mut cells = Vec::from_iter(cells);
    cells.sort_unstable();
    cells.dedup();
    cells
}

impl Test {
    /// Visits the cells that it reads, some of them more than once.
    pub fn each_cell(&self, mut visit: impl FnMut(Cell)) {
        self.walk(&mut |test, _| match &test.condition {
            Condition::Has(pattern) => pattern.cells().for_each(&mut visit),
            Condition::Fired { cell, .. } => visit(*cell),
            Condition::If(test) => test.each_variable(&mut |&cell| visit(cell)),
            Condition::Will(_)
            | Condition::Chance(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => {}
        });
    }
}

/// The cells that the tests read, some of them more than once.
pub fn cells_read(tests: &[Test]) -> Vec<Cell> {
    let mut cells = Vec::new();
    tests.iter().for_each(|test| test.each_cell(|cell| cells.push(cell)));
    cells
}

/// The wills that the tests ask, each as often as it is asked.
pub fn wills_asked<'a>(tests: impl IntoIterator<Item = &'a Test>) -> Vec<Id<Will>> {
    let mut wills = Vec::new();
    tests.into_iter().for_each(|test| test.walk(&mut |test, _| wills.extend(test.will())));
    wills
}
