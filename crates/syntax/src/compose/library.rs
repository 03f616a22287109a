//! Reads the files of a plot's episodes, each once. It measures how large they become when inlined,
//! so that an oversized plot is refused before that work starts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::form::{self, Form};
use crate::plot;
use crate::source::xml::{Attribute, Element};
use crate::source::{Files, Problem, Problems, Sources, Span};

const MAX_DEPTH: usize = 32;
const MAX_EPISODES: usize = 100_000;
/// The limit on the files' size, counting each once for every use. The [`Budget`] has as much
/// again.
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Library {
    files: Vec<(Element, Size)>,
    /// The index of each file, by the tag of the `<episode>` that names it.
    used: HashMap<Span, usize>,
}

/// The total over all the episodes in a file, nested ones included.
#[derive(Clone, Copy, Default)]
struct Size {
    episodes: usize,
    bytes: usize,
    depth: usize,
}

impl Library {
    /// Fails only at a limit. A file that cannot be used is reported to `problems`, and left out.
    pub fn gather(
        root: &Element,
        files: &dyn Files,
        sources: &mut Sources,
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        let path = sources.path(root.tag.file);
        let open = files.real_path(path).ok().map(|real| (real, path.to_owned()));
        let (library, known, open) = (Self::default(), HashMap::new(), Vec::from_iter(open));
        let mut gatherer = Gatherer { library, files, sources, problems, known, open };
        gatherer.episodes_of(root)?;
        Ok(gatherer.library)
    }

    pub fn file_of(&self, episode: &Element) -> Option<&Element> {
        self.used.get(&episode.tag).map(|&index| &self.files[index].0)
    }
}

struct Gatherer<'a> {
    library: Library,
    files: &'a dyn Files,
    sources: &'a mut Sources,
    problems: &'a mut Problems,
    /// By real path. None for a file that is broken.
    known: HashMap<PathBuf, Option<usize>>,
    /// The files being read, outermost first: the real path, and the path as written.
    open: Vec<(PathBuf, PathBuf)>,
}

impl Gatherer<'_> {
    fn episodes_of(&mut self, root: &Element) -> Result<Size, Problem> {
        let mut size = Size::default();
        for episode in episodes(root) {
            let Some(file) = episode.attribute("file") else { continue };
            let located = self.locate(file);
            let Some((real, path)) = self.problems.keep(located) else { continue };
            let index = match self.known.get(&real) {
                Some(&known) => known,
                None => self.read(real, path, file)?,
            };
            let Some(index) = index else { continue };
            self.library.used.insert(episode.tag, index);
            let (its_root, its) = &self.library.files[index];
            size.episodes += 1 + its.episodes;
            size.bytes += self.sources.file(its_root.tag.file).text.len() + its.bytes;
            size.depth = size.depth.max(1 + its.depth);
            size.check(file.span)?;
        }
        Ok(size)
    }

    /// The real path of `file`, and its path from where the program runs.
    fn locate(&self, file: &Attribute) -> Result<(PathBuf, PathBuf), Problem> {
        let error = |message: String| Problem::error(file.span, message);
        let user = self.sources.path(file.span.file);
        let path = user.parent().unwrap_or(user).join(file.value.replace('\\', "/"));
        let real = self.files.real_path(&path).map_err(|cause| {
            let problem = error(format!("cannot read `{}`: {cause}", path.display()));
            match file.value.contains('$') {
                true => problem.hint("a parameter cannot stand in `file`"),
                false => suggest_file(problem, self.files, &path),
            }
        })?;
        if let Some(first) = self.open.iter().position(|(open, _)| *open == real) {
            let circle = self.open[first..].iter().map(|(_, path)| path).chain([&path]);
            let circle: Vec<String> = circle.map(|path| path.display().to_string()).collect();
            return Err(error(format!("`{}` would be an episode of itself", file.value))
                .hint(circle.join(" uses ")));
        }
        Ok((real, path))
    }

    fn read(
        &mut self,
        real: PathBuf,
        path: PathBuf,
        file: &Attribute,
    ) -> Result<Option<usize>, Problem> {
        Size { depth: self.open.len(), ..Size::default() }.check(file.span)?;
        let (root, mut index) = (self.parse(&path, file), None);
        if let Some(root) = self.problems.keep(root).flatten() {
            self.open.push((real.clone(), path));
            let size = self.episodes_of(&root)?;
            self.open.pop();
            index = Some(self.library.files.len());
            self.library.files.push((root, size));
        }
        self.known.insert(real, index);
        Ok(index)
    }

    /// None for a file whose errors have been reported.
    fn parse(&mut self, path: &Path, file: &Attribute) -> Result<Option<Element>, Problem> {
        let id = self.sources.read_for(self.files, path, file.span)?;
        let own = self.sources.file(id);
        let root = match Form::of(&own.name, &own.text)
            .map(|_| form::read(self.sources, id, self.problems))
        {
            Some(None) => return Ok(None),
            root => root.flatten(),
        };
        let Some(mut root) = root.filter(|root| root.name == "plot") else {
            return Err(Problem::error(file.span, format!("`{}` is no plot", file.value))
                .hint("`petriplot import` writes a file from another tool as one"));
        };
        plot::check_grammar(&mut root, self.problems)?;
        Ok(Some(root))
    }
}

/// Those in a `<for>` too.
fn episodes(parent: &Element) -> Vec<&Element> {
    let each = parent.children.iter().flat_map(|child| match child.name.as_str() {
        "episode" => vec![child],
        "for" => episodes(child),
        _ => Vec::new(),
    });
    each.collect()
}

fn suggest_file(problem: Problem, files: &dyn Files, path: &Path) -> Problem {
    let problem = problem.hint("a path starts from the folder of the file that it stands in");
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names = files.names_in(folder);
    let typed = path.file_name().unwrap_or_default().to_string_lossy();
    match crate::source::nearest(&typed, names.iter().map(String::as_str)) {
        Some(meant) => problem.hint(format!("did you mean `{meant}`?")),
        None => problem,
    }
}

impl Size {
    fn check(self, span: Span) -> Result<(), Problem> {
        let message = if self.depth > MAX_DEPTH {
            format!("episodes nest more than {MAX_DEPTH} deep")
        } else if self.episodes > MAX_EPISODES {
            format!("with this, the plot has more than {MAX_EPISODES} episodes")
        } else if self.bytes > MAX_BYTES {
            format!("with this, the episodes come to more than {} MiB", MAX_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(Problem::limit(span, message).hint("each use of a file is a copy of all that is in it"))
    }
}

/// What a copy of `element` costs of the [`Budget`], not counting what is in a `<for>` within it.
pub fn size_of(element: &Element) -> usize {
    // A budget then holds as many elements and attributes as a file may.
    const PART: usize = 32;
    let attributes = element.attributes.iter().map(|it| PART + it.value.len());
    let children =
        element.children.iter().map(|it| if it.name == "for" { PART } else { size_of(it) });
    PART + element.text.len() + attributes.chain(children).sum::<usize>()
}

/// Limits the text that inlining adds: the values of parameters, which can double at every level of
/// nesting, the copies of lists and named tests, the names of episodes, and the rules that start
/// and stop them.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, bytes: usize, span: Span) -> Result<(), Problem> {
        self.0 = self.0.saturating_add(bytes);
        if self.is_spent() {
            let mebibytes = MAX_BYTES >> 20;
            let message = format!(
                "parameters, lists, named tests and episodes fill in more than {mebibytes} MiB"
            );
            return Err(Problem::limit(span, message));
        }
        Ok(())
    }

    pub fn could_hold(bytes: usize) -> bool {
        bytes <= MAX_BYTES
    }

    pub fn is_spent(&self) -> bool {
        self.0 > MAX_BYTES
    }
}
