//! What no file and no mishap may do: fill the memory, reach the terminal, or spoil a result.

#![cfg(target_os = "linux")]

use crate::support::Desk;

/// Runs a line of shell in which `petriplot` is the program, under a cap of 1 GiB.
fn shell(desk: &Desk, line: &str) -> (i32, String) {
    let script = format!("ulimit -v 1048576; petriplot() {{ \"$0\" \"$@\"; }}; {line}");
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_petriplot")]).current_dir(desk.path(""));
    let output = command.output().unwrap();
    let told = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(!told.contains("panicked"), "{told}");
    (output.status.code().unwrap(), told)
}

#[test]
fn past_each_limit_comes_a_refusal_that_names_it() {
    let action = |inside: String| format!("<action name=\"a\">{inside}</action>");
    let test = |expression: String| action(format!("<if test=\"{expression}\"/>"));
    let tokens = |token: &str| format!("<container name=\"c\">{token}</container>");
    let heaps = |count: u32, takes: &str| {
        let heaps = ["a", "b"].map(|name| format!("<token token=\"{name}\" count=\"{count}\"/>"));
        tokens(&format!("{}<consume>{takes}</consume>", heaps.concat()))
    };
    let crowd: String = (0..200).map(|n| format!(r#"<token with="n = {n}"/>"#)).collect();
    let four = ["p", "q", "r", "s"].map(|name| format!(r#"<take from="c" as="{name}"/>"#)).concat();
    let foursome = format!(
        r#"<colour name="k"><field name="n" max="199"/></colour>
        <container name="c" colour="k">{crowd}</container>
        <action name="a">{four}<if test="p.n + q.n + r.n + s.n == 790"/></action>"#
    );
    let attributes: String = (0..300).map(|n| format!(" a{n}=\"1\"")).collect();
    let excesses = [
        ("\n".repeat(65 << 20), "larger than 64 MiB"),
        ("<a/>".repeat(2_100_000), "elements and attributes"),
        (format!("<clock{attributes}/>"), "more than 256 attributes"),
        (action("<not>".repeat(100_000)), "nest more than 200"),
        (test("(".repeat(100_000)), "nests more than 64"),
        (test("1 + ".repeat(100_000) + "1"), "1000 operators"),
        (tokens("<token count=\"5000000000\"/>"), "at most 4294967295"),
        (action("<time reached=\"99999999d\"/>".into()), "4294967295"),
        (action("<time reached=\"normal(4000000000, 9000000)\"/>".into()), "steps"),
        (
            tokens("<token count=\"4000000000\"/><consume><take age=\"uniform(1, 9)\"/></consume>"),
            "tokens",
        ),
        (foursome, "262144 ways"),
        (heaps(2_000_000_000, r#"<take count="1000000000"/>"#), "262144 ways"),
        (
            heaps(20_000, &r#"<take count="9000"/><take token="a" count="9"/>"#.repeat(2)),
            "262144 ways",
        ),
    ];
    for (inside, limit) in excesses {
        let (status, told) = shell(&Desk::with_plot(&inside), "petriplot run story.xml");
        assert!(status == 3 && told.contains(limit) && told.len() < 2000, "{status}, {told:.999}");
    }
}

#[test]
fn a_count_that_meets_too_many_ways_says_so() {
    let desk = Desk::with_plot(
        r#"<container name="c"><token token="a" count="2000000"/><token token="b" count="2000000"/>
        <consume><take count="1000000"/></consume></container>"#,
    );
    let (status, told) = shell(&desk, "petriplot states story.xml >&2");
    assert!(status == 3 && told.contains("in too many ways"), "{status}, {told}");
}

#[test]
fn an_endless_file_and_an_endless_line_are_refused() {
    let desk = Desk::with_plot("");
    assert_eq!(shell(&desk, "petriplot check /dev/zero").0, 3);
    let (status, told) = shell(&desk, "head -c 1200M /dev/zero | petriplot serve story.xml >&2");
    assert!(status == 0 && told.contains("a line is at most"), "{told}");
}

#[test]
fn entities_are_neither_fetched_nor_expanded() {
    let desk = Desk::new();
    desk.write("secret.txt", "hidden words");
    for entity in [r#"<!ENTITY e SYSTEM "secret.txt">"#, r#"<!ENTITY d "ha"><!ENTITY e "&d;&d;">"#]
    {
        desk.write(
            "story.xml",
            format!(r#"<!DOCTYPE plot [{entity}]><plot version="1" name="&e;"/>"#),
        );
        let output = desk.petriplot(&["run", "story.xml"]);
        assert!(
            output.status == 2 && output.err.contains("entities cannot be declared"),
            "{output:?}"
        );
    }
}

const TICKING: &str = r#"<action name="tick"><time reached="0"/><say>Tick.</say></action>"#;

#[test]
fn a_full_disk_is_an_error_that_leaves_the_old_file() {
    let desk = Desk::with_plot(TICKING);
    for command in ["run story.xml", "check story.xml", "flatten story.xml", "schema", "man"] {
        let (status, told) = shell(&desk, &format!("petriplot {command} >/dev/full"));
        assert!(status == 2 && told.contains("cannot write"), "{command}: {told}");
    }
    for command in ["flatten", "draw", "export --format promela"] {
        desk.write("out.svg", "a day's work");
        let line =
            format!("ulimit -f 0; trap '' XFSZ; petriplot {command} story.xml -o out.svg --force");
        assert_eq!((shell(&desk, &line).0, &*desk.read("out.svg")), (2, "a day's work"));
        assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 2);
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let line = "(petriplot run story.xml --max-steps 4000000000; echo $? >&2) | head -1 >/dev/null";
    assert_eq!(shell(&Desk::with_plot(TICKING), line), (0, "0\n".into()));
}

#[test]
fn no_command_writes_over_its_input() {
    let desk = Desk::with_plot(
        r#"<action name="a" times="1"><point/></action><ending name="z"><fired action="a"/></ending>"#,
    );
    let before = desk.read("story.xml");
    std::os::unix::fs::symlink("story.xml", desk.path("link.svg")).unwrap();
    let commands =
        ["flatten -o", "import -o", "draw -o", "export -o", "simulate --report", "simulate --csv"];
    for command in commands.into_iter().chain(["direct --report", "direct --save-policy"]) {
        for target in ["./story.xml", "link.svg"] {
            let (status, told) =
                shell(&desk, &format!("petriplot {command} {target} story.xml --force"));
            assert_eq!((status, desk.read("story.xml")), (2, before.clone()), "{command}: {told}");
        }
    }
}

#[test]
fn text_from_a_plot_stays_text_in_every_output() {
    let evil = "&#27;[2J&#155;2J&lt;script>*/ &quot;]; evil";
    let desk = Desk::new();
    desk.write(
        "story.xml",
        format!(
            r#"<plot version="1" name="{evil}"><will name="{evil}">{evil}</will><container name="c" label="{evil}"/>
            <action name="a" times="1" label="{evil}"><point/><will name="{evil}"/><put into="c"/><say>{evil}</say></action>
            <ending name="z" label="{evil}"><has in="c"/><say>{evil}</say></ending></plot>"#
        ),
    );
    let plain = [
        "run",
        "check",
        "odds",
        "analyze",
        "states",
        "legal",
        "simulate --runs=9",
        "direct --manager=none",
    ];
    let with_json = plain.map(|command| format!("{command} --json"));
    let others = [
        "flatten",
        "draw --format=svg",
        "draw --format=dot",
        "export --format=promela",
        "simulate --runs=9 --csv=-",
    ];
    for command in plain.into_iter().chain(with_json.iter().map(String::as_str)).chain(others) {
        // As on a terminal, where nothing is stripped.
        shell(&desk, &format!("CLICOLOR_FORCE=1 petriplot {command} story.xml >out 2>&1"));
        let out = desk.read("out");
        assert!(!out.contains("\x1b[2J") && !out.contains('\u{9b}'), "{command}: {out:?}");
        assert!(!out.contains("error\x1b") && !out.contains("error:"), "{command}: {out}");
        match command {
            "flatten" | "draw --format=svg" => assert!(!out.contains("<script"), "{out}"),
            "draw --format=dot" => assert!(!out.contains(" \"]; evil"), "{out}"),
            "export --format=promela" => assert!(!out.contains(">*/ "), "{out}"),
            _ => {}
        }
    }
    for command in ["simulate --runs=9", "direct --manager=none"] {
        shell(&desk, &format!("petriplot {command} story.xml --report page.html >/dev/null"));
        assert!(
            desk.read("page.html").contains("&lt;script")
                && !desk.read("page.html").contains("<script")
        );
    }
}
