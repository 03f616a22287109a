//! CSV, the page of charts, and Ctrl-C.

use super::{TOSS, command, simulate};
use crate::support::Desk;

#[test]
fn the_csv_has_a_row_for_each_run_in_order() {
    let desk = Desk::with_plot(TOSS);
    let report = simulate(&desk, "--player idle --runs 500 --csv runs.csv");
    let csv = desk.read("runs.csv");
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let start = ["run", "seed", "player", "outcome", "ending", "steps", "time", "first:toss"];
    assert_eq!((&rows[0][..8], rows.len()), (&start[..], 501));
    for (number, row) in rows[1..].iter().enumerate() {
        let [run, steps, toss] = [0, 5, 7].map(|column| row[column].parse::<usize>().unwrap());
        assert_eq!((run, steps, row.len()), (number, toss + 2, rows[0].len()));
    }
    assert_eq!(report["endings"]["won"]["count"], rows.iter().filter(|it| it[4] == "won").count());
    let piped = command(&desk, "simulate story.xml --seed 1 --player idle --runs 500 --csv -");
    assert!(piped.out.lines().eq(csv.lines().map(|line| line.rsplit_once(',').unwrap().0)));
}

#[test]
fn what_looks_like_a_formula_stays_text_in_a_spreadsheet() {
    let desk = Desk::with_plot(
        r#"<parameter name="cry" default=""/><player name="-me"/>
        <ending name="-1"><time reached="0"/><say>$cry</say></ending>"#,
    );
    let csv = command(&desk, "simulate story.xml --runs 1 --player=-me --sweep cry==f(1,\"2\"),+1+1,@a,-inf,-1,-0.5,-5% --csv -").out;
    for (row, cry) in
        csv.lines().skip(1).zip([r#""'=f(1,""2"")""#, "'+1+1", "'@a", "'-inf", "-1", "-0.5", "-5%"])
    {
        assert!(row.ends_with(&format!(",'-me,{cry},ended,'-1,0,00:00")), "{row}");
    }
    assert_eq!(csv.lines().count(), 8);
}

#[test]
fn the_page_stands_alone_and_keeps_the_plots_text_as_text() {
    let desk = Desk::new();
    let markup = "&lt;script>&quot;&amp;";
    let labelled = TOSS.replace(r#"name="won""#, &format!(r#"name="won" label="{markup}""#));
    let extra = r#"<parameter name="cry" default=""/><ending name="x"><if test="0"/><say>$cry</say></ending>"#;
    desk.write("story.xml", format!(r#"<plot name="{markup}">{labelled}{extra}</plot>"#));
    for sweep in ["cry=<script>,b", "cry=<script>,b --sweep luck=1,2"] {
        simulate(&desk, &format!("--runs 50 --all-players --sweep {sweep} --report page.html"));
        let page = desk.read("page.html");
        assert!(page.matches("&lt;script&gt;&quot;&amp;").count() >= 3);
        for heading in ["Sweep", "Endings", "When the story ends", "Actions"] {
            assert!(page.contains(&format!("<h2>{heading}</h2>")), "{heading}");
        }
        // The drawing is in the page, and refers only to its own arrowheads.
        let page = page.replace(r#"src="data:"#, "").replace("url(%23", "");
        for unwanted in ["<script", "src=", "href=", "url(", "NaN"] {
            assert!(!page.contains(unwanted), "{unwanted}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_gives_the_result_so_far_and_keeps_the_earlier_rows() {
    use std::process::{Command, Stdio};

    let desk = Desk::with_plot(TOSS);
    simulate(&desk, "--runs 5 --csv runs.csv");
    let earlier = desk.read("runs.csv");
    let child = Command::new(env!("CARGO_BIN_EXE_petriplot"))
        .current_dir(desk.path(""))
        .args("simulate story.xml --seed 1 --runs 9000000000000 --json --csv runs.csv".split(' '))
        // An inherited file would be taken for the rows.
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // The rows go to a file with no name until they are whole.
    let has_begun = || {
        let mut files = std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
        files.any(|file| file.path().metadata().is_ok_and(|it| it.len() > 5000))
    };
    for _ in (0..3000).take_while(|_| !has_begun()) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["interrupted"]), (Some(3), &true.into()));
    assert_eq!(desk.read("runs.csv"), earlier);
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 2);
    let uncut = simulate(&desk, &format!("--runs {}", report["runs"]));
    assert_eq!(report["actions"], uncut["actions"]);
}
