//! Compiles the simulated players, the built-in ones first.

use petriplot_syntax::plot::{self, Clock, Often};
use petriplot_syntax::source::Problem;

use super::{Compiler, Owner, origin};
use crate::net::{Does, Goal, Habits, Id, Origin, Player, Skill, Want};

/// The built-in `explorer` acts once a minute.
const EXPLORER_PACE: i64 = 60_000;
/// In a plot of turns, a weight so large that no other counts.
const OUTWEIGHING: f64 = 1e30;

impl Compiler<'_> {
    pub(super) fn players(&mut self) {
        let usual = Want { tests: Vec::new(), p: Habits::USUAL_WANT };
        let random = vec![usual.clone()];
        let mut built_in = vec![("idle", Vec::new(), None), ("random", random.clone(), None)];
        if self.plot.players.iter().all(|it| it.name.text != Player::EXPLORER) {
            built_in.push((Player::EXPLORER, random, Some(EXPLORER_PACE)));
        }
        for (name, wants, pace) in built_in {
            let origin = Origin { name: name.into(), ..Origin::default() };
            self.add_player(
                origin,
                vec![wants; self.net.wills.len()],
                (None, Skill::default()),
                pace,
            );
        }
        for player in &self.plot.players {
            let mut wants = self.wants(player);
            let pace = player.pace.map(|it| {
                (self.net.clock.ticks(it) / 1000).clamp(1, Clock::LONGEST_STEP.into()) as i64
            });
            if pace.is_some() {
                wants.iter_mut().for_each(|wants| wants.push(usual.clone()));
            }
            let aims =
                player.aims.as_ref().and_then(|it| self.names.endings.find(it, self.problems));
            let skill = Skill {
                slips: player.slips.unwrap_or(0.0),
                reaction: player.reaction.map_or(0, |it| Skill::milliseconds(self.net.clock, it)),
            };
            self.add_player(origin(&player.name, &player.label), wants, (aims, skill), pace);
        }
    }

    fn add_player(
        &mut self,
        origin: Origin,
        mut wants: Vec<Vec<Want>>,
        (aims, skill): (Option<Id<Goal>>, Skill),
        pace: Option<i64>,
    ) {
        // With no manager, the one move that is made is to end the story, as soon as that can be.
        let sure = if self.net.turns { OUTWEIGHING } else { 1.0 };
        for it in self.net.drama.moves.iter() {
            let p = if matches!(it.does, Does::End(_)) { sure } else { 0.0 };
            wants[it.will.index()] = vec![Want { tests: Vec::new(), p }];
        }
        let written = Habits { wants, likes: vec![1.0; self.net.rules.len()], pace };
        self.net.players.add(Player { origin, written, aims, skill });
    }

    fn wants(&mut self, player: &plot::Player) -> Vec<Vec<Want>> {
        let mut wants = vec![Vec::new(); self.net.wills.len()];
        let mut is_settled = vec![false; wants.len()];
        for want in &player.wants {
            let tests = self.tests(&want.tests, &mut Owner::certain(&player.name.text, "a player"));
            let Some(will) = self.names.wills.find(&want.will, self.problems) else { continue };
            if is_settled[will.index()] {
                let message = format!("this player has `{}` twice", want.will.text);
                let hint = "the first whose tests hold applies, so one without tests comes last";
                self.problems.add(Problem::error(want.will.span, message).hint(hint));
            }
            is_settled[will.index()] |= want.tests.is_empty();
            wants[will.index()].push(Want { tests, p: self.each_step(want.often) });
        }
        wants
    }

    /// A rate is a Poisson process, and the will is on in each step that has an arrival. So the
    /// odds of one within an hour do not depend on the length of a step.
    fn each_step(&self, often: Often) -> f64 {
        let clock = self.net.clock;
        match often {
            Often::EachStep(p) => p,
            Often::Rate { times, per } => {
                -libm::expm1(-times * clock.ticks_per_step() as f64 / clock.ticks(per) as f64)
            }
        }
    }
}
