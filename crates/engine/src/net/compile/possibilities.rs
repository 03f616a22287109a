//! Compiles the claims that something stays possible: the author's, and that episodes can end.

use std::collections::{HashMap, HashSet};

use petriplot_syntax::compose::{ENDS, IS_RUNNING, RUNS_ALREADY, TO_START};
use petriplot_syntax::plot::{Condition, Manuscript, Name, Test, Tokens};

use super::tests::Owner;
use super::{Compiler, origin};
use crate::net::{Aim, Origin, Possibility};

impl Compiler<'_> {
    pub(super) fn possibilities(&mut self) {
        let plot = self.plot;
        for claim in &plot.possibles {
            let owner = &mut Owner::certain(&claim.name.text, "a `possible`");
            let during = self.tests(&claim.tests, owner);
            let aim = match &claim.ending {
                Some(ending) => self.names.endings.find(ending, self.problems).map(Aim::Ending),
                None => Some(Aim::Tests(self.tests(&claim.reach, owner))),
            };
            let Some(aim) = aim else { continue };
            let origin = origin(&claim.name, &claim.label);
            self.net.possibilities.add(Possibility { origin, during, aim, is_episode: false });
        }
        let labels: HashMap<&str, &Option<String>> =
            plot.episodes.iter().map(|it| (it.name.text.as_str(), &it.label)).collect();
        for (name, running) in episodes_that_end(plot) {
            let (span, owner) = (running.span, &mut Owner::certain(name, "an episode"));
            let token = || Tokens::of(running.clone(), 1, span).into();
            let [during, stopped] = [Condition::Has(token()), Condition::Lacks(token())]
                .map(|condition| self.tests(&[Test { span, condition }], owner));
            let label = labels.get(name).and_then(|&it| it.clone());
            let (origin, aim) = (Origin { name: name.into(), label, span }, Aim::Tests(stopped));
            self.net.possibilities.add(Possibility { origin, during, aim, is_episode: true });
        }
    }
}

/// Each with the container that says that it runs. They are known by their parts, which a
/// flattened plot has too.
fn episodes_that_end(plot: &Manuscript) -> Vec<(&str, &Name)> {
    let rules = || plot.rules.iter().filter(|rule| rule.is_instant);
    let repeating: HashSet<&str> = rules().filter_map(|it| owner(&it.name, RUNS_ALREADY)).collect();
    // No state shows the end of one that starts again at once.
    let started = rules().flat_map(|it| &it.puts).filter_map(|it| owner(&it.container, TO_START));
    let restarted: HashSet<&str> = started.filter(|it| repeating.contains(it)).collect();
    let ending: HashSet<&str> = rules()
        .filter_map(|rule| {
            let episode = owner(&rule.takes.first()?.tokens.container, IS_RUNNING)?;
            let rest = rule.name.text.strip_prefix(episode)?.strip_prefix('.')?;
            rest.strip_prefix(ENDS)?.starts_with('.').then_some(episode)
        })
        .collect();
    let is_restarted = |name: &str| {
        let parents = name.match_indices('.').map(|(dot, _)| &name[..dot]);
        parents.chain([name]).any(|it| restarted.contains(it))
    };
    let all =
        plot.containers.iter().filter_map(|it| Some((owner(&it.name, IS_RUNNING)?, &it.name)));
    all.filter(|(name, _)| ending.contains(name) && !is_restarted(name)).collect()
}

/// The episode whose `part` has this name.
fn owner<'a>(name: &'a Name, part: &str) -> Option<&'a str> {
    name.text.strip_suffix(part)?.strip_suffix('.')
}
