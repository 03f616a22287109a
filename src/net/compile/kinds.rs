//! Works out every kind of token that can ever be in each container, and which a pattern matches.

use std::collections::{BTreeSet, HashMap};

use super::Compiler;
use crate::net::{Container, Id, Kind, Put, Site};
use crate::plot::{Colour, Name, Onward, Tokens};
use crate::source::{Problem, list};

const PLAIN: &str = "plain";

/// Moves multiply token names by states and containers, so a short plot can ask for very many.
const MAX_KINDS_IN_CONTAINER: usize = 1 << 16;
const MAX_KINDS: usize = 1 << 20;

/// Tokens with drawn waits are kept one by one, so fewer of them fit.
const MAX_DRAWN_AT_ONCE: u64 = 1 << 20;

/// A token apart from its container and age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Look<'a> {
    token: Option<&'a str>,
    colour: &'a str,
    state: Option<&'a str>,
}

#[derive(Default)]
pub struct Palette<'a> {
    /// The colours that list each state.
    colours_of: HashMap<&'a str, Vec<&'a str>>,
    /// By kind.
    looks: Vec<Look<'a>>,
    kinds: HashMap<(Id<Container>, Look<'a>), Id<Kind>>,
}

fn text(name: &Option<Name>) -> Option<&str> {
    name.as_ref().map(|name| name.text.as_str())
}

impl<'a> Look<'a> {
    fn matches(self, pattern: &Tokens) -> bool {
        text(&pattern.token).is_none_or(|token| self.token == Some(token))
            && text(&pattern.colour).is_none_or(|colour| self.colour == colour)
            && text(&pattern.state).is_none_or(|state| self.state == Some(state))
    }

    fn moved(self, onward: &'a Onward) -> Self {
        Self { state: text(&onward.becomes).or(self.state), ..self }
    }
}

impl Palette<'_> {
    fn allows(&self, colour: &str, state: &str) -> bool {
        self.colours_of.get(state).is_some_and(|colours| colours.contains(&colour))
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn kinds(&mut self) {
        for colour in &self.plot.colours {
            for state in &colour.states {
                self.palette.colours_of.entry(&state.text).or_default().push(&colour.name.text);
            }
        }
        for colour in self.plot.containers.iter().filter_map(|container| container.colour.as_ref())
        {
            self.check_colour(colour);
        }
        for (container, look) in self.reachable_looks() {
            let name = [Some(self.net.containers[container].origin.name.as_str()), look.token];
            let name = [name, [Some(look.colour), look.state]].concat();
            let name: Vec<&str> = name.into_iter().map(Option::unwrap_or_default).collect();
            let kind = self.net.kinds.add(Kind {
                site: Site::new(name.join("/")),
                container: Some(container),
                token: look.token.map(str::to_owned),
                colour: look.colour.to_owned(),
                state: look.state.map(str::to_owned),
                ..Kind::default()
            });
            self.net.containers[container].kinds.push(kind);
            self.palette.looks.push(look);
            self.palette.kinds.insert((container, look), kind);
        }
        let initial = self.plot.containers.iter().flat_map(|container| &container.tokens);
        self.net.initial = initial.filter_map(|tokens| self.put(tokens)).collect();
    }

    /// Starts from all that is made, and follows every move until nothing new turns up.
    fn reachable_looks(&mut self) -> BTreeSet<(Id<Container>, Look<'a>)> {
        let plot = self.plot;
        let mut moves = vec![Vec::new(); plot.containers.len()];
        for take in plot.rules.iter().flat_map(|rule| &rule.takes) {
            let Some(onward) = &take.onward else { continue };
            let find = |name| self.names.containers.get(name);
            if let (Some(from), Some(to)) = (find(&take.tokens.container), find(&onward.to)) {
                moves[from.index()].push((&take.tokens, onward, to));
            }
        }
        let made = plot.containers.iter().flat_map(|container| &container.tokens);
        let made = made.chain(plot.rules.iter().flat_map(|rule| &rule.puts));
        let mut fresh = Vec::new();
        for tokens in made {
            let Some(container) = self.names.containers.find(&tokens.container, self.problems)
            else {
                continue;
            };
            let is_known = tokens.colour.as_ref().is_none_or(|colour| self.check_colour(colour));
            let look = self.look(container, tokens).filter(|_| is_known);
            fresh.extend(
                look.and_then(|look| self.problems.keep(look)).map(|look| (container, look)),
            );
        }
        let (mut found, mut sizes) = (BTreeSet::new(), vec![0; moves.len()]);
        while let Some((container, look)) = fresh.pop() {
            if !found.insert((container, look)) {
                continue;
            }
            sizes[container.index()] += 1;
            if sizes[container.index()] > MAX_KINDS_IN_CONTAINER || found.len() > MAX_KINDS {
                let span = self.net.containers[container].origin.span;
                let message = "too many combinations of token name and state can come here";
                self.problems.add(Problem::limit(span, message));
                break;
            }
            for &(pattern, onward, to) in &moves[container.index()] {
                let can_hold = |state| self.palette.allows(look.colour, state);
                if look.matches(pattern) && text(&onward.becomes).is_none_or(can_hold) {
                    fresh.push((to, look.moved(onward)));
                }
            }
        }
        found
    }

    /// What `tokens` makes. None if its colour is not declared, which is reported elsewhere.
    fn look(
        &self,
        container: Id<Container>,
        tokens: &'a Tokens,
    ) -> Option<Result<Look<'a>, Problem>> {
        let named =
            tokens.colour.as_ref().or(self.plot.containers[container.index()].colour.as_ref());
        let colour = match (named, &tokens.state) {
            (Some(colour), _) if colour.text == PLAIN => PLAIN,
            (Some(colour), _) => &self.colour(colour)?.name.text,
            (None, None) => PLAIN,
            (None, Some(state)) => {
                match self.palette.colours_of.get(&*state.text).map(Vec::as_slice) {
                    Some([colour]) => colour,
                    Some(colours) => {
                        let message =
                            format!("`{}` is a state of {}", state.text, list(colours, "and"));
                        let hint = r#"say which, with colour="…" here or on the container"#;
                        return Some(Err(Problem::error(state.span, message).hint(hint)));
                    }
                    None => return Some(Err(self.no_state(None, state))),
                }
            }
        };
        Some(match (&tokens.state, self.states(colour).next()) {
            (Some(state), _) if !self.palette.allows(colour, &state.text) => {
                Err(self.no_state(Some(colour), state))
            }
            (None, Some(_)) => Err(Problem::error(
                tokens.span,
                format!("a token of colour `{colour}` needs a state"),
            )
            .hint(format!(r#"add state="…": {}"#, list(self.states(colour), "or")))),
            _ => Ok(Look { token: text(&tokens.token), colour, state: text(&tokens.state) }),
        })
    }

    fn colour(&self, name: &Name) -> Option<&'a Colour> {
        self.names.colours.get(name).map(|id| &self.plot.colours[id.index()])
    }

    fn states(&self, colour: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let colour = self.colour(&Name { text: colour.into(), ..Name::default() });
        colour.into_iter().flat_map(|colour| &colour.states).map(|state| state.text.as_str())
    }

    fn check_colour(&mut self, name: &Name) -> bool {
        name.text == PLAIN || self.names.colours.find(name, self.problems).is_some()
    }

    fn no_state(&self, colour: Option<&str>, state: &Name) -> Problem {
        let Name { text, span, .. } = state;
        let problem = match colour {
            Some(colour) => {
                Problem::error(*span, format!("colour `{colour}` has no state `{text}`"))
            }
            None => Problem::error(*span, format!("no state `{text}`")),
        };
        let problem =
            problem.hint(format!(r#"list it in a colour: <colour name="…" states="{text}"/>"#));
        match colour {
            _ if self.problems.is_full() => problem,
            Some(colour) => problem.suggest(text, self.states(colour)),
            None => problem.suggest(text, self.palette.colours_of.keys().copied()),
        }
    }

    /// Any error in `tokens` was reported while the kinds were worked out.
    pub(super) fn put(&self, tokens: &'a Tokens) -> Option<Put> {
        let container = self.names.containers.get(&tokens.container)?;
        let look = self.look(container, tokens)?.ok()?;
        Some(Put { kind: *self.palette.kinds.get(&(container, look))?, count: tokens.count })
    }

    /// The pattern's container, and the kinds in it that match.
    pub(super) fn matching(&mut self, pattern: &Tokens) -> Option<(Id<Container>, Vec<Id<Kind>>)> {
        let colour = pattern.colour.as_ref().filter(|colour| self.check_colour(colour));
        if let Some(state) = &pattern.state {
            let exists = match colour {
                Some(colour) => self.palette.allows(&colour.text, &state.text),
                None => self.palette.colours_of.contains_key(&*state.text),
            };
            if !exists {
                self.problems.add(self.no_state(colour.map(|colour| &*colour.text), state));
            }
        }
        let container = self.names.containers.find(&pattern.container, self.problems)?;
        let kinds = self.net.containers[container].kinds.iter().copied();
        Some((
            container,
            kinds.filter(|kind| self.palette.looks[kind.index()].matches(pattern)).collect(),
        ))
    }

    /// What a move turns each of `kinds` into.
    pub(super) fn onward(
        &mut self,
        kinds: &[Id<Kind>],
        onward: &'a Onward,
    ) -> Option<Vec<Id<Kind>>> {
        let looks = kinds.iter().map(|kind| self.palette.looks[kind.index()]);
        if let Some(state) = &onward.becomes {
            if !self.palette.colours_of.contains_key(&*state.text) {
                self.problems.add(self.no_state(None, state));
            } else if let Some(look) =
                looks.clone().find(|l| !self.palette.allows(l.colour, &state.text))
            {
                let (colour, text) = (look.colour, &state.text);
                let message = format!(
                    "this could move a token of colour `{colour}`, which cannot be `{text}`"
                );
                let hint = "narrow what is moved with `colour` or `state`";
                self.problems.add(Problem::error(state.span, message).hint(hint));
            }
        }
        let to = self.names.containers.find(&onward.to, self.problems)?;
        looks.map(|look| self.palette.kinds.get(&(to, look.moved(onward))).copied()).collect()
    }

    /// Refuses a start with more tokens than a state can hold.
    pub(super) fn check_crowds(&mut self) {
        let (mut totals, mut drawn) = (vec![0; self.net.containers.len()], 0);
        for &Put { kind, count } in &self.net.initial {
            let kind = &self.net.kinds[kind];
            let Some(container) = kind.container else { continue };
            totals[container.index()] += u64::from(count);
            drawn += if kind.has_drawn_waits { u64::from(count) } else { 0 };
            let message = if totals[container.index()] > u32::MAX.into() {
                format!("a container holds at most {} tokens", u32::MAX)
            } else if drawn > MAX_DRAWN_AT_ONCE {
                format!("a plot starts with at most {MAX_DRAWN_AT_ONCE} tokens whose age is drawn")
            } else {
                continue;
            };
            return self
                .problems
                .add(Problem::limit(self.net.containers[container].origin.span, message));
        }
    }
}
