//! The critical path to some tests: in a real play if one can be had, or else in an abstraction's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use petriplot_engine::net::{Cell, Id, Pattern, Rule, Test, cells_read};
use petriplot_syntax::plot::Step;

use super::prover::Prover;
use super::{Explainer, Link, Path, opening};
use crate::check::abstraction::Invariant;
use crate::check::model::Claim;
use crate::check::search::Timetable;
use crate::check::{Causes, Firing, Walkthrough};

/// So many of the firings that the play waits for are named.
const MOST_LINKS: usize = 7;

impl Prover<'_, '_> {
    /// The path, and its play. A real one is sought only if the tests `may_hold`. See
    /// [`Invariant::quickest`] for `ageing`.
    pub fn quickest(
        &self,
        among: &[Invariant],
        (tests, ageing): (&[Test], &[Cell]),
        may_hold: bool,
    ) -> (Option<Path>, Option<Walkthrough>) {
        let (of, claim) = (self.of, self.of.claim(tests));
        let each = among.iter().zip(0..).filter_map(|(invariant, start)| {
            Some((self.reading(|budget| invariant.quickest(&claim, ageing, budget))?, start))
        });
        let Some((timetable, start)) = each.min_by_key(|it| it.0.until) else {
            return (None, None);
        };
        let as_quick = || of.play_to(tests).filter(|it| it.steps() <= timetable.until);
        let seek = || of.followed(start, &timetable, tests).or_else(as_quick);
        let way = may_hold.then(seek).flatten();
        let causes = match &way {
            Some(way) => Causes::of(of.net, way, Some(tests)),
            None => of.causes_in(&timetable, tests),
        };
        let (links, played) = (of.critical_path(&causes), way.as_ref().map(Walkthrough::steps));
        ((!links.is_empty()).then_some(Path { links, played }), way)
    }
}

impl Explainer<'_> {
    /// With no states to look at, a firing is taken to wait for the last to change each thing that it reads.
    fn causes_in(&self, timetable: &Timetable, goal: &[Test]) -> Causes {
        let (net, mut firings) = (self.net, Vec::<Firing>::new());
        let writes =
            |rule: Id<Rule>, cell: Cell| self.model.rule(rule).changes.cells().any(|it| it == cell);
        let reads = |rule: Id<Rule>| self.model.rule(rule).ready.cells();
        let writers = |firings: &[Firing], cells: Vec<Cell>| {
            let last = |cell| firings.iter().rposition(|it| writes(it.rule, cell));
            Vec::from_iter(cells.into_iter().filter_map(last))
        };
        for &(step, ref wants) in &timetable.steps {
            let all = Vec::from_iter(wants.chunk_by(|a, b| a.rule == b.rule).map(|it| it[0].rule));
            // Of two in one step, that which changes what the other needs could not have been sooner.
            let spoils = |rule| {
                all.iter().any(|&it| it != rule && reads(it).into_iter().any(|it| writes(rule, it)))
            };
            let (mut rules, earlier) = (all.clone(), firings.len());
            rules
                .sort_by_key(|&it| if net.rules[it].is_instant { 2 } else { u8::from(spoils(it)) });
            for rule in rules {
                let seen = if net.rules[rule].is_instant { firings.len() } else { earlier };
                let (after, is_chosen) =
                    (writers(&firings[..seen], reads(rule)), !net.rules[rule].spends.is_empty());
                firings.push(Firing { step, rule, luck: None, is_chosen, matters: false, after });
            }
        }
        Causes { of_goal: writers(&firings, cells_read(goal)), firings }
    }

    /// It goes back for as long as each firing comes as soon as the one before lets it.
    fn critical_path(&self, Causes { firings, of_goal }: &Causes) -> Vec<Link> {
        let (net, mut links) = (self.net, Vec::<Link>::new());
        let shown = |it: &Firing| it.step + Step::from(net.setting.conclusions.contains(&it.rule));
        // For each firing, whether its path goes back to the start or to a time, and the link before.
        let (mut before, mut last_move) = (Vec::<(bool, Option<usize>)>::new(), None);
        for (at, firing) in firings.iter().enumerate() {
            let mut wait = 1;
            self.model.rule(firing.rule).ready.each_leaf(&mut |leaf| {
                if let Claim::Aged(Pattern { container: Some(_), age: Some(age), .. }, true) = leaf
                {
                    wait = wait.max(net.waits[*age].law.shortest);
                }
            });
            // A move waits for the player's last one too, wherever that had to be made.
            let causes = firing.after.iter().copied().chain(last_move.filter(|_| firing.is_chosen));
            let tight = causes.filter(|&it| shown(firing) - shown(&firings[it]) <= wait);
            let is_due =
                net.rules[firing.rule].tests().any(|it| opening(net, it) == Some(firing.step));
            let cause = tight.max_by_key(|&it| (before[it].0, it)).filter(|_| !is_due);
            before.push((cause.map_or(is_due || firing.step <= wait, |it| before[it].0), cause));
            last_move = if firing.is_chosen { Some(at) } else { last_move };
        }
        let last = of_goal.iter().copied().max_by_key(|&it| (firings[it].step, before[it].0, it));
        for at in std::iter::successors(last, |&it| before[it].1) {
            let (firing, step) = (&firings[at], shown(&firings[at]));
            let wait = before[at].1.map_or(0, |it| step - shown(&firings[it]));
            links.extend((!net.rules[firing.rule].is_hidden).then_some(Link {
                rule: firing.rule,
                step,
                wait,
            }));
        }
        links.reverse();
        chief_links(links)
    }
}

/// Of a long path, the ends are kept, and the longest waits that are no routine.
pub(super) fn chief_links(links: Vec<Link>) -> Vec<Link> {
    let mut counts = BTreeMap::<_, usize>::new();
    links.iter().for_each(|it| *counts.entry(it.rule).or_default() += 1);
    let (mut kept, last) = (Vec::from_iter(0..links.len()), links.len().saturating_sub(1));
    kept.sort_by_key(|&at| {
        (at != 0 && at != last, counts[&links[at].rule] > 1, Reverse(links[at].wait))
    });
    kept.truncate(MOST_LINKS);
    kept.sort_unstable();
    kept.into_iter().map(|at| links[at]).collect()
}
