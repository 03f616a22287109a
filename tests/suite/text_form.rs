//! Plots and scenarios as text, and `fmt`.

use petriplot::{Plot, Story};
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::plot::grammar::PLOT;

use crate::support::{Desk, files_in, petriplot};

const MARKET: &str = include_str!("../formats/2/text/market.plot");

fn as_text(xml: &str) -> String {
    form::convert("story", xml, Form::Text).unwrap()
}

fn as_xml(text: &str) -> String {
    form::convert("story", text, Form::Xml).unwrap()
}

#[test]
fn the_first_files_in_text_still_mean_the_same() {
    assert_eq!(as_text(&as_xml(MARKET)), as_text(include_str!("../formats/2/text/market.xml")));
    let run = petriplot(&["test", "tests/formats/2/text/market.plot"]);
    assert_eq!((run.status, run.err.as_str()), (0, ""), "{run:?}");
}

#[test]
fn a_file_reads_alike_however_it_was_typed() {
    let curly = |text: &str| {
        let mut is_open = false;
        let curl = |c| match c {
            '"' | '\'' => {
                is_open = !is_open;
                ['”', '“', '’', '‘'][usize::from(is_open) + 2 * usize::from(c == '\'')]
            }
            _ => c,
        };
        text.chars().map(curl).collect::<String>()
    };
    let plain = MARKET.replace(r#""""#, "");
    for typed in [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace("\n      ", "\n\t\t\t").replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"),
        plain.replace("\n  ", "\n\u{a0}\u{a0}").replace("you at ", "you\u{a0}at "),
        plain.replace("->", "→").replace(" -= ", " –= ").replace(">= ", "≥ "),
        plain.replace("->", "—>").replace("0..99", "0…99").replace("buy-apple", "buy–apple"),
        plain.replace("\nchoice", "\nChoice").replace("  after", "  After"),
        plain.replace(" -= ", "-=").replace("99 = 12", "99=12").replace("inn: 10m", "inn:10m"),
        curly(&plain),
    ] {
        let said = |text: &str| {
            let mut xml = as_xml(text).split_once("<plot").unwrap().1.replace(['‘', '’'], "'");
            xml.retain(|c| c != ' ');
            xml
        };
        assert_eq!(said(&typed), said(&plain));
        Plot::parse("market.plot", &typed).unwrap();
    }
}

#[test]
fn our_plots_tell_the_same_stories_in_text() {
    let desk = Desk::new();
    let others = [
        "plots/pub.xml",
        "plots/pub.final.xml",
        "plots/valley/valley.xml",
        "tests/stories/harvest.xml",
    ];
    for plot in others {
        let text = desk.path("story.plot").display().to_string();
        assert_eq!(petriplot(&["fmt", plot, "-o", &text, "--force"]).status, 0);
        let run =
            |file| petriplot(&["run", file, "--seed", "3", "--player", "random", "--json"]).json();
        assert_eq!(run(&text), run(plot));
    }
    for case in files_in("tests/cases", "xml") {
        let xml = std::fs::read_to_string(&case).unwrap();
        assert_eq!(as_text(&as_xml(&as_text(&xml))), as_text(&xml), "{case}");
    }
}

#[test]
fn a_save_carries_over_to_the_other_form() {
    let xml = r#"<plot name="well" version="1"><container name="well">
        <generate times="1"><not><fired action="drink"/></not><time before="5m" reached="1m"/><put/></generate>
        <consume times="1"><any><has count="1"/><chance p="0.5"/></any><take age="2m"/></consume></container>
        <will name="drink"/><action name="drink"><will name="drink"/><take from="well"/></action></plot>"#;
    let plots = [xml, &as_text(xml)].map(|it| Plot::parse("well", it).unwrap());
    let saves = plots.each_ref().map(|plot| {
        let mut story = Story::new(plot, 1);
        story.advance(std::time::Duration::from_secs(600)).unwrap();
        story.save().unwrap()
    });
    assert_eq!(saves[0], saves[1]);
    assert!(saves[0].contains("shape"));
    assert_eq!(Story::restore(&plots[1], &saves[0]).unwrap().save().unwrap(), saves[0]);
}

#[test]
fn comments_keep_their_places_both_ways() {
    let text = "// Above -- all.\n//   Indented.\nplot p  // Beside the plot.\n\n\
        variable x 0..1  // Beside.\n\n// Before.\naction a\n  // First.\n  x < 1  // A test.\n  \
        when x == 0\n    x += 1\n  // Before else.\n  else\n    > No.  // Said.\n  // Last.\n\n// The end.\n";
    let xml = as_xml(text);
    assert!(
        xml.contains(r#"<if test="x lt 1"/> <!-- A test. -->"#) && !xml.contains("e -- a"),
        "{xml}"
    );
    assert_eq!(as_text(&xml), text);

    let xml = "<?xml-model href=\"plot.xsd\"?>\n<plot version=\"2\" xmlns:e=\"urn:e\"><e:box x=\"1\"/>\
        <action name=\"a\"><say>One <!-- inside --> line.</say></action></plot><!-- After. -->";
    let text = as_text(xml);
    for kept in ["xml-model", "urn:e", "<e:box x=\"1\"/>", "inside", "After."] {
        assert!(text.contains(kept) && as_xml(&text).contains(kept), "{kept}: {text}");
    }
}

#[test]
fn odd_texts_survive() {
    let says = [
        "Note: this",
        "see // there",
        "ends #tag",
        "(at last) he",
        "&quot;Run&quot;: he",
        "{a} *b* \\",
        "",
        "&gt; x = 1",
    ];
    let says = says
        .map(|it| format!("<say>{it}</say><say speaker=\"Old Tam\" tags=\"1 b\">{it}</say>"))
        .concat();
    let xml = format!(
        r#"<plot name="a, b"><will name="go &quot;on&quot;" label="“one”&#10;two">Go</will>
        <action name="a" label=""><will name="go &quot;on&quot;"/>{says}</action></plot>"#
    );
    // A file is written only if it reads back the same.
    let text = as_text(&xml);
    assert!(
        text.starts_with("plot \"a, b\", version 1\n") && text.contains("> Note\\: this"),
        "{text}"
    );
    Plot::parse("story", text).unwrap();
}

#[test]
fn a_list_of_names_does_not_swallow_the_next_test() {
    let firsts = [
        "at inn",
        "you at inn or mill",
        "with ilse",
        "on saturday, sunday",
        "days 1, 3",
        "ilse is walking to inn",
        "from 2 days",
        "bag has key",
        "x > 1",
        "after a",
    ];
    for first in firsts {
        for second in ["after b", "bag has key", "will go", "door is shut", "not at inn"] {
            let apart = as_xml(&format!("plot\nending e\n  {first}\n  {second}\n"));
            assert_eq!(as_xml(&format!("plot\nending e: {first}, {second}\n")), apart);
            assert_eq!(as_xml(&format!("plot\nending e\n  {first} and {second}\n")), apart);
        }
    }
}

#[test]
fn the_examples_in_hints_can_be_read() {
    let examples = form::examples(PLOT.child("choice").unwrap());
    for wanted in
        ["door is open", "daily from 08:00 to 18:00", "80% won", "> ilse: Come in.", "first"]
    {
        assert!(examples.iter().any(|it| it.1 == wanted), "{wanted}");
    }
}

#[test]
fn no_message_speaks_xml_to_an_author_of_text() {
    let mut told = 0;
    for file in files_in("tests/slips", "xml") {
        let Ok(text) = form::convert("", &std::fs::read_to_string(&file).unwrap(), Form::Text)
        else {
            continue;
        };
        let said = Plot::parse("story.plot", text)
            .map_or_else(|it| it.diagnostics().to_vec(), |it| it.warnings().to_vec());
        for diagnostic in said {
            let words =
                format!("{} {}", diagnostic.message(), diagnostic.hint().unwrap_or_default());
            let has_tag = words.split('<').skip(1).any(|it| it.starts_with(char::is_alphabetic));
            assert!(!has_tag && !words.contains("=\""), "{file}: {words}");
            told += 1;
        }
    }
    assert!(told > 100, "{told}");
}

#[test]
fn broken_xml_has_all_its_errors_told() {
    let xml = "<plot version=\"2\">\n<action name=a/>\n<ending name=\"e\"><say>A & B &nbsp;</sya></ending>\n<never name=\"n\"><not></never></plot>";
    let error = Plot::parse("story.xml", xml).unwrap_err();
    let lines: Vec<usize> = error.diagnostics().iter().map(|it| it.position().unwrap().0).collect();
    assert_eq!(lines, [2, 3, 3, 4], "{error}");
}

#[test]
fn fmt_lays_out_in_place_and_keeps_line_ends() {
    let desk = Desk::new();
    desk.write(
        "a.plot",
        "plot a\r\n\r\n\r\nvariable x 0..1=0\r\naction b ,once\r\n\tx+=1 //why\r\n",
    );
    desk.write("b.xml", "<plot>\n<container name=\"c\"><token/></container>\n     </plot>");
    desk.write("broken.plot", "plot a\n  chioce\n");
    assert_eq!(desk.petriplot(&["fmt", "a.plot", "broken.plot"]).status, 2);
    let check = desk.petriplot(&["fmt", "--check", "a.plot", "b.xml"]);
    assert_eq!(
        (check.status, check.out.as_str()),
        (1, "would lay out a.plot\nwould lay out b.xml\n")
    );
    assert_eq!(desk.petriplot(&["fmt", "a.plot", "b.xml"]).status, 0);
    assert_eq!(
        desk.read("a.plot"),
        "plot a\r\n\r\nvariable x 0..1 = 0\r\naction b, once\r\n  x += 1  //why\r\n"
    );
    assert_eq!(
        desk.read("b.xml"),
        "<plot>\n  <container name=\"c\"><token/></container>\n</plot>\n"
    );
    assert_eq!(desk.petriplot(&["fmt", "--check", "a.plot", "b.xml"]).status, 0);

    // It replaces nothing unasked, and a plot with no name keeps the one that its saves know.
    assert_eq!(desk.petriplot(&["fmt", "b.xml", "-o", "a.plot"]).status, 2);
    assert_eq!(desk.petriplot(&["fmt", "b.xml", "-o", "c.plot"]).status, 0);
    assert!(desk.read("c.plot").starts_with("plot b, version 1\n"));
}

#[test]
fn commands_write_the_form_that_a_name_asks_for() {
    let desk = Desk::new();
    let run = |line: &str| {
        let run = desk.petriplot(&line.split(' ').collect::<Vec<_>>());
        assert_eq!((run.status, run.err.as_str()), (0, ""), "{line}");
    };
    run("new one.plot");
    run("new two.xml");
    assert_eq!(
        desk.read("two.xml"),
        as_xml(&desk.read("one.plot").replace("plot one", "plot two"))
    );
    desk.write("part.plot", "plot\nparameter n\nending over\n  from $n\n");
    desk.write("part.xml", r#"<plot version="1"><episode name="b" file="part.plot"><with parameter="n" value="5m"/></episode>
        <ending name="over"><ended episode="b"/></ending></plot>"#);
    desk.write("whole.plot", "plot\nepisode a from part.xml\nending over\n  ended a with over\n");
    // The second time, each knows its own result by the seal.
    for _ in 0..2 {
        run("flatten whole.plot -o flat.plot");
        run("run one.plot --seed 1 --player random --trace one.trace.plot");
    }
    run("check flat.plot");
    run("test one.trace.plot");
    assert!(
        desk.read("flat.plot").starts_with("plot whole\n")
            && desk.read("one.trace.plot").starts_with("trace of")
    );
}
