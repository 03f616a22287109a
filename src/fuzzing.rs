//! Feeds any bytes to each of our parsers, and uses what comes of them. None may panic or hang.
//! `tests/fuzz/run.sh` drives this with libFuzzer, and a test replays what that has found.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use petriplot_analysis::api::{
    Error, MergeOptions, TranslateOptions, VoiceOptions, merge, translate, voice,
};
use petriplot_analysis::audit::{self, Fields};
use petriplot_analysis::convert::{Bindings, Draft, read_world};
use petriplot_engine::story::protocol::respond;
use petriplot_engine::trace::TraceFile;
use petriplot_render::report::simulation as report;
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::plot;
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{FileId, LoadError, Problems, Sources};

use crate::{Director, Loader, MemoryFiles, Plot, Story, Translation};

fn ours(file: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(file)
}

static PUB: LazyLock<Plot> = LazyLock::new(|| Plot::load(ours("plots/pub.xml")).unwrap());
static FINAL: LazyLock<Plot> = LazyLock::new(|| Plot::load(ours("plots/pub.final.xml")).unwrap());
static MILL: LazyLock<Plot> =
    LazyLock::new(|| Plot::load(ours("tests/formats/2/language/mill.plot")).unwrap());
static DRAMA: LazyLock<Plot> = LazyLock::new(|| Plot::load(ours("plots/anchorhead.xml")).unwrap());
static DRAFT: LazyLock<Draft> = LazyLock::new(|| {
    let (plot, manuscript) = Loader::new().load_with_manuscript(&ours("plots/pub.xml")).unwrap();
    Draft::new(plot, manuscript).unwrap()
});

pub fn feed(format: &str, bytes: &[u8]) {
    // Showing an error is part of the work.
    _ = read(format, bytes).map_err(|error| error.to_string());
}

fn read(format: &str, bytes: &[u8]) -> Result<(), LoadError> {
    let mut sources = Sources::default();
    let file = sources.add(if format == "text" { "input.plot" } else { "input" }, bytes)?;
    if ["plot", "text"].contains(&format) {
        _ = rewrite(&sources, file);
    }
    match format {
        "plot" | "text" | "pnml" | "pnfg" | "ucm" => {
            let (plot, manuscript) = Plot::with_manuscript(sources, file)?;
            plot.warnings().iter().for_each(|warning| _ = warning.to_string());
            Plot::parse("written", plot::write(&manuscript)).unwrap();
            play(Story::new(&plot, 0));
        }
        "trace" => {
            let trace = TraceFile::parse("input", &sources.file(file).text)?.trace(&PUB.net)?;
            if trace.last_step() <= 1000 {
                _ = trace.first_difference(&PUB.net);
            }
        }
        "scripts" => {
            let loader = Loader::new().scripts_from("input", bytes);
            play(Story::new(&loader.load(ours("examples/dungeon/dungeon.jucm"))?, 0));
        }
        "bindings" => convert(bytes, include_bytes!("../plots/pub.world.xml"))?,
        "world" => convert(include_bytes!("../plots/pub.bindings.xml"), bytes)?,
        "shard" => {
            let files = MemoryFiles::from_iter([("input", bytes)]);
            match merge(&files, &["input"], &MergeOptions::default()) {
                Ok(whole) => {
                    _ = (
                        report::text(&whole, true, true),
                        report::html(&whole.study, &Default::default()),
                    )
                }
                Err(Error::File(error)) => return Err(error),
                Err(error) => panic!("{error}"),
            }
        }
        "save" => {
            let save = Story::resealed(bytes).map_or(bytes.to_vec(), String::into_bytes);
            Story::salvage(&FINAL, save).into_iter().for_each(|(story, _)| play(story));
        }
        "protocol" => {
            let mut story = Story::new(&FINAL, 0);
            bytes.split(|&it| it == b'\n').for_each(|line| _ = respond(&mut story, line));
        }
        "log" => {
            let fields = Fields { event: "event", time: "time", play: None };
            let entries = audit::read(&sources, file, None, &fields, |name| name == "enter");
            entries.map_err(|problem| sources.refuse(problem))?;
        }
        "po" => {
            let mut options = TranslateOptions::default();
            options.contents = bytes.into();
            // What it writes, it must read again.
            if let Ok(merged) = translate(&MILL, &options) {
                options.contents = merged.contents;
                translate(&MILL, &options).unwrap();
            }
            let mut story = Story::new(&MILL, 0);
            story.set_language(Some(&Translation::parse(&MILL, "input", bytes)?)).unwrap();
            story.set_variable("coins", 5).unwrap();
            while story.next_effect().is_some() {}
        }
        "sheet" => {
            let mut options = VoiceOptions::default();
            options.contents = bytes.into();
            _ = voice(&MILL, &options);
        }
        "policy" => {
            let director = Director::new(&DRAMA).with_policy("input", bytes)?.simulations(1);
            let mut story = Story::new(&DRAMA, 0);
            story.direct(&director).unwrap();
            play(story);
        }
        _ => panic!("no format `{format}`"),
    }
    Ok(())
}

/// Laying a file out changes nothing that it says, and nothing more the second time.
fn rewrite(sources: &Sources, file: FileId) -> Result<(), LoadError> {
    let (laid_out, mut again) = (form::lay_out(sources, file)?, Sources::default());
    let same = again.add(&sources.file(file).name, format!("\u{feff}{laid_out}").as_bytes())?;
    assert_eq!(form::lay_out(&again, same).unwrap(), laid_out);
    let (before, after) = (form::parse_whole(sources, file)?, form::parse_whole(&again, same)?);
    assert_eq!(words_of(&before.root), words_of(&after.root));
    before.write(sources, Form::Xml)?;
    before.write(sources, Form::Text).map(drop)
}

/// All that it says, without spaces.
fn words_of(element: &Element) -> String {
    let attributes = element.attributes.iter().map(|it| format!("{}={},", it.name, it.value));
    let inside: String = attributes.chain(element.children.iter().map(words_of)).collect();
    format!("{}({inside}{})", element.name, element.text).split_whitespace().collect()
}

fn convert(bindings: &[u8], world: &[u8]) -> Result<(), LoadError> {
    let (mut problems, mut sources) = (Problems::default(), PUB.net.sources.clone());
    let (bindings, world) = (sources.add("bindings", bindings)?, sources.add("world", world)?);
    let refuse = |problem| sources.refuse(problem);
    let bindings = Bindings::read(&sources, bindings, &DRAFT, &mut problems).map_err(refuse)?;
    let world = read_world(&sources, world, &mut problems).map_err(refuse)?;
    sources.judge(std::mem::take(&mut problems))?;
    DRAFT.convert(&bindings, world, None, &sources, problems).map(drop)
}

/// A few steps, and a save that must open again.
fn play(mut story: Story) {
    let step = Duration::from_millis(story.plot().net.clock.step.unsigned_abs());
    for round in 0..4 {
        if let Some(will) = story.available_wills().get(round % 2).map(|it| it.to_string()) {
            _ = story.want(&will);
        }
        _ = story.advance(step * 2);
    }
    if let Ok(save) = story.save() {
        Story::restore(story.plot(), save).unwrap();
    }
}

/// libFuzzer's way in. `PETRIPLOT_FUZZ` names the format.
#[cfg(fuzzing)]
#[allow(unsafe_code)]
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn test_one_input(bytes: *const u8, length: usize) -> i32 {
    static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("PETRIPLOT_FUZZ").unwrap());
    // SAFETY: libFuzzer passes so many bytes, and never a null pointer.
    feed(&FORMAT, unsafe { std::slice::from_raw_parts(bytes, length) });
    0
}

#[test]
fn what_fuzzing_has_found_does_no_harm() {
    let files = |folder| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found: Vec<_> = files(ours("tests/fuzz/found")).collect();
    assert!(!found.is_empty());
    for file in found {
        println!("{}", file.display());
        feed(file.extension().unwrap().to_str().unwrap(), &std::fs::read(&file).unwrap());
    }
}
