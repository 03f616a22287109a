use petriplot::Plot;
use petriplot::analysis::{
    AnalyzeOptions, Context, Error, HintOptions, System, Verdict, analyze, hint,
};

use super::long_work::{impatient, long_road};

/// The rose is of no use, and to unlock the door twice stalls.
const CELL: &str = "object rose { state {smelt} }
object door { state {unlocked} }
room cell {
  (you,smell,rose) { +?rose.smelt; }
  (you,unlock,door) { +door.unlocked; }
  (you,leave) { if (door.unlocked) { +game.win; } }
}
start { move you from offscreen to cell; }
";

#[test]
fn a_game_has_its_win_its_stalls_and_what_is_useless() {
    let plot = Plot::parse("cell.pnfg", CELL).unwrap();
    let report = analyze(&plot, &AnalyzeOptions::default(), &Context::new(System::new())).unwrap();
    assert!(report.is_flawed() && report.is_complete());
    assert_eq!(report.win.unwrap().commands.unwrap(), ["unlock door", "leave"]);
    assert!(report.useless.unwrap().objects.contains(&"rose".into()));
    let stall = &report.stalls.unwrap()[0];
    assert_eq!((stall.line, stall.verdict), (5, Verdict::Found));
}

#[test]
fn a_hint_goes_on_from_the_commands_given() {
    let (plot, context) = (Plot::parse("cell.pnfg", CELL).unwrap(), Context::new(System::new()));
    let mut options = HintOptions::default();
    options.after.push("unlock door".into());
    assert_eq!(hint(&plot, &options, &context).unwrap().hint.as_deref(), Some("leave"));
    options.after.push("dance".into());
    assert!(matches!(hint(&plot, &options, &context), Err(Error::Options(_))));
}

#[test]
fn a_cancelled_analysis_keeps_what_needs_no_search() {
    let mut options = AnalyzeOptions::default();
    options.ending = Some("far".into());
    let report = analyze(&long_road(), &options, &impatient()).unwrap();
    assert!(!report.is_complete() && !report.is_flawed());
    assert!(report.actions.keys().eq(["walk", "rest"]));
}
