//! Reads each exported net back, and holds what it can reach to what the plot can.

use petriplot_analysis::explore::{
    Budget, Canonicaliser, Graph, StateId, Store, Watcher, openings,
};
use petriplot_analysis::host::Context;
use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id, Net};
use petriplot_engine::step::{Outcome, View};
use petriplot_syntax::source::Sources;
use petriplot_syntax::source::xml::{self, Element};
use petriplot_testkit::{for_each_text, for_random_plots, random_counter_net};

/// Hears which questions a state answers with yes, and keeps those that any did.
struct Asker<F>(Vec<bool>, F);

impl<F: Fn(View, usize) -> bool> Watcher for Asker<F> {
    fn state(&mut self, _: StateId, view: View, _: Option<Id<Goal>>) {
        (0..self.0.len()).for_each(|at| self.0[at] = self.0[at] || self.1(view, at));
    }

    fn step(&mut self, _: StateId, _: &Outcome) {}
}

/// The answers from so many states at most, and whether those are all.
fn ask(
    net: &Net,
    most: StateId,
    asker: (usize, impl Fn(View, usize) -> bool),
) -> (Vec<bool>, bool) {
    let mut budget = Budget::new(&Context::untimed(usize::MAX));
    let starts = openings(net, &mut budget).states();
    let mut graph = Graph::starting_at_any(net, starts.clone(), &budget).unwrap();
    // The properties are not among the net's own tests, so every token must be counted.
    (graph.canon, graph.store) = (Canonicaliser::new(net), Store::new(net));
    for mut start in starts {
        graph.canon.apply(&mut start);
        graph.store.insert(&start, &budget).unwrap();
    }
    let mut asker = Asker(vec![false; asker.0], asker.1);
    graph.expand(most, &mut budget, &mut asker).unwrap();
    (asker.0, graph.frontier().is_empty())
}

fn evaluate(formula: &Element, view: View) -> i64 {
    let mut parts = formula.children.iter().map(|part| evaluate(part, view));
    match formula.name.as_str() {
        "formula" | "exists-path" | "finally" | "tokens-count" => parts.sum(),
        "conjunction" => parts.all(|it| it == 1).into(),
        "disjunction" => parts.any(|it| it == 1).into(),
        "integer-le" => (parts.next() <= parts.next()).into(),
        "integer-constant" => formula.text.parse().unwrap(),
        "place" => {
            let place = &view.net.containers[view.net.containers.find(&formula.text).unwrap()];
            place.kinds.iter().map(|kind| view.state.cells[kind.index()]).sum()
        }
        other => panic!("<{other}>"),
    }
}

#[derive(Debug, Default)]
struct Compared {
    attainable: usize,
    unattainable: usize,
}

impl Compared {
    fn plot(&mut self, net: &Net, inhibitors: bool) {
        let export = super::pnml(net, inhibitors).unwrap();
        let Some(properties) = export.properties else { return };
        let meets = |view: View, at: usize| match at.checked_sub(net.endings.len()) {
            None => view.ending() == Some(Id::new(at)),
            Some(never) => view.meets(&net.nevers[Id::new(never)]),
        };
        let goals = net.endings.len() + net.nevers.len();
        let (ours, is_ours_whole) = ask(net, 300, (goals, meets));

        let mut sources = Sources::default();
        let file = sources.add("properties.xml", properties.as_bytes()).unwrap();
        let properties = xml::parse(&sources, file).unwrap().children;
        assert_eq!(properties.len(), goals);
        let holds =
            |view: View, at: usize| evaluate(properties[at].child("formula").unwrap(), view) == 1;
        let exported = Plot::parse("net.pnml", export.text).unwrap();
        let (theirs, is_theirs_whole) = ask(&exported.net, 3000, (goals, holds));

        for (goal, (ours, theirs)) in ours.into_iter().zip(theirs).enumerate() {
            if ours && is_theirs_whole {
                assert!(theirs, "goal {goal} is lost");
                self.attainable += 1;
            } else if !ours && is_ours_whole && export.left_out.is_empty() {
                assert!(!theirs, "goal {goal} is gained, and nothing was said to be left out");
                self.unattainable += 1;
            }
        }
    }
}

#[test]
fn a_net_reaches_what_the_plot_does_and_no_more_unless_it_says_so() {
    let mut compared = Compared::default();
    for_random_plots(150, |plot, seed| compared.plot(&plot.net, seed.is_multiple_of(2)));
    assert!(compared.attainable > 30 && compared.unattainable > 30, "{compared:?}");
}

#[test]
fn so_does_the_net_of_a_plot_with_no_bounds() {
    let mut compared = Compared::default();
    for_each_text(150, random_counter_net, |xml, seed| {
        if xml.contains("<ending") && xml.len() < 2500 {
            compared.plot(&Plot::parse("net.xml", xml).unwrap().net, seed.is_multiple_of(2));
        }
    });
    assert!(compared.attainable > 0 && compared.unattainable > 0, "{compared:?}");
}
