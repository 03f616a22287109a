//! Each format, saved in the ways that people save files, reads the same as a clean copy.

use encoding_rs::{Encoding, WINDOWS_1250, WINDOWS_1252};
use petriplot::{Plot, Story};
use unicode_normalization::UnicodeNormalization;

use crate::support::Desk;

const CAFE: &str = r#"<plot name="kavárna" version="1">
  <clock start="15:00" step="1m"/>
  <variable name="zlato" max="9" initial="2"/>
  <will name="sázka">Vsaď si</will>
  <container name="stůl"><token/></container>
  <action name="čekání" times="1">
    <time reached="16:00"/>
    <if test="zlato &lt; 3"/>
    <move from="stůl" age="90m"/>
    <say>Příliš žluťoučký kůň &amp; čaj.</say>
  </action>
  <action name="hra"><will name="sázka"/><chance p="0.3"/><take from="stůl" age="30m"/></action>
  <ending name="konec"><fired action="čekání"/></ending>
  <ending name="výhra"><fired action="hra"/></ending>
</plot>
"#;

fn ours(file: &str) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    text.split_once("?>\n").filter(|_| text.starts_with("<?xml")).map_or(&*text, |it| it.1).into()
}

fn encoded(text: &str, encoding: &'static Encoding) -> Option<Vec<u8>> {
    let (bytes, _, has_lost) = encoding.encode(text);
    (!has_lost).then(|| bytes.into())
}

/// With attributes and elements of another name space, which would change the file if they counted.
fn annotated(text: &str) -> String {
    let notes =
        r#" ed:name="x"/><ed:ending name="z"><b/></ed:ending><place xmlns="urn:ed" id="p"/>"#;
    let root = text.match_indices('<').find(|(at, _)| !text[*at..].starts_with("<!")).unwrap().0;
    let (before, rest) = text.split_at(root);
    before.to_owned() + &rest.replace("/>", notes).replacen(' ', " xmlns:ed=\"urn:ed\" ", 1)
}

fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{FEFF}{text}");
    let mut savings = vec![
        ("a BOM", marked.clone().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("no last line end", text.trim_end().into()),
        ("blank lines around", format!("\n\n{text}\n \n").into()),
    ];
    if text.starts_with('<') {
        let declared =
            |name: &str| format!("\n<?xml version=\"1.0\" encoding=\"{name}\"?>\n{text}");
        savings.extend(encoded(&declared("windows-1250"), WINDOWS_1250).map(|it| ("1250", it)));
        savings.extend(encoded(&declared("iso-8859-1"), WINDOWS_1252).map(|it| ("Latin-1", it)));
        let refer =
            |c: char| if c.is_ascii() { c.to_string() } else { format!("&#{};", u32::from(c)) };
        savings.extend([
            ("a BOM before a claim of Latin-1", format!("\u{FEFF}{}", declared("latin1")).into()),
            ("another tool's notes", annotated(text).into()),
            ("a DOCTYPE", format!("<!DOCTYPE root SYSTEM \"absent.dtd\">\n{text}").into()),
            ("comments", format!("<!-- a -->{}", text.replace("/>\n", "/> <!-- <b> -->\n")).into()),
            ("a name space", text.replacen(' ', " xmlns=\"urn:example\" ", 1).into()),
            (
                "spaces around values",
                text.replace("=\"", " = \" ").replace("\"/>", " \" />").into(),
            ),
            ("character references", text.chars().map(refer).collect::<String>().into()),
        ]);
    }
    savings
}

/// `command` reads `file`, among any others that are on the desk.
fn assert_reads_alike(desk: &Desk, file: &str, text: &str, command: &str) {
    let result = |contents: &[u8]| {
        desk.write(file, contents);
        let output = desk.petriplot(&Vec::from_iter(command.split(' ')));
        assert!(output.status < 2 && !output.out.starts_with('\u{FEFF}'), "{output:?}");
        (output.status, output.out.nfc().collect::<String>())
    };
    let clean = result(text.as_bytes());
    for (how, bytes) in savings(text) {
        println!("{file} with {how}");
        assert_eq!(result(&bytes), clean);
    }
    assert_eq!(result(text.nfd().collect::<String>().as_bytes()), clean, "decomposed");
    desk.write(file, text);
}

#[test]
fn plots_and_scenarios() {
    let desk = Desk::new();
    assert_reads_alike(&desk, "cafe.xml", CAFE, "run cafe.xml --seed=1 --player=idle");
    let french = "<plot version=\"1\" name=\"café\"><ending name=\"fin\"><time reached=\"1\"/>\n\
        <say>Le garçon a déjà fermé, et la fenêtre est éteinte.</say></ending></plot>";
    assert_reads_alike(&desk, "french.xml", french, "run french.xml --seed=1");
    let scenario = "<scenario version=\"1\" plot=\"cafe.xml\" seed=\"1\" label=\"Příliš žluťoučký kůň\">\n\
        <want will=\"sázka\" at=\"15:40\"/>\n<never action=\"čekání\"/>\n<ends ending=\"výhra\"/>\n</scenario>";
    assert_reads_alike(&desk, "a.test.xml", scenario, "test a.test.xml");
}

#[test]
fn imported_nets_games_and_maps_and_a_log() {
    let desk = Desk::new();
    let net = "<pnml id=\"x\"><net id=\"síť\"><page id=\"g\">\n<place id=\"příliš_žluťoučký_kůň\">\
        <initialMarking><text>2</text></initialMarking></place>\n<transition id=\"čekání\"/>\n\
        <arc id=\"a\" source=\"příliš_žluťoučký_kůň\" target=\"čekání\"/>\n</page></net></pnml>";
    assert_reads_alike(&desk, "net.pnml", net, "import net.pnml");
    assert_reads_alike(&desk, "cloak.pnfg", &ours("plots/cloak.pnfg"), "import cloak.pnfg");
    let map = ours("plots/maps/lost-key.jucm").replace("the crypt", "the café déjà fermé");
    assert_reads_alike(&desk, "map.jucm", &map, "legal map.jucm --json");
    let events = ["Enter the café déjà fermé", "Slip past the warden"];
    let logs = [
        events.join("\n"),
        format!("who,event\n1,{}\n", events.join("\n1,")),
        events.map(|event| format!("{{\"event\": \"{event}\"}}\n")).concat(),
    ];
    logs.iter().for_each(|log| assert_reads_alike(&desk, "log", log, "audit map.jucm log --json"));
}

#[test]
fn bindings_worlds_policies_and_shards() {
    let desk = Desk::new();
    ["pub.xml", "pub.bindings.xml", "pub.world.xml"]
        .into_iter()
        .for_each(|file| desk.write(file, ours(&format!("plots/{file}"))));
    for file in ["pub.bindings.xml", "pub.world.xml"] {
        assert_reads_alike(&desk, file, &desk.read(file), "convert pub.xml -o final.xml");
    }
    desk.write("drama.xml", r#"<plot version="1" turns="true"><point name="a"/><ending name="z"><fired action="a"/></ending></plot>"#);
    desk.petriplot(&["direct", "drama.xml", "--rehearsals=9", "--save-policy=policy"]);
    let direct = "direct drama.xml --policy=policy --seed=1 --unmanaged-runs=9";
    assert_reads_alike(&desk, "policy", &desk.read("policy"), direct);
    let shard = desk.petriplot(&["simulate", "pub.xml", "--seed=1", "--runs=50", "--shard=1/1"]);
    assert_reads_alike(&desk, "shard", &shard.out, "merge shard --json");
}

#[test]
fn saves() {
    let plot = Plot::parse("cafe.xml", CAFE).unwrap();
    let save = Story::new(&plot, 1).save().unwrap();
    for (how, bytes) in savings(&save) {
        assert_eq!(Story::restore(&plot, bytes).unwrap().save().unwrap(), save, "{how}");
    }
    let refused = Story::restore(&plot, encoded(&save, WINDOWS_1250).unwrap()).unwrap_err();
    assert!(refused.to_string().contains("not UTF-8"), "{refused}");
}

#[test]
fn values_are_read_as_people_write_them() {
    let (desk, command) = (Desk::new(), ["odds", "cafe.xml", "--json"]);
    let odds = |xml: &str| {
        desk.write("cafe.xml", xml);
        desk.petriplot(&command).json()
    };
    let clean = odds(CAFE);
    let spellings = [
        ("30m", "30 min"),
        ("30m", "30 Minutes"),
        ("90m", "1.5h"),
        ("90m", "1 h 30 min"),
        ("90m", "1h30"),
        ("90m", "90 steps"),
        ("16:00", "16.00"),
        ("16:00", "4.00pm"),
        ("16:00", "4pm"),
        ("16:00", "4:00 PM"),
        ("16:00", "4:00\u{202F}p.m."),
        ("0.3", "30%"),
        ("0.3", "30 %"),
        ("0.3", ".3"),
        ("&lt;", "<"),
        ("Vsaď si", "<![CDATA[Vsaď <si>]]>"),
    ];
    for (plain, spelt) in spellings {
        assert_eq!(odds(&CAFE.replace(plain, spelt)), clean, "{spelt}");
    }
    for (plain, ambiguous) in [("0.3", "0,3"), ("90m", "1,5h"), ("\"9\"", "\"1,000\"")] {
        desk.write("cafe.xml", CAFE.replace(plain, ambiguous));
        let refused = desk.petriplot(&command);
        assert!(refused.status == 2 && refused.err.contains("decimal point"), "{refused:?}");
    }
}

#[test]
fn text_that_is_not_as_marked_or_declared_is_refused_with_the_remedy() {
    let unmarked = CAFE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, place, cause) in [
        (encoded(CAFE, WINDOWS_1250).unwrap(), (1, 16), "not UTF-8"),
        ([CAFE.as_bytes(), b"<!-- \xA35 -->"].concat(), (16, 6), "not UTF-8"),
        (unmarked, (1, 2), "UTF-16 with no byte order mark"),
        (b"<?xml version='1.0' encoding='ansi'?><plot/>".to_vec(), (1, 31), "unknown encoding"),
    ] {
        let error = Plot::parse("cafe.xml", bytes).unwrap_err();
        let told = &error.diagnostics()[0];
        assert_eq!(told.position(), Some(place), "{error}");
        assert!(told.message().contains(cause) && told.hint().unwrap().contains("as UTF-8"));
    }
}

#[test]
fn bindings_in_a_code_page_are_left_as_they_are() {
    let desk = Desk::with_plot(r#"<will name="pay"/><action name="a"><will name="pay"/></action>"#);
    let bindings = b"<bindings version='1' world='w.xml'><!-- \xA35 --></bindings>";
    desk.write("story.bindings.xml", bindings);
    let refused = desk.petriplot(&["convert", "story.xml", "--init"]);
    assert!(refused.status == 2 && refused.err.contains("not UTF-8"), "{refused:?}");
    assert_eq!(std::fs::read(desk.path("story.bindings.xml")).unwrap(), bindings);
}

#[test]
fn a_time_is_the_same_wherever_it_is_written() {
    let desk = Desk::with_plot(
        r#"<will name="buy"/><wait name="noon" lasts="16.45"/>
        <action name="bell" times="1"><time reached="16.30"/></action>
        <action name="buy"><will name="buy"/><time reached="uniform(16.30, 4.30pm)"/></action>
        <action name="lunch" times="1"><time reached="noon"/></action>
        <ending name="night"><time reached="midnight"/></ending><clock start="15.00"/>"#,
    );
    desk.write(
        "a.test.xml",
        r#"<scenario version="1" plot="story.xml"><want will="buy" at="16.40"/>
        <fires action="bell" at="16:30"/><fires action="buy" at="16:40"/>
        <fires action="lunch" at="16:45"/><ends ending="night" at="day 2"/></scenario>"#,
    );
    assert_eq!(desk.petriplot(&["test", "a.test.xml"]).status, 0);
    let run = |will| desk.petriplot(&["run", "story.xml", "--seed=1", "--json", will]).json();
    assert_eq!(run("--will=buy@16.40"), run("--will=buy@16:40"));
    assert_eq!(desk.petriplot(&["legal", "story.xml", "--at=16.30"]).out, "buy\n");
    desk.write("log", "16.30 buy");
    assert_eq!(desk.petriplot(&["audit", "story.xml", "log"]).status, 0);
}

#[test]
fn what_cannot_be_read_is_refused_by_its_cause() {
    for (plain, slip, cause) in [
        ("90m", "uniform(1, 2h)", "`1` needs a unit"),
        ("16:00", "normal(16:00, 10)", "`10` needs a unit"),
        ("90m", "1.30", "hours and minutes, or steps"),
        ("16:00", "16.5", "a time of day, or a duration"),
        ("16:00", "16h30", "a time of day, or a duration"),
        ("čaj", "<i>čaj</i>", "CDATA"),
        ("čaj", "<br/>", "CDATA"),
        ("čaj", "<br>", "CDATA"),
        ("čaj", "<color=red>čaj</color>", "CDATA"),
        ("čaj", "&nbsp;", "&#160;"),
        ("Vsaď si", "&hellip;", "HTML"),
        ("<will name", "<will\u{A0}name", "no-break space"),
        (" max=", "\u{A0}max=", "no-break space"),
        ("<token/>", "<ed:token/>", "declare its prefix"),
    ] {
        let error = Plot::parse("cafe.xml", CAFE.replace(plain, slip)).unwrap_err().to_string();
        assert!(error.contains(cause), "{slip}: {error}");
    }
}

#[test]
fn steps_beside_a_unit_are_written_so_that_they_read_back() {
    let desk = Desk::new();
    desk.write("cafe.xml", CAFE.replace("90m", "triangular(0, 5 steps, 2h)"));
    assert!(desk.petriplot(&["flatten", "cafe.xml"]).out.contains("triangular(0, 5 steps, 2h)"));
}

#[test]
fn what_has_two_readings_is_refused_by_its_cause() {
    let refusal = |inside: &str| {
        let xml = format!(
            r#"<plot version="1" xmlns:h="urn:h"><action name="a">{inside}</action></plot>"#
        );
        petriplot::Plot::parse("story.xml", xml)
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default()
    };
    for say in ["Do <h:i>not</h:i> go.", "<h:b><h:i>Never</h:i></h:b> go."] {
        assert!(refusal(&format!("<say>{say}</say>")).contains("may or may not belong"), "{say}");
    }
    assert_eq!(refusal("<h:note>Cut <h:i>this</h:i>?</h:note><say>Go.<h:mark/></say>"), "");
    assert!(refusal(r#"<time reached="0930"/>"#).contains("write it like 09:30"));
}
