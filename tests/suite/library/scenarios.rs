use petriplot::MemoryFiles;
use petriplot::analysis::{
    Cancel, Context, Limit, System, TestOptions, TestVerdict, ToText, test, test_with,
};

const ALL: [&str; 3] = ["wakes.test.xml", "sleeps.test.xml", "missing.test.xml"];

fn files() -> MemoryFiles {
    let plot = r#"<plot version="1"><parameter name="bells" default="1"/>
        <container name="tower"><token count="$bells"/></container>
        <action name="wake"><take from="tower" count="2"/></action>
        <action name="doze" times="1"/></plot>"#;
    let scenario = |action| {
        format!(r#"<scenario version="1" plot="town.xml"><fires action="{action}"/></scenario>"#)
    };
    let [wakes, sleeps] = ["wake", "doze"].map(scenario);
    MemoryFiles::from_iter([("town.xml", plot), (ALL[0], &*wakes), (ALL[1], &*sleeps)])
}

#[test]
fn scenarios_and_their_plots_are_played_from_memory() {
    let (mut options, context) = (TestOptions::default(), Context::new(System::new()));
    let report = test(files(), &ALL, &options, &context);
    let verdicts = Vec::from_iter(report.tests.iter().map(|it| it.verdict));
    let text = report.to_text();
    assert_eq!(verdicts, [TestVerdict::Failed, TestVerdict::Passed, TestVerdict::Error], "{text}");
    assert_eq!(report.tests[0].difference.as_ref().unwrap().why_not[0].line, 3);
    assert!(text.contains("cannot read the file") && text.ends_with("1 passed, 2 failed\n"));

    options.overrides.settings.push(("bells".into(), "2".into()));
    assert!(!test(files(), &ALL[..2], &options, &context).is_flawed());
}

#[test]
fn a_cancelled_test_has_the_scenarios_that_were_played() {
    let cancel = Cancel::new();
    let context = Context::new(System::new()).cancelled_by(&cancel);
    let report =
        test_with(files(), &ALL[1..], &TestOptions::default(), &context, |_| cancel.cancel());
    assert_eq!((report.tests.len(), report.limit), (1, Some(Limit::Interrupt)));
    assert!(!report.is_flawed() && !report.is_complete());
}
