//! Compiles a manuscript to a net, in passes: declare the names, work out the kinds of token,
//! compile the rules and tests, lay out the cells, and lint.
//!
//! A part with an error is reported and left out. The net is then incomplete, and is never run.

mod binding;
mod counts;
mod dice;
mod drama;
mod fields;
mod kinds;
mod lint;
mod looks;
mod names;
mod outcomes;
mod players;
mod possibilities;
mod rules;
mod setting;
mod tests;
mod text;
mod titles;
mod values;
mod waits;
mod windows;
mod world;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use petriplot_syntax::plot::{self, Manuscript, Name};
use petriplot_syntax::source::{Problem, Problems, Sources};

use self::binding::BindingBuilder;
use self::kinds::KindIndex;
use self::names::Names;
use self::tests::Owner;
use self::waits::Laws;
use self::world::Inputs;
use super::{Cell, Conflict, Container, Goal, Id, Kind, Net, Origin, Rule, Site, Variable, Will};

pub fn compile(plot: &Manuscript, sources: Sources, problems: &mut Problems) -> Net {
    let plot = &*values::lower(plot, problems);
    let drama = drama::drama(plot, problems);
    let plot = &*drama::lower(plot, &drama);
    let written_containers = plot.containers.len();
    let plot = &*dice::lower(plot, problems);
    let plot = &*outcomes::lower(plot);
    let file = Path::new(&sources.file(plot.span.file).name).file_stem().unwrap_or_default();
    let name = if plot.name.is_empty() { file.to_string_lossy().into() } else { plot.name.clone() };
    let &Manuscript { firing, turns, bare_net, clock, .. } = plot;
    let mut compiler = Compiler {
        names: Names::declare(plot, &sources, problems),
        net: Net { name, firing, turns, bare_net, clock, sources, drama, ..Net::default() },
        plot,
        problems,
        kind_index: KindIndex::default(),
        hand: BindingBuilder::default(),
        laws: Laws::default(),
        inputs: Inputs::default(),
        counts: HashSet::new(),
        clocks: Vec::new(),
        fired: vec![None; plot.rules.len()],
    };
    compiler.containers(written_containers);
    compiler.kinds();
    compiler.clocks();
    compiler.variables();
    compiler.wills();
    compiler.setting();
    compiler.inputs();
    compiler.rules();
    compiler.conflicts();
    compiler.goals();
    compiler.possibilities();
    compiler.players();
    compiler.finish_cells();
    let Compiler { mut net, problems, .. } = compiler;
    titles::tell_apart(&mut net);
    if !problems.has_errors() {
        windows::look_for_empty(&net, problems);
    }
    if !problems.has_errors() && !net.bare_net && !plot.is_generated {
        lint::look_for_slips(plot, &net, problems);
    }
    net
}

struct Compiler<'a> {
    plot: &'a Manuscript,
    problems: &'a mut Problems,
    net: Net,
    names: Names<'a>,
    kind_index: KindIndex<'a>,
    hand: BindingBuilder<'a>,
    laws: Laws,
    inputs: Inputs,
    /// The texts of [`Net::counts`].
    counts: HashSet<String>,
    /// The clock's kinds that still have a bit for another drawn time.
    clocks: Vec<Id<Kind>>,
    /// For each rule, the cell that counts its firings once something needs one.
    fired: Vec<Option<Cell>>,
}

fn origin(name: &Name, label: &Option<String>) -> Origin {
    Origin { name: name.text.clone(), label: label.clone(), span: name.span }
}

impl Compiler<'_> {
    fn new_cell(&mut self) -> Cell {
        self.net.cells += 1;
        self.net.cells - 1
    }

    fn fired_cell(&mut self, rule: Id<Rule>) -> Cell {
        let cell = self.fired[rule.index()].unwrap_or_else(|| self.new_cell());
        *self.fired[rule.index()].insert(cell)
    }

    /// Those after the `written` ones are from [`dice::lower`] and [`outcomes::lower`].
    fn containers(&mut self, written: usize) {
        for (index, container) in self.plot.containers.iter().enumerate() {
            let origin = origin(&container.name, &container.label);
            let (is_bag, kinds) = (index >= written, Vec::new());
            self.net.containers.add(Container { origin, is_bag, kinds });
        }
    }

    fn variables(&mut self) {
        self.net.cells = self.net.kinds.len();
        for variable in &self.plot.variables {
            let &plot::Variable { ref name, ref label, min, max, initial, ref values } = variable;
            let cell = self.new_cell();
            self.net.variables.add(Variable {
                origin: origin(name, label),
                cell,
                min,
                max,
                initial,
                values: values.clone(),
            });
        }
    }

    fn wills(&mut self) {
        for will in &self.plot.wills {
            let site = Site::new(format!("will {}", will.name.text));
            let origin = origin(&will.name, &will.label);
            self.net.wills.add(Will {
                origin,
                site,
                call: None,
                is_directors: false,
                choice_group: None,
            });
        }
        self.net.drama.moves.iter().for_each(|it| self.net.wills[it.will].is_directors = true);
    }

    fn conflicts(&mut self) {
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for conflict in &self.plot.conflicts {
            let listed: Vec<&str> =
                conflict.between.iter().map(|name| name.text.as_str()).collect();
            let name = listed.join(" ");
            let name = match *namesakes.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1) {
                1 => name,
                n => format!("{name} #{n}"),
            };
            let id = Id::new(self.net.conflicts.len());
            let mut between = Vec::new();
            for name in &conflict.between {
                let Some(rule) = self.names.rules.find(name, self.problems) else { continue };
                if self.net.rules[rule].conflicts.last() == Some(&id) {
                    let message = format!("`{}` is listed twice", name.text);
                    self.problems.add(Problem::error(name.span, message));
                }
                if self.net.rules[rule].is_instant {
                    let problem = Problem::error(
                        name.span,
                        format!("`{}` is instant, so it is in no conflict", name.text),
                    );
                    self.problems.add(
                        problem
                            .hint("instant actions fire one at a time, in the order of the file"),
                    );
                }
                self.net.rules[rule].conflicts.push(id);
                between.push(rule);
            }
            let tests = self.tests(&conflict.tests, &mut Owner::lucky(&name, None));
            let site = Site::new(format!("conflict {name}"));
            let origin = Origin { name, label: conflict.label.clone(), span: conflict.span };
            self.net.conflicts.add(Conflict {
                origin,
                site,
                between,
                resolve: conflict.resolve,
                tests,
            });
        }
    }

    fn goals(&mut self) {
        for ending in &self.plot.endings {
            let goal = self.goal(ending, "an ending");
            self.net.endings.add(goal);
        }
        for never in &self.plot.nevers {
            let goal = self.goal(never, "a `never`");
            self.net.nevers.add(goal);
        }
    }

    fn goal(&mut self, goal: &plot::Goal, what: &'static str) -> Goal {
        let tests = self.tests(&goal.tests, &mut Owner::certain(&goal.name.text, what));
        let says = goal.says.iter().map(|line| self.line(line)).collect();
        Goal { origin: origin(&goal.name, &goal.label), tests, says }
    }

    fn finish_cells(&mut self) {
        for rule in self.net.rules.ids() {
            self.net.rules[rule].fired = self.fired[rule.index()];
        }
        self.net.tested_cells = self.net.cells;
        for id in self.net.kinds.ids() {
            let kind = &self.net.kinds[id];
            if kind.tested_age > 0 || !kind.watches.is_empty() {
                self.net.kinds[id].arrivals = Some(self.new_cell());
            }
        }
        self.check_crowds();
    }
}
