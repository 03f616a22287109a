//! What an author is told of a slip. In the files of `tests/slips`, each line that earns an error
//! or a warning ends in a comment with what is said: `<!--~ error: MESSAGE (HINT) -->`, or
//! the same after `//~`.

use petriplot::{Diagnostic, Plot, Severity};

use crate::support::{Desk, files_in};

fn told(diagnostic: &Diagnostic) -> (usize, String) {
    let kind = if diagnostic.severity() == Severity::Warning { "warning" } else { "error" };
    let hint = diagnostic.hint().map(|hint| format!(" ({hint})")).unwrap_or_default();
    (diagnostic.position().unwrap().0, format!("{kind}: {}{hint}", diagnostic.message()))
}

#[test]
fn each_slip_is_told_at_its_line() {
    for file in ["xml", "plot"].into_iter().flat_map(|it| files_in("tests/slips", it)) {
        let text = std::fs::read_to_string(&file).unwrap();
        let expected = text.lines().zip(1..).flat_map(|(line, number)| {
            let notes = line.split(if file.ends_with(".xml") { "<!--~ " } else { " //~ " }).skip(1);
            notes
                .map(move |note| (number, note.split(" -->").next().unwrap().trim_end().to_owned()))
        });
        let got: Vec<_> = match Plot::load(&file) {
            Ok(plot) => plot.warnings().iter().map(told).collect(),
            Err(error) => error.diagnostics().iter().map(told).collect(),
        };
        assert_eq!(got, expected.collect::<Vec<_>>(), "{file}");
    }
}

#[test]
fn an_error_shows_its_file_line_column_and_source() {
    let desk = Desk::with_plot(
        "\n<container name=\"théâtre\"/>\n<ending name=\"é\"><has in=\"théâter\"/></ending>\n",
    );
    for command in ["check", "simulate", "run", "odds", "states"] {
        let output = desk.petriplot(&[command, "story.xml", "--json"]);
        assert_eq!((output.status, output.out.as_str()), (2, ""));
        let parts = ["story.xml:3:27", r#"<has in="théâter"/>"#, "did you mean `théâtre`?"];
        assert!(parts.iter().all(|part| output.err.contains(part)), "{}", output.err);
    }
}

#[test]
fn the_plots_that_we_ship_earn_no_warning() {
    for file in ["xml", "plot"].into_iter().flat_map(|it| files_in("plots", it)) {
        let text = std::fs::read_to_string(&file).unwrap();
        if text.contains("<plot ") || text.lines().any(|line| line.starts_with("plot ")) {
            let plot = Plot::load(&file).unwrap();
            assert!(plot.warnings().is_empty(), "{:?}", plot.warnings());
        }
    }
}
