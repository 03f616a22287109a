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

fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{FEFF}{text}");
    let mut savings = vec![
        ("a BOM", marked.clone().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("UTF-16 with no BOM", text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("no last line end", text.trim_end().into()),
        ("blank lines around", format!("\n\n{text}\n \n").into()),
    ];
    let legacy = encoded(text, WINDOWS_1252).or(encoded(text, WINDOWS_1250));
    savings.extend(legacy.map(|bytes| ("an undeclared code page", bytes)));
    if text.starts_with('<') {
        let declared =
            |name: &str| format!("\n<?xml version=\"1.0\" encoding=\"{name}\"?>\n{text}");
        savings.extend(encoded(&declared("windows-1250"), WINDOWS_1250).map(|it| ("1250", it)));
        savings.extend(encoded(&declared("iso-8859-1"), WINDOWS_1252).map(|it| ("Latin-1", it)));
        let refer =
            |c: char| if c.is_ascii() { c.to_string() } else { format!("&#{};", u32::from(c)) };
        savings.extend([
            ("UTF-8 that claims to be Latin-1", declared("ISO-8859-1").into()),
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
        match Story::restore(&plot, bytes) {
            Ok(story) => assert_eq!(story.save().unwrap(), save, "{how}"),
            // A wrong guess cannot get past the checksum.
            Err(error) => assert_eq!(how, "an undeclared code page", "{error}"),
        }
    }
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
fn a_guessed_encoding_is_told_and_damaged_text_is_refused() {
    let guessed = Plot::parse("cafe.xml", encoded(CAFE, WINDOWS_1250).unwrap()).unwrap();
    assert!(guessed.warnings()[0].message().contains("read as windows-1250"));
    let damaged = [CAFE.as_bytes(), b"<!-- \xE8 -->"].concat();
    assert_eq!(
        Plot::parse("cafe.xml", damaged).unwrap_err().diagnostics()[0].position(),
        Some((16, 6))
    );
}
