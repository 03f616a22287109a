//! What holds for every draft.

use petriplot_engine::net::Named;
use petriplot_engine::step::{Progress, Run, Wills};
use petriplot_testkit::{for_each_text, random_plot};

use super::*;

fn read(draft: &Draft, sources: &mut Sources, text: &str) -> Bindings {
    let (file, mut problems) = (sources.add("bindings.xml", text.as_bytes()), Problems::default());
    let bindings = Bindings::read(sources, file.unwrap(), draft, &mut problems).unwrap();
    sources.judge(problems).unwrap();
    bindings
}

/// Each random draft, with the final plot that comes of `decide`, given the written template.
fn for_conversions(count: u64, decide: impl Fn(&str) -> String, test: impl Fn(&Draft, &str, u64)) {
    for_each_text(count, random_plot, |xml, seed| {
        let mut sources = Sources::default();
        let file = sources.add("draft.xml", xml.as_bytes()).unwrap();
        let (plot, manuscript) = Plot::with_manuscript(sources.clone(), file).unwrap();
        let Ok(draft) = Draft::new(plot, manuscript) else { return };
        let file = sources.add("world.xml", starter_world(&draft).as_bytes()).unwrap();
        let world = read_world(&sources, file, &mut Problems::default()).unwrap();

        let item = |topic| agenda::Item { topic, stage: agenda::Section::Rest, expected: None };
        let agenda: Vec<_> = draft.questions.iter().cloned().map(item).collect();
        let blank = read(&draft, &mut sources, &blank("world.xml"));
        let template = extended(&draft, &blank, &world, &agenda, &sources);
        let bindings = read(&draft, &mut sources, &decide(&template));
        let coverage = Coverage::of(&draft, &bindings);
        assert!(coverage.undecided.is_empty() && coverage.stale.is_empty(), "{template}");
        let converted = draft.convert(&bindings, world, None, &sources, Problems::default());
        test(&draft, &converted.unwrap_or_else(|error| panic!("{error}")).1, seed);
    });
}

fn take_the_suggestions(template: &str) -> String {
    template.replace("<!-- <", "<").replace("/> -->", "/>")
}

#[test]
fn the_suggestions_always_make_a_final_plot() {
    for_conversions(100, take_the_suggestions, |draft, text, _| {
        let plot = Plot::parse("final.xml", text).unwrap();
        let is_tested =
            |will: &str| draft.preconditions.iter().any(|it| it.topic == Topic::Will(will.into()));
        assert!(!plot.wills().any(is_tested));
        let written = [&plot, &draft.plot].map(|it| it.net.rules.iter().filter(|it| !it.is_hidden));
        let [converted, drafted] = written.map(|it| Vec::from_iter(it.map(Named::name)));
        assert_eq!(converted, drafted);
        assert!(plot.written.setting.people.iter().all(|it| it.is_embodied));
    });
}

#[test]
fn stand_ins_give_back_the_play_of_the_draft() {
    let decide = |template: &str| {
        let mut is_will = false;
        let line = |line: &str| {
            is_will = line.contains("<will ") || (is_will && !line.contains("</will>"));
            let event = line.trim().strip_prefix("<!-- <").and_then(|it| it.strip_suffix(" -->"));
            match event {
                Some(it) if is_will => format!("<any><{it}<not><not><{it}</not></not></any><{it}"),
                Some(_) => "<keep/>".into(),
                None => line.to_owned(),
            }
        };
        template.lines().map(line).collect::<Vec<_>>().join("\n")
    };
    for_conversions(100, decide, |draft, text, seed| {
        let rehearsed =
            petriplot_engine::Loader::new().draft_stands_in(true).parse("final.xml", text).unwrap();
        let [draft, rehearsed] = [&draft.plot.net, &rehearsed.net].map(|net| {
            let random = Wills::Simulated(net.players.find("random").unwrap());
            let (mut run, mut fired) = (Run::new(net, seed, random), Vec::new());
            while run.advance(net, 30) == Ok(Progress::Fired) {
                let names = run.outcome().fired.iter().map(|&rule| net.rules[rule].name());
                fired.push((run.state().now, Vec::from_iter(names)));
            }
            fired
        });
        assert_eq!(draft, rehearsed, "{text}");
    });
}
