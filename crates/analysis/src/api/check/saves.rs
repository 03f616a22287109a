//! `check --from FOLDER`: what is left to each of many players.

use std::fmt;

use indexmap::IndexMap;
use petriplot_engine::net::Named;
use petriplot_engine::{Plot, Story, StoryError};
use serde::Serialize;

use super::Verdict;
use crate::api::Limit;
use crate::check::patch::can_end;
use crate::check::{Inquiry, Polish, Question};
use crate::explore::Budget;
use crate::host::Context;

/// The ticks for each question about a save, in the first round. Each later one has so many times more.
const FIRST_ROUND: u64 = 2_000_000;
const GROWTH: u64 = 4;

/// Whether each ending is in reach is asked for so many rounds.
const ROUNDS_FOR_ENDINGS: usize = 2;

/// What comes of each of some saves.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SavesReport {
    /// By the name that each was given, in their order.
    pub saves: IndexMap<String, SaveFinding>,
    /// What stopped the search, if anything did.
    pub limit: Option<Limit>,
}

/// What comes of one save.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SaveFinding {
    /// The answer.
    pub verdict: SaveVerdict,
    /// Why it is refused, or what is wrong with its file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// If it restores, the time at which its story stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// The messages of what the restore did to it.
    pub adjustments: Vec<String>,
    /// If it restores, whether each ending is attainable from there.
    pub endings: IndexMap<String, Verdict>,
}

/// An answer about a save. All but `Unknown` are proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SaveVerdict {
    /// It restores, and some play goes on to an ending.
    CanEnd,
    /// It restores, and its story is over.
    Ended,
    /// It restores, and no play goes on to an ending.
    DeadEnd,
    /// It is a misfit.
    Refused,
    /// It is cut short, or is no save.
    Damaged,
    /// It restores, and a limit left open whether it can end.
    Unknown,
}

/// The word that JSON has for it.
impl fmt::Display for SaveVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Restores each of `saves`, which come with their names, and proves whether it can end and with
/// which endings.
pub fn check_saves(plot: &Plot, saves: &[(String, Vec<u8>)], context: &Context) -> SavesReport {
    let budget = Budget::new(context);
    let mut found =
        Vec::from_iter(saves.iter().map(|it| SaveFinding::of(Story::restore(plot, &it.1))));
    // Every save has its verdict sought before any has its endings, and none can use up the time.
    let mut work = FIRST_ROUND;
    for round in 1.. {
        for of_endings in [false, true] {
            for (finding, (_, save)) in found.iter_mut().zip(saves) {
                let is_open = match of_endings {
                    true => {
                        round <= ROUNDS_FOR_ENDINGS
                            && finding.endings.values().any(|&it| it == Verdict::Unknown)
                    }
                    false => finding.verdict == SaveVerdict::Unknown,
                };
                if is_open
                    && budget.look().is_ok()
                    && let Ok(story) = Story::restore(plot, save)
                {
                    finding.examine(&story, of_endings, work, &budget);
                }
            }
        }
        let is_known = found.iter().all(|it| it.verdict != SaveVerdict::Unknown);
        if budget.look().is_err()
            || work > budget.memory() as u64
            || (is_known && round >= ROUNDS_FOR_ENDINGS)
        {
            break;
        }
        work *= GROWTH;
    }
    let is_open = found.iter().any(|it| it.verdict == SaveVerdict::Unknown);
    let limit = is_open.then(|| budget.look().err().map_or(Limit::Work, Limit::from));
    SavesReport { saves: saves.iter().map(|it| it.0.clone()).zip(found).collect(), limit }
}

impl SaveFinding {
    fn of(restored: Result<Story, StoryError>) -> Self {
        let (errors, time, adjustments, endings) = Default::default();
        let blank = Self { verdict: SaveVerdict::Refused, errors, time, adjustments, endings };
        let story = match restored {
            Ok(story) => story,
            Err(StoryError::Misfit(errors)) => return Self { errors, ..blank },
            Err(StoryError::BadSave(error)) => {
                return Self { verdict: SaveVerdict::Damaged, errors: vec![error], ..blank };
            }
            Err(error) => return Self { errors: vec![error.to_string()], ..blank },
        };
        let verdict = |name| match story.ending() {
            Some(ending) if ending == name => Verdict::Attainable,
            Some(_) => Verdict::Unattainable,
            None => Verdict::Unknown,
        };
        Self {
            verdict: story.ending().map_or(SaveVerdict::Unknown, |_| SaveVerdict::Ended),
            time: Some(story.plot().net.moment(story.step().into())),
            adjustments: story.adjustments().iter().map(|it| it.message.clone()).collect(),
            endings: story.plot().endings().map(|name| (name.into(), verdict(name))).collect(),
            ..blank
        }
    }

    fn examine(&mut self, story: &Story, of_endings: bool, work: u64, budget: &Budget) {
        let (net, state) = story.position();
        if !of_endings {
            match can_end(&net, &state, work, budget) {
                Some(true) => self.verdict = SaveVerdict::CanEnd,
                Some(false) => {
                    self.verdict = SaveVerdict::DeadEnd;
                    self.endings.values_mut().for_each(|it| *it = Verdict::Unattainable);
                }
                None => {}
            }
            return;
        }
        let open = net.endings.entries().filter(|it| self.endings[it.1.name()] == Verdict::Unknown);
        let (questions, start) = (open.map(|it| Question::Ending(it.0)).collect(), Some(&state));
        let inquiry =
            Inquiry { start, questions, polish: Polish::None, work, ..Inquiry::new(&net, None) };
        for (&question, answer) in &inquiry.run(budget).answers {
            let Question::Ending(ending) = question else { continue };
            let verdict = Verdict::of(question, answer);
            self.endings[ending.index()] = verdict;
            self.verdict =
                if verdict == Verdict::Attainable { SaveVerdict::CanEnd } else { self.verdict };
        }
    }
}

impl SavesReport {
    /// Whether some save is in a dead end, is refused or is damaged.
    pub fn is_flawed(&self) -> bool {
        use SaveVerdict::{Damaged, DeadEnd, Refused};
        self.saves.values().any(|it| matches!(it.verdict, DeadEnd | Refused | Damaged))
    }

    /// Whether every save has its verdict. Some of their endings may still be unknown.
    pub fn is_complete(&self) -> bool {
        self.saves.values().all(|it| it.verdict != SaveVerdict::Unknown)
    }
}

#[test]
fn schemas_are_current() {
    crate::api::schemas::assert_current::<SavesReport>("check-saves");
}
