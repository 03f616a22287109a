//! Long plays: follow the compass until that fails, go back some way, and try in another style.

use petriplot_engine::net::{Id, Rule};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::helm::Manner;
use super::style::Style;
use super::{Plays, SceneId};
use crate::check::relax::{Compass, Estimate, Plan};
use crate::check::{Findings, Question, Want};
use crate::explore::{Budget, Limit};

/// A dive is given up after so many steps that came no nearer.
const PATIENCE: usize = 40;

/// A step that puts the goal out of reach is tried again so often.
const RETRIES: usize = 2;

/// The way back doubles after so many dives that came no nearer.
const DIVES_PER_DOUBLING: usize = 3;

enum Dive {
    Arrived(SceneId),
    /// It came nearest in this scene.
    Stuck(SceneId, Estimate),
    Hopeless,
}

struct Course<'c, 'a> {
    question: Question,
    compass: &'c mut Compass<'a>,
    /// Something else to work at on the way.
    errand: Option<Compass<'a>>,
    style: Style,
}

impl<'a> Plays<'a> {
    /// Dives until a play from `root` arrives. None if the compass sees no way.
    pub(super) fn dive_for(
        &mut self,
        question: Question,
        compass: &mut Compass<'a>,
        root: SceneId,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<SceneId>, Limit> {
        let floor = self.scenes.len();
        compass.shunned.clone_from(&self.wasteful);
        let (mut from, mut style) = (root, Style::EAGER);
        let (mut record, mut failures) = (None::<(SceneId, Estimate)>, 0);
        loop {
            let (kept, is_plain) =
                (self.scenes.len(), from == root && compass.shunned == self.wasteful);
            if failures > 1 && self.helm.rng.random_bool(0.2) {
                from = self.detour(from, findings, budget)?;
            }
            // Another thread may have to be kept going, lest it end the story too soon.
            let mut errand = None;
            if failures > 1 && self.helm.rng.random_bool(0.3) {
                errand = self.errand(from, budget)?.map(|it| self.thrifty_compass(it));
            }
            let course = Course { question, compass, errand, style };
            match self.dive(course, from, findings, budget)? {
                Dive::Arrived(scene) => return Ok(Some(scene)),
                Dive::Hopeless if is_plain && from == root => return Ok(None),
                Dive::Stuck(scene, estimate) if record.is_none_or(|it| estimate < it.1) => {
                    (record, failures) = (Some((scene, estimate)), 0);
                    self.cut_back(kept.max(scene + 1), findings);
                }
                Dive::Stuck(..) | Dive::Hopeless => {
                    failures += 1;
                    self.cut_back(kept, findings);
                }
            }
            let reach = 4 << (failures / DIVES_PER_DOUBLING);
            let nearest = record.map_or(root, |it| it.0);
            let way: Vec<_> =
                self.way_back(nearest).take_while(|&it| it >= floor).take(reach).collect();
            from = way.get(self.helm.rng.random_range(0..reach)).copied().unwrap_or(root);
            // The plan itself may be the trap, so do without something that was done on the way.
            let done = way.iter().flat_map(|&it| &self.scenes[it].reached_by.fired);
            let done: Vec<_> = done.copied().filter(|&rule| compass.is_relevant(rule)).collect();
            let shuns = self.helm.rng.random_bool(0.25);
            compass.shunned.truncate(self.wasteful.len());
            compass.shunned.extend(done.choose(&mut self.helm.rng).filter(|_| shuns));
            if reach > 8 * (way.len() + 1) {
                (from, record, failures) = (root, None, 2);
                self.cut_back(floor, findings);
            }
            style = Style::random(&mut self.helm.rng);
        }
    }

    /// Heads for some action, for what else that may bring about. Returns where it got to.
    pub(super) fn detour(
        &mut self,
        from: SceneId,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<SceneId, Limit> {
        let Some(question) = self.errand(from, budget)? else { return Ok(from) };
        let rng = &mut self.helm.rng;
        let style = if rng.random_bool(0.5) { Style::EAGER } else { Style::random(rng) };
        let compass = &mut self.thrifty_compass(question);
        let course = Course { question, compass, errand: None, style };
        let (Dive::Arrived(scene) | Dive::Stuck(scene, _)) =
            self.dive(course, from, findings, budget)?
        else {
            return Ok(from);
        };
        Ok(if self.scenes[scene].ending.is_some() { self.scenes[scene].parent } else { scene })
    }

    /// Some action that may yet fire: a near one, a far one or any.
    fn errand(&mut self, from: SceneId, budget: &mut Budget) -> Result<Option<Question>, Limit> {
        let times = self.relaxation.soonest_firings(self.state(from));
        budget.spend(times.len())?;
        let mut rules: Vec<_> =
            times.into_iter().zip(self.net.rules.ids()).filter(|it| it.0.is_some()).collect();
        rules.sort_unstable();
        let (few, rng) = (rules.len().isqrt(), &mut self.helm.rng);
        let among =
            [&rules[..few], &rules[..], &rules[rules.len() - few..]][rng.random_range(0..3)];
        Ok(among.choose(rng).map(|&(_, rule)| Question::Action(rule)))
    }

    fn dive(
        &mut self,
        Course { question, compass, mut errand, style }: Course,
        mut at: SceneId,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Dive, Limit> {
        budget.spend(compass.cost)?;
        let Some(mut plan) = compass.plan(self.state(at)) else { return Ok(Dive::Hopeless) };
        let (mut nearest, mut stalled, mut retries) = ((at, plan.estimate), 0, 0);
        while stalled < PATIENCE && retries <= RETRIES {
            let style = if retries == 0 { style } else { Style::random(&mut self.helm.rng) };
            if let Some(errand) = errand.as_mut().filter(|_| retries == 0) {
                budget.spend(errand.cost)?;
                let more = errand.plan(self.state(at)).into_iter().flat_map(|it| it.wants);
                let more: Vec<_> = more.filter(|want| !plan.wants.contains(want)).collect();
                plan.wants.extend(more);
            }
            let (wants, manner) = self.next_wants(at, &plan, style);
            let Some(next) = self.extend(at, &wants, manner, findings, budget)? else { break };
            if self.arrives(next, question) {
                return Ok(Dive::Arrived(next));
            }
            budget.spend(compass.cost)?;
            let goes_on = self.scenes[next].ending.is_none();
            let Some(new) = goes_on.then(|| compass.plan(self.state(next))).flatten() else {
                retries += 1;
                continue;
            };
            (at, plan, retries, stalled) = (next, new, 0, stalled + 1);
            if plan.estimate < nearest.1 {
                (nearest, stalled) = ((at, plan.estimate), 0);
            }
        }
        Ok(Dive::Stuck(nearest.0, nearest.1))
    }

    fn next_wants(&mut self, at: SceneId, plan: &Plan, style: Style) -> (Vec<Want>, Manner) {
        let view = petriplot_engine::step::View {
            net: self.net,
            state: &self.scenes[at].reached_by.state,
        };
        let mut wants = style.choose(plan, &self.threats, view, &mut self.helm.rng);
        let possible: Vec<Want> = plan.wants.iter().filter(|it| it.1).map(|it| it.0).collect();
        if wants.is_empty() && (view.state.young.is_empty() || self.net.turns) {
            // Nothing is gained by waiting.
            wants.extend(possible.choose(&mut self.helm.rng));
        }
        if style.is_wary {
            let parries = self.threats.parries(self.model, plan, view);
            wants.extend(
                parries.filter(|&rule| self.helm.can_ready(view.state, rule)).map(Want::from),
            );
        }
        if self.helm.rng.random_bool(style.whim) {
            let whim = self.possible_rules(at).choose(&mut self.helm.rng).copied();
            wants.splice(..0, whim.map(Want::from));
        }
        wants.retain(|want| !self.wasteful.contains(&want.rule));
        let waits_long = possible.is_empty() || self.helm.rng.random_bool(0.1);
        (wants, Manner { waits_long, restrains: style.restrains })
    }

    /// Tries each action that is not yet known to fire, where a play to `last` first lets it.
    pub(super) fn glean(
        &mut self,
        last: SceneId,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        self.cut_back(last + 1, findings);
        if self.way_back(last).any(|scene| self.shows_an_action(scene, findings)) {
            self.report_actions(last, findings);
        }
        let is_open = |&rule: &Id<Rule>| findings.is_open(Question::Action(rule));
        let mut open: Vec<_> = self.net.rules.ids().filter(is_open).collect();
        let way: Vec<SceneId> = self.way_back(last).skip(1).collect();
        for at in way.into_iter().rev() {
            budget.spend(open.len() / 16)?;
            let near =
                |rule: &mut Id<Rule>| self.model.rule(*rule).ready.holds_at_some_age(self.view(at));
            for rule in open.extract_if(.., near).collect::<Vec<_>>() {
                if findings.is_open(Question::Action(rule)) {
                    let from = self.wait_for(&[rule.into()], at, findings, budget)?;
                    self.extend(from, &[rule.into()], Manner::default(), findings, budget)?;
                    self.cut_back(last + 1, findings);
                }
            }
        }
        Ok(())
    }

    pub(super) fn possible_rules(&self, at: SceneId) -> Vec<Id<Rule>> {
        self.net.rules.ids().filter(|&rule| self.helm.can_ready(self.state(at), rule)).collect()
    }
}
