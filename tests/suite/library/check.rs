use std::collections::HashMap;

use petriplot::analysis::{
    Cancel, CheckOptions, Context, Error, Limit, Question, System, ToText, Verdict, check,
    check_with,
};
use petriplot::{Loader, MemoryFiles, Plot};

use super::long_work::{impatient, long_road};
use crate::support::Desk;

/// To drop the key is a dead end, and nothing ever brings the crown.
const VAULT: &str = r#"<plot version="1">
  <will name="open"/><will name="drop"/>
  <container name="key"><token/></container>
  <container name="crowns"><token/></container>
  <action name="open"><will name="open"/><take from="key"/></action>
  <action name="drop"><will name="drop"/><take from="key"/></action>
  <action name="crown"><take from="crowns" count="2"/></action>
  <ending name="rich"><fired action="open"/></ending>
  <ending name="king"><fired action="crown"/></ending>
  <never name="both"><fired action="open"/><fired action="drop"/></never>
</plot>"#;

fn vault() -> Plot {
    Plot::parse("vault.xml", VAULT).unwrap()
}

fn context() -> Context {
    Context::new(System::new())
}

#[test]
fn a_report_has_verdicts_and_their_evidence_by_name() {
    let report = check(&vault(), &CheckOptions::default(), &context()).unwrap();
    assert!(report.endings.keys().eq(["rich", "king"]));
    let way = report.endings["rich"].walkthrough.as_ref().unwrap();
    assert!(way.beats().flat_map(|beat| beat.wills).eq(["open"]));
    let king = &report.endings["king"];
    assert_eq!((king.verdict, &*king.why[0].file), (Verdict::Unattainable, "vault.xml"));
    assert_eq!(report.nevers["both"].verdict, Verdict::Holds);
    assert_eq!(report.dead_end.as_ref().unwrap().fatal_actions, Some(vec!["drop".into()]));
    assert!(report.is_flawed() && report.is_complete());
    assert_eq!(report.flaws(), 2);
}

#[test]
fn a_report_is_what_the_command_prints() {
    let report = check(&vault(), &CheckOptions::default(), &context()).unwrap();
    let desk = Desk::new();
    desk.write("vault.xml", VAULT);
    assert_eq!(report.to_text(), desk.petriplot(&["check", "vault.xml"]).out);
    let printed = desk.petriplot(&["check", "vault.xml", "--json"]).json();
    assert_eq!(serde_json::to_value(&report).unwrap(), printed);
}

#[test]
fn options_narrow_the_question_and_wrong_ones_are_refused() {
    let mut options = CheckOptions::default();
    options.only = Some(Question::Action("crown".into()));
    assert!(!check(&vault(), &options, &context()).unwrap().is_flawed());
    options.strict = true;
    assert!(check(&vault(), &options, &context()).unwrap().is_flawed());

    options.only = Some("ending:rich".parse().unwrap());
    options.without_wills.push("open".into());
    let report = check(&vault(), &options, &context()).unwrap();
    assert_eq!(report.endings["rich"].verdict, Verdict::Unattainable);
    assert!(report.actions.is_empty() && report.dead_end.is_none());

    options.without.push("opne".into());
    let error = check(&vault(), &options, &context()).unwrap_err();
    assert!(matches!(&error, Error::Options(it) if it.contains("`open`")), "{error}");
}

#[test]
fn each_verdict_is_told_once_and_stands() {
    let mut told = HashMap::new();
    let report = check_with(&vault(), &CheckOptions::default(), &context(), |question, finding| {
        assert_eq!(told.insert(question.to_string(), finding.verdict), None);
    });
    let report = report.unwrap();
    let mut all = HashMap::from([("dead-end".into(), report.dead_end.unwrap().verdict)]);
    let kinds = [("ending", report.endings), ("action", report.actions), ("never", report.nevers)];
    for (kind, findings) in kinds {
        all.extend(findings.into_iter().map(|(name, it)| (format!("{kind}:{name}"), it.verdict)));
    }
    assert_eq!(told, all);
}

#[test]
fn a_verdict_is_told_while_others_are_open() {
    let cancel = Cancel::new();
    let context = context().cancelled_by(&cancel);
    let report = check_with(&long_road(), &CheckOptions::default(), &context, |question, found| {
        if question == Question::Ending("near".into()) {
            assert_eq!(found.walkthrough.unwrap().beats().len(), 1);
            cancel.cancel();
        }
    });
    let report = report.unwrap();
    assert_eq!(report.endings["near"].verdict, Verdict::Attainable);
    assert_eq!(report.endings["far"].verdict, Verdict::Unknown);
    assert_eq!(report.limit, Some(Limit::Interrupt));
    assert!(!report.is_flawed() && !report.is_complete());
}

#[test]
fn progress_is_told_and_a_listener_can_cancel() {
    let report = check(&long_road(), &CheckOptions::default(), &impatient()).unwrap();
    assert_eq!(report.limit, Some(Limit::Interrupt));
    assert!(report.states >= 100);
}

#[test]
fn a_final_plot_is_compared_with_a_draft_in_memory() {
    let with_door = |attributes: &str, door: &str| {
        format!(
            r#"<plot version="1"{attributes}><will name="go"/>
            <container name="door">{door}</container>
            <action name="leave"><will name="go"/><take from="door"/></action>
            <ending name="out"><fired action="leave"/></ending></plot>"#
        )
    };
    let files = MemoryFiles::from_iter([
        ("draft.xml", with_door("", "<token/>")),
        (
            "final.xml",
            with_door(r#" stage="final" draft="draft.xml""#, "")
                .replace("</plot>", "<world name=\"w\"/></plot>"),
        ),
    ]);
    let plot = Loader::new().files(files).load("final.xml").unwrap();
    let since = check(&plot, &CheckOptions::default(), &context()).unwrap().since_draft.unwrap();
    assert_eq!(since.draft.as_deref(), Some("draft.xml"));
    let change = &since.changes.unwrap()[0];
    assert_eq!(change.question, Question::Ending("out".into()));
    assert_eq!((change.was, change.now), (Verdict::Attainable, Verdict::Unattainable));
}
