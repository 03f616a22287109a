//! Draws the action dependency graph, compressed without losing an arc: actions with the same
//! neighbours share a box, and those that are neighbours of all say so in words.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_analysis::analyze::{Conditions, Dependencies, usual_win};
use petriplot_analysis::explore::{Budget, openings};
use petriplot_analysis::host::Context;
use petriplot_analysis::prune;
use petriplot_engine::net::{Id, Named, Net, Rule};

use super::{Arc, Diagram, Line, Marks, Node, Shape, Stroke, Subject, Tone, abridge};

/// The most actions that a box lists. It gives a count of the rest.
const MAX_LINES: usize = 16;

/// The actions of the winning set, if there is one, stand out.
pub fn diagram(net: &Net, marks: &Marks) -> Option<Diagram> {
    let ranges = net.ranges();
    let conditions: Vec<_> = net.rules.iter().map(|it| Conditions::of(net, it, &ranges)).collect();
    let graph = Dependencies::of(net, &conditions)?;
    let budget = Budget::new(&Context::untimed(usize::MAX)).ration(prune::MAX_WORK, usize::MAX);
    let pruned = usual_win(net).map(|win| {
        prune::from_any(net, &openings(net, &mut budget.clone()).states(), win, &budget)
    });
    Some(boxed(net, &graph, pruned.as_ref().map(|it| &it.kept.rules[..]), marks))
}

fn boxed(net: &Net, graph: &Dependencies, winning_set: Option<&[bool]>, marks: &Marks) -> Diagram {
    let mut rules: Vec<_> = net.rules.ids().filter(|&it| !net.rules[it].is_hidden).collect();
    let followers = |rule: Id<Rule>| &graph.followers[rule.index()];
    let mut leaders = vec![Vec::new(); net.rules.len()];
    for &rule in &rules {
        followers(rule).iter().for_each(|next| leaders[next.index()].push(rule));
    }
    let leaders = |rule: Id<Rule>| &leaders[rule.index()];
    rules.sort_by_key(|&rule| (followers(rule).is_empty(), !leaders(rule).is_empty()));
    let count_leading = rules.iter().filter(|&&it| !followers(it).is_empty()).count();
    let count_following = net.rules.ids().filter(|&it| !leaders(it).is_empty()).count();
    let is_free = |rule| {
        !graph.is_causal
            && leaders(rule).len() == count_leading
            && followers(rule).len() == count_following
            && count_following > 0
    };

    let (mut boxes, mut box_of, mut known) =
        (Vec::<Vec<_>>::new(), BTreeMap::new(), BTreeMap::new());
    for &rule in &rules {
        let neighbours = (leaders(rule), followers(rule), &graph.endings[rule.index()]);
        let index = *known.entry(neighbours).or_insert(boxes.len());
        boxes.resize(known.len(), Vec::new());
        boxes[index].push(rule);
        box_of.extend((!is_free(rule)).then_some((rule, index)));
    }

    let (subject, arc) = match graph.is_causal {
        true => (
            "what leads to what",
            "An arc: brings about something that the next one tests or takes.",
        ),
        false => ("which action can follow which", "An arc: does not rule the next one out."),
    };
    let title = format!("{}: {subject}", net.name);
    let keys = [arc].into_iter().chain(winning_set.map(|_| "The winning set is bold."));
    let caption = keys.map(|key| Line::new(Tone::Faint, key)).collect();
    let (mut diagram, mut pairs) =
        (Diagram { view: "net", title, caption, ..Diagram::default() }, BTreeSet::new());
    for (from, members) in boxes.iter().enumerate() {
        let mut lines = names(net, members, winning_set, marks);
        if is_free(members[0]) {
            lines.insert(0, Line::new(Tone::Faint, "no action rules these out:"));
        } else {
            let next = followers(members[0]).iter().filter_map(|it| box_of.get(it));
            pairs.extend(next.map(|&to| (from, to)));
        }
        let endings = graph.endings[members[0].index()].iter();
        pairs.extend(endings.map(|ending| (from, boxes.len() + ending.index())));
        let subject =
            (members.len() == 1).then(|| Subject::new("action", net.rules[members[0]].name()));
        diagram.nodes.push(Node { subject, ..Node::new(Shape::Action, lines) });
    }
    for ending in net.endings.iter() {
        let mut node = Node::new(Shape::Ending, vec![Line::new(Tone::Plain, ending.title())]);
        marks.endings.get(ending.name()).inspect(|mark| mark.put_on(&mut node));
        diagram.nodes.push(Node { subject: Some(Subject::new("ending", ending.name())), ..node });
    }
    for &(from, to) in &pairs {
        let is_two_way = from != to && pairs.contains(&(to, from));
        let (stroke, label) = (if is_two_way { Stroke::TwoWay } else { Stroke::Flow }, Vec::new());
        diagram.arcs.extend((!is_two_way || from < to).then(|| Arc::new(from, to, stroke, label)));
    }
    diagram
}

fn names(net: &Net, rules: &[Id<Rule>], winning_set: Option<&[bool]>, marks: &Marks) -> Vec<Line> {
    let line = |&rule: &Id<Rule>| {
        let mut line = marks.line(net.rules[rule].name(), net.rules[rule].title());
        if line.tone == Tone::Plain && winning_set.is_some_and(|it| it[rule.index()]) {
            line.tone = Tone::Strong;
        }
        line
    };
    let mut lines: Vec<_> = rules.iter().map(line).collect();
    if lines.len() > MAX_LINES {
        lines.sort_by_key(|line| (line.tone != Tone::Flaw, line.tone != Tone::Strong));
    }
    abridge(&mut lines, MAX_LINES);
    lines
}
