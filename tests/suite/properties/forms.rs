//! A plot is the same in text as in XML.

use petriplot_syntax::form::{self, Form};
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::write;
use petriplot_syntax::source::Sources;
use petriplot_testkit::{for_each_text, random_drama, random_plot, random_rivals};

use super::writing::{content, read};

fn lay_out(text: &str) -> String {
    let mut sources = Sources::default();
    let file = sources.add("plot", text.as_bytes()).unwrap();
    form::lay_out(&sources, file).unwrap()
}

/// The manuscript is all that later stages see, so equal ones give equal answers and runs.
fn goes_there_and_back(xml: &str) -> String {
    let text = form::convert("plot", xml, Form::Text).unwrap();
    let back = form::convert("plot", &text, Form::Xml).unwrap();
    let plot = content(&read(xml));
    assert_eq!(content(&read(&text)), plot, "{text}");
    assert_eq!(content(&read(&back)), plot, "{back}");
    assert_eq!(form::convert("plot", &back, Form::Text).unwrap(), text);
    assert_eq!((&lay_out(&text), &lay_out(&back)), (&text, &back));
    text
}

#[test]
fn a_random_plot_goes_to_text_and_back() {
    for_each_text(100, random_plot, |xml, _| _ = goes_there_and_back(xml));
    for_each_text(20, random_drama, |xml, _| _ = goes_there_and_back(xml));
    for_each_text(20, random_rivals, |xml, _| _ = goes_there_and_back(xml));
}

#[test]
fn no_name_is_taken_for_a_keyword() {
    let keywords: Vec<&str> = "is has at with from to in into one none empty once twice by takes \
        until after before day days on every daily token tokens state colour count where aged as \
        take move put clear if when else any all first stop will busy walking label was shared \
        true false noon 2 5m apart between actor no set say for"
        .split_whitespace()
        .collect();
    let mut renamed = 0;
    for_each_text(
        60,
        |seed| random_plot(seed * 4),
        |xml, seed| {
            let (mut plot, mut seen) = (read(xml), Vec::<(Kind, String)>::new());
            plot.each_name(&mut |kind, name| {
                let key = (kind, name.text.clone());
                if !seen.contains(&key) {
                    seen.push(key.clone());
                }
                let index = seen.iter().position(|it| *it == key).unwrap();
                if index < keywords.len() {
                    name.text = keywords[(index + 7 * seed as usize) % keywords.len()].into();
                    renamed += 1;
                }
            });
            goes_there_and_back(&write(&plot));
        },
    );
    assert!(renamed > 1000, "{renamed}");
}

#[test]
fn an_untidy_file_is_laid_out_as_the_tidy_one() {
    for_each_text(60, random_plot, |xml, seed| {
        let tidy = form::convert("plot", xml, Form::Text).unwrap();
        let unit = ["\t", "    ", " ", "\u{a0}\u{a0}\u{a0}"][seed as usize % 4];
        let untidy = tidy.lines().map(|line| {
            let words = line.trim_start();
            let is_statement =
                !line.contains(['"', '>', '(', '/']) && !words.starts_with(char::is_uppercase);
            let words = if is_statement { words.replace(", ", "  ,") } else { words.into() };
            let blank = if line.is_empty() { " \n" } else { "" };
            format!("{blank}{}{words} \n", unit.repeat((line.len() - line.trim_start().len()) / 2))
        });
        assert_eq!(lay_out(&untidy.collect::<String>()), tidy);
    });
}
