use petriplot::analysis::{
    AuditOptions, Cancel, Context, Error, LegalOptions, System, audit, audit_with, legal,
};
use petriplot::{MemoryFiles, Plot};

/// The ferry docks between 08:05 and 08:15.
fn ferry() -> Plot {
    Plot::load("plots/first.xml").unwrap()
}

fn log() -> (MemoryFiles, AuditOptions) {
    let log = "who,time,event\nann,08:16,board\nbob,08:01,board\n";
    let mut options = AuditOptions::default();
    options.by = Some("who".into());
    (MemoryFiles::from_iter([("log.csv", log)]), options)
}

fn context() -> Context {
    Context::new(System::new())
}

#[test]
fn each_play_of_a_log_is_told_as_it_is_judged() {
    let ((files, options), mut told) = (log(), Vec::new());
    let report = audit_with(&ferry(), &files, "log.csv", &options, &context(), |play| {
        told.push((play.play.clone().unwrap(), play.in_sequence));
    });
    assert_eq!(told, [("ann".into(), Some(true)), ("bob".into(), Some(false))]);
    let report = report.unwrap();
    let breach = report.plays[1].breach.as_ref().unwrap();
    assert_eq!((&*breach.illegal, breach.line), ("board", 3));
    assert!(report.is_flawed() && report.is_complete());
    let missing = audit(&ferry(), &files, "other.csv", &options, &context());
    assert!(matches!(missing, Err(Error::File(_))));
}

#[test]
fn a_cancelled_audit_blames_no_play_that_it_has_not_searched() {
    let ((files, options), cancel) = (log(), Cancel::new());
    let context = context().cancelled_by(&cancel);
    let report = audit_with(&ferry(), &files, "log.csv", &options, &context, |_| cancel.cancel());
    let report = report.unwrap();
    assert!(report.plays.iter().map(|it| it.in_sequence).eq([Some(true), None]));
    assert!(!report.is_flawed() && !report.is_complete());
}

#[test]
fn legal_lists_what_may_come_or_names_what_may_not() {
    let mut options = LegalOptions::default();
    options.at = Some("08:10".into());
    let report = legal(&ferry(), &options, &context()).unwrap();
    assert!(report.legal == ["board"] && report.depends_on_luck() && !report.is_flawed());

    options.after.push("08:01 board".into());
    let report = legal(&ferry(), &options, &context()).unwrap();
    assert_eq!((report.illegal.as_deref(), report.index), (Some("board"), Some(0)));

    let cancel = Cancel::new();
    cancel.cancel();
    let cancelled = legal(&ferry(), &options, &context().cancelled_by(&cancel));
    assert!(matches!(cancelled, Err(Error::Limit(_))));
}
