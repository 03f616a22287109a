//! Files belong to the user: what each command may write over, and what it leaves behind.

use crate::support::{Desk, Output};

const PLOT: &str = r#"<plot name="inn" version="1"><action name="a" times="1"><point/><say>One.</say></action>
  <ending name="z"><fired action="a"/></ending></plot>"#;

/// Each command up to the file's name, and such a name.
const WRITERS: [(&str, &str); 12] = [
    ("simulate PLOT --runs 3 --csv", "out.csv"),
    ("simulate PLOT --runs 3 --report", "out.html"),
    ("direct PLOT --manager none --runs 2 --unmanaged-runs 2 --report", "out.html"),
    ("direct PLOT --rehearsals 9 --runs 2 --unmanaged-runs 2 --save-policy", "out.policy"),
    ("run PLOT --trace", "out.xml"),
    ("convert PLOT -o", "out.xml"),
    ("flatten PLOT -o", "out.xml"),
    ("import PLOT -o", "out.xml"),
    ("draw PLOT -o", "out.svg"),
    ("draw PLOT -o", "out.dot"),
    ("export PLOT -o", "out.pnml"),
    ("export PLOT -o", "out.pml"),
];

fn command(desk: &Desk, line: &str) -> Output {
    desk.petriplot(&Vec::from_iter(line.split(' ')))
}

/// With two drafts of one name.
fn desk() -> Desk {
    let desk = Desk::new();
    for plot in ["story.xml", "other.xml"] {
        desk.write(plot, PLOT);
        assert_eq!(command(&desk, &format!("convert {plot} --init")).status, 0);
    }
    desk
}

fn listing(desk: &Desk) -> Vec<String> {
    let entries = std::fs::read_dir(desk.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn only_an_untouched_result_of_the_same_plot_is_replaced_unasked() {
    let traces = ["simulate PLOT --runs 3 --traces", "check PLOT --traces"];
    let traces = traces.map(|line| (line, "traces", "traces/ending-z.trace.xml"));
    for (line, name, file) in WRITERS.map(|(line, it)| (line, it, it)).into_iter().chain(traces) {
        let desk = desk();
        let write =
            |plot, more| command(&desk, &format!("{} {name}{more}", line.replace("PLOT", plot)));
        let refuses = |plot, text: &str, cause| {
            desk.write(file, text);
            let output = write(plot, "");
            assert!(output.status == 2 && output.err.contains(cause), "{line}: {output:?}");
            assert_eq!(desk.read(file), text);
        };
        assert_eq!(write("story.xml", "").status, 0, "{line}");
        let first = desk.read(file);
        refuses("other.xml", &first, "for this plot");
        refuses("story.xml", &first.replacen('\n', " my note\n", 1), "has been changed");
        refuses("story.xml", &format!("{first}<!-- my note -->\n"), "--force");
        refuses("story.xml", "run,seed,player,score,notes\n", "--force");
        assert_eq!(write("story.xml", " --force").status, 0, "{line}");

        // As git checks it out on Windows.
        desk.write(file, first.replace('\n', "\r\n"));
        desk.write("story.xml", PLOT.replace("One", "Two"));
        assert_eq!(
            [write("./story.xml", "").status, write("story.xml", "").status],
            [0, 0],
            "{line}"
        );
    }
}

#[test]
fn a_dash_is_standard_output() {
    let desk = desk();
    let before = listing(&desk);
    let others = [("new", ""), ("convert PLOT --init --bindings", "")];
    for (line, _) in WRITERS.into_iter().chain(others) {
        let output = command(&desk, &format!("{} -", line.replace("PLOT", "story.xml")));
        let starts = ["<", "{", "run,"].iter().any(|it| output.out.starts_with(it));
        assert!(output.status == 0 && starts && !output.out.contains("seal"), "{line}: {output:?}");
    }
    for line in [
        "run story.xml --trace - --json",
        "simulate story.xml --csv - --report -",
        "check story.xml --traces -",
    ] {
        let output = command(&desk, line);
        assert!(output.status == 2 && output.err.contains("standard output"), "{output:?}");
    }
    assert_eq!(listing(&desk), before);
}

#[test]
fn bindings_are_extended_in_the_encoding_that_they_have() {
    let text = |encoding| {
        format!(
            "<?xml version=\"1.0\" encoding=\"{encoding}\"?>\r\n\
             <bindings version=\"1\" world=\"story.world.xml\"><!-- £5 --></bindings>\r\n"
        )
    };
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let latin = |text: &str| text.chars().map(|it| it as u8).collect::<Vec<_>>();
    let desk = desk();
    desk.write("story.xml", PLOT.replace("<action ", "<will name=\"w\"/><action "));
    for (earlier, status) in [
        (latin(&text("windows-1252")), 0),
        (text("windows-1252").into(), 0),
        (format!("\u{FEFF}{}", text("UTF-8")).into(), 0),
        (utf16(&format!("\u{FEFF}{}", text("UTF-16"))), 0),
        (latin(&text("UTF-8")), 2),
    ] {
        desk.write("story.bindings.xml", &earlier);
        assert_eq!(command(&desk, "convert story.xml --init").status, status);
        let now = std::fs::read(desk.path("story.bindings.xml")).unwrap();
        let kept = earlier.iter().zip(&now).take_while(|(a, b)| a == b).count();
        assert!(now.ends_with(&earlier[kept..]) && (now.len() > earlier.len()) == (status == 0));
    }
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::io::Read;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn links_are_followed_modes_are_kept_and_read_only_is_respected() {
        for (line, name) in WRITERS {
            let desk = desk();
            let line = format!("{} {name} --force", line.replace("PLOT", "story.xml"));
            symlink("target", desk.path(name)).unwrap();
            assert_eq!(command(&desk, &line).status, 0, "{line}");
            for (mode, status) in [(0o600, 0), (0o444, 2)] {
                desk.write("target", "mine");
                fs::set_permissions(desk.path("target"), Permissions::from_mode(mode)).unwrap();
                assert_eq!(command(&desk, &line).status, status, "{line}");
                assert_eq!(desk.read("target") == "mine", status == 2);
                assert_eq!(
                    desk.path("target").metadata().unwrap().permissions().mode() & 0o777,
                    mode
                );
                assert!(desk.path(name).is_symlink());
            }
        }
    }

    #[test]
    fn hard_links_stay_one_file() {
        let desk = desk();
        desk.write("a.svg", "old");
        for (from, to) in [("a.svg", "b.svg"), ("story.xml", "c.svg")] {
            fs::hard_link(desk.path(from), desk.path(to)).unwrap();
        }
        assert_eq!(command(&desk, "draw story.xml -o b.svg --force").status, 0);
        assert!(desk.read("a.svg").contains("<svg"));
        assert!(command(&desk, "draw story.xml -o c.svg --force").err.contains("is an input"));
    }

    #[test]
    fn a_signal_leaves_the_earlier_result_and_no_litter() {
        let desk = desk();
        assert_eq!(command(&desk, "simulate story.xml --runs 3 --report out.html").status, 0);
        let before = (listing(&desk), desk.read("out.html"));
        for signal in ["INT", "TERM", "HUP"] {
            let line =
                "simulate story.xml --runs 9000000000000 --csv - --report out.html --traces t";
            let mut child = Command::new(env!("CARGO_BIN_EXE_petriplot"));
            child.current_dir(desk.path("")).args(line.split(' '));
            let mut child = child.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            // The first rows show that it is under way.
            child.stdout.as_mut().unwrap().read_exact(&mut [0; 200]).unwrap();
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", child.id())])
                .status()
                .unwrap();
            assert!(!child.wait_with_output().unwrap().status.success());
            assert_eq!((listing(&desk), desk.read("out.html")), before, "{signal}");
        }
    }
}
