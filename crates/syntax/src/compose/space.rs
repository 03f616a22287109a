//! Name spaces: `fire` in the episode `north` is `north.fire` in its parent.

use std::collections::{HashMap, HashSet};

use super::library::Budget;
use super::shared::Link;
use crate::plot::visit::Kind;
use crate::plot::{CALENDAR_NAMES, Expression, Manuscript, Name, values};
use crate::source::{Problem, Problems};

/// `seen` holds the names of the earlier episodes, spelt as in a variable's name.
pub fn check_episode_name(name: &Name, seen: &mut HashSet<String>) -> Result<(), Problem> {
    values::check_name(name)?;
    if name.text.contains('.') || name.text.starts_with(char::is_numeric) {
        return Err(Problem::error(
            name.span,
            "an episode's name has no `.` and starts with no digit",
        )
        .hint("it goes before the names of its variables"));
    }
    if !seen.insert(within(Kind::Variable, &name.text, "")) {
        return Err(Problem::error(name.span, format!("the episode `{name}` is declared twice"))
            .hint("give each use of a file its own name; `-` and `_` count as the same"));
    }
    Ok(())
}

fn within(kind: Kind, episode: &str, name: &str) -> String {
    match kind {
        Kind::Variable => format!("{}.{name}", episode.replace('-', "_")),
        _ => format!("{episode}.{name}"),
    }
}

/// Renames all of `plot` into its parent's name space. None if it uses an undeclared name.
pub fn enter(
    plot: &mut Manuscript,
    episode: &Name,
    links: &[Link],
    budget: &mut Budget,
    problems: &mut Problems,
) -> Option<()> {
    let mut names: HashMap<Kind, HashMap<String, String>> = HashMap::new();
    let mut count = 0;
    plot.each_name(&mut |_, _| count += 1);
    problems.keep(budget.spend(episode.text.len().saturating_mul(count), episode.span))?;
    plot.each_declaration(&mut |kind, Name { text, .. }, _| {
        names.entry(kind).or_default().insert(text.clone(), within(kind, &episode.text, text));
    });
    // A choice has a will of its own name.
    for Name { text, .. } in plot.rules.iter().filter(|it| it.is_choice()).map(|it| &it.name) {
        names
            .entry(Kind::Will)
            .or_default()
            .insert(text.clone(), within(Kind::Will, &episode.text, text));
    }
    for Link { kind, inner, outer, .. } in links {
        names.entry(*kind).or_default().insert(inner.clone(), outer.text.clone());
    }
    problems.keep(check_captures(plot, links))?;
    let mut taken = HashSet::new();
    plot.each_name(&mut |kind, name| {
        taken.extend((kind == Kind::Taken).then(|| name.text.clone()))
    });
    let mut is_sound = true;
    plot.each_name(&mut |kind, name| {
        let known = names.entry(kind).or_default();
        let is_field = || name.text.rsplit_once('.').is_some_and(|it| taken.contains(it.0));
        match (kind, known.get(&name.text)) {
            (_, Some(outer)) => name.text.clone_from(outer),
            (Kind::State | Kind::Token | Kind::Taken, _) => {}
            (Kind::Colour, _) if name.text == "plain" => {}
            (Kind::Variable, _) if is_field() || CALENDAR_NAMES.contains(&&*name.text) => {}
            _ => {
                let known = known.keys().map(String::as_str).take_while(|_| !problems.is_full());
                problems.add(undeclared(kind, name).suggest(&name.text, known));
                is_sound = false;
            }
        }
    });
    for (kind, name) in plot.retired.iter_mut().filter(|it| it.0.has_name_space()) {
        name.text = within(*kind, &episode.text, &name.text);
    }
    plot.qualify_line_ids(episode);
    for inner in &mut plot.episodes {
        inner.name.text = format!("{episode}.{}", inner.name);
    }
    is_sound.then_some(())
}

fn undeclared(kind: Kind, name: &Name) -> Problem {
    let problem = Problem::error(name.span, format!("no {kind} `{name}`"));
    match kind {
        Kind::Rule => problem,
        _ => problem.hint(r#"declare it in this file, with shared="true" if it is the parent's"#),
    }
}

/// In a move's `with`, a field that is set hides the variable of the same name.
fn check_captures(plot: &Manuscript, links: &[Link]) -> Result<(), Problem> {
    let withs = || plot.rules.iter().flat_map(|rule| &rule.takes).map(|take| &take.tokens.with);
    let renamed = links.iter().filter(|it| it.kind == Kind::Variable && it.inner != it.outer.text);
    for Link { inner, outer, .. } in renamed {
        let reads = |(_, to): &(Name, Expression<Name>)| {
            let mut found = false;
            to.each_variable(&mut |name| found |= name.text == *inner);
            found
        };
        if withs().any(|it| it.assigns(&outer.text) && !it.assigns(inner) && it.0.iter().any(reads))
        {
            let message = format!("the episode reads `{inner}` where it sets a field `{outer}`");
            return Err(
                Problem::error(outer.span, message).hint("rename the variable or the field")
            );
        }
    }
    Ok(())
}

/// A new token with no colour gets the one that lists its state. This is resolved among a file's
/// own colours, before those of other files could make it ambiguous.
pub fn settle_colours(plot: &mut Manuscript) {
    let Manuscript { colours, containers, rules, .. } = plot;
    let mut colour_of: HashMap<&str, Option<&Name>> = HashMap::new();
    for colour in colours.iter() {
        for state in &colour.states {
            colour_of.entry(&state.text).and_modify(|it| *it = None).or_insert(Some(&colour.name));
        }
    }
    let colourless = containers.iter().filter(|it| it.colour.is_none());
    let colourless: HashSet<String> = colourless.map(|it| it.name.text.clone()).collect();
    let initial = containers.iter_mut().flat_map(|container| &mut container.tokens);
    for tokens in initial.chain(rules.iter_mut().flat_map(|rule| &mut rule.puts)) {
        if let (None, Some(state)) = (&tokens.colour, &tokens.state)
            && colourless.contains(&tokens.container.text)
        {
            let colour = colour_of.get(state.text.as_str()).copied().flatten();
            tokens.colour = colour.map(|colour| Name::new(&colour.text, state.span));
        }
    }
}

/// Passes an episode's `was` on to everything in it.
pub fn inherit_pasts(plot: &mut Manuscript) {
    let names = plot.episodes.iter().map(|episode| episode.name.clone());
    for episode in names.filter(|name| name.was.is_some()).collect::<Vec<_>>() {
        let space = episode.text.rfind('.').map_or("", |dot| &episode.text[..=dot]);
        plot.each_declaration(&mut |kind, name, _| {
            let prefix = within(kind, &episode.text, "");
            let rest = name.text.strip_prefix(&prefix);
            let Some(rest) = rest.filter(|_| !matches!(kind, Kind::Never | Kind::Possible)) else {
                return;
            };
            // A leading dot means that the name is given in full.
            let olds = episode.was.iter().flat_map(|was| was.split_whitespace());
            let olds = olds.map(|old| format!(".{}", within(kind, &format!("{space}{old}"), rest)));
            let pasts: Vec<String> = name.was.iter().map(|it| it.to_string()).chain(olds).collect();
            // A will has one past name at most, since that may have spaces in it.
            let kept = if kind == Kind::Will { pasts.len().min(1) } else { pasts.len() };
            name.was = Some(pasts[..kept].join(" ").into()).filter(|_| kept > 0);
        });
    }
}
