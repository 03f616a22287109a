//! Imports adventure games in Verbrugge and Zhang's language PNFG; see `docs/adventures.md`.
//!
//! A game becomes a plot of turns. A thing's place, a state and a counter are each one variable,
//! a command is a will, and an action is one rule whose body is the whole turn: its instructions,
//! then the threads, then the timers. So a stall anywhere in a turn undoes all of it.

mod body;
mod nesting;
mod parse;
#[cfg(test)]
mod properties;
mod syntax;
mod words;
mod world;

use std::collections::HashMap;

use petriplot_syntax::plot::{
    Condition, Expression, Goal, Manuscript, Name, Operator, Rule, Test, Will,
};
use petriplot_syntax::source::{FileId, Problem, Problems, Sources, Span};

use self::body::Compiler;
use self::syntax::{Action, Game};
use self::world::{LOSE, WIN, World, YOU};

/// Whether the file is meant to be a game, even if it is a broken one.
pub fn recognises(sources: &Sources, file: FileId) -> bool {
    let file = sources.file(file);
    let text = file.text.trim_start();
    let is_braced = text.contains('{') && !text.starts_with(['{', '[']);
    !text.starts_with('<') && (is_braced || text.starts_with("//") || file.name.ends_with(".pnfg"))
}

pub fn read(
    sources: &Sources,
    file: FileId,
    problems: &mut Problems,
) -> Result<Manuscript, Problem> {
    let span = Span::new(file, 0..0);
    let game = parse::game(words::split(&sources.file(file).text, file)?, problems)?;
    let world = World::declare(&game, span, sources, problems);
    let mut plot = Manuscript { span, turns: true, is_generated: true, ..Manuscript::default() };
    let mut compiler = Compiler::new(&world, problems);
    compiler.check_unused_blocks()?;
    if let Some(start) = game.starts.first() {
        plot.rules.push(Rule {
            name: Name::new("game.start", start.span),
            span: start.span,
            label: Some("start".into()),
            times: Some(1),
            is_instant: true,
            body: compiler.start(start)?,
            ..Rule::default()
        });
    }
    commands(&game, &world, sources, &mut compiler, &mut plot)?;
    let Compiler { moves, set_at, is_mentioned, problems, .. } = compiler;
    if plot.wills.is_empty() {
        let problem = Problem::error(span, "this game has no commands");
        problems.add(problem.hint(r#"write an action, such as (you,look) { "It is dark."; }"#));
    }
    for (name, variable) in [("win", WIN), ("lose", LOSE)] {
        if let Some(span) = set_at[variable].or((variable == WIN).then_some(span)) {
            let condition = Condition::If(world.named(&Expression::Variable(variable), span));
            let (name, tests) = (Name::new(name, span), vec![Test { span, condition }]);
            plot.endings.push(Goal { name, span, tests, ..Goal::default() });
        }
    }
    plot.nevers.extend(nesting::never(&world, &moves, problems));
    warn_of_unset(&world, &set_at, &is_mentioned, problems);
    for (variable, is_mentioned) in world.variables.iter().zip(is_mentioned) {
        if is_mentioned || !variable.is_optional {
            plot.variables.push(variable.declared.clone());
        }
    }
    Ok(plot)
}

/// Warns of states that nothing sets: of each one that is tested, and once of all the rest.
fn warn_of_unset(
    world: &World,
    set_at: &[Option<Span>],
    is_mentioned: &[bool],
    problems: &mut Problems,
) {
    if problems.has_errors() {
        return;
    }
    let mut unused = Vec::new();
    for (index, variable) in world.variables.iter().enumerate().filter(|it| set_at[it.0].is_none())
    {
        let name = &variable.declared.name;
        if index == WIN {
            let problem = Problem::warning(name.span, "this game cannot be won");
            problems.add(problem.hint("write `+game.win;` where it is"));
        } else if variable.is_optional || !variable.declared.values.is_empty() {
            // A door need not be anywhere, nor a game have a way to lose.
        } else if is_mentioned[index] {
            problems.add(Problem::warning(
                name.span,
                format!("`{name}` is tested, but nothing sets it"),
            ));
        } else {
            unused.push(name);
        }
    }
    if let [first, others @ ..] = &unused[..] {
        let message = match others.len() {
            0 => format!("nothing uses `{first}`"),
            more => format!("nothing uses `{first}`, nor {more} more of the states and counters"),
        };
        problems.add(
            Problem::warning(first.span, message)
                .hint("`petriplot analyze` lists all that is useless"),
        );
    }
}

/// Adds a will for each command, and a rule for each action.
fn commands<'a>(
    game: &'a Game,
    world: &World,
    sources: &Sources,
    compiler: &mut Compiler<'a, '_>,
    plot: &mut Manuscript,
) -> Result<(), Problem> {
    let room_of = |action: &Action| action.room.as_ref().and_then(|room| world.thing(room));
    let mut namesakes: HashMap<String, Vec<&Action>> = HashMap::new();
    for action in &game.actions {
        namesakes.entry(action.command(" ")).or_default().push(action);
    }
    let mut written = HashMap::new();
    for action in &game.actions {
        let (span, command, room) = (action.span, action.command(" "), room_of(action));
        let namesakes = &namesakes[&command];
        if namesakes[0].span == span {
            plot.wills.push(Will { name: Name::new(&command, span), label: None });
        }
        let first = *written.entry((room, command.clone())).or_insert(span);
        if first != span {
            let problem = Problem::error(span, format!("the command `{command}` is written twice"));
            compiler
                .problems
                .add(problem.hint(format!("the first is at {}", sources.place(first))));
            continue;
        }
        // A room's own action goes before a global one.
        let places: Vec<_> = match room {
            Some(room) => vec![world.is_in(YOU, Operator::Equal, room)],
            None => {
                let rooms = namesakes.iter().filter_map(|it| room_of(it));
                rooms.map(|room| world.is_in(YOU, Operator::Unequal, room)).collect()
            }
        };
        let condition = places.iter().map(|place| Condition::If(world.named(place, span)));
        let condition = condition.chain([Condition::Will(Name::new(&command, span))]);
        let prefix = action.room.as_ref().map(|room| format!("{}.", room.text)).unwrap_or_default();
        plot.rules.push(Rule {
            name: Name::new(&(prefix + &action.command("-")), span),
            span,
            tests: condition.map(|condition| Test { span, condition }).collect(),
            body: compiler.turn(&places, &action.block)?,
            ..Rule::default()
        });
    }
    Ok(())
}
