//! Fits the *looks* of a save's tokens (container, name, colour, state and fields) to the plot. A
//! token is dropped only if its container is gone or its name is retired.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem::take;

use petriplot_syntax::compose::{CANCELLED, HAS_ENDED};
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::{Colour, Field};

use super::adjustment::{Harm, Part, unless_it_is};
use super::episodes::{is_bookkeeping, owner};
use super::file::{Look, TokenGroup};
use super::fit::Fitter;
use super::heirs::Heirs;
use super::write::{first_counts, looks};
use crate::net::{self, Container, Named};

/// A change to a look: how much it matters, what it is about, and in words.
type LookChange = (Harm, Part, String, String);

impl Fitter<'_> {
    pub fn looks(&mut self) {
        let net = self.net;
        let containers: HashMap<&str, &Container> =
            net.containers.names().zip(net.containers.iter()).collect();
        let colours: HashMap<&str, &Colour> =
            self.manuscript.colours.iter().map(|it| (it.name.text.as_str(), it)).collect();
        let names: HashSet<&str> = net.kinds.iter().filter_map(|it| it.token.as_deref()).collect();
        let mut saved_names =
            self.save.declared.as_ref().map_or_else(BTreeSet::new, |it| it.tokens.clone());
        saved_names.extend(self.save.tokens.iter().filter_map(|heap| heap.look.token.clone()));
        let present = looks(net);
        let mut homeless = BTreeMap::<String, Vec<TokenGroup>>::new();
        for mut heap in take(&mut self.save.tokens) {
            let Some(container) = containers.get(&*heap.look.container) else {
                homeless.entry(heap.look.container.clone()).or_default().push(heap);
                continue;
            };
            if present.contains(&heap.look) {
                self.save.tokens.push(heap);
                continue;
            }
            let kinds = Vec::from_iter(container.kinds.iter().map(|&kind| &net.kinds[kind]));
            let (shown, mut changes) = (heap.look.to_string(), Vec::new());
            let mut is_kept = true;
            let name = heap.look.token.as_deref();
            if heap.is_left_over && !name.is_some_and(|it| self.renames.is_retired(Kind::Token, it))
            {
                // What it is has been settled.
            } else if let Some(episode) = owner(container.name(), HAS_ENDED) {
                self.gone_ending(episode, &heap);
            } else if let Some(name) = name.filter(|it| !names.contains(it)) {
                let mut others = kinds.iter().filter_map(|it| it.token.as_deref());
                let heir = others.find(|it| !saved_names.contains(*it));
                is_kept = self.unknown_name(&heap, name, heir);
            }
            if !heap.is_left_over || !colours.contains_key(&*heap.look.colour) {
                self.recolour(&mut heap.look, &kinds, &colours, &mut changes);
            }
            let colour = colours.get(&*heap.look.colour).copied();
            self.restate(&mut heap.look, &kinds, colour, &mut changes);
            self.fields(&mut heap.look, colour.map_or(&[], |it| &it.fields), &mut changes);
            for (harm, kind, name, change) in changes {
                if is_kept && heap.count() > 0 {
                    self.adjustments.add(harm, kind, &name, format!("for {shown}, {change}"));
                }
            }
            self.save.tokens.extend(is_kept.then_some(heap));
        }
        self.gone_containers(homeless);
    }

    /// The episode stays ended, but no test of how it ended holds.
    fn gone_ending(&mut self, episode: &str, heap: &TokenGroup) {
        let how = heap.look.token.as_deref().filter(|&it| it != CANCELLED && heap.count() > 0);
        let Some(how) = how else { return };
        let name = format!("{episode}.{how}");
        let is_retired = self.renames.is_retired(Kind::Ending, &name);
        let harm = if is_retired { Harm::None } else { Harm::Doubt };
        let message = format!("`{episode}` ended with `{how}`, which is gone");
        self.adjustments.add(harm, Part::Ending, &name, message);
    }

    /// For tokens with a name that the plot gives to none. Returns whether they stay.
    fn unknown_name(&mut self, heap: &TokenGroup, name: &str, heir: Option<&str>) -> bool {
        let look = &heap.look;
        let is_retired = self.renames.is_retired(Kind::Token, name);
        if heap.count() > 0 && is_retired {
            self.adjustments.add(Harm::Retired, Part::Token, name, format!("{look} is retired"));
        } else if heap.count() > 0 {
            let message = format!("{look} stays, though the plot makes no such token");
            self.adjustments.gone(Part::Token, name, heir, message);
        }
        !is_retired
    }

    /// Follows a token that the plot now makes in another colour.
    fn recolour(
        &self,
        look: &mut Look,
        kinds: &[&net::Kind],
        colours: &HashMap<&str, &Colour>,
        changes: &mut Vec<LookChange>,
    ) {
        let namesakes = kinds.iter().filter(|it| it.token == look.token);
        let made: BTreeSet<&str> = namesakes.map(|it| it.colour.as_str()).collect();
        let only = made.first().copied().filter(|_| made.len() == 1);
        let (old, is_plain) = (look.colour.clone(), look.colour == "plain");
        let is_declared = is_plain || colours.contains_key(&*old);
        let Some(new) = only.or((!is_declared).then_some("plain")).filter(|&new| new != old) else {
            return;
        };
        let is_retired = self.renames.is_retired(Kind::Colour, &old);
        let (harm, change) = if is_plain || is_retired {
            (Harm::None, format!("the colour is now `{new}`"))
        } else if is_declared {
            let change = format!("the colour stays `{old}`, though the plot now makes `{new}`");
            return changes.push((Harm::Doubt, Part::Colour, old, change));
        } else {
            (Harm::Doubt, format!("the colour `{old}` is gone, and `{new}` takes its place"))
        };
        look.colour = new.into();
        changes.push((harm, Part::Colour, if is_plain { new.into() } else { old }, change));
    }

    /// A token that lacks a state of its colour gets the one that the plot first makes it in.
    fn restate(
        &self,
        look: &mut Look,
        kinds: &[&net::Kind],
        colour: Option<&Colour>,
        changes: &mut Vec<LookChange>,
    ) {
        let states = colour.map_or(&[][..], |it| &it.states);
        if look
            .state
            .as_ref()
            .map_or(states.is_empty(), |it| states.iter().any(|of| of.text == *it))
        {
            return;
        }
        let Self { manuscript, .. } = self;
        let made = manuscript.containers.iter().flat_map(|it| &it.tokens);
        let made = made.chain(manuscript.rules.iter().flat_map(|it| &it.puts));
        let made = made.filter(|it| it.token.as_ref().map(|it| &it.text) == look.token.as_ref());
        let made = made.filter_map(|it| it.state.as_ref()).chain(states).map(|it| it.text.as_str());
        let here: BTreeSet<&str> = (kinds.iter())
            .filter(|it| it.token == look.token && it.colour == look.colour)
            .filter_map(|it| it.state.as_deref())
            .collect();
        let fits = |state: &&str| match here.is_empty() {
            true => states.iter().any(|it| it.text == *state),
            false => here.contains(state),
        };
        let new = made.into_iter().find(fits).map(str::to_owned);
        let now = new.as_ref().map_or("it has none".into(), |it| format!("it is `{it}`"));
        let change = match std::mem::replace(&mut look.state, new) {
            Some(old) => {
                let harm = match self.renames.is_retired(Kind::State, &old) {
                    _ if states.is_empty() => Harm::None,
                    true => Harm::Retired,
                    false => Harm::Loss,
                };
                (harm, Part::State, old.clone(), format!("the state `{old}` is gone, and {now}"))
            }
            None => {
                let name = look.state.clone().unwrap_or_default();
                (Harm::None, Part::State, name, format!("there are states now, and {now}"))
            }
        };
        changes.push(change);
    }

    fn fields(&self, look: &mut Look, fields: &[Field], changes: &mut Vec<LookChange>) {
        let (mut saved, mut new) = (take(&mut look.fields), Vec::new());
        for field in fields {
            let name = format!("{}.{}", look.colour, field.name);
            let (value, change) = match saved.remove(&field.name.text) {
                Some(text) => {
                    let words = self.save.declared.as_ref().and_then(|it| it.words.get(&name));
                    value(field, &text, words.map_or(&[], Vec::as_slice))
                }
                None => {
                    new.push(field);
                    (field.initial, Some((Harm::None, "is new".into())))
                }
            };
            let value = field.show(value);
            if let Some((harm, change)) = change {
                let change = format!("the field `{}` {change}, and is {value}", field.name);
                changes.push((harm, Part::Field, name, change));
            }
            look.fields.insert(field.name.text.clone(), value);
        }
        for (field, text) in saved {
            let name = format!("{}.{field}", look.colour);
            let heir = new.iter().find(|it| it.show(it.initial) != text);
            let (harm, unless) = match heir.filter(|_| !self.renames.is_retired(Kind::Field, &name))
            {
                Some(heir) => (Harm::Doubt, unless_it_is(&heir.name.text)),
                None => (Harm::None, String::new()),
            };
            changes.push((harm, Part::Field, name, format!("the field `{field}` is gone{unless}")));
        }
    }

    fn gone_containers(&mut self, homeless: BTreeMap<String, Vec<TokenGroup>>) {
        let Self { net, save, episodes, renames, adjustments, .. } = self;
        let filled = net.kinds.iter().zip(first_counts(net)).filter(|it| it.1 > 0);
        let filled = filled.filter_map(|(kind, _)| Some(&net.containers[kind.container?]));
        let filled = filled.filter(|it| !it.is_bag).map(Named::name);
        let new = filled.filter(|it| !save.containers.contains(*it) && !is_bookkeeping(it));
        let heirs = Heirs::new(episodes, new.map(|name| (name, name)));
        for (name, heaps) in homeless {
            let held: u64 = heaps.iter().map(TokenGroup::count).sum();
            if let Some(episode) = owner(&name, HAS_ENDED).filter(|_| held > 0) {
                let message = format!("the episode `{episode}` has ended, and now it cannot end");
                adjustments.add(Harm::Doubt, Part::Episode, episode, message);
                continue;
            } else if is_bookkeeping(&name) {
                // The plot may yet be given a container that says since when an episode runs.
                save.tokens.extend(heaps);
                continue;
            }
            let is_retired = renames.is_retired(Kind::Container, &name);
            if let Some(heap) = heaps.iter().find(|heap| heap.count() > heap.initial) {
                let harm = if is_retired { Harm::Retired } else { Harm::Loss };
                let message = format!("there can no longer be a token {}", heap.look);
                adjustments.add(harm, Part::Container, &name, message);
            } else if heaps.iter().any(|heap| heap.initial > 0) {
                let heir = heirs.of(episodes, &name).next().filter(|_| !is_retired);
                let message = format!("the container `{name}` is gone");
                adjustments.gone(Part::Container, &name, heir, message);
            }
        }
    }
}

/// What the saved `text` of a field is now. `words` are those that the field had, if it is known.
fn value(field: &Field, text: &str, words: &[String]) -> (i64, Option<(Harm, String)>) {
    if let Some(index) = field.words.iter().position(|it| it.text == text) {
        return (index as i64, None);
    }
    let index = words.iter().position(|it| it == text);
    let lost = Some((Harm::Loss, format!("can no longer be {text}")));
    match (index.map(|index| index as i64), text.parse::<i64>()) {
        (Some(value), _) if (field.min..=field.max).contains(&value) => {
            let is_renamed = !words.contains(&field.show(value));
            match is_renamed {
                true => (value, Some((Harm::None, format!("was {text} before it was renamed")))),
                false => (field.initial, lost),
            }
        }
        (None, Ok(value)) => {
            let kept = value.clamp(field.min, field.max);
            (kept, lost.filter(|_| kept != value))
        }
        _ => (field.initial, lost),
    }
}
