//! How a player with a pace plays, such as the built-in `explorer`.
//!
//! At even intervals it *looks*: it lists the actions on offer, and picks one of them or none. Half
//! an interval later it has that action's will on, for one step. The intervals are in the plot's
//! time, so its odds do not depend on the length of a step. A step hides an event for half its
//! length on average, and that counts towards the delay.

use petriplot_syntax::plot::{MAX_STEPS, NEVER, Step};

use super::{Cohort, Draws, Key, Sampler, State, View};
use crate::net::{Chance, Id, Net, Pattern, Rule, Watch, Will};

/// How many times as likely it is to pick an action that has never fired as one that has.
pub(super) const NOVELTY: f64 = 20.0;

/// An action that a will would make ready.
pub(super) type Offer = (Id<Rule>, Id<Will>);

/// The steps in which the player looks, in one run.
#[derive(Clone, Copy)]
pub(super) struct Looks {
    /// The interval, a step, and the time of the first action, all in milliseconds.
    pace: i64,
    step: i64,
    phase: i64,
    /// The steps from a look to its action.
    pub delay: Step,
}

impl Looks {
    pub fn new(net: &Net, pace: i64, key: Key) -> Self {
        let step = net.clock.step;
        let (phase, delay) = ((key.unit() * pace as f64) as i64, (pace - step).max(0) / (2 * step));
        Self { pace, step, phase, delay }
    }

    /// The first from `from` on.
    #[inline]
    pub fn next(self, from: Step) -> Step {
        let Self { pace, step, phase, delay } = self;
        if from > MAX_STEPS {
            NEVER
        } else if step >= pace {
            from
        } else {
            let nth = ((from + delay) * step - phase + pace - 1) / pace;
            (phase + nth * pace) / step - delay
        }
    }
}

/// Adds what the rule offers to a look in the coming step, whose action comes `delay` steps later.
/// Returns the next step in which that may be different, if nothing fires.
pub(super) fn list_offers(
    (net, state): (&Net, &mut State),
    luck: &Sampler,
    (id, delay): (Id<Rule>, Step),
    offers: &mut Vec<Offer>,
) -> Step {
    let (rule, look) = (&net.rules[id], state.now);
    let mut wills = rule.spends.iter().filter(|&&will| luck.would_pick(net, will)).peekable();
    if wills.peek().is_none() || !(View { net, state }).is_in_play(rule) {
        return NEVER;
    }
    state.now += delay;
    let view = View { net, state };
    let seen = |world_holds| Seen { luck, look, world_holds };
    if view.is_due(rule, &mut seen(false)) {
        let is_offered =
            |will| [false, true].iter().any(|&it| view.offers(rule, will, &mut seen(it)));
        offers.extend(wills.filter(|&&will| is_offered(will)).map(|&will| (id, will)));
    }
    state.now = look;
    let mut next = NEVER;
    let mut note = |pattern: &Pattern| {
        let Some(wait) = pattern.age else { return };
        let (law, is_redrawn) = (&net.waits[wait].law, net.waits[wait].redraw);
        for cohort in pattern.matches.iter().flat_map(|found| state.young_of(found.kind)) {
            let known =
                if is_redrawn { law.shortest - delay } else { luck.length(net, wait, cohort) + 1 };
            let changes = [known, law.longest - delay].map(|age| cohort.born + age);
            next = changes.into_iter().filter(|&step| step > look).fold(next, Step::min);
        }
    };
    rule.takes.iter().for_each(|take| note(&take.pattern));
    rule.tests()
        .for_each(|test| test.walk(&mut |test, _| test.pattern().into_iter().for_each(&mut note)));
    next
}

/// What the player knows at a look. A wait that runs out in that step or later is still to come.
struct Seen<'a> {
    luck: &'a Sampler,
    look: Step,
    /// What it supposes of the game's events and facts.
    world_holds: bool,
}

impl Draws for Seen<'_> {
    fn will(&mut self, _: &Net, _: Id<Will>, _: Step) -> bool {
        self.world_holds
    }

    /// Never asked: a chance that can come up leaves an action on offer.
    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        true
    }

    fn has_run_out(
        &mut self,
        net: &Net,
        Watch { wait, .. }: Watch,
        cohort: &Cohort,
        _: Step,
    ) -> bool {
        net.waits[wait].redraw || self.luck.length(net, wait, cohort) < self.look - cohort.born
    }
}
