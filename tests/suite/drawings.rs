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
fn the_report_of_a_simulation_has_the_drawing() {
    let desk = Desk::with_plot(FUSE);
    assert_eq!(
        desk.petriplot(&["simulate", "story.xml", "--runs=50", "--report=story.html"]).status,
        0
    );
    let page = desk.read("story.html");
    assert!(page.contains("data:image/svg+xml,") && page.contains("will: light"));
}
