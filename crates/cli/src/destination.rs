//! Where a result may go: to standard output, to a new file, or over one that is no loss.

use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use clap::Args;
use petriplot_engine::net::Net;
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::source::Sources;

use super::exit::{Exit, Failure, Status};
use super::saving::{Draft, save};
use super::seal::{Kind, Seal, Standing};
use super::signals::is_interrupted;

/// Systems follow no longer chain of links.
const MAX_LINKS: usize = 40;

#[derive(Args)]
pub struct Destination {
    /// The file to write [default: -, which is standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace that file even if it is not an earlier result for this plot, as it was written
    #[arg(long, requires = "output")]
    pub force: bool,
}

impl Destination {
    /// None for standard output.
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard(path))
    }

    pub fn open(&self, net: &Net, kind: Kind) -> Result<Output, Failure> {
        Permit::new(net, self.force).result(self.file().unwrap_or("-".as_ref()), kind)
    }
}

/// Whether it stands for standard output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Of the options that are given, each with its file, no two may have the same.
pub fn keep_apart(options: &[(&str, Option<&Path>)], json: bool) -> Result<(), Failure> {
    let options = options.iter().copied().chain([("--json", json.then_some("-".as_ref()))]);
    let place = |path: &Path| (!is_standard(path)).then(|| real(path));
    let given: Vec<_> = options.filter_map(|(name, path)| Some((name, place(path?)))).collect();
    for (nth, (name, place)) in given.iter().enumerate() {
        if let Some((other, _)) = given[..nth].iter().find(|it| it.1 == *place) {
            let need =
                if place.is_some() { "need a file each" } else { "cannot share standard output" };
            return Err(Failure::Usage(format!("{other} and {name} {need}")));
        }
    }
    Ok(())
}

/// What one command may write over.
#[derive(Clone, Default)]
pub struct Permit {
    plot_name: String,
    /// The first is the plot.
    inputs: Vec<PathBuf>,
    force: bool,
}

impl Permit {
    pub fn new(net: &Net, force: bool) -> Self {
        Self::named(&net.name, force).reading(&net.sources)
    }

    /// The first file that it is told of stands for the plot.
    pub fn named(plot_name: &str, force: bool) -> Self {
        Self { plot_name: plot_name.into(), inputs: Vec::new(), force }
    }

    /// Those are never written, even by force.
    #[must_use]
    pub fn reading(mut self, inputs: &Sources) -> Self {
        self.inputs.extend(inputs.names().map(|name| real(name.as_ref())));
        self
    }

    /// The same, for a file that is yet to be read.
    #[must_use]
    pub fn reading_file(mut self, input: &Path) -> Self {
        self.inputs.push(real(input));
        self
    }

    /// For what can be made again from the plot. Ask before the work is done.
    pub fn result(&self, path: &Path, kind: Kind) -> Result<Output, Failure> {
        self.output(path, self.earlier(path, kind)).in_a_folder()
    }

    /// The same, in a folder that is made if need be.
    pub fn result_in(&self, folder: &Path, name: &str, kind: Kind) -> Result<Output, Failure> {
        let path = folder.join(name);
        let output = self.output(&path, self.earlier(&path, kind));
        output.check().map(|()| output)
    }

    /// For what is the author's own from the start.
    pub fn original(&self, path: &Path) -> Result<Output, Failure> {
        self.output(path, Replaces::Nothing).in_a_folder()
    }

    /// For a longer version of a file of the author's, which holds `bytes`.
    pub fn extension(&self, path: &Path, bytes: Vec<u8>) -> Result<Output, Failure> {
        self.output(path, Replaces::Bytes(bytes)).in_a_folder()
    }

    fn earlier(&self, path: &Path, kind: Kind) -> Replaces {
        let way = self.inputs.first().map(|plot| way_to(plot, &real(path))).unwrap_or_default();
        let is_text = Form::named(&path.to_string_lossy()) == Some(Form::Text);
        Replaces::Result(Seal::new(kind, is_text, &self.plot_name, &way))
    }

    fn output(&self, path: &Path, replaces: Replaces) -> Output {
        let target = (!is_standard(path)).then(|| real(path));
        let is_input = |it: &PathBuf| self.inputs.iter().any(|input| is_same_file(input, it));
        let is_input = target.as_ref().is_some_and(is_input);
        Output { path: path.into(), target, replaces, is_input, force: self.force }
    }
}

enum Replaces {
    Nothing,
    Result(Seal),
    Bytes(Vec<u8>),
}

pub struct Output {
    /// As it was given.
    pub path: PathBuf,
    /// With the links followed. None for standard output.
    pub target: Option<PathBuf>,
    replaces: Replaces,
    is_input: bool,
    force: bool,
}

impl Output {
    pub fn is_standard(&self) -> bool {
        self.target.is_none()
    }

    pub fn seal(&self) -> Option<Seal> {
        let Replaces::Result(seal) = self.replaces else { return None };
        Some(seal)
    }

    /// A plot, a scenario or a trace, in the form that the file's name asks for.
    pub fn in_its_form(&self, text: &str) -> Result<String, Failure> {
        let name = self.path.to_string_lossy();
        Ok(Form::named(&name).map_or(Ok(text.into()), |to| form::convert("", text, to))?)
    }

    /// For a command that has no other result.
    pub fn write(self, text: String) -> Exit {
        save(vec![Draft::of(self, text)])?;
        Ok(if is_interrupted() { Status::Limited } else { Status::Done })
    }

    pub fn failure(&self, cause: std::io::Error) -> Failure {
        Failure::Write(self.path.display().to_string(), cause)
    }

    fn in_a_folder(self) -> Result<Self, Failure> {
        if self.target.as_deref().and_then(Path::parent).is_some_and(|folder| !folder.is_dir()) {
            let path = self.path.display();
            return Err(Failure::Usage(format!("the folder of {path} does not exist")));
        }
        self.check().map(|()| self)
    }

    /// Whether it may be written as things now stand.
    pub fn check(&self) -> Result<(), Failure> {
        let objection = self.objection().map_err(|cause| self.failure(cause))?;
        objection.map_or(Ok(()), |it| Err(Failure::Usage(format!("{} {it}", self.path.display()))))
    }

    fn objection(&self) -> std::io::Result<Option<String>> {
        let Some(target) = &self.target else { return Ok(None) };
        let found = match fs::metadata(&self.path) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            found => found?,
        };
        if self.is_input {
            return Ok(Some("is an input; choose another name".into()));
        } else if !found.is_file() {
            return Ok(Some("is not a file; choose another name".into()));
        } else if found.permissions().readonly() {
            return Ok(Some("is read-only; choose another name, or make it writable".into()));
        }
        // Putting another file in its place would ask only the folder.
        File::options().write(true).open(target)?;
        let seal = match &self.replaces {
            _ if self.force => return Ok(None),
            Replaces::Nothing => return Ok(Some("exists already; choose another name".into())),
            Replaces::Bytes(bytes) => {
                let objection = "was changed in the meantime; run the command again";
                return Ok((fs::read(target)? != *bytes).then(|| objection.into()));
            }
            Replaces::Result(seal) => seal,
        };
        let kind = seal.kind.name();
        let cause = match seal.judge(target)? {
            Standing::Untouched => return Ok(None),
            Standing::Changed => "has been changed since petriplot wrote it".into(),
            Standing::OtherPlots => format!("is no {kind} that petriplot wrote for this plot"),
            Standing::Unsealed => format!("does not end in the seal of an untouched {kind}"),
        };
        Ok(Some(format!(
            "exists already, and {cause}; choose another name, or replace it with --force"
        )))
    }
}

/// Where `path` leads, whether or not anything is there yet.
fn real(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for _ in 0..MAX_LINKS {
        let Ok(onward) = path.read_link() else { break };
        path = path.with_file_name("").join(onward);
    }
    path.canonicalize().unwrap_or_else(|_| in_real_folder(&path))
}

fn in_real_folder(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => {
            folder.canonicalize().unwrap_or_else(|_| in_real_folder(folder)).join(name)
        }
        _ => path,
    }
}

/// Of two real paths.
fn is_same_file(a: &Path, b: &Path) -> bool {
    #[cfg(unix)]
    if let (Ok(a), Ok(b)) = (a.metadata(), b.metadata()) {
        use std::os::unix::fs::MetadataExt;
        return (a.dev(), a.ino()) == (b.dev(), b.ino());
    }
    a == b
}

/// The way to the file `to` from the folder of the file `from`, as any platform reads it.
pub fn way_to(to: &Path, from: &Path) -> String {
    let (to, from) = (in_real_folder(to), in_real_folder(from).with_file_name(""));
    let shared = to.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // On another drive. Nobody writes the `\\?\` that Windows puts before a real path.
        return dunce::simplified(&to).display().to_string();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared)).map(|it| it.as_os_str().to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
