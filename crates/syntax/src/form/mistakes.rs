//! Says what is wrong with a line of the text form, and what was probably meant.

use super::declared::Declared;
use super::line::Place;
use super::phrases::{ALL_HEADS, attribute_names, examples_of};
use super::read::examples_in;
use super::statement::{Attempt, Context};
use super::values::{COMPARISONS, JOINERS};
use super::words::{Kind, Word};
use crate::plot::CALENDAR_NAMES;
use crate::plot::grammar::{PLOT, Shape};
use crate::source::xml::Element;
use crate::source::{Problem, Span, list, nearest};

/// The first words of lines in other languages, and what to write in their place.
const FOREIGN: [(&[&str], &str); 10] = [
    (
        &["*", "+"],
        r#"a choice is declared by itself, with no indentation: `choice NAME "What the player sees"`. The tests under it say when it is on offer"#,
    ),
    (
        &["==", "=", "==="],
        "there are no knots. Write an `action` or a `choice`, and under it the tests that say when it happens",
    ),
    (
        &["->"],
        "nothing jumps. Every action waits for its own tests, so write `after THIS` in what comes next, or in an `ending`",
    ),
    (
        &["VAR", "var", "let", "temp"],
        "write `variable coins 0..100 = 30`, or `variable met = false`",
    ),
    (&["CONST", "const"], "write `value price = 5`"),
    (&["LIST"], "write `variable mood: wary, warm`"),
    (&["INCLUDE", "include", "import"], r#"another file is used as `episode NAME from "FILE"`"#),
    (&["#", "TODO", "--", ";"], "a comment starts with `//`"),
    (&["{"], "write a test on a line of its own, or `when TEST` with lines indented under it"),
    (&["end", "}"], "a block ends where its indentation does"),
];

fn such_as(examples: &[&str]) -> Option<String> {
    (!examples.is_empty()).then(|| format!("such as {}", list(examples, "or")))
}

/// The problem with a statement that nothing fits, and the keyword that its first word should
/// have been, if that is the problem. `fits` says whether it could stand in another element.
pub fn unreadable(
    context: Context,
    words: &[Word],
    place: Place,
    nearest_attempt: Option<&Attempt>,
    fits: &dyn Fn(&'static Shape) -> bool,
) -> (Problem, Option<&'static str>) {
    let (first, line, parent) = (&words[0], context.span_of(words), place.inner);
    let error = |message: &str, hint: &str| (Problem::error(line, message).hint(hint), None);
    let action = PLOT.child("action").unwrap_or(&PLOT);
    let is_top = parent.name == PLOT.name;
    let has = |keyword| words.iter().any(|it| it.is(keyword));
    let is_action = [action.name, "choice"].contains(&parent.name);
    let until =
        nearest_attempt.map_or(Some(first), |it| words.get(it.at)).filter(|it| it.is("until"));
    if until.is_some()
        && nearest_attempt.map_or(parent, |it| it.spelling.shape).optional.contains(&"takes")
    {
        let hint = "write `takes until 06:00` for how long it lasts, or `before 06:00` for when it can begin";
        return error("`until` could mean two things here", hint);
    } else if first.is("else")
        && parent.child("when").is_some()
        && nearest_attempt.is_none_or(|it| it.at < 2)
    {
        let hint = "line it up with its `when`. The last outcome has a name, as in `else lost`";
        return error("this `else` follows no `when`", hint);
    } else if is_top && fits(action) && !first.is_any(&["will", "point"]) {
        return error(
            "this line stands outside any action",
            "indent it under an `action`, a `choice` or an `ending`",
        );
    } else if is_top && PLOT.child("person").is_some_and(fits) {
        return error("this line stands outside any person", "indent it under a `person`");
    } else if !is_top && !is_action && fits(action) {
        let hint = match parent.name {
            "when" | "else" => {
                "it holds lines of text and changes to variables. For this, write another action or choice that has the test"
            }
            "outcome" | "interrupted" => {
                "it has no tests, and cannot `take` or `move`, which might fail. Use `clear key from bag` and `put`"
            }
            _ => "put it in an action",
        };
        return error(&format!("this line cannot stand under `{}`", parent.name), hint);
    } else if !is_top && fits(&PLOT) {
        return error("this line cannot stand inside another", "remove its indentation");
    } else if parent.child("when").is_some()
        && words.get(1).is_some_and(|it| it.is_any(&["+=", "-=", "*=", "/="]))
    {
        return error(
            "one expression must follow the sign",
            "such as `coins += 10` or `coins -= 2 * price`",
        );
    } else if parent.child("if").is_some() && has("and") && has("or") {
        let hint = "write `any` or `all`, and indent a test to a line under it";
        return error("these tests are joined both by `and` and by `or`", hint);
    }
    let is_started = |it: &&Attempt| it.keyword == Some(0) || it.at > 2 || words.len() < 5;
    if let Some(attempt) = nearest_attempt.filter(is_started) {
        return (broken_off(context, words, attempt, parent), None);
    }
    let starts = |word: &&str| {
        first.text == *word
            || (first.text.starts_with(word) && !word.starts_with(char::is_alphabetic))
    };
    if let Some((_, hint)) =
        FOREIGN.iter().find(|it| first.kind != Kind::Quoted && it.0.iter().any(starts))
    {
        return error(&format!("a line cannot start with `{}`", first.text), hint);
    }
    let heads = ALL_HEADS.iter().filter(|head| parent.child(head.element).is_some());
    let keywords = heads.flat_map(|head| head.template.first_keywords()).copied();
    let keywords = keywords.chain(parent.children().map(|it| it.name));
    let keywords = keywords.chain(super::phrases::Spelling::of(place.own).keywords.iter().copied());
    let meant = nearest(&first.text, keywords)
        .filter(|it| !first.is(it) && first.text.len() > 2 && *it != "else");
    let declared = context.declared.tests.iter().chain(context.declared.variables.iter());
    let problem = Problem::error(
        context.span_of(&words[..1]),
        format!("no line here starts with `{}`", first.text),
    );
    let is_sentence = first.kind == Kind::Quoted
        || words.last().is_some_and(|it| it.text.ends_with(['.', '!', '?']));
    if is_sentence || words.get(1).is_some_and(|it| it.is(":")) {
        error(
            "this line is no statement",
            "text for the reader starts with `>`, as in `> ilse: Come in.`",
        )
    } else if let Some(name) = nearest(&first.text, declared).filter(|it| *it != first.text) {
        (problem.hint(format!("did you mean `{name}`?")), None)
    } else if let Some(meant) = meant {
        (problem.hint(format!("did you mean `{meant}`?")), Some(meant))
    } else if let [length, _, action] = words
        && words[1].is("after")
        && length.starts_with_digit()
    {
        error(
            "a test cannot count from an action",
            &format!("test `after {}`, and give this action `takes {}`", action.text, length.text),
        )
    } else if parent.child("if").is_some() && words.len() == 1 {
        let name = &first.text;
        error(
            &format!("no test or variable `{name}`"),
            &format!("for an action or a choice that has happened, write `after {name}`"),
        )
    } else if parent.child("if").is_some() {
        let hint = "a test looks like `ilse at inn`, `bag has key`, `coins >= 5` or `after ACTION`. Text for the reader starts with `>`";
        error("this line is no statement", hint)
    } else {
        let examples: Vec<&str> =
            parent.children().flat_map(|it| examples_in(parent, it.name)).take(4).collect();
        let hint = match is_top {
            true => Some("a plot declares each `variable`, `place`, `person`, `choice`, `action`, `ending` and so on".into()),
            false => such_as(&examples).map(|it| format!("`{}` holds lines {it}", parent.name)),
        };
        (Problem { hint, ..problem }, None)
    }
}

/// The problem with a statement that starts well.
fn broken_off(
    context: Context,
    words: &[Word],
    attempt: &Attempt,
    parent: &'static Shape,
) -> Problem {
    let shape = attempt.spelling.shape;
    let examples = if parent.name == shape.name {
        examples_of(shape.name).to_vec()
    } else {
        examples_in(parent, shape.name)
    };
    let general = || format!("`{}` can have {}", shape.name, list(attribute_names(shape), "and"));
    let hint = such_as(&examples)
        .map_or_else(general, |it| format!("write it {}", it.replacen("such as", "like", 1)));
    let Some(word) = words.get(attempt.at) else {
        return Problem::error(
            context.span_of(&words[words.len() - 1..]),
            "this line ends too soon",
        )
        .hint(hint);
    };
    let (span, text) = (context.span(word.at.clone()), &word.text);
    let keywords = &attempt.spelling.keywords;
    if attempt.attributes.iter().any(|it| word.is(&it.name)) && attempt.at + 1 < words.len() {
        return Problem::error(span, format!("`{text}` is given twice"));
    } else if word.is_any(keywords) && word.kind == Kind::Plain && attempt.at + 1 == words.len() {
        return Problem::error(span, format!("something is missing after `{text}`")).hint(hint);
    }
    let problem = Problem::error(span, format!("`{text}` does not belong here"));
    let follows_joiner = words[attempt.at - 1].is_any(&JOINERS) || word.is_any(&JOINERS);
    match nearest(text, keywords.iter().copied()).filter(|it| !word.is(it) && it.len() > 2) {
        _ if ["when", "require"].contains(&shape.name) => problem.hint(EXPRESSIONS_ONLY),
        Some(meant) => problem.hint(format!("did you mean `{meant}`?")),
        None if word.is("->") && shape.name != "move" => problem.hint(FOREIGN[2].1),
        None if follows_joiner && shape.children.is_empty() && parent.child("if").is_some() => {
            problem.hint("give each test and each consequence a line of its own")
        }
        None if shape.optional.contains(&"label")
            && attempt.at == 2
            && word.kind == Kind::Plain
            && !shape.children.is_empty() =>
        {
            problem.hint(format!("a name is one word, and a label stands in quotes: {hint}"))
        }
        None => problem.hint(hint),
    }
}

const EXPRESSIONS_ONLY: &str = "only an expression can stand here, such as `coins >= 5` or \
    `count(bag, 'key') > 0`. For any other test, write two actions or choices";

pub fn indented_too_far(line: Span, above: &[Word]) -> Problem {
    let problem = Problem::error(line, "this line is indented under one that holds no such lines");
    match above[0].is("if") {
        true => {
            problem.hint(format!("an `if` that holds lines is a `when`, and {EXPRESSIONS_ONLY}"))
        }
        false => problem.hint("line it up with the one above"),
    }
}

pub fn misplaced_prose(line: Span, parent: &Shape) -> Problem {
    let hint = match parent.name {
        "plot" => {
            "indent it under an `action`, a `choice` or an `ending`. For an opening, write `action opening, once`"
        }
        _ => "it is told by an action, a choice, an ending or a place",
    };
    Problem::error(line, "no text for the reader can stand here").hint(hint)
}

/// Refuses statements that can be read, and are almost surely not meant so. Their block stops at `end`.
pub fn refuse_near_misses(
    context: Context,
    elements: &[Element],
    words: &[Word],
    end: usize,
) -> Result<(), Problem> {
    let line = context.span_of(words);
    let Declared { variables, states, people, words: named, .. } = context.declared;
    for element in elements {
        let value = |name| element.value(name).unwrap_or_default();
        let after = context.source.get(line.range().end..end).unwrap_or_default();
        let comment = after
            .trim_start_matches([' ', '\t'])
            .strip_prefix("//")
            .and_then(|it| it.lines().next());
        match element.name.as_str() {
            "set" | "if" | "when" | "value"
                if comment.is_some_and(|it| it.trim().parse::<u32>().is_ok()) =>
            {
                return Err(Problem::error(line, "the `//` after this starts a comment")
                    .hint("divide with one `/`, which rounds down"));
            }
            "at" if value("place").contains(':') && !value("place").contains(' ') => {
                let time = value("place");
                return Err(Problem::error(element.tag, format!("`{time}` is a time, and `at` takes a place"))
                    .hint(format!("write `from {time}` for then or later, or `time == {time}` for that moment of each day")));
            }
            "with"
                if words[0].is("with")
                    && words.iter().any(|it| it.is_any(&JOINERS))
                    && value("who").contains(' ')
                    && words[1].kind == Kind::Plain =>
            {
                let who: Vec<&str> = value("who").split_whitespace().collect();
                let hint = format!(
                    "write `{} with {}`, with the played person's name first if they are there too",
                    who[0],
                    who[1..].join(" and ")
                );
                return Err(
                    Problem::error(element.tag, "this does not say who is with them").hint(hint)
                );
            }
            "has" | "lacks"
                if variables.has(value("in"))
                    && !value("state").is_empty()
                    && !states.has(value("state")) =>
            {
                let (variable, word) = (value("in"), value("state"));
                let sign = if element.name == "has" { "==" } else { "!=" };
                let word = if named.has(word) { format!("'{word}'") } else { word.into() };
                return Err(Problem::error(
                    element.tag,
                    format!("`{variable}` is a variable, and `is` tests a container"),
                )
                .hint(format!("write `{variable} {sign} {word}`")));
            }
            "has" | "lacks"
                if people.has(value("in"))
                    && !words[0].is(&element.name)
                    && !(value("token").is_empty() && value("state").is_empty()) =>
            {
                let message =
                    format!("`{}` is a person, and has no tokens and no states", value("in"));
                let hint = "keep what they carry in a container, as in `pocket has key`, and how they are in a variable";
                return Err(Problem::error(element.tag, message).hint(hint));
            }
            "set" | "if" | "when" => {
                let Some(word) = unquoted(context.declared, words) else { continue };
                let message =
                    format!("`{}` is a variable's value, and stands in quotes", word.text);
                return Err(Problem::error(context.span(word.at.clone()), message)
                    .hint(format!("did you mean `'{}'`?", word.text)));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The `warm` of `mood == warm`.
fn unquoted<'a>(declared: &Declared, words: &'a [Word<'a>]) -> Option<&'a Word<'a>> {
    let is_unquoted = |it: &&[Word]| {
        let (variable, word) = (&*it[0].text, &*it[2].text);
        declared.variables.has(variable)
            && (it[1].is("=") || it[1].is_any(&COMPARISONS))
            && it[2].kind == Kind::Plain
            && word.starts_with(char::is_alphabetic)
            && declared.words.has(word)
            && !declared.variables.has(word)
            && !CALENDAR_NAMES.contains(&word)
    };
    words.windows(3).find(is_unquoted).map(|it| &it[2])
}
