//! Finds plays where the states are too many to visit, by steering wills and luck towards a goal.
//!
//! Nothing here has to be complete or even right: an answer is given only by replaying a play.

mod best_first;
mod bias;
mod dead_end;
mod dive;
mod follow;
mod helm;
mod steering;
mod style;
mod thrift;

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

pub use self::follow::Followed;
use petriplot_engine::net::{Goal, Id, Net, Rule};
use petriplot_engine::step::{Cohort, Cue, State, View};

use self::helm::{Helm, Manner, Move};
use self::style::Threats;
use super::model::Model;
use super::relax::{Compass, Relaxation};
use super::retrace::script_from;
use super::{Answer, Findings, Method, Question, Walkthrough, Want};
use crate::explore::{Budget, Canonicaliser, Limit};

/// The index of a scene. 0 is the start.
pub type SceneId = usize;

/// A tree of plays. Whatever one of them shows is noted, whichever goal it was played for.
pub struct Plays<'a> {
    net: &'a Net,
    model: &'a Model<'a>,
    relaxation: &'a Relaxation<'a>,
    canon: Canonicaliser<'a>,
    helm: Helm<'a>,
    threats: Threats,
    /// The rules that the dives under way do without.
    wasteful: Vec<Id<Rule>>,
    scenes: Vec<Scene>,
    bytes: usize,
    /// The scenes in which an action fired that is not yet known to be attainable.
    unreported: Vec<SceneId>,
}

struct Scene {
    parent: SceneId,
    reached_by: Move,
    ending: Option<Id<Goal>>,
}

impl<'a> Plays<'a> {
    pub fn new(model: &'a Model<'a>, relaxation: &'a Relaxation<'a>, start: &State) -> Self {
        let net = model.net;
        let reached_by = Move { state: start.clone(), ..Move::default() };
        let ending = View { net, state: start }.ending();
        Self {
            net,
            model,
            relaxation,
            canon: Canonicaliser::for_verdicts(net),
            helm: Helm::new(net),
            threats: Threats::new(model),
            wasteful: Vec::new(),
            scenes: vec![Scene { parent: 0, reached_by, ending }],
            bytes: 0,
            unreported: Vec::new(),
        }
    }

    /// Looks for a play that answers `question` with yes, until it has one or the budget is spent.
    /// Another call tries other plays.
    pub fn seek(
        &mut self,
        question: Question,
        findings: &mut Findings,
        budget: &Budget,
        work: u64,
    ) {
        let ration = |work| budget.ration(work, budget.memory());
        self.notice(0, findings);
        if question == Question::DeadEnd {
            _ = self.hunt_dead_end(findings, &mut ration(work));
        } else if let Some(last) = self.play_towards(question, findings, &ration(work / 2)) {
            _ = self.glean(last, findings, &mut ration(4 * work));
        }
        self.cut_back(1, findings);
    }

    /// Returns the scene that arrives, if one does. Each search may take the whole `budget`.
    fn play_towards(
        &mut self,
        question: Question,
        findings: &mut Findings,
        budget: &Budget,
    ) -> Option<SceneId> {
        if !findings.is_open(question) {
            return None;
        }
        let mut compass = self.relaxation.compass(question);
        let start = self.state(0);
        let wasteful =
            thrift::waste(self.model, question, &mut compass, start, &mut budget.clone());
        let thrifty = Some(wasteful).filter(|it| !it.is_empty());
        for wasteful in thrifty.into_iter().chain([Vec::new()]) {
            self.wasteful = wasteful;
            let end = self.dive_for(question, &mut compass, 0, findings, &mut budget.clone());
            self.wasteful.clear();
            if let Ok(Some(last)) = end {
                return Some(last);
            }
            self.cut_back(1, findings);
            if !findings.is_open(question) {
                return None;
            }
        }
        compass.shunned.clear();
        self.best_first(question, &mut compass, findings, &mut budget.clone()).ok()?
    }

    fn thrifty_compass(&self, question: Question) -> Compass<'a> {
        let mut compass = self.relaxation.compass(question);
        compass.shunned.clone_from(&self.wasteful);
        compass
    }

    fn state(&self, scene: SceneId) -> &State {
        &self.scenes[scene].reached_by.state
    }

    fn view(&self, scene: SceneId) -> View<'_> {
        View { net: self.net, state: self.state(scene) }
    }

    /// The scenes on the way to `scene`, last first, without the start.
    fn way_back(&self, scene: SceneId) -> impl Iterator<Item = SceneId> {
        std::iter::successors(Some(scene), |&it| Some(self.scenes[it].parent))
            .take_while(|&it| it > 0)
    }

    /// Whether a play to `scene` comes to what the compass for `question` points to.
    fn arrives(&self, scene: SceneId, question: Question) -> bool {
        let Scene { reached_by: Move { fired, .. }, ending, .. } = &self.scenes[scene];
        match question {
            Question::Ending(wanted) => *ending == Some(wanted),
            Question::Never(never) => self.view(scene).meets(&self.net.nevers[never]),
            Question::Action(rule) => fired.contains(&rule),
            Question::Lost(_) => false,
            Question::DeadEnd if self.net.endings.is_empty() => !fired.is_empty(),
            Question::DeadEnd => ending.is_some(),
        }
    }

    fn extend(
        &mut self,
        parent: SceneId,
        wants: &[Want],
        manner: Manner,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<SceneId>, Limit> {
        budget.spend(8 + 3 * self.model.step_cost() + wants.len())?;
        let from = &self.scenes[parent];
        let step =
            from.ending.is_none().then(|| self.helm.step(&from.reached_by.state, wants, manner));
        let Some(reached_by) = step.flatten() else { return Ok(None) };
        budget.spend(
            reached_by.fired.len() + reached_by.waits.len() + reached_by.state.young.len() / 8,
        )?;
        let scene = self.add_scene(parent, reached_by);
        self.notice(scene, findings);
        if self.bytes > budget.memory() { Err(Limit::Memory) } else { Ok(Some(scene)) }
    }

    fn add_scene(&mut self, parent: SceneId, reached_by: Move) -> SceneId {
        let ending = View { net: self.net, state: &reached_by.state }.ending();
        let scene = Scene { parent, reached_by, ending };
        self.bytes += scene.bytes();
        self.scenes.push(scene);
        self.scenes.len() - 1
    }

    fn notice(&mut self, scene: SceneId, findings: &mut Findings) {
        let goals = self.scenes[scene].ending.map(Question::Ending).into_iter();
        for question in goals.chain(self.net.nevers.ids().map(Question::Never)) {
            if findings.is_open(question) && self.arrives(scene, question) {
                self.report(scene, question, findings);
            }
        }
        if self.shows_an_action(scene, findings) {
            self.unreported.push(scene);
        }
    }

    fn shows_an_action(&self, scene: SceneId, findings: &Findings) -> bool {
        let fired = &self.scenes[scene].reached_by.fired;
        fired.iter().any(|&rule| findings.is_open(Question::Action(rule)))
    }

    /// Keeps only the first `count` scenes.
    fn cut_back(&mut self, count: usize, findings: &mut Findings) {
        // The last first, since one replay shows all the actions on the way.
        while let Some(scene) = self.unreported.pop_if(|scene| *scene >= count) {
            if self.shows_an_action(scene, findings) {
                self.report_actions(scene, findings);
            }
        }
        self.bytes -= self.scenes.drain(count..).map(|scene| scene.bytes()).sum::<usize>();
    }

    fn report_actions(&self, scene: SceneId, findings: &mut Findings) {
        for rule in self.replay(scene).into_iter().flat_map(|it| it.beats).flat_map(|it| it.fired) {
            findings.settle(Question::Action(rule), Answer::Yes(None), Method::Guided);
        }
    }

    fn report(&self, scene: SceneId, question: Question, findings: &mut Findings) {
        if let Some(walkthrough) = self.replay(scene) {
            findings.settle(question, Answer::Yes(Some(walkthrough)), Method::Guided);
        }
    }

    fn replay(&self, scene: SceneId) -> Option<Walkthrough> {
        let mut script = script_from(self.net, self.state(0));
        script.until = self.state(scene).now;
        for Move { step, cue, waits, .. } in
            self.way_back(scene).map(|it| &self.scenes[it].reached_by)
        {
            script.waits.extend(waits.iter().copied());
            script.cues.extend((*cue != Cue::default()).then(|| (*step, cue.clone())));
        }
        let replayed =
            Walkthrough::replay(self.net, self.state(0), script, &self.plain_state(scene));
        debug_assert!(replayed.is_some(), "a steered play does not replay");
        replayed
    }

    fn plain_state(&self, scene: SceneId) -> State {
        let mut state = self.state(scene).clone();
        self.canon.apply(&mut state);
        state
    }

    /// Two states that share one are taken for the same, which can only lose a play.
    fn fingerprint(&self, scene: SceneId) -> u64 {
        FixedState::default().hash_one(self.plain_state(scene))
    }
}

impl Scene {
    fn bytes(&self) -> usize {
        let Move { state, waits, fired, .. } = &self.reached_by;
        let small_parts = 2 * size_of::<Self>() + 64 * (waits.len() + fired.len());
        small_parts + size_of_val(&state.cells[..]) + state.young.len() * size_of::<Cohort>()
    }
}
