//! `convert` and `convert --init`, on files that are held in memory.

use std::path::Path;

use petriplot::analysis::{
    Cancel, Context, ConvertOptions, ConvertReport, Error, InitOptions, System, Topic, Unit,
    convert, init_bindings,
};
use petriplot::{Loader, MemoryFiles, Plot, Story};
use serde_json::json;

const DRAFT: &str = r#"<plot version="1"><will name="knock"/>
  <container name="host" type="actor"/>
  <action name="open" times="1"><will name="knock"/><put into="host"/><say>The door opens.</say></action>
  <ending name="inside"><fired action="open"/></ending></plot>"#;

const WORLD: &str = r#"<world version="1"><event name="knocked"/></world>"#;

const BINDINGS: &str = r#"<bindings version="1" world="../game.xml">
  <will name="knock"><event name="knocked"/></will>
  <test in="gone"/>
</bindings>"#;

fn draft(others: &[(&str, &str)]) -> Plot {
    let files = MemoryFiles::from_iter(others.iter().copied().chain([("story/door.xml", DRAFT)]));
    Loader::new().files(files).load("story/door.xml").unwrap()
}

fn bound() -> Plot {
    draft(&[("story/door.bindings.xml", BINDINGS), ("game.xml", WORLD)])
}

fn init(draft: &Plot) -> ConvertReport {
    init_bindings(draft, &InitOptions::default(), &Context::new(System::new())).unwrap()
}

#[test]
fn the_final_plot_is_handed_back_and_runs() {
    let mut options = ConvertOptions::default();
    options.output = Some("door.final.xml".into());
    let report = convert(&bound(), &options).unwrap();
    assert_eq!(report.warnings.len(), 1);
    assert_eq!(
        serde_json::to_value(&report).unwrap(),
        json!({"written": ["door.final.xml"], "preconditions": 1, "replaced": 1, "effects": 0,
            "undecided": [{"kind": "effects", "of": "open"}],
            "new": [{"kind": "effects", "of": "open"}],
            "stale": [{"kind": "test", "in": "gone", "line": 3}]})
    );
    let mut story = Story::new(&Plot::parse("final", &report.files[0].contents).unwrap(), 7);
    story.post("knocked", &[]).unwrap();
    story.advance(std::time::Duration::from_secs(600)).unwrap();
    assert_eq!(story.ending(), Some("inside"));
}

#[test]
fn the_first_bindings_come_with_a_world_and_then_lack_nothing() {
    assert!(matches!(convert(&draft(&[]), &ConvertOptions::default()), Err(Error::Options(_))));
    let report = init(&draft(&[]));
    let [world, bindings] = &report.files[..] else { panic!("{:?}", report.files) };
    assert_eq!(world.path, Path::new("story/door.world.xml"));
    assert_eq!(bindings.path, Path::new("story/door.bindings.xml"));
    assert_eq!(report.new[0], Topic::Will { name: "knock".into() });

    let files = [world, bindings]
        .map(|it| (it.path.to_str().unwrap(), str::from_utf8(&it.contents).unwrap()));
    let again = init(&draft(&files));
    assert!(again.is_complete() && again.files.is_empty() && again.undecided == report.new);
}

#[test]
fn bindings_that_are_there_are_added_to() {
    let report = init(&bound());
    let [bindings] = &report.files[..] else { panic!("{:?}", report.files) };
    assert_eq!(bindings.extends.as_deref(), Some(BINDINGS.as_bytes()));
    let text = str::from_utf8(&bindings.contents).unwrap();
    assert!(text.contains(r#"<effects of="open">"#) && text.contains(r#"<event name="knocked"/>"#));
}

#[test]
fn cancelled_bindings_are_not_made() {
    let cancel = Cancel::new();
    let context = Context::new(System::new()).cancelled_by(&cancel).on_progress(move |progress| {
        assert_eq!(progress.unit, Unit::Runs);
        cancel.cancel();
    });
    let report = init_bindings(&draft(&[]), &InitOptions::default(), &context).unwrap();
    assert!(!report.is_complete() && report.files.is_empty() && report.new.len() == 2);
}
