use petriplot::Plot;
use petriplot::analysis::{Context, Limit, OddsOptions, System, ToText, odds};

use super::long_work::{impatient, long_road};
use crate::support::petriplot;

#[test]
fn odds_are_for_the_player_who_is_named() {
    let mut options = OddsOptions::default();
    options.player = "idle".into();
    let plot = Plot::load("plots/first.xml").unwrap();
    let report = odds(&plot, &options, &Context::new(System::new())).unwrap();
    let aboard = &report.endings["aboard"];
    assert!(aboard.probability == 0.0 && (aboard.best - 1.0).abs() < 1e-9, "{aboard:?}");
    assert_eq!(aboard.mean_steps, None);
    assert!(report.is_complete());
    assert_eq!(report.to_text(), petriplot(&["odds", "plots/first.xml", "--player", "idle"]).out);
}

#[test]
fn cancelled_odds_are_not_guessed() {
    let report = odds(&long_road(), &OddsOptions::default(), &impatient()).unwrap();
    assert_eq!(report.limit, Some(Limit::Interrupt));
    assert_eq!(serde_json::to_string(&report).unwrap(), r#"{"endings":{},"limit":"interrupt"}"#);
}
