//! `--shard` and `merge`.

use super::{TOSS, assert_refused, command};
use crate::support::{Desk, petriplot};

fn shard(desk: &Desk, file: &str, options: &str) {
    let output = command(desk, &format!("simulate {options}"));
    assert_eq!(output.status, 0, "{output:?}");
    desk.write(file, output.out);
}

#[test]
fn shards_merge_into_the_very_bytes_of_one_run() {
    let desk = Desk::with_plot(TOSS);
    // With two runs, a shard is empty and the others see different endings.
    for runs in [2, 301] {
        let study = format!(
            "story.xml --seed 5 --runs {runs} --player idle,sharper --sweep luck=1,2 --given toss"
        );
        for k in 1..=3 {
            shard(&desk, &format!("{k}.json"), &format!("{study} --shard {k}/3 --threads {k}"));
        }
        for showing in ["--json", "--actions --expect won<99%"] {
            let whole = command(&desk, &format!("simulate {study} {showing} --report a.html"));
            let merged = command(
                &desk,
                &format!("merge 3.json 1.json 2.json {showing} --report b.html --plot story.xml"),
            );
            assert_eq!((merged.status, merged.out), (whole.status, whole.out));
            assert!(desk.read("a.html") == desk.read("b.html"));
        }
    }
}

#[test]
fn shards_that_make_no_whole_are_refused() {
    let desk = Desk::with_plot(TOSS);
    shard(&desk, "1.json", "story.xml --seed 5 --runs 20 --shard 1/2");
    desk.write("edited.xml", desk.read("story.xml").replace(r#"weight="3""#, r#"weight="4""#));
    for (options, cause) in [
        ("edited.xml --seed 5 --runs 20 --shard 2/2", "another plot"),
        ("story.xml --seed 6 --runs 20 --shard 2/2", "another --seed"),
        ("story.xml --seed 5 --runs 21 --shard 2/2", "another --runs"),
        ("story.xml --seed 5 --runs 20 --shard 2/2 --set luck=2", "another --set"),
        ("story.xml --seed 5 --runs 20 --shard 2/2 --player idle", "another --player"),
        ("story.xml --seed 5 --runs 20 --shard 2/3", "another number of shards"),
        ("story.xml --seed 5 --runs 20 --shard 1/2", "shard 1/2 is given twice"),
        ("story.xml --seed 5 --runs 20 --json", "this is not a shard"),
    ] {
        shard(&desk, "2.json", options);
        assert_refused(&desk, "merge 1.json 2.json", cause);
    }
    shard(&desk, "2.json", "story.xml --seed 5 --runs 20 --shard 2/2");
    assert_refused(&desk, "merge 1.json 2.json --report a.html --plot edited.xml", "another plot");
    assert_refused(
        &desk,
        "merge 1.json 2.json --report story.xml --force --plot story.xml",
        "input",
    );
    assert_refused(&desk, "merge 1.json 1.json", "given twice");
    assert_refused(&desk, "merge 1.json", "shard 2/2 is missing");
    assert_refused(&desk, "simulate story.xml --shard 1/2", "--seed");
    assert_refused(&desk, "simulate story.xml --seed 1 --shard 0/2", "K from 1 to N");

    let first = desk.read("1.json");
    for (damaged, cause) in [
        (first[..first.len() / 2].to_owned(), "no shard, or a damaged one"),
        (first.replace(r#""version":2"#, r#""version":3"#), "update petriplot"),
        (first.replace(r#""played":10"#, r#""played":11"#), "do not add up"),
        (first.replace(r#""name":"won""#, r#""name":"""#), "does not match its checksum"),
    ] {
        desk.write("1.json", damaged);
        assert_refused(&desk, "merge 1.json", cause);
    }
}

#[test]
fn shards_remember_how_the_plot_was_loaded() {
    for (plot, options) in [
        ("plots/maps/lost-key.jucm", "--markers last"),
        ("plots/pub.final.xml", "--stand-in draft"),
        ("plots/pub.final.xml", "--stand-in author"),
    ] {
        let desk = Desk::new();
        desk.write("plot", std::fs::read(plot).unwrap());
        shard(&desk, "1.json", &format!("plot --seed 5 --runs 9 --shard 1/1 {options}"));
        let merged = command(&desk, "merge 1.json --report a.html --plot plot");
        // What `run` does by default goes without saying.
        let replay = format!("run PLOT {options} --player").replace(" --stand-in author", "");
        assert!(merged.status == 0 && merged.out.contains(&replay), "{merged:?}");
    }
}

#[test]
fn a_shard_of_format_1_still_merges() {
    let report = petriplot(&["merge", "tests/fixtures/ferry-1.shard.json", "--json"]).json();
    assert_eq!(["aboard", "stranded"].map(|it| report["endings"][it]["count"].clone()), [14, 6]);
}
