//! `petriplot draw`.

use crate::support::{Desk, petriplot};

const PUB: &str = "plots/pub.xml";
const VALLEY: &str = "plots/valley/valley.xml";

const FUSE: &str = r#"<will name="light"/><colour name="fuse" states="dry lit"/>
    <container name="cellar" type="actor"><token state="dry"/></container>
    <container name="rain"/><container name="crater"/>
    <action name="strike"><will name="light"/><lacks in="rain"/><move from="cellar" state="dry" becomes="lit"/></action>
    <action name="bang"><take from="cellar" state="lit" age="5m"/><put into="crater" count="2"/></action>
    <action name="drown"><take from="rain"/></action>
    <ending name="boom"><has in="crater"/></ending>"#;

/// Each arc of a DOT file as `from -> to: label`, by the first line of each node's label.
fn arcs(dot: &str) -> Vec<String> {
    let lines = |statement: &str| -> Vec<String> {
        let label = statement.split_once("label=<").map_or("", |it| it.1);
        let label = label.rsplit_once('>').map_or("", |it| it.0);
        let bare = |line: &str| {
            line.split('<').map(|it| it.split_once('>').map_or(it, |it| it.1)).collect()
        };
        label.split("<br/>").map(bare).collect()
    };
    let name = |node: &str| {
        let statement = dot.lines().find(|it| it.starts_with(&format!("  {node} [")));
        lines(statement.unwrap()).remove(0).replace('*', "")
    };
    let arc = |statement: &str| match statement.split_whitespace().collect::<Vec<_>>()[..] {
        [from, "->", to, ..] => {
            Some(format!("{} -> {}: {}", name(from), name(to), lines(statement).join(", ")))
        }
        _ => None,
    };
    dot.lines().filter_map(arc).collect()
}

fn dot_of(plot: &str, options: &[&str]) -> String {
    let output = petriplot(&[&["draw", plot, "--format", "dot"], options].concat());
    assert_eq!(output.status, 0, "{output:?}");
    output.out
}

fn assert_has(arcs: &[String], wanted: &[&str]) {
    wanted.iter().for_each(|arc| assert!(arcs.iter().any(|it| it == arc), "{arc}: {arcs:#?}"));
}

#[test]
fn arcs_are_marked_with_state_age_count_and_will() {
    let desk = Desk::with_plot(FUSE);
    assert_eq!(desk.petriplot(&["draw", "story.xml", "-o", "story.dot"]).status, 0);
    let dot = desk.read("story.dot");
    let wanted = [
        "rain -> strike: ",
        "cellar -> strike: ‹dry›, will: light",
        "strike -> cellar: ‹lit›",
        "cellar -> bang: ‹lit›, age 5m",
        "bang -> crater: 2×",
        "rain -> drown: ",
        "crater -> boom: ",
    ];
    assert_eq!(arcs(&dot), wanted);
    assert_eq!((dot.matches("● ‹dry›").count(), dot.matches("odot").count()), (1, 1));
}

#[test]
fn shading_and_verdicts_stand_on_the_nodes() {
    let desk = Desk::with_plot(FUSE);
    let dot =
        desk.petriplot(&["draw", "story.xml", "--format=dot", "--shade=random", "--check"]).out;
    let node = |name: &str| dot.lines().find(|it| it.contains(&format!("<b>{name}</b>"))).unwrap();
    assert!(node("bang").contains("100%") && !node("bang").contains("never"), "{dot}");
    assert!(node("drown").contains(">0%") && node("drown").contains("never fires"), "{dot}");
}

#[test]
fn a_plot_that_never_ends_is_shaded_by_fewer_runs() {
    let desk = Desk::with_plot(
        r#"<container name="clock"><token/></container><action name="tick"><move from="clock"/></action>"#,
    );
    let dot = desk.petriplot(&["draw", "story.xml", "--format=dot", "--shade=idle"]).out;
    assert!(dot.contains("the share of 90 runs") && dot.contains("90 were cut off"), "{dot}");
}

#[test]
fn a_neighbourhood_leaves_the_rest_out() {
    let around = arcs(&dot_of(PUB, &["--around", "fire"]));
    assert_has(
        &around,
        &["fire-breaks-out -> fire: ", "fire -> theatre-burns: age uniform(3m, 6m)"],
    );
    assert!(around.iter().all(|arc| !arc.contains("robbers")));
    let around = arcs(&dot_of(PUB, &["--around", "guards-come"]));
    assert_has(
        &around,
        &["call-guards -> called: has-called", "guards-come -> guards-in-pub: «x»"],
    );
}

#[test]
fn episodes_are_folded_until_one_is_asked_for() {
    let overview = dot_of(VALLEY, &[]);
    assert_eq!(overview.matches("peripheries=2").count(), 4);
    assert_has(&arcs(&overview), &["skalka -> king-stirs: ended"]);
    let village = arcs(&dot_of(VALLEY, &["--episode", "brod"]));
    assert_has(&village, &["ferryman -> market-opens: ended", "market-opens -> matinee: started"]);
    let whole = dot_of(VALLEY, &["--unfold"]);
    assert!(!whole.contains("peripheries") && whole.contains("<b>brod.matinee."));
}

#[test]
fn an_adventure_is_drawn_as_its_dependency_graph() {
    let dot = dot_of("plots/cloak.pnfg", &[]);
    assert!(dot.contains("<b>bar.read-message</b>") && !dot.contains("<b>inventory</b>"), "{dot}");
    assert!(arcs(&dot).iter().any(|arc| arc.ends_with("-> win: ")));
}

#[test]
fn what_cannot_be_drawn_is_refused_and_no_file_is_touched() {
    let desk = Desk::with_plot(FUSE);
    desk.write("old.svg", "old");
    for (options, cause) in [
        (&["-o", "old.svg"][..], "exists already"),
        (&["-o", "new.png"], "name it .svg or .dot"),
        (&["-o", "new.svg", "--around", "crator"], "did you mean `crater`"),
        (&["-o", "new.svg", "--episode", "north"], "no episode `north`"),
        (&["-o", "new.dot", "--timeline"], "no DOT form"),
        (&["-o", "new.svg", "--quests", "--player", "idle"], "only one of"),
        (&["-o", "new.svg", "--timeline", "--width", "9"], "from 400 to"),
    ] {
        let output = desk.petriplot(&[&["draw", "story.xml"], options].concat());
        assert!(output.status == 2 && output.err.contains(cause), "{output:?}");
    }
    assert!(desk.read("old.svg") == "old" && !desk.path("new.svg").exists());

    let link = |n| {
        format!(
            r#"<container name="c{n}"><token/></container><action name="a{n}"><take from="c{n}"/></action>"#
        )
    };
    let desk = Desk::with_plot(&(0..2000).map(link).collect::<String>());
    let output = desk.petriplot(&["draw", "story.xml"]);
    assert!(output.status == 3 && output.err.contains("--around"), "{output:?}");
    assert_eq!(desk.petriplot(&["draw", "story.xml", "--format", "dot"]).status, 0);
}

#[test]
fn the_report_of_a_simulation_has_the_pictures() {
    let desk = Desk::with_plot(FUSE);
    assert_eq!(
        desk.petriplot(&["simulate", "story.xml", "--runs=50", "--report=story.html"]).status,
        0
    );
    let page = desk.read("story.html");
    assert!(
        page.contains("will: light") && page.contains(": quest map") && page.contains(": timeline")
    );
}

const TOWN: &str = "plots/saltby.plot";

/// People who are tokens with a field, and a timetable of actions.
const COURIER: &str = r#"<clock start="08:00" step="10m"/>
    <colour name="person"><field name="at" values="home inn mill"/></colour>
    <container name="you" colour="person"><token/></container>
    <container name="ann" colour="person"><token/></container>
    <container name="bag"/><variable name="coins" max="9"/>
    <will name="out"/><will name="back"/><will name="talk"/>
    <action name="go"><will name="out"/><move from="you" where="at == 'home'" with="at = 'inn'"/></action>
    <action name="return"><will name="back"/><move from="you" where="at == 'inn'" with="at = 'home'"/></action>
    <action name="late" times="1"><time reached="day 2 09:00"/><put into="bag" token="bill"/></action>
    <action name="ann-0900" times="1"><time reached="09:00"/><move from="ann" with="at = 'inn'"/></action>
    <action name="ann-1200" times="1"><time reached="12:00"/><move from="ann" with="at = 'home'"/></action>
    <action name="hire" times="1"><will name="talk"/><has in="you" where="at == 'inn'"/>
      <has in="ann" where="at == 'inn'"/><set variable="coins" to="coins + 5"/></action>
    <action name="bribe" times="1"><if test="coins ge 5"/><time reached="13:00"/><move from="ann" with="at = 'mill'"/></action>
    <ending name="milled"><has in="ann" where="at == 'mill'"/></ending>"#;

fn svg_of(desk: &Desk, options: &[&str]) -> String {
    let output = desk.petriplot(&[&["draw", "story.xml"], options].concat());
    assert_eq!(output.status, 0, "{output:?}");
    output.out
}

/// The line of an SVG that has the part of that class and name.
fn part<'a>(svg: &'a str, class: &str, name: &str) -> &'a str {
    let (class, name) = (format!("<g class=\"{class}\""), format!("data-name=\"{name}\""));
    let parts = svg.match_indices(&class).filter_map(|it| svg[it.0..].lines().next());
    let is_it = |it: &&str| it.split('>').next().is_some_and(|tag| tag.contains(&name));
    parts.into_iter().find(is_it).unwrap_or_else(|| panic!("no {class} {name} in {svg}"))
}

#[test]
fn a_quest_map_goes_through_tokens_variables_and_people() {
    let dot = dot_of(TOWN, &["--quests"]);
    let wanted = [
        "Hear what Ilse knows -> Search the reeve&#39;s desk: key",
        "Gut herring for Joss -> Order a new pin, for: shillings ≥ 8",
        "Ask Ilse about the wall -> Hear what Ilse knows: Ilse: the kitchen",
        "Search the reeve&#39;s desk -> Caught in the act: if interrupted",
        "Stand bail for Tam, four -> Hang the gate on the new: Old Tam: the sluice",
        "Show Bray the ledger -> tam-is-arrested: ",
    ];
    assert_has(&arcs(&dot), &wanted);
    assert!(dot.contains("arrowhead=tee arrowtail=tee") && !dot.contains("go-"), "{dot}");
}

#[test]
fn a_quest_map_folds_routines_and_travel_that_are_written_as_actions() {
    let dot = svg_of(&Desk::with_plot(COURIER), &["--quests", "--format=dot"]);
    assert_eq!(arcs(&dot), ["hire -> bribe: coins ≥ 5", "bribe -> milled: ann: mill"]);
    assert!(dot.contains("ann: inn") && !dot.contains("ann-0900") && !dot.contains("return"));
}

#[test]
fn a_neighbourhood_keeps_what_feeds_its_subject() {
    let desk = Desk::with_plot(COURIER);
    let wanted = [
        "go -> you: at = &#39;inn&#39;",
        "ann-0900 -> ann: at = &#39;inn&#39;",
        "hire -> bribe: coins ≥ 5",
    ];
    let dot = svg_of(&desk, &["--around=hire", "--format=dot"]);
    assert_has(&arcs(&dot), &wanted);
    // The subject takes from the very circles that are fed.
    assert!(!dot.contains('*') && !dot.contains("<b>late"), "{dot}");
}

#[test]
fn a_later_day_stands_below_an_earlier_one() {
    let svg = svg_of(&Desk::with_plot(COURIER), &[]);
    let top = |name| -> f64 {
        part(&svg, "node", name)
            .split(" y=\"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap()
            .parse()
            .unwrap()
    };
    assert!(["go", "hire", "bribe", "late", "milled"].map(top).is_sorted_by(|a, b| a < b));
}

#[test]
fn the_timeline_has_routines_and_windows() {
    let svg = svg_of(&Desk::with_plot(COURIER), &["--timeline"]);
    assert!(part(&svg, "lane", "ann").contains("inn, 09:10 to 12:10"));
    assert!(part(&svg, "row", "hire").contains("can happen 09:10 to 12:10"));
    assert!(part(&svg, "title", "bribe").contains("from 13:00; in "));

    let flawed = COURIER.replace("<will name=\"talk\"/><has", "<time reached=\"14:00\"/><has");
    let svg = svg_of(&Desk::with_plot(&flawed), &["--timeline"]);
    assert!(part(&svg, "row", "hire").contains("no time suits"));

    // A routine that comes round again after the last time that the plot names.
    let desk = Desk::with_plot(
        r#"<places names="inn mill" apart="5m"/>
        <person name="ann"><routine stops="08:00 inn, 12:00 mill"/></person>
        <action name="meet"><time reached="day 3 13:00"/><at who="ann" place="inn"/></action>"#,
    );
    assert!(part(&svg_of(&desk, &["--timeline"]), "title", "meet").contains("day 4 08:00"));
}

#[test]
fn the_timeline_of_a_play_says_who_is_where_and_what_happens() {
    let desk = Desk::with_plot(COURIER);
    let wills = ["--will=out@08:30", "--will=talk@10:00", "--trace=play.xml"];
    assert_eq!(desk.petriplot(&[&["run", "story.xml"], &wills[..]].concat()).status, 0);
    let svg = svg_of(&desk, &["--replay=play.xml"]);
    assert!(part(&svg, "lane", "you").contains("home, 08:00 to 08:40"));
    assert!(part(&svg, "event", "hire").contains("hire, 10:00"));
    assert!(svg.contains("It ends with “milled” at 13:10."));
}
