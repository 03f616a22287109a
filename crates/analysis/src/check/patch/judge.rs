//! Makes the real saves of a play, restores them on the new plot, and sees what comes of them.

use std::collections::BTreeSet;

use petriplot_engine::net::{Id, Net, Will};
use petriplot_engine::step::{Progress, Run, Script, State, Wills};
use petriplot_engine::story::save::Scripted;
use petriplot_engine::{Plot, Story, StoryError};
use petriplot_syntax::plot::{MAX_STEPS, Offer, Sort, World};

use crate::check::replay::{Played, Replayer, up_to};
use crate::check::shorten::{Destination, shorten};
use crate::check::{Prospector, Walkthrough, script_from};
use crate::explore::Budget;

/// The seeds that are tried, where a save's own luck has a say.
const SEEDS: u64 = 4;
const SEEDS_FOR_A_QUESTION: u64 = 32;

/// A simulated player has so many steps with a firing in which to show that a story can end.
const FIRINGS_TO_END: usize = 300;

/// For shortening a play: the steps that may be replayed, and the saves that may be judged.
const WORK_FOR_SHORTENING: u64 = 400_000;
const MOST_REFUSALS_TRIED: usize = 300;
const MOST_DEAD_ENDS_TRIED: usize = 30;

/// A save of the old plot that the new one has no use for.
#[derive(Clone)]
pub struct Strand {
    /// The play up to the save.
    pub way: Walkthrough,
    pub moment: Moment,
    pub save: String,
    pub fault: Fault,
    seed: u64,
}

/// When a save is made, once its play is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moment {
    BetweenSteps,
    Ended,
    /// In the next step, with these wills on, while its question is open.
    Asking(Vec<Id<Will>>),
    /// After the game has told of this event or fact.
    Told(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// With the messages of its misfits.
    Refused(Vec<String>),
    /// With whether the old plot could end from there, if that is known.
    DeadEnd { could_end: Option<bool> },
}

impl Fault {
    fn is_old(&self) -> bool {
        *self == Self::DeadEnd { could_end: Some(false) }
    }
}

pub struct Judge<'a> {
    old: &'a Plot,
    new: &'a Plot,
    /// The ticks for each question about one save.
    pub work: u64,
    /// Whether only refusals are looked for.
    pub can_all_end: bool,
    pub strand: Option<Strand>,
    /// One that was in a dead end before the patch.
    pub stuck_before: Option<Strand>,
    pub retired: BTreeSet<String>,
}

/// Whether a simulated player soon comes to an ending. That is far cheaper than a search.
fn ends_in_play(net: &Net, state: &State) -> bool {
    let mut players = net.players.ids().take(3).filter(|_| !net.endings.is_empty());
    players.any(|player| {
        let mut run = Run::starting_at(net, state.clone(), 0, Wills::Simulated(player));
        run.follow(script_from(net, state));
        run.bound(0);
        let mut steps = (0..FIRINGS_TO_END).map(|_| run.advance(net, MAX_STEPS));
        matches!(steps.find(|it| *it != Ok(Progress::Fired)), Some(Ok(Progress::Ended(_))))
    })
}

/// None if that is not known after so much `work`.
pub fn can_end(net: &Net, state: &State, work: u64, budget: &Budget) -> Option<bool> {
    if ends_in_play(net, state) {
        return Some(true);
    }
    let mut prospector = Prospector::new(net, None, budget);
    (prospector.work, prospector.least_work) = (work, work / 4);
    prospector.is_open(state)
}

impl<'a> Judge<'a> {
    pub fn new(old: &'a Plot, new: &'a Plot) -> Self {
        let (strand, stuck_before, retired) = Default::default();
        Self { old, new, work: 0, can_all_end: false, strand, stuck_before, retired }
    }

    /// The story that the save of `story` gives on the new plot, or else why there is none.
    pub fn restore(&mut self, story: &Story) -> Option<Result<Story, Vec<String>>> {
        Some(match Story::restore(self.new, story.save().ok()?) {
            Ok(restored) => {
                let lost = restored.adjustments().iter().filter(|it| it.lost);
                self.retired.extend(lost.map(|it| it.message.clone()));
                Ok(restored)
            }
            Err(StoryError::Misfit(misfits)) => Err(misfits),
            Err(error) => Err(vec![error.to_string()]),
        })
    }

    fn fault(&mut self, story: &Story, budget: &Budget) -> Option<Fault> {
        let restored = match self.restore(story)? {
            Ok(restored) => restored,
            Err(misfits) => return Some(Fault::Refused(misfits)),
        };
        let can_end = |story: &Story| {
            let (net, state) = story.position();
            story.ending().map(|_| true).or_else(|| can_end(&net, &state, self.work, budget))
        };
        (!self.can_all_end && can_end(&restored) == Some(false))
            .then(|| Fault::DeadEnd { could_end: can_end(story) })
    }

    /// The story that is saved at that `moment` of a play.
    fn at(&self, play: &Scripted, moment: &Moment) -> Option<Story> {
        match moment {
            // A plot of turns notices its ending at once.
            Moment::BetweenSteps if self.old.net.turns && play.ended().is_some() => None,
            Moment::BetweenSteps => Some(play.story().clone()),
            Moment::Ended => play.ended(),
            Moment::Asking(wills) => play.asking(wills),
            Moment::Told(_) => None,
        }
    }

    /// `play` has followed `script` to its end.
    fn examine(
        &mut self,
        (play, script, seed): (&Scripted, &Script, u64),
        moment: Moment,
        budget: &Budget,
    ) -> Option<Strand> {
        let story = self.at(play, &moment)?;
        let fault = match moment {
            Moment::Asking(_) => Fault::Refused(self.restore(&story)?.err()?),
            Moment::BetweenSteps | Moment::Ended | Moment::Told(_) => self.fault(&story, budget)?,
        };
        let script = up_to(script.clone(), play.story().step().into());
        let Played { way, .. } = Replayer::opening_as(&self.old.net, &script).play(script, None)?;
        Some(Strand { way, moment, save: story.save().ok()?, fault, seed })
    }

    fn replay(
        &mut self,
        script: &Script,
        seed: u64,
        moment: Moment,
        budget: &Budget,
    ) -> Option<Strand> {
        let mut play = Scripted::new(self.old, script.clone(), seed);
        play.go_to(script.until).then(|| self.examine((&play, script, seed), moment, budget))?
    }

    fn keep(&mut self, strand: Option<Strand>) {
        let Some(strand) = strand else { return };
        let place = if strand.fault.is_old() { &mut self.stuck_before } else { &mut self.strand };
        place.get_or_insert(strand);
    }

    /// Tries the saves that can be made where `play` is, which follows `script` with that `seed`.
    pub fn try_saves(&mut self, play: (&Scripted, &Script, u64), budget: &Budget) {
        for moment in [Moment::Ended, Moment::BetweenSteps] {
            if self.strand.is_none() {
                let strand = self.examine(play, moment, budget);
                self.keep(strand);
            }
        }
    }

    /// The same at the end of `script`, for a play that is likely to strand.
    pub fn try_play(&mut self, script: &Script, budget: &Budget) {
        let (new, before) = (&self.new.net, self.stuck_before.is_some());
        let has_luck = new.waits.iter().any(|it| it.law.is_drawn()) || !new.instants.is_empty();
        for seed in 0..if has_luck { SEEDS } else { 1 } {
            let mut play = Scripted::new(self.old, script.clone(), seed);
            if self.stuck_before.is_some() == before && play.go_to(script.until) {
                self.try_saves((&play, script, seed), budget);
            }
        }
    }

    /// Tries the save of a question that the step after `script` asks, with these wills on.
    pub fn try_question(&mut self, script: &Script, wills: &[Id<Will>], budget: &Budget) {
        // The luck of that step is the save's own, so it has to be found.
        for seed in 0..SEEDS_FOR_A_QUESTION {
            if self.strand.is_none() && budget.look().is_ok() {
                self.strand = self.replay(script, seed, Moment::Asking(wills.into()), budget);
            }
        }
    }

    /// Tries the first save, and the same with each event and fact that the game can tell of.
    /// Whether one of those fits does not depend on the rest of the save.
    pub fn try_inputs(&mut self) {
        let first = Scripted::new(self.old, Script::default(), 0);
        let offers = self.old.net.world.iter().flat_map(|world| {
            let offers = world.offers(Sort::Event).chain(world.offers(Sort::Fact));
            offers.flat_map(move |it| calls(world, it).map(move |arguments| (it, arguments)))
        });
        let told = offers.filter_map(|(offer, arguments)| {
            let story = first.told(offer.sort, &offer.name.text, &arguments)?;
            let arguments = Vec::from_iter(arguments.iter().map(|it| format!("{}={}", it.0, it.1)));
            Some((story, Moment::Told(format!("{}({})", offer.name, arguments.join(", ")))))
        });
        let untold = self.at(&first, &Moment::BetweenSteps).map(|it| (it, Moment::BetweenSteps));
        self.strand = untold.into_iter().chain(told).find_map(|(story, moment)| {
            let (fault, save) = (Fault::Refused(self.restore(&story)?.err()?), story.save().ok()?);
            let way =
                Walkthrough { beats: Vec::new(), script: Script::default(), is_shortest: true };
            Some(Strand { way, moment, save, fault, seed: 0 })
        });
    }

    /// One with the same sort of fault, and a play that is no longer.
    pub fn shortened(&mut self, mut best: Strand, budget: &Budget) -> Strand {
        if best.way.steps() == 0 {
            return best;
        }
        let (seed, moment, fault) = (best.seed, best.moment.clone(), best.fault.clone());
        let is_refused = matches!(fault, Fault::Refused(_));
        let mut tries = 0..if is_refused { MOST_REFUSALS_TRIED } else { MOST_DEAD_ENDS_TRIED };
        let old = self.old;
        let mut attempt = |script: &Script, best: &mut Strand| {
            let moment = tries.next().filter(|_| budget.look().is_ok()).map(|_| moment.clone());
            let strand = moment.and_then(|moment| self.replay(script, seed, moment, budget));
            let is_alike = |it: &Strand| match &it.fault {
                Fault::Refused(_) => is_refused,
                other => *other == fault,
            };
            strand.filter(is_alike).map(|it| *best = it).is_some()
        };
        // A play may strand and then recover, so halving finds an early save and not the first.
        let (script, mut sound) = (best.way.script.clone(), 0);
        let mut cuts = Vec::from_iter(best.way.beats.iter().map(|it| it.step + 1));
        cuts.insert(0, 0);
        cuts.retain(|&it| it < script.until);
        while sound < cuts.len() {
            let middle = (sound + cuts.len()) / 2;
            match attempt(&up_to(script.clone(), cuts[middle]), &mut best) {
                true => cuts.truncate(middle),
                false => sound = middle + 1,
            }
        }
        let (way, replayer) = (best.way.clone(), Replayer::opening_as(&old.net, &script));
        let mut serves = |played: &Played| attempt(&played.way.script, &mut best);
        let budget = &mut budget.ration(WORK_FOR_SHORTENING, budget.memory());
        let way = shorten(&replayer, &way, Destination::Approved(&mut serves), budget);
        // The last play that served need not be the one that was kept.
        let shortest = self.replay(&way.script, seed, moment, budget);
        shortest.filter(|it| it.fault == fault || is_refused).unwrap_or(best)
    }
}

/// The arguments of some calls of `offer`, among which is every value of every argument, and one
/// with none that is optional.
fn calls<'w>(world: &'w World, offer: &'w Offer) -> impl Iterator<Item = Vec<(&'w str, &'w str)>> {
    let values = Vec::from_iter(offer.parameters.iter().map(|it| match world.values(it) {
        Some(values) => Vec::from_iter(values.iter().map(|it| it.text.as_str())),
        None => vec!["1", "any text"],
    }));
    let most = values.iter().map(Vec::len).max().unwrap_or(0);
    // A number takes no text, so each argument is varied by itself.
    let varied =
        (0..values.len()).flat_map(move |varied| (0..most).map(move |nth| Some((varied, nth))));
    varied.chain([None]).map(move |varied| {
        let arguments = offer.parameters.iter().zip(&values).enumerate();
        let arguments = arguments.filter_map(|(index, (parameter, values))| {
            let nth = varied.filter(|it| it.0 == index).map_or(0, |it| it.1);
            let value = values.get(nth).or(values.first())?;
            (varied.is_some() || !parameter.is_optional).then_some((&*parameter.name.text, *value))
        });
        arguments.collect()
    })
}
