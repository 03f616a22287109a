//! The manual's examples of the text form are true.

use petriplot::Plot;
use petriplot_syntax::form::{self, Form};

use crate::support::{Desk, files_in};

const DECLARED: &str = "colour c: green, ripe\ncontainer bag\ntest low-water\n";

/// The blocks of that language in `page`, each with all that follows it.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<(&'a str, &'a str)> {
    let starts = page.split(&format!("```{language}\n")).skip(1).collect::<Vec<_>>();
    starts.into_iter().map(|it| it.split_once("```\n").unwrap()).collect()
}

/// What a file says, in one spelling and without its comments.
fn meaning(file: &str) -> Result<Vec<String>, petriplot::LoadError> {
    let text = form::convert("", &form::convert("", file, Form::Xml)?, Form::Text)?;
    let lines = text.lines().filter(|it| !it.is_empty() && !it.starts_with("//"));
    Ok(lines.map(str::to_owned).collect())
}

/// Whether the two are the same as a file, in a plot, in a choice or in a scenario.
fn are_same(text: &str, xml: &str, declared: &str) -> bool {
    let heading = format!("plot\n{declared}");
    let in_xml = form::convert("", &heading, Form::Xml)
        .unwrap()
        .replace("2\"/>", "2\">")
        .replace("</plot>", "");
    let indented = text.lines().map(|it| format!("  {it}\n")).collect::<String>();
    let ways = [
        (text.to_owned(), xml.to_owned()),
        (format!("{heading}{text}"), format!("{in_xml}{xml}</plot>")),
        (
            format!("{heading}choice c\n{indented}"),
            format!("{in_xml}<choice name=\"c\">{xml}</choice></plot>"),
        ),
        (format!("scenario\n{text}"), format!("<scenario version=\"1\">{xml}</scenario>")),
    ];
    ways.iter()
        .any(|(text, xml)| meaning(text).is_ok_and(|it| meaning(xml).is_ok_and(|xml| it == xml)))
}

#[test]
fn each_example_is_the_same_in_both_forms() {
    let mut compared = 0;
    for file in files_in("docs", "md") {
        let page = std::fs::read_to_string(&file).unwrap();
        for (text, rest) in
            blocks(&page, "plot").into_iter().filter(|it| it.1.starts_with("<details>"))
        {
            assert!(are_same(text, blocks(rest, "xml")[0].0, ""), "{file}: {text}");
            compared += 1;
        }
    }
    for row in include_str!("../../docs/text-form.md").lines() {
        let Some((texts, xml)) = row.strip_suffix(">` |").and_then(|it| it.split_once("` | `<"))
        else {
            continue;
        };
        for text in texts[3..].split("`, `") {
            assert!(are_same(text, &format!("<{xml}>"), DECLARED), "{text}");
            compared += 1;
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn the_recipes_and_the_readmes_story_have_no_flaw() {
    let recipes = blocks(include_str!("../../docs/cookbook.md"), "plot");
    assert_eq!(recipes.len(), 5);
    for (plot, _) in [blocks(include_str!("../../README.md"), "plot")[0]].into_iter().chain(recipes)
    {
        let desk = Desk::new();
        desk.write("recipe.plot", plot);
        let run = desk.petriplot(&["check", "recipe.plot", "--strict"]);
        assert_eq!((run.status, run.err.as_str()), (0, ""), "{}", run.out);
    }
}

#[test]
fn the_tutorials_pieces_fit_the_starter() {
    let pieces = blocks(include_str!("../../docs/tutorial.md"), "plot");
    let starter = include_str!("../../plots/starter.plot");
    assert!(starter.contains(pieces[0].0));
    for line in pieces[1..3].iter().flat_map(|it| it.0.lines()) {
        assert!(
            include_str!("../../plots/riders.plot").contains(&line.replace("20m", "10m")),
            "{line}"
        );
    }
    let whole: String = pieces[1..].iter().map(|it| it.0).collect();
    Plot::parse("riders.plot", format!("{starter}{whole}road between lane and inn: 5m")).unwrap();
}
