//! `petriplot fmt`.

use std::path::{Path, PathBuf};

use clap::Args;
use petriplot_engine::Disk;
use petriplot_syntax::form::{self, Document, Form};
use petriplot_syntax::source::xml::{Attribute, Element};
use petriplot_syntax::source::{FileId, Problem, Sources, Span, encode_like, printable};

use super::destination::{Permit, is_standard, way_to};
use super::exit::{Exit, Failure, Status};
use super::output::{caution, print};
use super::saving::{Draft, save};

/// Lay files out, or write one in the other form: text as XML, or XML as text
#[derive(Args)]
#[command(after_help = "Examples:
  petriplot fmt story.plot
  petriplot fmt --check *.plot
  petriplot fmt pub.xml -o pub.plot")]
pub struct Fmt {
    /// Plots or scenarios, which are laid out in place
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Change nothing, but list the files that would change, and exit with 1 if there is one
    #[arg(long, conflicts_with = "output")]
    check: bool,
    /// Write this file instead, in the form that its name asks for: .plot or .xml. With -, print the file laid out
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

struct Input {
    sources: Sources,
    file: FileId,
    bytes: Vec<u8>,
}

impl Input {
    fn read(path: &Path) -> Result<Self, Failure> {
        let mut sources = Sources::default();
        let file = sources.read(&Disk, path)?;
        let own = sources.file(file);
        if Form::of(&own.name, &own.text).is_none() {
            let problem =
                Problem::error(Span::new(file, 0..0), "this is neither XML nor the text form");
            let hint = "`petriplot import` writes a file from another tool as a plot";
            return Err(sources.refuse(problem.hint(hint)).into());
        }
        let unread = |cause| Failure::Usage(format!("cannot read {}: {cause}", path.display()));
        Ok(Self { bytes: std::fs::read(path).map_err(unread)?, sources, file })
    }

    fn text(&self) -> &str {
        &self.sources.file(self.file).text
    }
}

impl Fmt {
    pub fn run(self) -> Exit {
        match (&self.output, &self.files[..]) {
            (None, _) => self.lay_out_all(),
            (Some(output), [file]) => self.write_as(file, output),
            (Some(_), _) => Err(Failure::Usage("--output goes with one file".into())),
        }
    }

    /// No file is changed unless all can be read.
    fn lay_out_all(&self) -> Exit {
        let (mut changed, mut failures) = (Vec::new(), Vec::new());
        for path in &self.files {
            let read =
                Input::read(path).and_then(|it| Ok((form::lay_out(&it.sources, it.file)?, it)));
            match read {
                Ok((text, input)) if text != input.text() => changed.push((path, text, input)),
                Ok(_) => {}
                Err(failure) => failures.push(failure),
            }
        }
        if let Some(last) = failures.pop() {
            failures.into_iter().for_each(|failure| _ = super::exit::conclude(Err(failure)));
            return Err(last);
        }
        let verb = if self.check { "would lay out" } else { "laid out" };
        let names =
            changed.iter().map(|it| format!("{verb} {}\n", printable(&it.0.to_string_lossy())));
        let (report, is_tidy) = (names.collect::<String>(), changed.is_empty());
        if !self.check {
            let drafts = changed.into_iter().map(|(path, text, input)| {
                let bytes = encode_like(&input.bytes, &text);
                Ok(Draft::of(Permit::default().extension(path, input.bytes)?, bytes))
            });
            save(drafts.collect::<Result<_, Failure>>()?)?;
        }
        print(&report)?;
        Ok(if self.check && !is_tidy { Status::Flawed } else { Status::Done })
    }

    fn write_as(&self, path: &Path, output: &Path) -> Exit {
        let input = Input::read(path)?;
        if is_standard(output) {
            return print(&form::lay_out(&input.sources, input.file)?).map(|()| Status::Done);
        }
        let Some(to) = Form::named(&output.to_string_lossy()) else {
            let message = format!("{} names no form; end it in .plot or .xml", output.display());
            return Err(Failure::Usage(message));
        };
        let mut document = form::parse_whole(&input.sources, input.file)?;
        let is_moved = follow_move(&mut document, path, output);
        let bytes = if to == document.form && !is_moved {
            encode_like(&input.bytes, &form::lay_out(&input.sources, input.file)?)
        } else {
            if let Some(foreign) = document.comments.iter().find(|it| it.is_foreign) {
                let place = input.sources.place(foreign.span);
                caution(&format!("another tool's XML becomes comments, from {place} on"));
            }
            document.write(&input.sources, to)?.replace('\n', form::line_end(input.text())).into()
        };
        if !std::fs::read(output).is_ok_and(|there| there == bytes) {
            let output = Permit::named("", self.force).reading_file(path).original(output)?;
            save(vec![Draft::of(output, bytes)])?;
        }
        Ok(Status::Done)
    }
}

/// Changes what goes by the file's own name and folder, so that it means the same at `to`.
/// Returns whether there was any such thing.
fn follow_move(document: &mut Document, from: &Path, to: &Path) -> bool {
    let root = &mut document.root;
    let mut is_changed = follow_paths(root, from, to);
    // A save knows its plot by name.
    if root.name == "plot" && root.attribute("name").is_none() && from.file_stem() != to.file_stem()
    {
        let value = from.file_stem().unwrap_or_default().to_string_lossy().into();
        root.attributes.push(Attribute { name: "name".into(), value, ..Attribute::default() });
        is_changed = true;
    }
    is_changed
}

fn follow_paths(element: &mut Element, from: &Path, to: &Path) -> bool {
    let names: &[&str] = match element.name.as_str() {
        "episode" => &["file"],
        "plot" => &["draft"],
        "scenario" | "trace" => &["plot", "scripts"],
        _ => &[],
    };
    let mut is_changed = false;
    for path in element.attributes.iter_mut().filter(|it| names.contains(&it.name.as_str())) {
        let written = path.value.replace('\\', "/");
        let way = way_to(&from.with_file_name("").join(&written), to);
        if Path::new(&written).is_relative()
            && way != way_to(&to.with_file_name("").join(&written), to)
        {
            (path.value, is_changed) = (way, true);
        }
    }
    element
        .children
        .iter_mut()
        .fold(is_changed, |is_changed, it| follow_paths(it, from, to) | is_changed)
}
