//! Why a play of an abstraction is no play of the plot, as the things that it would have to track.

use std::collections::BTreeSet;

use petriplot_engine::net::{Id, Pattern, Rule};
use petriplot_engine::step::View;

use super::compiled::Abstraction;
use super::groups::{Groups, MANY_KINDS};
use super::precision::{Part, Precision};
use super::reach::Way;
use crate::check::model::Claim;
use crate::check::relax::sure_in;
use crate::check::search::Mishap;

#[derive(Default)]
pub struct Flawed {
    /// Each would rule the play out. Empty if nothing more could be tracked.
    pub flaws: Vec<Precision>,
    /// The flaws of tests that no firing could have made good any more.
    pub lasting: Vec<Precision>,
    /// Finer ways to track what went wrong although it was tracked. These may rule it out too.
    pub loose: Vec<Precision>,
    /// The flaws that only let an ending come first, which a play can mostly be changed to avert.
    untimely: Vec<Precision>,
    /// Ways to know when the world moves by itself, where the play had that wrong.
    minor: Vec<Precision>,
}

impl Flawed {
    /// Does without the `untimely` flaws where it can, and counts the `minor` ones in.
    pub fn sifted(mut self) -> Self {
        let has_others = self.flaws.iter().any(|it| !self.untimely.contains(it));
        self.flaws.retain(|it| !has_others || !self.untimely.contains(it));
        self.minor.retain(|it| !self.flaws.contains(it));
        self.flaws.append(&mut self.minor);
        self
    }
}

/// Collects them while the play is tried.
pub struct Flaws<'f, 'a> {
    of: &'f Abstraction<'a>,
    precision: &'f Precision,
    /// What the play was to come to.
    goal: &'f Claim,
    /// Each of these would rule the play out. The later lists are for when the earlier are empty.
    lists: [Vec<Precision>; 3],
    has_failed: bool,
    /// Whether the first thing to fail was a tracked one, which must have been computed too loosely.
    has_gone_astray: bool,
    lasting: Vec<Precision>,
    loose: Vec<Precision>,
    untimely: Vec<Precision>,
    told: BTreeSet<(Id<Rule>, u8)>,
}

impl<'f, 'a> Flaws<'f, 'a> {
    pub fn new(of: &'f Abstraction<'a>, precision: &'f Precision, goal: &'f Claim) -> Self {
        Self {
            of,
            precision,
            goal,
            lists: Default::default(),
            has_failed: false,
            has_gone_astray: false,
            lasting: Vec::new(),
            loose: Vec::new(),
            untimely: Vec::new(),
            told: BTreeSet::new(),
        }
    }

    fn groups(&self) -> &'f Groups<'a> {
        &self.of.groups
    }

    pub fn note(&mut self, mishap: Mishap, view: View) {
        let (groups, model) = (self.groups(), self.groups().model);
        match mishap {
            Mishap::Refused(want) => {
                let ready = &model.rule(want.rule).ready;
                self.failed(ready, view);
                if ready.holds(view) && self.told.insert((want.rule, 0)) {
                    self.add(0, groups.to_perform(want.rule));
                }
            }
            Mishap::Delayed(rule) if self.told.insert((rule, 3)) => {
                // Where nothing is known to come too late, waiting longer rules no play out. Nor
                // does a wait of one step, as a rule.
                let is_urgent =
                    self.of.tracks.iter().any(|it| it.clock.is_some_and(|it| it.is_urgent));
                model.rule(rule).ready.each_leaf(&mut |leaf| {
                    if let Claim::Aged(Pattern { age: Some(wait), .. }, true) = leaf {
                        let matters = is_urgent && model.net.waits[*wait].law.shortest > 1;
                        self.add(usize::from(!matters), groups.to_refute(leaf, true));
                    }
                });
            }
            Mishap::Delayed(_) => {}
            Mishap::Early(rule) | Mishap::Unasked(rule) => {
                let list = u8::from(matches!(mishap, Mishap::Early(_)));
                if self.of.is_relevant[rule.index()] && self.told.insert((rule, 1 + list)) {
                    self.confirm(list.into(), &model.rule(rule).ready);
                    self.add(2, groups.to_perform(rule));
                }
            }
            Mishap::Ended(ending) => {
                let tests = Claim::of_tests(&model.ranges, &model.net.endings[ending].tests);
                let parts = groups.refutations(&tests.clone().denied(), view);
                let is_clock = tests.conjuncts().iter().all(|it| it.time(true).is_some());
                self.untimely.extend(parts.iter().filter(|_| !is_clock).cloned());
                parts.into_iter().for_each(|it| self.add(0, it));
            }
            Mishap::Missed => self.failed(self.goal, view),
        }
    }

    fn confirm(&mut self, list: usize, claim: &Claim) {
        let [counts, ages] = [false, true].map(|ages| self.groups().to_confirm(claim, ages));
        let is_timed = counts != ages;
        if self.precision.includes(&ages) {
            self.add_finer(list.max(1), &ages);
        }
        self.add(list, ages);
        self.add(if is_timed { 2 } else { list }, counts);
    }

    fn failed(&mut self, claim: &Claim, view: View) {
        for parts in self.groups().refutations(claim, view) {
            // After the first failure, what is tracked goes wrong as a matter of course.
            if self.precision.includes(&parts) {
                self.has_gone_astray |= !self.has_failed;
                self.add_finer(if self.has_failed { 2 } else { 1 }, &parts);
            }
            self.add(0, parts);
        }
        let model = self.groups().model;
        for part in claim.conjuncts() {
            let is_spent = |&it: &Id<Rule>| view.is_used_up(&model.net.rules[it]);
            if model.movers.awaited(part, view).is_some_and(|it| it.iter().all(is_spent)) {
                self.lasting.extend(self.groups().refutations(part, view));
            }
        }
        self.has_failed = true;
    }

    fn add_finer(&mut self, list: usize, parts: &Precision) {
        let finer = self.precision.finer(parts, self.groups());
        if !self.precision.includes(&finer) && !self.loose.contains(&finer) {
            self.loose.push(finer.clone());
        }
        self.add(list, finer);
    }

    fn add(&mut self, list: usize, parts: Precision) {
        if !self.precision.includes(&parts) && !self.lists[list].contains(&parts) {
            self.lists[list].push(parts);
        }
    }

    /// The clock, if the play goes on past a deadline by its own timetable. Nothing else that is
    /// wrong with it could be mended sooner.
    fn overrun(&self, Way { timetable, .. }: &Way) -> Option<Precision> {
        let (groups, model) = (self.groups(), self.groups().model);
        let view = View { net: model.net, state: &groups.start };
        let is_past = |time: &Pattern, step| sure_in(view, time) <= step - groups.start.now;
        let ends = model.endings().filter(|ending| {
            let is_over = |time| is_past(time, timetable.until - 1);
            ending.conjuncts().iter().all(|it| it.time(true).is_some_and(is_over))
        });
        let closed = timetable.steps.iter().flat_map(|(step, wants)| {
            let deadlines = wants.iter().flat_map(|it| model.rule(it.rule).ready.deadlines());
            deadlines.filter(|time| is_past(time, *step)).map(|it| Claim::Aged(it.clone(), false))
        });
        let broken = ends.map(Claim::denied).chain(closed).next()?;
        Some(groups.to_refute(&broken, true)).filter(|it| !self.precision.includes(it))
    }

    pub fn finish(mut self, way: &Way) -> Flawed {
        let (of, groups) = (self.of, self.groups());
        if let Some(clock) = self.overrun(way) {
            return Flawed {
                flaws: vec![clock.clone()],
                lasting: vec![clock],
                ..Flawed::default()
            };
        }
        let fired: BTreeSet<_> =
            way.timetable.steps.iter().flat_map(|it| &it.1).map(|it| it.rule).collect();
        if self.has_gone_astray {
            let parts = fired.iter().flat_map(|&rule| groups.to_compute(rule, self.precision));
            parts.collect::<Vec<_>>().into_iter().for_each(|it| self.add(0, it));
        }
        for &(cell, was_repeated) in &way.accelerated {
            let is_most = of.tracks[cell].has_most;
            let part = match groups.of.get(cell) {
                Some(&group) if is_most => Part::Most(group),
                Some(&group) => Part::Least(group),
                None => Part::Sum(of.sums[cell - groups.of.len()].clone(), is_most),
            };
            self.add(was_repeated.into(), Precision([(part, 1)].into()));
        }
        if way.is_interleaved {
            let is_timed = of.tracks.iter().any(|it| it.clock.is_some());
            let list = if is_timed && self.lists[0].is_empty() { 0 } else { 2 };
            self.add(list, [Part::WholeSteps].into_iter().collect());
        }
        for &rule in &fired {
            self.add(1, groups.to_perform(rule));
        }
        if self.lists.iter().all(Vec::is_empty) {
            self.add(2, of.interleaves.then_some(Part::WholeSteps).into_iter().collect());
            for rule in groups.model.net.rules.ids().filter(|it| of.is_relevant[it.index()]) {
                let ready = &groups.model.rule(rule).ready;
                self.add(2, groups.to_refute(ready, true).with(&groups.to_perform(rule)));
                self.confirm(2, ready);
            }
            self.add(2, self.precision.finer(self.precision, groups));
        }
        let minor = self.lists[1].clone();
        let flaws = self.lists.into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        Flawed { flaws, lasting: self.lasting, loose: self.loose, untimely: self.untimely, minor }
    }
}

/// The tokens whose tracking may keep these rules, which change the same thing, from firing in
/// every combination.
pub fn crowding(groups: &Groups, rules: &[Id<Rule>]) -> Precision {
    let cells = rules.iter().flat_map(|&rule| groups.model.rule(rule).ready.cells());
    let is_narrow = |cell: usize| groups.all[groups.of[cell]].cells.len() <= MANY_KINDS;
    groups.exactly(cells.filter(|&cell| groups.is_kind(cell) && is_narrow(cell)))
}
