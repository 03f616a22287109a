//! Gives a save the initial tokens that a patch has added to the story or to an episode.

use std::collections::{BTreeMap, HashSet};

use petriplot_syntax::compose::{HAS_ENDED, IS_RUNNING};

use super::adjustment::{Harm, Part};
use super::episodes::{Stage, is_bookkeeping, owner, started_by};
use super::file::{Batch, Look, TokenGroup};
use super::fit::Fitter;
use super::write::look;
use crate::net::{Named, Put};

/// A container, and the name and colour of tokens in it. Their states and fields change in play.
type Stock = (String, Option<String>, String);

fn stock(look: &Look) -> Stock {
    (look.container.clone(), look.token.clone(), look.colour.clone())
}

impl Fitter<'_> {
    pub fn first_tokens(&mut self) {
        let due = self.due();
        let Self { save, episodes, adjustments, .. } = self;
        for episode in episodes.iter().filter(|it| it.stage == Stage::NotBegun) {
            let name = &episode.name;
            if episodes
                .around(&format!("{name}."))
                .all(|it| !it.needs_start || it.stage != Stage::NotBegun)
            {
                let message = format!("the episode `{name}` starts now");
                adjustments.add(Harm::None, Part::Episode, name, message);
            }
        }
        // How many there were at the start, and how many the plot has there now.
        let mut counts = BTreeMap::<Stock, (u64, u64)>::new();
        for heap in save.tokens.iter().filter(|heap| heap.initial > 0) {
            let (was, _) = counts.entry(stock(&heap.look)).or_default();
            *was = was.saturating_add(heap.initial);
        }
        for (look, count) in &due {
            counts.entry(stock(look)).or_default().1 += u64::from(*count);
        }
        let has_begun = |name: &str| episodes.of(name).is_none_or(|it| it.stage != Stage::NotBegun);
        let anywhere = |(container, token, colour): &Stock| {
            (episodes.space(container).to_owned(), token.clone(), colour.clone())
        };
        let (mut vacated, mut left) = (HashSet::new(), HashSet::new());
        for (stock @ (container, token, colour), &(was, is)) in &counts {
            let has_ended = episodes.of(container).is_some_and(|it| it.stage == Stage::Ended);
            if was == 0
                || was == is
                || is_bookkeeping(container)
                || !has_begun(container)
                || has_ended
            {
                continue;
            }
            vacated.extend((is == 0).then_some(container));
            left.extend((is < was).then(|| anywhere(stock)));
            let name = token.as_ref().unwrap_or(colour);
            let change = format!("{was} of `{name}` in `{container}`, and now with {is}");
            let message = format!("the plot started with {change}; the save keeps its own");
            adjustments.add(Harm::None, Part::Token, name, message);
        }
        let held = save.tokens.iter().filter(|heap| heap.count() > 0);
        let held: HashSet<Stock> = held.map(|heap| stock(&heap.look)).collect();
        let named: HashSet<_> = held.iter().filter(|it| it.1.is_some()).map(anywhere).collect();

        for (look, count) in due {
            let (stock, container) = (stock(&look), &look.container);
            let name = look.token.as_ref().unwrap_or(&look.colour);
            if owner(container, IS_RUNNING).is_some() {
                if has_begun(container) || held.contains(&stock) {
                    continue;
                }
            } else if has_begun(container) {
                let is_old = save.containers.contains(container);
                // Format 1 does not say what an episode that was started has started with.
                let is_unknown =
                    save.declared.is_none() && episodes.around(container).any(|it| it.needed_start);
                if is_old && (is_unknown || counts[&stock].0 > 0) {
                    continue;
                }
                let has_moved = left.contains(&anywhere(&stock));
                let is_nameless = look.token.is_none() && look.colour == "plain";
                let is_in_doubt = if has_moved { is_nameless } else { vacated.contains(container) };
                let is_held =
                    held.contains(&stock) || (is_old && named.contains(&anywhere(&stock)));
                let is_given = !(has_moved || is_in_doubt || is_held);
                let harm = if is_in_doubt { Harm::Doubt } else { Harm::None };
                let result = match is_given {
                    true => "which the save gets",
                    false => "which may be one that the save has had",
                };
                let message = format!("the plot now starts with {look}, {result}");
                adjustments.add(harm, Part::Token, name, message);
                if !is_given {
                    continue;
                }
            }
            save.tokens.push(TokenGroup::of(look, Batch::settled(count, save.step)));
        }
    }

    /// The initial tokens that a story this far into the plot would have had, less those cleared by
    /// the episodes that have ended.
    fn due(&self) -> Vec<(Look, u32)> {
        let Self { net, episodes, .. } = self;
        let (mut puts, mut swept) = (Vec::from_iter(&net.initial), HashSet::new());
        let has_ended = |put: &Put| {
            let container = net.kinds[put.kind].container.map(|it| net.containers[it].name());
            let episode = container.filter(|it| owner(it, HAS_ENDED).is_some());
            episode.and_then(|it| episodes.of(it)).is_some_and(|it| it.stage == Stage::Ended)
        };
        for rule in net.rules.iter() {
            let started = started_by(rule).and_then(|_| episodes.of(rule.name()));
            let has_begun = started.is_some_and(|it| match it.stage {
                Stage::NotBegun => false,
                Stage::Running { .. } => true,
                Stage::Ended => it.starts > 0 || !it.needed_start,
            });
            if has_begun {
                puts.extend(&rule.puts);
            } else if rule.puts.iter().any(has_ended) {
                swept.extend(rule.clears.iter().map(|it| it.container));
            }
        }
        let stay = puts.into_iter().filter(|put| !swept.contains(&net.kinds[put.kind].container));
        stay.filter_map(|put| Some((look(net, put.kind)?, put.count))).collect()
    }
}
