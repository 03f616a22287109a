//! Unfolds the colours: works out every kind of token that can ever be in each container, by a
//! fixed point over the puts and moves, and which kinds a pattern matches.

use std::collections::{BTreeSet, HashMap, HashSet};

use petriplot_syntax::plot::{Colour, Name, Onward, Take, Tokens};
use petriplot_syntax::source::{Problem, list};

use super::Compiler;
use super::fields::{Change, FieldSlot, NamedTokens, initial_code, slots};
use super::looks::{TokenLook, colourless, text};
use crate::net::{Container, Id, Kind, Put, Site};

pub const PLAIN: &str = "plain";

/// Moves multiply token names by states and containers, so a short plot can ask for very many.
const MAX_KINDS_IN_CONTAINER: usize = 1 << 16;
const MAX_KINDS: usize = 1 << 20;

/// A computed field could get any of its values, whatever the token was before.
const MAX_COMPUTED: u64 = 1 << 22;

/// Tokens with drawn waits are kept one by one, so fewer of them fit.
const MAX_DRAWN_AT_ONCE: u64 = 1 << 20;

/// The kinds found so far, with indices for matching patterns against them.
#[derive(Default)]
pub struct KindIndex<'a> {
    /// The colours that list each state.
    colours_of: HashMap<&'a str, Vec<&'a str>>,
    /// The look of each kind: its name, colour, state and fields.
    looks: Vec<TokenLook<'a>>,
    kinds: HashMap<(Id<Container>, TokenLook<'a>), Id<Kind>>,
    /// Each container's kinds in each state, in order.
    in_state: HashMap<Id<Container>, HashMap<&'a str, Vec<Id<Kind>>>>,
    /// How many of the looks that were tried come from computed fields.
    computed: u64,
}

impl KindIndex<'_> {
    /// How many kinds there are besides the clock's.
    pub fn len(&self) -> usize {
        self.looks.len()
    }

    fn allows(&self, colour: &str, state: &str) -> bool {
        self.colours_of.get(state).is_some_and(|colours| colours.contains(&colour))
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn kinds(&mut self) {
        for colour in &self.plot.colours {
            for state in &colour.states {
                self.kind_index.colours_of.entry(&state.text).or_default().push(&colour.name.text);
            }
        }
        for colour in self.plot.containers.iter().filter_map(|container| container.colour.as_ref())
        {
            self.check_colour(colour);
        }
        for (container, look) in self.reachable_looks() {
            let slots = self.colour_called(look.colour).into_iter().flat_map(slots);
            let show = |slot: FieldSlot| {
                (slot.field.name.text.clone(), slot.field.show(slot.get(look.code)))
            };
            let fields: Vec<(String, String)> = slots.map(show).collect();
            let name = [Some(self.net.containers[container].origin.name.as_str()), look.token];
            let name = [name, [Some(look.colour), look.state]].concat();
            let mut name: Vec<String> =
                name.into_iter().map(|it| it.unwrap_or_default().into()).collect();
            name.extend(fields.iter().map(|(field, value)| format!("{field}={value}")));
            let kind = self.net.kinds.add(Kind {
                site: Site::new(name.join("/")),
                container: Some(container),
                token: look.token.map(str::to_owned),
                colour: look.colour.to_owned(),
                state: look.state.map(str::to_owned),
                fields,
                ..Kind::default()
            });
            self.net.containers[container].kinds.push(kind);
            self.kind_index.looks.push(look);
            if let Some(state) = look.state {
                let states = self.kind_index.in_state.entry(container).or_default();
                states.entry(state).or_default().push(kind);
            }
            self.kind_index.kinds.insert((container, look), kind);
        }
        let initial = self.plot.containers.iter().flat_map(|container| &container.tokens);
        self.net.initial = initial.filter_map(|tokens| self.put(tokens)).collect();
    }

    /// Starts from all that is made, and follows every move until nothing new turns up.
    fn reachable_looks(&mut self) -> BTreeSet<(Id<Container>, TokenLook<'a>)> {
        let plot = self.plot;
        // By the container, the token name and the state that they ask for, and whether they forget
        // the state: such a move makes the same of looks that differ in nothing else.
        let mut moves: HashMap<_, Vec<_>> = HashMap::new();
        let mut fresh = Vec::new();
        for tokens in plot.containers.iter().flat_map(|container| &container.tokens) {
            let made = self.look_for(&NamedTokens::default(), tokens, &mut fresh);
            if let Some((slot, _)) = made.as_ref().and_then(|change| change.computed.first()) {
                let message = format!("at the start, `{}` must be a constant", slot.field.name);
                self.problems.add(Problem::error(tokens.span, message));
            }
        }
        for rule in &plot.rules {
            let held = self.held(rule);
            rule.puts.iter().for_each(|tokens| _ = self.look_for(&held, tokens, &mut fresh));
            for (place, Take { tokens, onward }) in rule.takes.iter().enumerate() {
                let Some(onward) = onward else { continue };
                let Some(change) = self.problems.keep(self.change(&held, tokens, place)) else {
                    continue;
                };
                let find = |name| self.names.containers.get(name);
                if let (Some(from), Some(to), Ok(sieve)) =
                    (find(&tokens.container), find(&onward.to), self.sieve(tokens))
                    && self.can_afford(&change, tokens)
                {
                    let forgets_state = tokens.state.is_none()
                        && onward.becomes.is_some()
                        && change.computed.is_empty();
                    let condition = (from, text(&tokens.token), text(&tokens.state), forgets_state);
                    moves.entry(condition).or_default().push((tokens, sieve, onward, change, to));
                }
            }
        }
        let (mut found, mut sizes) = (BTreeSet::new(), vec![0; plot.containers.len()]);
        let mut stateless = HashSet::new();
        while let Some((container, look)) = fresh.pop() {
            if !found.insert((container, look)) {
                continue;
            }
            sizes[container.index()] += 1;
            if sizes[container.index()] > MAX_KINDS_IN_CONTAINER || found.len() > MAX_KINDS {
                let span = self.net.containers[container].origin.span;
                let message = "too many combinations of token name, state and fields can come here";
                self.problems.add(Problem::limit(span, message));
                break;
            }
            let or_any = |word: Option<&'a str>| word.map(Some).into_iter().chain([None]);
            let is_first = stateless.insert((container, TokenLook { state: None, ..look }));
            let asked = or_any(look.token).flat_map(|token| {
                let keeping = or_any(look.state).map(move |state| (container, token, state, false));
                keeping.chain(is_first.then_some((container, token, None, true)))
            });
            for (tokens, sieve, onward, change, to) in
                asked.filter_map(|it| moves.get(&it)).flatten()
            {
                let can_hold = |state| self.kind_index.allows(look.colour, state);
                if sieve.passes(look)
                    && text(&onward.becomes).is_none_or(can_hold)
                    && self.can_afford(change, tokens)
                {
                    fresh.extend(look.moved(onward, change).map(|look| (*to, look)));
                }
            }
        }
        found
    }

    /// Adds to `fresh` all that `tokens` can make, and reports what is wrong with it.
    fn look_for(
        &mut self,
        held: &NamedTokens<'a>,
        tokens: &'a Tokens,
        fresh: &mut Vec<(Id<Container>, TokenLook<'a>)>,
    ) -> Option<Change<'a>> {
        let container = self.names.containers.find(&tokens.container, self.problems)?;
        let is_known = tokens.colour.as_ref().is_none_or(|colour| self.check_colour(colour));
        let look = self.problems.keep(self.look(container, tokens).filter(|_| is_known)?)?;
        let change = self.problems.keep(self.change_of_new(held, tokens, look))?;
        if self.can_afford(&change, tokens) {
            fresh.extend(look.changed(&change).map(|look| (container, look)));
        }
        Some(change)
    }

    /// Counts the values that `change` could compute, and says whether there is room for them.
    fn can_afford(&mut self, change: &Change, tokens: &Tokens) -> bool {
        let had_room = self.kind_index.computed <= MAX_COMPUTED;
        if !change.computed.is_empty() {
            self.kind_index.computed = self.kind_index.computed.saturating_add(change.size());
        }
        if had_room && self.kind_index.computed > MAX_COMPUTED {
            let problem =
                Problem::limit(tokens.span, "the fields that are set here have too many values");
            self.problems
                .add(problem.hint("narrow their ranges, or keep a large number in a <variable>"));
        }
        self.kind_index.computed <= MAX_COMPUTED
    }

    fn change_of_new(
        &self,
        held: &NamedTokens<'a>,
        tokens: &'a Tokens,
        look: TokenLook,
    ) -> Result<Change<'a>, Problem> {
        match self.colour_called(look.colour) {
            _ if tokens.with.is_empty() => Ok(Change::default()),
            Some(colour) => held.change(tokens, colour, None, &|name| self.range_of(name)),
            None => Err(colourless(tokens)),
        }
    }

    /// What `tokens` makes. None if its colour is not declared, which is reported elsewhere.
    fn look(
        &self,
        container: Id<Container>,
        tokens: &'a Tokens,
    ) -> Option<Result<TokenLook<'a>, Problem>> {
        let named =
            tokens.colour.as_ref().or(self.plot.containers[container.index()].colour.as_ref());
        let colour = match (named, &tokens.state) {
            (Some(colour), _) if colour.text == PLAIN => PLAIN,
            (Some(colour), _) => &self.colour(colour)?.name.text,
            (None, None) => PLAIN,
            (None, Some(state)) => {
                match self.kind_index.colours_of.get(&*state.text).map(Vec::as_slice) {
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
            (Some(state), _) if !self.kind_index.allows(colour, &state.text) => {
                Err(self.no_state(Some(colour), state))
            }
            (None, Some(_)) => Err(Problem::error(
                tokens.span,
                format!("a token of colour `{colour}` needs a state"),
            )
            .hint(format!(r#"add state="…": {}"#, list(self.states(colour), "or")))),
            _ => Ok(TokenLook {
                token: text(&tokens.token),
                colour,
                state: text(&tokens.state),
                code: self.colour_called(colour).map_or(0, initial_code),
            }),
        })
    }

    pub(super) fn colour(&self, name: &Name) -> Option<&'a Colour> {
        self.names.colours.get(name).map(|id| &self.plot.colours[id.index()])
    }

    fn colour_called(&self, name: &str) -> Option<&'a Colour> {
        self.colour(&Name { text: name.into(), ..Name::default() })
    }

    pub(super) fn code(&self, kind: Id<Kind>) -> u64 {
        self.kind_index.looks[kind.index()].code
    }

    fn states(&self, colour: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let colour = self.colour_called(colour);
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
            None => problem.suggest(text, self.kind_index.colours_of.keys().copied()),
        }
    }

    /// Any error in `tokens` was reported while the kinds were worked out.
    pub(super) fn put(&self, tokens: &'a Tokens) -> Option<Put> {
        let (change, kinds) = self.kinds_made(&self.hand.held, tokens)?;
        change.computed.is_empty().then(|| Put { kind: kinds[0], count: tokens.count })
    }

    /// What a put makes, for each value of its computed fields.
    pub(super) fn kinds_made(
        &self,
        held: &NamedTokens<'a>,
        tokens: &'a Tokens,
    ) -> Option<(Change<'a>, Vec<Id<Kind>>)> {
        let container = self.names.containers.get(&tokens.container)?;
        let look = self.look(container, tokens)?.ok()?;
        let change = self.change_of_new(held, tokens, look).ok()?;
        let kinds = self.kinds_of(container, look.changed(&change))?;
        Some((change, kinds))
    }

    /// What a move turns each of `kinds` into, for each value of its computed fields.
    pub(super) fn kinds_moved(
        &self,
        kinds: impl Iterator<Item = Id<Kind>>,
        onward: &'a Onward,
        change: &Change,
    ) -> Option<Vec<Id<Kind>>> {
        let looks =
            kinds.flat_map(|kind| self.kind_index.looks[kind.index()].moved(onward, change));
        self.kinds_of(self.names.containers.get(&onward.to)?, looks)
    }

    fn kinds_of(
        &self,
        container: Id<Container>,
        looks: impl Iterator<Item = TokenLook<'a>>,
    ) -> Option<Vec<Id<Kind>>> {
        let looks = Some(looks).filter(|_| self.kind_index.computed <= MAX_COMPUTED)?;
        // A move often makes one look of very many in a row.
        let mut last = None;
        let kind_of = |look: TokenLook<'a>| {
            last.take_if(|(known, _)| !look.is_copy_of(known));
            last.get_or_insert_with(|| (look, self.kind_index.kinds.get(&(container, look))))
                .1
                .copied()
        };
        looks.map(kind_of).collect()
    }

    /// The pattern's container, and the kinds in it that match.
    pub(super) fn matching(&mut self, pattern: &Tokens) -> Option<(Id<Container>, Vec<Id<Kind>>)> {
        let colour = pattern.colour.as_ref().filter(|colour| self.check_colour(colour));
        if let Some(state) = &pattern.state {
            let exists = match colour {
                Some(colour) => self.kind_index.allows(&colour.text, &state.text),
                None => self.kind_index.colours_of.contains_key(&*state.text),
            };
            if !exists {
                self.problems.add(self.no_state(colour.map(|colour| &*colour.text), state));
            }
        }
        let container = self.names.containers.find(&pattern.container, self.problems)?;
        let sieve = self.problems.keep(self.sieve(pattern))?;
        // Kinds are sorted by token name, and one container may have thousands.
        let in_state = |state| self.kind_index.in_state.get(&container)?.get(state);
        let kinds: &[Id<Kind>] = match text(&pattern.state) {
            Some(state) => in_state(state).map_or(&[], |kinds| kinds),
            None => &self.net.containers[container].kinds,
        };
        let token = text(&pattern.token);
        let name = |kind: &Id<Kind>| token.and(self.kind_index.looks[kind.index()].token);
        let named = &kinds[kinds.partition_point(|kind| name(kind) < token)..];
        let kinds = named.iter().take_while(|kind| name(kind) == token).copied();
        Some((
            container,
            kinds.filter(|kind| sieve.passes(self.kind_index.looks[kind.index()])).collect(),
        ))
    }

    /// What the move in that place turns each of `kinds` into. Empty if that is computed.
    pub(super) fn onward(
        &mut self,
        kinds: &[Id<Kind>],
        tokens: &'a Tokens,
        place: usize,
        onward: &'a Onward,
    ) -> Option<Vec<Id<Kind>>> {
        let mut looks = kinds.iter().map(|kind| &self.kind_index.looks[kind.index()]);
        if let Some(state) = &onward.becomes {
            let colours = self.kind_index.colours_of.get(&*state.text).map_or(&[][..], |it| it);
            // Most are the very same text, and there may be millions.
            let is_same = |a: &str, b: &str| std::ptr::eq(a, b) || a == b;
            if colours.is_empty() {
                self.problems.add(self.no_state(None, state));
            } else if let Some(look) =
                looks.find(|look| !colours.iter().any(|it| is_same(it, look.colour)))
            {
                let (colour, text) = (look.colour, &state.text);
                let message = format!(
                    "this could move a token of colour `{colour}`, which cannot be `{text}`"
                );
                let hint = "narrow what is moved with `colour` or `state`";
                self.problems.add(Problem::error(state.span, message).hint(hint));
            }
        }
        self.names.containers.find(&onward.to, self.problems)?;
        let change = self.change(&self.hand.held, tokens, place).ok()?;
        match change.computed.is_empty() {
            true => self.kinds_moved(kinds.iter().copied(), onward, &change),
            false => Some(Vec::new()),
        }
    }

    /// Refuses a plot that starts with more tokens than a state can hold.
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
