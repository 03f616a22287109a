//! Plots whose files are handed over, and not on a disk.

use std::io::{self, Read};
use std::path::Path;

use petriplot::{Files, Loader, MemoryFiles, Plot, Story};

const VALLEY: &str = "plots/valley";

fn valley_under(folder: &str) -> MemoryFiles {
    let parts = ["", "episodes", "villages"].map(|it| Path::new(VALLEY).join(it));
    let paths = parts.iter().flat_map(|it| it.read_dir().unwrap()).map(|it| it.unwrap().path());
    let moved = |path: &Path| Path::new(folder).join(path.strip_prefix(VALLEY).unwrap());
    paths.filter(|it| it.is_file()).map(|it| (moved(&it), std::fs::read(it).unwrap())).collect()
}

fn day_of(plot: &Plot) -> String {
    let mut story = Story::new(plot, 7);
    story.advance(std::time::Duration::from_secs(86_400)).unwrap();
    story.save().unwrap()
}

#[test]
fn a_plot_of_several_files_is_the_same_from_memory() {
    let from_disk = day_of(&Plot::load("plots/valley/valley.xml").unwrap());
    let loader = Loader::new().files(valley_under("pack"));
    assert_eq!(day_of(&loader.load("pack/valley.xml").unwrap()), from_disk);
    let unsaved = std::fs::read("plots/valley/valley.xml").unwrap();
    assert_eq!(day_of(&loader.parse("./pack/unsaved.xml", unsaved).unwrap()), from_disk);
}

#[test]
fn the_disk_is_not_read_for_a_plot_that_was_handed_over() {
    let (path, text) =
        ("plots/valley/valley.xml", std::fs::read("plots/valley/valley.xml").unwrap());
    let errors = [Plot::parse(path, text), Loader::new().files(MemoryFiles::new()).load(path)];
    for error in errors.map(Result::unwrap_err) {
        assert!(error.to_string().contains("not among the files that were handed over"), "{error}");
    }
}

#[test]
fn a_misspelt_file_gets_a_hint_and_a_circle_is_found_however_it_is_spelt() {
    let load = |file: &str| {
        let plot = format!("<plot version='1'><episode name='e' file='{file}'/></plot>");
        let files = MemoryFiles::from_iter([("a/town.xml", plot)]);
        Loader::new().files(files).load("a/town.xml").unwrap_err().to_string()
    };
    assert!(load("twon.xml").contains("did you mean `town.xml`?"));
    assert!(load("..\\a\\.\\town.xml").contains("an episode of itself"));
}

#[test]
fn a_game_can_bring_its_own_files() {
    struct Pack;
    impl Files for Pack {
        fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
            let text = match path.to_str() {
                Some("town.xml") => {
                    "<plot version='1'><episode name='fair' file='fair.xml'/></plot>"
                }
                _ => "<plot version='1'><will name='dance'/></plot>",
            };
            Ok(Box::new(text.as_bytes()))
        }
    }
    assert!(Loader::new().files(Pack).load("town.xml").unwrap().wills().eq(["fair.dance"]));
}
