//! How `check` comes by its walkthroughs, and how it tells them.

use petriplot::analysis::{CheckOptions, Context, Question, System, check_with};
use petriplot::{Loader, MemoryFiles};

use crate::support::Desk;

const FERRY: &str = r#"<will name="row"/><will name="board"/><variable name="strokes" max="8"/>
<container name="tower"><token/></container><container name="quay"/>
<action name="bell"><move from="tower" age="2"/></action>
<action name="ferry-comes" times="1"><time reached="12"/><chance p="0.5"/><put into="quay"/></action>
<action name="board"><will name="board"/><take from="quay"/></action>
<action name="row"><will name="row"/><fired action="board"/><set variable="strokes" to="strokes + 1"/></action>
<ending name="across"><if test="strokes == 8"/></ending>"#;

#[test]
fn a_walkthrough_has_the_moves_and_their_causes_and_folds_the_rest() {
    let desk = Desk::with_plot(FERRY);
    let text = desk.petriplot(&["check", "story.xml", "--only=ending:across"]).out;
    let lines = "  00:12  ferry-comes (by luck)
  00:13  will board → board
  00:14  will row → row
  … that 7 more times, until 00:21
  Meanwhile: bell × 10, which --full shows\n";
    assert!(text.contains(lines), "{text}");
    let full = desk.petriplot(&["check", "story.xml", "--full"]).out;
    assert_eq!((full.matches("bell").count(), full.matches("will row").count()), (10, 8), "{full}");
}

#[test]
fn a_scenario_is_evidence_whatever_it_expects() {
    let (mut files, mut options) = (MemoryFiles::new(), CheckOptions::default());
    files.insert("story.xml", format!("<plot version=\"1\">{FERRY}</plot>"));
    let rows: String = (30..38).map(|at| format!(r#"<want at="{at}" will="row"/>"#)).collect();
    files.insert(
        "a.test.xml",
        format!(
            r#"<scenario version="1"><chance at="20" of="ferry-comes"/><want will="board"/>{rows}
            <never action="row"/><fires action="gone"/></scenario>"#
        ),
    );
    options.scenarios = vec!["missing.test.xml".into(), "a.test.xml".into()];
    let (plot, mut first) = (Loader::new().files(files).load("story.xml").unwrap(), None);
    let report = check_with(&plot, &options, &Context::new(System::new()), |question, finding| {
        first.get_or_insert((question, finding.method, finding.steps));
    });
    assert_eq!(first, Some((Question::Ending("across".into()), Some("scenario"), Some(38))));
    assert_eq!(report.unwrap().endings["across"].steps, Some(22));
}
