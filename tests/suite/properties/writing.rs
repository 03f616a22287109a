//! What is written reads back as it was.

use petriplot_engine::Plot;
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::{Length, Manuscript, write};
use petriplot_syntax::source::Sources;
use petriplot_testkit::{for_each_text, random_plot};

pub fn read(xml: &str) -> Manuscript {
    let mut sources = Sources::default();
    let file = sources.add("plot.xml", xml.as_bytes()).unwrap();
    Plot::with_manuscript(sources, file).unwrap_or_else(|error| panic!("{error}\n{xml}")).1
}

/// All that `it` holds, but for where it stood.
pub fn content(it: &impl std::fmt::Debug) -> String {
    let text = format!("{it:?}");
    text.split("Span {").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).collect()
}

const TRIGGERS: &str = r#"<plot name="R&amp;D &quot;1&quot;" version="1" bare="true">
  <clock start="23:59:30.5" step="1m30s"/>
  <will name="say &lt;hi>" label="Two  spaces&#10;and a line"/>
  <action name="first" instant="true" times="1"><say>1 &lt; 2 ]]&gt; "é"</say></action>
  <container name="a" type="actor" label="A">
    <generate weight="(0)"><time reached="25:00" before="uniform(2h, 3h)" redraw="true"/><put/></generate>
    <consume name="eat" weight="1e-30"><take age="2.5"/><put into="b"/></consume>
    <consume><clear/></consume>
  </container>
  <action name="between"><fired action="a#3"/></action>
  <container name="b"><fire action="between"><has/></fire><consume><move to="a"/></consume></container>
</plot>"#;

#[test]
fn a_plot_reads_back_as_it_was() {
    let reads_back = |xml: &str| {
        let plot = read(xml);
        let written = write(&plot);
        assert_eq!(content(&read(&written)), content(&plot), "{written}");
    };
    reads_back(TRIGGERS);
    reads_back(include_str!("../../../plots/starter.plot"));
    for_each_text(500, random_plot, |xml, _| reads_back(xml));
}

#[test]
fn names_from_elsewhere_become_valid_and_stay_distinct() {
    let foreign = ["a b", "a-b", "a  b", "a?b", "a-b-2", "", "!", "..", "1 st", "or", "c#1", " x "];
    let plain_plot = |seed| random_plot(seed * 4);
    for_each_text(100, plain_plot, |xml, seed| {
        let (mut plot, mut seen) = (read(xml), Vec::new());
        plot.each_name(&mut |kind, name| {
            let key = (kind, name.text.clone());
            if !seen.contains(&key) {
                seen.push(key.clone());
            }
            let index = seen.iter().filter(|it| it.0 == kind).position(|it| *it == key).unwrap();
            if index < foreign.len() {
                name.text = foreign[(index + seed as usize) % foreign.len()].into();
            }
        });
        // Which names are the same as which is all that a plot's meaning takes from them.
        let sameness = |plot: &mut Manuscript| {
            let mut names: Vec<(Kind, String)> = Vec::new();
            plot.each_name(&mut |kind, name| names.push((kind, name.text.clone())));
            names.iter().map(|name| names.iter().position(|it| it == name)).collect::<Vec<_>>()
        };
        assert_eq!(sameness(&mut read(&write(&plot))), sameness(&mut plot));
    });
}

#[test]
fn a_length_keeps_its_value_and_its_kind() {
    for amount in [0, 1, 20, 999, 1000, 59_500, 60_000, 5_400_000, 86_400_000, 90_061_001] {
        for length in [Length::Steps, Length::Milliseconds, Length::OnTheClock].map(|it| it(amount))
        {
            assert_eq!(Length::parse(&length.to_string()), Ok(length), "{length}");
        }
    }
}
