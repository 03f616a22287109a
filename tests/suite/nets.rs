//! PNML in the spellings of several editors. The figures are worked out by hand.

use serde_json::{Value, json};

use crate::support::{Desk, Output};

fn states(page: &str) -> (Desk, Output) {
    let desk = Desk::new();
    desk.write("net.pnml", format!("<pnml>\n<net id=\"n\">\n{page}</net></pnml>"));
    let output = desk.petriplot(&["states", "net.pnml", "--json"]);
    (desk, output)
}

/// States, edges and the most tokens in a place, which the net has as a plot too.
fn figures(page: &str) -> Value {
    let (desk, output) = states(page);
    assert_eq!(output.status, 0, "{output:?}");
    assert_eq!(desk.petriplot(&["import", "net.pnml", "-o", "plot.xml"]).status, 0);
    let counted = output.json();
    assert_eq!(desk.petriplot(&["states", "plot.xml", "--json"]).json(), counted);
    json!([counted["states"], counted["edges"], counted["max_in_container"]])
}

fn place(id: &str, tokens: u32, more: &str) -> String {
    let marking = format!("<initialMarking><text>{tokens}</text></initialMarking>");
    format!("<place id=\"{id}\">{marking}{more}</place>")
}

fn arc(source: &str, target: &str, inside: &str) -> String {
    format!("<arc id=\"{source}-{target}\" source=\"{source}\" target=\"{target}\">{inside}</arc>")
}

fn weight(tokens: &str) -> String {
    format!("<inscription><text>{tokens}</text></inscription>")
}

/// `t` moves the three tokens of `a` to `b`, one by one.
fn chute(in_b: &str) -> String {
    let nodes = place("a", 3, "") + &place("b", 0, in_b) + "<transition id=\"t\"/>";
    nodes + &arc("a", "t", "") + &arc("t", "b", "")
}

#[test]
fn an_inhibitor_arc_stops_at_its_weight_however_it_is_spelt() {
    for kind in [
        r#"<type value="inhibitor"/>"#,
        r#"<type value="inhibition"/>"#,
        "<type><text>inhibitor</text></type>",
        "<arctype><text>Inhibitor</text></arctype>",
    ] {
        assert_eq!(figures(&(chute("") + &arc("b", "t", &(weight("2") + kind)))), json!([3, 2, 3]));
    }
    let by_attributes = r#"<arc id="i" source="b" target="t" type="inhibitor" weight="2"/>"#;
    assert_eq!(figures(&(chute("") + by_attributes)), json!([3, 2, 3]));
}

#[test]
fn a_read_arc_needs_tokens_and_leaves_them() {
    let read = |tokens| weight(tokens) + r#"<type value="read"/>"#;
    let with_key = |arc: String| figures(&(chute("") + &place("key", 2, "") + &arc));
    assert_eq!(with_key(arc("key", "t", &read("2"))), json!([4, 3, 3]));
    assert_eq!(with_key(arc("t", "key", &read("3"))), json!([1, 0, 3]));
    // The token that is taken is one of those that are read.
    assert_eq!(with_key(arc("a", "t", &read("2"))), json!([3, 2, 3]));
}

#[test]
fn a_reset_arc_empties_a_place_before_tokens_arrive() {
    let reset = "<arctype><text>reset</text></arctype>";
    assert_eq!(figures(&(chute("") + &arc("a", "t", reset))), json!([2, 1, 3]));
    let refill = place("c", 5, "") + &arc("c", "t", reset) + &arc("t", "c", &weight("7"));
    assert_eq!(figures(&(chute("") + &refill)), json!([4, 3, 7]));
}

#[test]
fn a_capacity_holds_after_each_firing() {
    let capacity = |tokens| format!("<capacity><value>{tokens}</value></capacity>");
    assert_eq!(figures(&chute(&capacity(2))), json!([3, 2, 3]));
    assert_eq!(figures(&chute(&capacity(0))), json!([4, 3, 3]));
    let through_full = place("c", 1, &capacity(1)) + &arc("c", "t", "") + &arc("t", "c", "");
    assert_eq!(figures(&(chute("") + &through_full)), json!([4, 3, 3]));
    assert_eq!(figures(&(chute(&capacity(2)) + &arc("t", "b", &weight("2")))), json!([1, 0, 3]));
    let emptied = arc("b", "t", r#"<type value="reset"/>"#);
    assert_eq!(figures(&(chute(&capacity(1)) + &emptied)), json!([4, 3, 3]));
}

#[test]
fn pages_references_and_sub_processes_make_one_net() {
    let references = r#"<referencePlace id="r" ref="s"/><referencePlace id="s" ref="b"/>
        <referenceTransition id="v" ref="u"/><page id="q"><transition id="u"/></page>"#;
    let drain = format!("<page id=\"p\">{references}{}</page>", arc("r", "v", &weight("3")));
    assert_eq!(figures(&(chute("") + &drain)), json!([5, 4, 3]));

    let inner = place("a", 0, "") + &place("b", 0, "") + "<transition id=\"all\"/>";
    let inner = inner + &arc("a", "all", &weight("3")) + &arc("all", "b", &weight("4"));
    let refined = format!("{}<page id=\"t\"><net>{inner}</net></page>", chute(""));
    assert_eq!(figures(&refined), json!([2, 1, 4]));
}

#[test]
fn one_token_class_is_a_plain_net() {
    let net = r#"<place id="7 up"><initialMarking><value>Default,0,Red,4</value></initialMarking>
        </place><place id="e"><initialMarking><value/></initialMarking></place><transition id="t"/>"#;
    let drain = arc("7 up", "t", "<inscription><value>Red,2</value></inscription>");
    assert_eq!(figures(&format!("{net}{drain}")), json!([3, 2, 4]));
}

#[test]
fn a_final_marking_is_an_ending_that_does_not_stop_the_count() {
    let entry = |id, tokens| format!("<place idref=\"{id}\"><text>{tokens}</text></place>");
    let markings = [entry("a", 2) + &entry("b", 1), entry("b", 1), String::new()];
    let markings = markings.map(|entries| format!("<marking>{entries}</marking>")).concat();
    let net = format!("{}<finalmarkings>{markings}</finalmarkings>", chute(""));
    assert_eq!(figures(&net), json!([4, 3, 3]));
    let endings = &states(&net).0.petriplot(&["check", "net.pnml", "--json"]).json()["endings"];
    assert_eq!(endings.as_object().unwrap().len(), 2);
    assert_eq!(endings["final"]["steps"], 1);
    assert_eq!(endings["final-2"]["verdict"], "unattainable");
}

#[test]
fn what_is_left_out_is_warned_of() {
    let with = |inside: &str| format!("<transition id=\"t\">{inside}</transition>");
    let tool = |name, inside| with(&format!("<toolspecific tool='{name}'>{inside}</toolspecific>"));
    for (page, warning) in [
        (with("<delay/>"), "the delay of `t` is left out"),
        (with(&pipe("true", "2", 1)), "the exponential delay of `t` is left out"),
        (with(&pipe("true", "#(p)", 1)), "the rate, which is no plain number, of `t`"),
        (with(&prom("NORMAL", "1", 0)), "the normal delay of `t` is left out"),
        (tool("WoPeD", "<time>5</time>"), "`WoPeD`'s delay of `t` is left out"),
        (tool("Other", "<property key='weight'>5</property>"), "`Other`'s weight of `t`"),
        (tool("Y", "<processingTime xmlns='y'><mean>2</mean></processingTime>"), "`Y`'s delay"),
        ("<legend/>".into(), "<legend> is no part"),
        (place("p", 0, "<cost>2</cost>"), "<cost> is no part"),
        (place("p", 0, &weight("2")), "<inscription> means nothing in a <place>"),
    ] {
        let output = states(&page).1;
        assert!(output.status == 0 && output.err.contains(warning), "{output:?}");
    }
    let note = "<comment id='c'><text><value>a note</value></text></comment>";
    for page in
        [tool("WoPeD", "<time>0</time>"), with(&prom("IMMEDIATE", "2", 1)), with(note) + note]
    {
        assert_eq!(states(&page).1.err, "");
    }
}

fn prom(law: &str, weight: &str, priority: i32) -> String {
    format!(
        r#"<toolspecific tool="StochasticPetriNet"><property key="distributionType">{law}</property>
        <property key="priority">{priority}</property><property key="weight">{weight}</property>
        </toolspecific>"#
    )
}

fn pipe(timed: &str, rate: &str, priority: i32) -> String {
    format!(
        "<timed><value>{timed}</value></timed><rate><value>{rate}</value></rate>
        <priority><value>{priority}</value></priority>"
    )
}

/// The percentage in which `a` gets the one token and not `b`, in the net and in its plot.
fn share_of_first([a, b]: [&str; 2], [arc_a, arc_b]: [&str; 2]) -> f64 {
    let (desk, _) = states(&format!(
        r#"<definition id="fast" expression="4"/>{}{}{}{}{}<transition id="a">{a}</transition>
        <transition id="b">{b}</transition>"#,
        place("p", 1, ""),
        place("won", 0, "<finalMarking><text>1</text></finalMarking>"),
        arc("p", "a", arc_a),
        arc("p", "b", arc_b),
        arc("a", "won", ""),
    ));
    assert_eq!(desk.petriplot(&["import", "net.pnml", "-o", "plot.xml"]).status, 0);
    let [net, plot] = ["net.pnml", "plot.xml"].map(|file| {
        let odds = desk.petriplot(&["odds", file, "--json"]).json();
        (odds["endings"]["final"]["probability"].as_f64().unwrap() * 1e6).round() / 1e4
    });
    assert_eq!(net, plot);
    net
}

#[test]
fn weights_and_priorities_decide_which_transition_fires() {
    let attributes = r#"<toolspecific tool="StochasticPetriNet" priority="1" weight="3.0"/>"#;
    for (a, b, share) in [
        (prom("IMMEDIATE", "9", 1), prom("IMMEDIATE", "1", 1), 90.0),
        (prom("IMMEDIATE", "9", 1), prom("IMMEDIATE", "1", 2), 0.0),
        (prom("IMMEDIATE", "1", 0), prom("NORMAL", "9", 0), 100.0),
        (prom("NORMAL", "1.0E-1", 0), prom("UNIFORM", "0.3", 0), 25.0),
        (prom("IMMEDIATE", "0.0", 1), prom("IMMEDIATE", "1", 1), 0.0),
        (prom("IMMEDIATE", "0.0", 1), prom("IMMEDIATE", "0", 1), 50.0),
        (attributes.into(), prom("IMMEDIATE", "1", 1), 75.0),
        (pipe("false", "75", 1), pipe("false", "25", 1), 75.0),
        (pipe("false", "1", 2), pipe("false", "25", 1), 100.0),
        (pipe("true", "100", 5), pipe("false", "1", 1), 0.0),
        (pipe("true", "fast", 1), pipe("true", "1", 2), 80.0),
        (pipe("true", "1", 1), pipe("true", "0", 1), 100.0),
        ("<priority><text>1</text></priority>".into(), String::new(), 100.0),
        ("<weight><text>4</text></weight>".into(), String::new(), 80.0),
    ] {
        assert_eq!(share_of_first([&a, &b], ["", ""]), share, "{a} against {b}");
    }
    let [a, b] = [0.3, 0.7].map(|p| {
        format!("<toolspecific tool='WoPeD'><probability>{p}</probability></toolspecific>")
    });
    assert_eq!(share_of_first(["", ""], [&a, &b]), 30.0);
}

#[test]
fn a_net_may_stand_in_a_module_with_its_final_markings_beside_it() {
    let check = |place: &str| {
        let desk = Desk::new();
        let marking = format!("<marking><place idref='{place}'><text>3</text></place></marking>");
        let module = format!(
            "<net xmlns='pnml'>{}</net><finalmarkings>{marking}</finalmarkings>",
            chute("")
        );
        desk.write("net.pnml", format!("<pnml><module>{module}</module></pnml>"));
        desk.petriplot(&["check", "net.pnml", "--json"])
    };
    assert_eq!(check("b").json()["endings"]["final"]["steps"], 3);
    let stale = check("elsewhere");
    assert!(stale.err.contains("names no place") && stale.json()["endings"] == json!({}));
}

#[test]
fn what_cannot_be_represented_is_refused_by_name() {
    for (more, cause) in [
        (arc("a", "t", r#"<type value="transport"/>"#), "`transport` arcs cannot be read"),
        (arc("t", "a", r#"<type value="inhibitor"/>"#), "must lead from a place"),
        (arc("a", "t", &weight("#(b)")), "`#(b)` is not a whole number"),
        (arc("a", "t", &weight("1,000")), "`1,000` is not a whole number"),
        (arc("a", "t", &weight("Red,1,Blue,1")), "token classes cannot be read"),
        (arc("a", "t", "<hlinscription/>"), "high-level nets"),
        (arc("a", "t", "<inscripton/>"), "did you mean <inscription>?"),
        (arc("a", "t", "<inscription><txt>2</txt></inscription>"), "<txt> is no number"),
        (arc("a", "b", ""), "must join a place and a transition"),
        (arc("a", "tt", ""), "no place or transition `tt`"),
        (place("a", 0, ""), "`a` is used twice"),
        (place("c", 2, "<capacity><text>1</text></capacity>"), "its capacity is 1"),
        (r#"<referencePlace id="r" ref="r"/>"#.to_owned() + &arc("r", "t", ""), "in a circle"),
        (r#"<place id="c" initialMarking="1" invariant="&lt; 5"/>"#.into(), "timed-arc nets"),
        (r#"<transition id="u" guard="x &gt; 1"/>"#.into(), "has a guard"),
        (r#"<inhibitorArc source="b" target="t"/>"#.into(), "<inhibitorArc> cannot be read"),
        (r#"<page id="p"><net/></page>"#.into(), "nets within nets"),
        (r#"<place id="c" initialmarking="1"/>"#.into(), "did you mean `initialMarking`?"),
        ("<finalmarkings><place idref='a'/></finalmarkings>".into(), "holds <marking>s"),
        ("<finalmarkings><marking><plaec/></marking></finalmarkings>".into(), "holds <place>s"),
        ("</net><place id='c'/><net>".into(), "stands outside the <net>"),
        ("</net><module><net/></module><net>".into(), "several nets"),
        ("<instance ref='m'/>".into(), "instances of modules"),
        ("<group><place id='c'/></group>".into(), "<group> cannot be read"),
        ("<plaec id='c'/>".into(), "did you mean `place`?"),
        ("<transition id='u' weight='#(a)'/>".into(), "the weight `#(a)` cannot be read"),
        ("<transition id='u' weight='-1'/>".into(), "the weight `-1` cannot be read"),
        ("<transition id='u' priority='high'/>".into(), "`high` is no whole number"),
        ("<transition id='u'><type><text>XOR</text></type></transition>".into(), "XOR transitions"),
        (arc("b", "t", "<toolspecific tool='x'><inhibitor/></toolspecific>"), "own kind of arc"),
    ] {
        let output = states(&format!("{}\n{more}", chute(""))).1;
        assert!(output.err.contains(cause) && output.err.contains("net.pnml:4:"), "{output:?}");
        assert_eq!(output.status, 2);
    }
}

#[test]
fn final_markings_that_would_fill_the_memory_meet_a_limit() {
    let places: String = (0..1000).map(|n| format!("<place id='p{n}'/>")).collect();
    let markings = "<marking><place idref='p0'/></marking>".repeat(501);
    let output = states(&format!("{places}<finalmarkings>{markings}</finalmarkings>")).1;
    assert!(output.status == 3 && output.err.contains("more than 500000"), "{}", output.status);
}
