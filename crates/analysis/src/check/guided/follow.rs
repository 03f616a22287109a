//! Tries on the real plot a play that was found in a simpler one.

use petriplot_engine::net::{Id, Rule};
use petriplot_engine::step::State;

use super::helm::Manner;
use super::{Plays, SceneId};
use crate::check::{Findings, Question, Want};
use crate::explore::{Budget, Limit};

/// A rule that is early is waited for until so many tests of age have changed.
const MOST_WAITS: usize = 32;

/// How far the real plot went along.
pub struct Followed {
    pub state: State,
    /// The rule that would not fire from there.
    pub refused: Option<Id<Rule>>,
}

impl Plays<'_> {
    /// Plays a step for each list of wants. If the play `is_ageless`, it has time to spare between them.
    pub fn follow(
        &mut self,
        steps: &[Vec<Want>],
        is_ageless: bool,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Followed, Limit> {
        self.cut_back(1, findings);
        let (mut at, mut refused) = (0, None);
        for wants in steps {
            let mut wants = wants.clone();
            wants.retain(|want| !self.net.rules[want.rule].is_instant);
            if is_ageless && wants.is_empty() {
                continue;
            } else if is_ageless {
                at = self.wait_for(&wants, at, findings, budget)?;
            }
            let manner = Manner { restrains: true, waits_long: false };
            let next = self.extend(at, &wants, manner, findings, budget)?;
            let fired = next.map_or(&[][..], |next| &self.scenes[next].reached_by.fired);
            refused = wants.iter().map(|want| want.rule).find(|rule| !fired.contains(rule));
            if refused.is_some() {
                break;
            }
            at = next.unwrap_or(at);
        }
        if refused.is_none() && findings.is_open(Question::DeadEnd) {
            self.try_as_dead_end(at, findings, budget)?;
        }
        let followed = Followed { state: self.state(at).clone(), refused };
        self.cut_back(1, findings);
        Ok(followed)
    }

    /// Lets time pass while that is all that some of the wants lack.
    pub(super) fn wait_for(
        &mut self,
        wants: &[Want],
        mut at: SceneId,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<SceneId, Limit> {
        for _ in 0..MOST_WAITS {
            let is_early = |&Want { rule, .. }: &Want| {
                !self.helm.can_ready(self.state(at), rule)
                    && self.model.rule(rule).ready.holds_at_some_age(self.view(at))
            };
            if self.state(at).young.is_empty() || !wants.iter().any(is_early) {
                break;
            }
            let manner = Manner { restrains: true, waits_long: true };
            let Some(next) = self.extend(at, &[], manner, findings, budget)? else { break };
            at = next;
        }
        Ok(at)
    }
}
