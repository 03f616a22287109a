//! The tokens that a restore adds, for each stage of the episodes around them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use petriplot_syntax::compose::{HAS_ENDED, IS_RUNNING};
use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::plot::visit::Kind as Sort;

use super::hazards::{Hazard, has, test};
use super::probe::{Probe, Prober, by_look};
use crate::net::{Condition, Id, Kind, Named, Net, Put, Test};
use crate::story::Plot;
use crate::story::save::adapt::count_from_late_starts;
use crate::story::save::episodes::{Episodes, is_bookkeeping, owner, started_by};
use crate::story::save::file::Look;
use crate::story::save::fit::Fitted;
use crate::story::save::write::look;

/// Each doubles the probes of an episode.
const MOST_CONTAINERS: usize = 10;

/// What a save gets if it passes the `tests`.
#[derive(Clone)]
pub struct Gift {
    /// Of the old net.
    pub tests: Vec<Test>,
    /// Of the new one. The tokens are 0 steps old.
    pub puts: Vec<Put>,
}

/// All that decides which first tokens a save gets, each part with the name that it belongs under.
fn outline(plot: &Plot) -> HashSet<(String, String)> {
    let net = &*plot.net;
    let names = net.containers.names().chain(net.rules.names()).chain(net.variables.names());
    let mut parts: HashSet<(String, String)> = HashSet::new();
    for name in names {
        parts.extend(is_bookkeeping(name).then(|| (name.into(), String::new())));
        let spaces = name.match_indices('.').map(|(dot, _)| &name[..=dot]);
        parts.extend(spaces.map(|it| (it.into(), String::new())));
    }
    parts
        .extend(plot.manuscript.episodes.iter().map(|it| (format!("{}.", it.name), "used".into())));
    let starts = net.rules.iter().filter(|it| started_by(it).is_some());
    for (by, puts) in starts.map(|it| (it.name(), &it.puts)).chain([("", &net.initial)]) {
        let mut counts = BTreeMap::<_, u64>::new();
        puts.iter().for_each(|put| *counts.entry(put.kind).or_default() += u64::from(put.count));
        for (kind, count) in counts {
            let token =
                |it: Look| (it.container.clone(), format!("{by} {count} {} {it}", it.colour));
            parts.extend(look(net, kind).map(token));
        }
    }
    parts
}

fn outermost(name: &str) -> String {
    name.split('.').next().unwrap_or(name).replace('-', "_")
}

impl Prober<'_> {
    /// The old episodes that can be in several stages, and that the patch may have changed. One
    /// within another comes before it.
    fn changed_episodes(&self) -> Vec<&str> {
        let (old, new) = (outline(self.old), outline(self.new));
        let changed: HashSet<_> =
            old.symmetric_difference(&new).map(|it| outermost(&it.0)).collect();
        let all = self.old.net.containers.names().filter_map(|it| owner(it, IS_RUNNING));
        let mut episodes = Vec::from_iter(all.filter(|it| changed.contains(&outermost(it))));
        episodes.sort_by_key(|it| std::cmp::Reverse(it.len()));
        episodes
    }

    /// A list of gifts for each part of the plot, of which a save passes the tests of exactly one.
    /// No list's tests read what an earlier one's puts. The inner None is for gifts that turn on
    /// more than the stages. `net` is the new one, and the stages that misfit join the `hazards`.
    pub fn gifts(&self, net: &Net, hazards: &mut Vec<Hazard>) -> Option<Option<Vec<Vec<Gift>>>> {
        let (old, episodes) = (&*self.old.net, self.changed_episodes());
        let present = |episode: &&str| {
            let name =
                self.new.renames.present(Sort::Container, &format!("{episode}.{IS_RUNNING}"));
            name.strip_suffix(IS_RUNNING).unwrap_or(&name).to_owned()
        };
        let spaces = Vec::from_iter(episodes.iter().map(present));
        let home = |container: &str| {
            let around = spaces.iter().enumerate().filter(|it| container.starts_with(it.1));
            around.max_by_key(|it| it.1.len()).map(|it| it.0)
        };
        let (kinds, barest) = (by_look(net), self.fit(&self.barest())?);
        let (mut lists, mut is_plain) = (Vec::new(), true);
        for part in (0..episodes.len()).map(Some).chain([None]) {
            let controls = part.map_or(Vec::new(), |it| self.stage_containers(episodes[it]));
            if controls.len() > MOST_CONTAINERS {
                hazards.push(Hazard::State(Vec::new()));
                return Some(None);
            }
            let mut given = |fitted: &Fitted| {
                let mut puts = Vec::new();
                for group in fitted.save.tokens.iter().filter(|it| it.arrivals == 0) {
                    let kind =
                        kinds.get(&group.look).filter(|_| home(&group.look.container) == part);
                    let (Some(&kind), [batch]) = (kind, &group.batches[..]) else { continue };
                    is_plain &=
                        batch.born == fitted.save.step || net.kinds[kind].arrivals.is_none();
                    puts.push(Put { kind, count: batch.count });
                }
                is_plain &= self.count_alike(&fitted.episodes, &barest.episodes);
                puts
            };
            let (mut gifts, mut are_alike) = (Vec::new(), true);
            for stage in 0..1_u32 << controls.len() {
                let is_filled = |index: usize| stage >> index & 1 == 1;
                let tests =
                    controls.iter().enumerate().map(|(index, kinds)| match has(old, kinds, 1) {
                        has if is_filled(index) => has,
                        has => test(Condition::Not(has.into())),
                    });
                let tests = Vec::from_iter(tests);
                let mut probes = [self.barest(), self.barest(), self.crowded()];
                // An episode that has ended gets its first tokens only if it was ever started.
                (old.rules.entries().filter(|it| started_by(it.1).is_some()))
                    .for_each(|(rule, _)| probes[1].fired[rule.index()] = 1);
                for (_, kinds) in controls.iter().enumerate().filter(|it| is_filled(it.0)) {
                    let kind = self.harmless(kinds)?;
                    probes.iter_mut().for_each(|it| it.counts[kind.index()] = 1);
                }
                let [bare, started, crowded] = probes.each_ref().map(|it| self.fit(it));
                let (bare, started) = (bare?, started?);
                if part.is_some() && (bare.is_misfit() || started.is_misfit()) {
                    hazards.push(Hazard::State(tests.clone()));
                }
                let puts = given(&bare);
                are_alike &= puts == given(&started) && puts == given(&crowded?);
                gifts.push(Gift { tests, puts });
            }
            is_plain &= are_alike;
            lists.extend(gifts.iter().any(|it| !it.puts.is_empty()).then_some(gifts));
        }
        Some(is_plain.then_some(lists))
    }

    /// The kinds of each container that says how far `episode` is, or one around it.
    fn stage_containers(&self, episode: &str) -> Vec<&[Id<Kind>]> {
        let space = format!("{episode}.");
        let containers = self.old.net.containers.iter().filter(|container| {
            let of = [IS_RUNNING, HAS_ENDED].into_iter().find_map(|it| owner(container.name(), it));
            of.is_some_and(|of| space.starts_with(&format!("{of}.")))
        });
        containers.map(|it| &it.kinds[..]).filter(|it| !it.is_empty()).collect()
    }

    /// One of `kinds` that is no misfit by itself, if there is one.
    fn harmless(&self, kinds: &[Id<Kind>]) -> Option<Id<Kind>> {
        for &kind in &kinds[1..] {
            let mut probe = self.barest();
            probe.counts[kind.index()] = 1;
            if !self.fit(&probe)?.is_misfit() {
                return Some(kind);
            }
        }
        Some(kinds[0])
    }

    /// With a token of every kind that says nothing of an episode's stage.
    fn crowded(&self) -> Probe {
        let count = |it: &Option<(Look, u32)>| {
            it.as_ref().is_some_and(|it| !is_bookkeeping(&it.0.container)).into()
        };
        Probe { counts: self.looks.iter().map(count).collect(), ..self.barest() }
    }

    /// Whether the same episodes count their durations from the restore.
    fn count_alike(&self, a: &Episodes, b: &Episodes) -> bool {
        let timed = |episodes| -> BTreeSet<String> {
            count_from_late_starts(&mut Manuscript::clone(&self.new.manuscript), episodes)
        };
        a.late() == b.late() || timed(a) == timed(b)
    }
}
