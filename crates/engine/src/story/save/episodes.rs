//! Works out how far each episode has come in a save. Episodes are recognised by the names of the
//! containers and rules that they are lowered to, which a flattened plot has too.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use petriplot_syntax::compose::{HAS_ENDED, IS_RUNNING, TO_CANCEL, TO_START};
use petriplot_syntax::plot::visit::Kind;

use super::adjustment::{Harm, Part};
use super::file::{Batch, Look, TokenGroup};
use super::fit::Fitter;
use crate::net::{Named, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It waits for its start, or the patch has added it.
    NotBegun,
    Running {
        since: u32,
    },
    Ended,
}

pub struct Episode {
    pub name: String,
    pub stage: Stage,
    /// Whether it waits for a `<start>` in the plot, and whether it did in the save's.
    pub needs_start: bool,
    pub needed_start: bool,
    /// How often the save has started it.
    pub starts: u64,
    pub repeats: bool,
    /// The step that it runs from, if that is not the one that the plot counts its times from.
    pub late: Option<u32>,
}

/// By episode name, spelt as in a variable's name.
#[derive(Default)]
pub struct Episodes(BTreeMap<String, Episode>);

impl Episodes {
    pub fn iter(&self) -> impl Iterator<Item = &Episode> {
        self.0.values()
    }

    /// The names of those that run from a step of their own.
    pub fn late(&self) -> BTreeSet<String> {
        self.iter().filter(|it| it.late.is_some()).map(|it| it.name.clone()).collect()
    }

    /// The episodes that contain the part of this name, the outermost first.
    pub fn around(&self, name: &str) -> impl DoubleEndedIterator<Item = &Episode> + use<'_> {
        Vec::from_iter(spaces(name).filter_map(|space| self.0.get(&space))).into_iter()
    }

    pub fn of(&self, name: &str) -> Option<&Episode> {
        self.around(name).next_back()
    }

    /// The name of the episode that this part is in. Empty for the outermost plot.
    pub fn space(&self, name: &str) -> &str {
        self.of(name).map_or("", |it| &it.name)
    }
}

/// `a` and `a.b` for `a.b.c`, as a variable spells them.
fn spaces(name: &str) -> impl Iterator<Item = String> {
    name.match_indices('.').map(|(dot, _)| name[..dot].replace('-', "_"))
}

/// The episode whose container or rule `part` this is.
pub fn owner<'a>(name: &'a str, part: &str) -> Option<&'a str> {
    name.strip_suffix(part)?.strip_suffix('.')
}

/// The episode that this rule starts, giving it its first tokens.
pub fn started_by(rule: &Rule) -> Option<&str> {
    rule.is_hidden.then(|| owner(rule.name(), "is-started"))?
}

/// Whether the container or the action serves only to start and stop an episode.
pub fn is_bookkeeping(name: &str) -> bool {
    [IS_RUNNING, HAS_ENDED, TO_START, TO_CANCEL, "is-started", "is-cancelled", "runs-already"]
        .iter()
        .any(|part| owner(name, part).is_some())
        || name
            .rsplit('.')
            .nth(1)
            .is_some_and(|it| ["ends", "breaks", "cancel-breaks"].contains(&it))
}

impl Fitter<'_> {
    pub fn episodes(&mut self) {
        let (net, save) = (self.net, &self.save);
        let actions: HashMap<String, u64> = (save.actions.iter())
            .map(|(name, tally)| (self.renames.present(Kind::Rule, name), tally.fired))
            .collect();
        let saved = save.containers.iter().chain(save.variables.keys()).chain(actions.keys());
        let saved: HashSet<String> = saved.flat_map(|name| spaces(name)).collect();
        let kept = net.containers.iter().filter(|it| !it.is_bag).map(Named::name);
        let with_state: HashSet<String> =
            kept.chain(net.variables.names()).flat_map(spaces).collect();
        let present: HashSet<String> = net.rules.names().flat_map(spaces).collect();
        let rules: HashSet<&str> = net.rules.names().collect();
        let held: HashMap<&str, u32> = (save.tokens.iter())
            .filter_map(|heap| Some((heap.look.container.as_str(), heap.batches.first()?.born)))
            .collect();
        let containers = net.containers.names().chain(save.containers.iter().map(String::as_str));
        let mut names: BTreeSet<&str> = containers.filter_map(|it| owner(it, IS_RUNNING)).collect();
        let declared: HashSet<&str> =
            self.manuscript.episodes.iter().map(|it| it.name.text.as_str()).collect();
        names.extend(&declared);

        let (mut gone, mut new) = (Vec::new(), None);
        for name in names {
            let (key, part) = (name.replace('-', "_"), |part: &str| format!("{name}.{part}"));
            let parent = self.episodes.of(name);
            let parent_since = parent.map_or(Some(0), |it| match it.stage {
                Stage::Running { since } => Some(since),
                Stage::NotBegun if !it.needs_start => it.late.or(Some(save.step)),
                _ => None,
            });
            let needs_start = rules.contains(&*part("is-started"));
            let needed_start = save.containers.contains(&part(TO_START));
            // Format 1 does not name an episode that has nothing but actions which never fired.
            let is_new =
                !saved.contains(&key) && (save.declared.is_some() || with_state.contains(&key));
            let stage = match (parent.map(|it| it.stage), held.get(&*part(IS_RUNNING))) {
                (_, Some(&since)) => Stage::Running { since },
                (Some(stage @ (Stage::NotBegun | Stage::Ended)), _) => stage,
                _ if held.contains_key(&*part(HAS_ENDED)) => Stage::Ended,
                _ if is_new || needed_start => Stage::NotBegun,
                _ if save.containers.contains(&part(IS_RUNNING)) => Stage::Ended,
                _ => Stage::Running { since: parent_since.unwrap_or_default() },
            };
            if !with_state.contains(&key) && !present.contains(&key) {
                // One that a patch has only emptied is still there.
                let is_gone = saved.contains(&key) && !declared.contains(name);
                gone.extend(is_gone.then(|| (name.to_owned(), stage)));
                continue;
            }
            new = new.or(is_new.then(|| name.to_owned()));
            let since = match stage {
                Stage::Running { since } => Some(since),
                Stage::NotBegun => Some(save.step),
                Stage::Ended => None,
            };
            let is_late = !needs_start && parent_since.is_some() && since != parent_since;
            let episode = Episode {
                name: name.into(),
                stage,
                needs_start,
                needed_start,
                starts: actions.get(&part("is-started")).copied().unwrap_or_default(),
                repeats: rules.contains(&*part("runs-already")),
                late: since.filter(|_| is_late),
            };
            self.episodes.0.insert(key, episode);
        }
        self.forget_episodes(&gone, new.as_deref());
        self.mend_bookkeeping();
    }

    /// Each gets one adjustment, which stands for all its parts.
    fn forget_episodes(&mut self, gone: &[(String, Stage)], new: Option<&str>) {
        let Self { save, renames, adjustments, .. } = self;
        for (name, stage) in gone {
            let is_retired = renames.is_retired(Kind::Episode, name);
            if let Stage::Running { .. } = stage {
                let harm = if is_retired { Harm::Retired } else { Harm::Loss };
                let message = format!("the episode `{name}` was running, and is gone");
                adjustments.add(harm, Part::Episode, name, message);
            } else {
                let heir = new.filter(|_| *stage == Stage::Ended && !is_retired);
                adjustments.gone(
                    Part::Episode,
                    name,
                    heir,
                    format!("the episode `{name}` is gone"),
                );
            }
        }
        let gone: HashSet<String> = gone.iter().map(|it| it.0.replace('-', "_")).collect();
        let stays = |name: &str| spaces(name).all(|space| !gone.contains(&space));
        save.containers.retain(|name| stays(name));
        save.tokens.retain(|heap| stays(&heap.look.container));
        save.variables.retain(|name, _| stays(name));
        save.actions.retain(|name, _| stays(&renames.present(Kind::Rule, name)));
    }

    fn mend_bookkeeping(&mut self) {
        let Self { save, episodes, .. } = self;
        // A pending request must not start an episode that the patch has made repeat.
        let is_stale = |container: &str| {
            let episode = owner(container, TO_START).and_then(|_| episodes.of(container));
            episode.is_some_and(|it| it.repeats && it.stage == Stage::Ended && it.starts > 0)
        };
        let stale = save.tokens.iter_mut().filter(|heap| is_stale(&heap.look.container));
        stale.for_each(|heap| heap.batches.clear());
        // An episode that nothing starts or stops had no token to say since when it runs.
        for episode in episodes.iter() {
            let container = format!("{}.{IS_RUNNING}", episode.name);
            let since = match episode.stage {
                Stage::Running { .. } if save.containers.contains(&container) => None,
                Stage::Running { since } => Some(since),
                _ => episode.late,
            };
            let Some(born) = since else { continue };
            let look = Look { container, colour: "plain".into(), ..Look::default() };
            save.tokens.push(TokenGroup::of(look, Batch::settled(1, born)));
        }
    }
}
