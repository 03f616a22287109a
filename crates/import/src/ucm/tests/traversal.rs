use std::collections::BTreeSet;

use petriplot_engine::{Loader, Plot, Story};
use petriplot_syntax::source::{MapOptions, Markers};

use super::{expect, expect_with, jucm, legal, load_twice};

fn moving(markers: Markers) -> MapOptions {
    MapOptions { markers, ..MapOptions::default() }
}

fn scenario(name: &str) -> MapOptions {
    MapOptions { scenario: Some(name.into()), ..MapOptions::default() }
}

#[test]
fn the_papers_figure_3() {
    expect(
        "start > Before > and > C1 > C2 > join > After > End > end
         and > merge > or > join
         or > L1 > L2 > merge",
        &[
            "Before | Before: C1 L1 | L1: C1 L2 | L2: C1 L1 | C1: C2 L1 | L1: C2 L2 | C2: L2 \
             | L2: After L1 | After: End | End: .",
            "Before | Before: C1 L1 | C1: C2 L1 | C2: After L1 | L1: L2 | L2: After L1",
        ],
    );
}

#[test]
fn a_call_decides_a_fork_through_stubs_and_and_forks() {
    expect(
        "start > or > stub=inner > A > end
         stub > B > end:2
         or > C > end:3
         map inner
         start > or > end
         or > and > end:2
         and > D > end:3",
        &["A B C D | A: .", "A B C D | B: D | D: .", "A B C D | D: B | B: .", "A B C D | C: ."],
    );
}

#[test]
fn a_fork_with_one_open_branch_commits_at_once() {
    let sketch = "boolean key
         on Find: key = true;
         start > or > [!key] Knock > end
         or > [key] Unlock > end
         start:2 > Find > end:2";
    expect(sketch, &["Find Knock | Find: Knock"]);
    let undecided = format!("{sketch}\n or > Leave > end");
    expect(&undecided, &["Find Knock Leave | Find: Leave Unlock | Unlock: ."]);
}

#[test]
fn a_way_is_chosen_before_its_event_closes_it() {
    expect(
        "boolean shut
         on Pass: shut = true;
         start > or > [!shut] Pass > A > end
         or > Stay > end
         start:2 > or:2 > [shut] Pass:2 > B > end:2
         or:2 > Rest > end:2
         or:2 > Sleep > end:2",
        &["Pass Rest Sleep Stay | Pass: A Pass Rest Sleep | Pass: A B"],
    );
}

#[test]
fn else_is_open_when_no_other_condition_holds() {
    let sketch = "integer n
         on Add: n = n + 1;
         start > merge > or > [n == 1] One > Add > merge
         or > [n >= 2] Many > end
         or > [else] None > Add";
    expect(sketch, &["None | None: Add | Add: One | One: Add | Add: Many | Many: ."]);
}

#[test]
fn a_branch_with_no_event_ends_only_when_no_other_is_open() {
    expect(
        "integer n
         on Again: n = n + 1;
         start > merge > or > end
         or > [n < 2] Again > merge",
        &["Again | Again: Again | Again: ."],
    );
    expect("start > A > or > end \n or > end:2", &["A | A: ."]);
}

#[test]
fn an_and_join_uses_up_every_marker_that_waits_at_it() {
    expect(
        "start > A > merge > join > Z > end
         start:2 > B > merge
         start:3 > C > join",
        &["A B C | A: B C | B: C | C: Z | Z: .", "A B C | A: B C | C: B Z | B: Z | Z:"],
    );
}

#[test]
fn a_fork_may_lead_to_a_join_with_no_event_behind_it() {
    expect(
        "start > and > A > join > end
         and > or > B > merge > join
         or > merge",
        &["A B | A: B | B: .", "A B | B: A | A: ."],
    );
}

#[test]
fn a_join_keeps_what_was_forked_off_on_the_way_to_it() {
    expect(
        "start > or > and > join > Z > end
         or > Quit > end:2
         and > join
         and > Side > end:3",
        &[
            "Quit Side Z | Z: Side | Side: .",
            "Quit Side Z | Side: Z | Z: .",
            "Quit Side Z | Quit: .",
        ],
    );
}

#[test]
fn optional_quests_side_by_side_and_in_a_row_make_few_rules() {
    let (stages, width) = (12, 10);
    let mut sketch = format!("start > and:0\n join:{} > Z > end\n", stages - 1);
    for stage in 0..stages {
        for quest in (0..width).map(|quest| format!("{stage}-{quest}")) {
            sketch +=
                &format!("and:{stage} > or:{quest} > Q{quest} > merge:{quest} > join:{stage}\n");
            sketch += &format!("or:{quest} > merge:{quest}\n");
        }
        sketch.extend((stage > 0).then(|| format!("join:{} > and:{stage}\n", stage - 1)));
    }
    for plot in load_twice(&sketch, MapOptions::default()) {
        assert!(plot.net.rules.len() < 10 * stages * width);
        let mut story = Story::new(&plot, 0);
        assert_eq!(story.legal().count(), stages * width + 1);
        story.try_event("Q9-4").unwrap();
        assert_eq!(story.legal().count(), 3 * width);
        story.try_event("Z").unwrap();
        assert_eq!(legal(&story), ".");
    }
}

const TWO_VISITS: &str = "integer talks
    on Talk: talks = talks + 1;
    start > stub=inn > A > end
    start:2 > stub:2=inn > B > end:2
    start:3 > wait > [talks == 2] Twice > end:3
    map inn
    start > Talk > end";

#[test]
fn of_two_markers_the_first_the_last_or_both_move() {
    expect(TWO_VISITS, &["Talk | Talk: A Talk | Talk: A B Twice"]);
    expect_with(moving(Markers::Last), TWO_VISITS, &["Talk | Talk: B Talk | Talk: A B Twice"]);
    expect_with(moving(Markers::All), TWO_VISITS, &["Talk | Talk: A B | A: B | B:"]);
}

#[test]
fn of_two_markers_either_moves_by_luck() {
    for plot in load_twice(TWO_VISITS, moving(Markers::Random)) {
        let after_one_call = |seed| {
            let mut story = Story::new(&plot, seed);
            story.try_event("Talk").unwrap();
            legal(&story)
        };
        let seen: BTreeSet<String> = (0..32).map(after_one_call).collect();
        assert_eq!(Vec::from_iter(seen), ["A Talk", "B Talk"]);
    }
}

#[test]
fn all_markers_move_once_though_the_event_is_next_again() {
    let sketch = "start > merge > Hit > Hit:2 > Done > end \n start:2 > merge";
    expect_with(moving(Markers::All), sketch, &["Hit | Hit: Hit | Hit: Done | Done: ."]);
}

#[test]
fn two_visits_to_a_plug_in_do_not_meet_at_its_join() {
    expect(
        "start > A > stub=hall > end
         start:2 > B > stub:2=hall > end:2
         map hall
         start > or > L > join > Z > end
         or > R > join",
        &["A B | A: B L R | B: L R | L: L R | R:"],
    );
}

#[test]
fn stubs_nest_to_any_depth() {
    let inner = (0..2000).map(|n| format!("map m{n}-\n start > stub=m{}- > end\n", n + 1));
    let sketch = format!(
        "start > stub=m0- > B > end\n{}map m2000-\nstart > A > end",
        String::from_iter(inner)
    );
    expect(&sketch, &["A | A: B | B: ."]);
}

#[test]
fn a_call_picks_among_the_plug_ins_whose_conditions_hold() {
    expect(
        "boolean rich
         on Rob: rich = true;
         start > merge > stub=inn,street,palace > merge
         map inn [!rich]
         start > Drink > end
         map street
         start > Rob > end
         map palace [rich]
         start > Feast > end",
        &["Drink Rob | Drink: Drink Rob | Rob: Feast Rob"],
    );
}

#[test]
fn a_start_point_waits_for_its_precondition() {
    expect(
        "boolean a b
         on A: a = true;
         on B: b = true;
         start > A > B > end
         [a && b] start:2 > C > end:2",
        &["A | A: B | B: C | C: ."],
    );
}

#[test]
fn a_waiting_place_passes_unless_it_has_a_condition_or_a_connect() {
    expect("start > wait > A > end", &["A | A: ."]);
    let sketch = "start > Sit > wait > Eat > end \n start:2 > Cook > end:2 > connect > wait";
    expect(sketch, &["Cook Sit | Sit: Cook | Cook: Eat | Eat: .", "Cook Sit | Cook: Sit | Sit:"]);
    let persistent = sketch.replacen("wait", r#"wait{waitType="Persistent"}"#, 1);
    expect(&persistent, &["Cook Sit | Cook: Sit | Sit: Eat | Eat: ."]);
}

#[test]
fn a_signal_reaches_a_marker_that_may_yet_be_waiting() {
    expect(
        "start > or > wait > Eat > end
         or > Leave > end
         start:2 > Cook > point > Wash > end:2
         point > connect > wait",
        &["Cook Leave | Cook: Eat Leave Wash | Eat: Wash | Wash: ."],
    );
}

#[test]
fn a_connect_starts_a_path() {
    expect("start > A > end > connect > start:2 > B > end:2", &["A | A: B | B: ."]);
}

#[test]
fn a_timer_times_out_only_when_nothing_else_is_legal() {
    expect(
        "start > Ring > timer > Talk > end
         timer > HangUp > end
         start:2 > or > Answer > end:2 > connect > timer
         or > Sleep > end:3",
        &[
            "Answer Ring Sleep | Ring: Answer Sleep | Answer: Talk | Talk: .",
            "Answer Ring Sleep | Ring: Answer Sleep | Sleep: HangUp | HangUp: .",
        ],
    );
    expect("start > A > merge > timer > B > end \n timer > merge", &["A | A:"]);
}

#[test]
fn a_scenario_may_start_a_path_inside_a_plug_in() {
    let sketch = "scenario silent: main.start
         scenario answered: silent, lock.start:2
         start > Dial > stub=lock > Done > end
         map lock
         start > timer > Check > merge > end
         timer > Deny > merge
         start:2 > end:2 > connect > timer";
    expect_with(scenario("answered"), sketch, &["Dial | Dial: Check | Check: Done | Done: ."]);
    expect_with(scenario("silent"), sketch, &["Dial | Dial: Deny | Deny: Done | Done: ."]);
    expect(
        "scenario both: main.start, hall.start:2
         start > A > stub=hall > Z > end
         map hall
         start > join > end
         start:2 > B > join",
        &["A B | B: A | A: Z | Z: ."],
    );
}

#[test]
fn the_last_initialisation_wins_and_the_papers_scenario_is_the_default() {
    let sketch = "enumeration mood CALM,ANGRY,SAD
         scenario base: mood=angry, main.start
         scenario Default Scenario: base, mood=Sad
         start > or > [mood == ANGRY] Shout > end
         or > [mood == SAD] Weep > end";
    expect(sketch, &["Weep"]);
    expect_with(scenario("base"), sketch, &["Shout"]);
    expect_with(scenario("s-base"), sketch, &["Shout"]);
}

#[test]
fn an_expression_repeats_and_then_the_script_runs() {
    let map = jucm("integer n\n on Dig: n = n + 2;\n start > Dig{repetitionCount=\"3\"} > end");
    let scripts =
        "<eventscripts><eventscript event='Dig'>$global.n *= 10\n$global.N -= 1</eventscript>
        <eventscript event='Of another map'>$global.other = true</eventscript></eventscripts>";
    let plot = Loader::new().scripts_from("scripts.xml", scripts).parse("map.jucm", map).unwrap();
    let mut story = Story::new(&plot, 0);
    story.try_event("Dig").unwrap();
    assert_eq!((story.variable("n").unwrap(), plot.warnings().len()), (59, 0));
}

#[test]
fn only_a_counter_that_no_test_can_follow_further_is_capped() {
    let range = |step: &str, test: &str| {
        let sketch = format!(
            "integer n goal other
             scenario one: goal=7
             on Step: {step}
             on Z: other = 1;
             start > merge > or > Step > merge
             or > [{test}] Z > end"
        );
        let plot = Plot::parse("map.jucm", jucm(&sketch)).unwrap();
        let n = &plot.net.variables[petriplot_engine::net::Id::new(0)];
        (n.min.max(-99), n.max.min(99))
    };
    assert_eq!(range("n = n + 2;", "n == 5 || 3 >= n"), (-99, 6));
    assert_eq!(range("n = n - 1;", "n < -goal"), (-8, 99));
    assert_eq!(range("if (n == 20) n = 0; else n = 1 + n;", "n == 5"), (-99, 21));
    assert_eq!(range("n = n + 2; n = n - 1;", "n == 5"), (-99, 99));
    assert_eq!(range("n = n + 1;", "n == other"), (-99, 99));
    assert_eq!(range("n = n + 1;", "n - 50 == 5"), (-99, 99));
    assert_eq!(range("n = n + 1; other = n;", "n == 5"), (-99, 99));
}

#[test]
fn event_names_keep_their_spaces_and_punctuation() {
    let name = "Find \"Blind's\" key, <é> & go…";
    for plot in load_twice(&format!("start > {name} > end"), MapOptions::default()) {
        assert_eq!(legal(&Story::new(&plot, 0)), name);
    }
}
