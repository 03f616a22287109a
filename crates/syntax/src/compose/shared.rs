//! Links an episode's `shared` declarations to its parent's. Run by itself, the episode uses its
//! own.

use std::collections::HashMap;

use crate::plot::visit::Kind;
use crate::plot::{Colour, Field, Manuscript, Name, Wait, values};
use crate::source::xml::Element;
use crate::source::{Problem, Problems, list};

/// What can be shared, by element name. That name is also the attribute of a `<connect>`.
const SHARED: [(&str, Kind); 5] = [
    ("colour", Kind::Colour),
    ("container", Kind::Container),
    ("variable", Kind::Variable),
    ("wait", Kind::Wait),
    ("will", Kind::Will),
];

/// One shared declaration, and what it is in the parent.
pub struct Link {
    pub kind: Kind,
    pub inner: String,
    /// Its name in the parent, with the span of the `<connect>` or else of the episode's name.
    pub outer: Name,
    episode: String,
    needs: Needs,
}

/// What the episode assumes of the parent's declaration.
enum Needs {
    Nothing,
    /// A container of this colour, by the parent's name for it.
    Holding(Option<String>),
    Range(i64, i64),
    Colour(Colour),
}

/// Takes the shared declarations out of `plot`, which was read from `root`.
pub fn detach(
    root: &Element,
    plot: &mut Manuscript,
    (episode, element): (&Name, &Element),
    problems: &mut Problems,
) -> Option<Vec<Link>> {
    let mut links = Vec::new();
    for (word, kind) in SHARED {
        let is_shared = |it: &&Element| {
            it.attribute("shared").is_some_and(|shared| values::boolean(shared) == Ok(true))
        };
        for name in root.children(word).filter(is_shared).filter_map(|it| it.value("name")) {
            let outer = Name::new(name, episode.span);
            let (inner, episode) = (outer.text.clone(), episode.text.clone());
            links.push(Link { kind, inner, outer, episode, needs: Needs::Nothing });
        }
    }
    let index: HashMap<(Kind, String), usize> =
        links.iter().enumerate().map(|(at, it)| ((it.kind, it.inner.clone()), at)).collect();
    let find = |kind, name: &Name| index.get(&(kind, name.text.clone())).copied();
    let (mut is_sound, mut is_connected) = (true, vec![false; links.len()]);
    for connect in element.children("connect") {
        let connected = connection(connect).and_then(|(kind, inner, outer)| {
            let at = find(kind, &inner).ok_or_else(|| not_shared(kind, &inner, episode, &links))?;
            if std::mem::replace(&mut is_connected[at], true) {
                return Err(Problem::error(inner.span, format!("`{inner}` is connected twice")));
            }
            links[at].outer = outer;
            Ok(())
        });
        is_sound &= problems.keep(connected).is_some();
    }
    for colour in plot.colours.extract_if(.., |it| find(Kind::Colour, &it.name).is_some()) {
        let at = find(Kind::Colour, &colour.name)?;
        links[at].needs = Needs::Colour(colour);
    }
    for it in plot.containers.extract_if(.., |it| find(Kind::Container, &it.name).is_some()) {
        let outer = |colour: Name| match find(Kind::Colour, &colour) {
            Some(at) => Ok(links[at].outer.text.clone()),
            None if colour.text == "plain" => Ok(colour.text),
            None => Err(Problem::error(colour.span, "a shared container has a shared colour")
                .hint(format!(r#"write <colour name="{colour}" shared="true" …/>"#))),
        };
        match problems.keep(it.colour.map(outer).transpose()) {
            Some(colour) => links[find(Kind::Container, &it.name)?].needs = Needs::Holding(colour),
            None => is_sound = false,
        }
    }
    for it in plot.variables.extract_if(.., |it| find(Kind::Variable, &it.name).is_some()) {
        links[find(Kind::Variable, &it.name)?].needs = Needs::Range(it.min, it.max);
    }
    let stands_in = |home: &Name| find(Kind::Container, home).is_some();
    plot.rules.retain(|rule| !rule.trigger_of.as_ref().is_some_and(stands_in));
    plot.waits.retain(|it| find(Kind::Wait, &it.name).is_none());
    plot.wills.retain(|it| find(Kind::Will, &it.name).is_none());
    is_sound.then_some(links)
}

/// What a `<connect>` connects, and to what.
fn connection(connect: &Element) -> Result<(Kind, Name, Name), Problem> {
    let name = |word| connect.attribute(word).map(|it| Name::new(&it.value, it.span));
    let mut named = SHARED.iter().filter_map(|&(word, kind)| Some((kind, name(word)?)));
    match (named.next(), named.next(), name("to")) {
        (Some((kind, inner)), None, Some(outer)) => Ok((kind, inner, outer)),
        _ => {
            let words = list(SHARED.map(|(word, _)| word), "or");
            Err(Problem::error(connect.tag, format!("a <connect> has `to`, and one of {words}"))
                .hint(r#"such as <connect container="guest" to="magician"/>"#))
        }
    }
}

fn not_shared(kind: Kind, inner: &Name, episode: &Name, links: &[Link]) -> Problem {
    let known = links.iter().filter(|it| it.kind == kind).map(|it| it.inner.as_str());
    Problem::error(inner.span, format!("`{episode}` shares no {kind} `{inner}`"))
        .hint(format!(r#"in its file, write <{kind} name="{inner}" shared="true"/>"#))
        .suggest(&inner.text, known)
}

/// Whether `plot`, with all its episodes in it, has what each of them needs.
pub fn connect(links: &[Link], plot: &mut Manuscript, problems: &mut Problems) -> bool {
    if links.is_empty() {
        return true;
    }
    let (mut declared, mut counts) = (HashMap::new(), HashMap::new());
    plot.each_declaration(&mut |kind, name, _| {
        let index: usize = *counts.entry(kind).and_modify(|count| *count += 1).or_default();
        declared.entry((kind, name.text.clone())).or_insert(index);
    });
    let mut is_sound = true;
    for link @ Link { kind, inner, outer, episode, .. } in links {
        let problem = match declared.get(&(*kind, outer.text.clone())) {
            Some(&index) => link.misfit(plot, index),
            None => {
                let known = declared.keys().filter(|it| it.0 == *kind).map(|it| it.1.as_str());
                let known = known.take_while(|_| !problems.is_full());
                let message = format!("no {kind} `{outer}` for `{episode}` to share");
                let hint = match crate::source::nearest(&outer.text, known) {
                    Some(meant) => {
                        format!(r#"did you mean <connect {kind}="{inner}" to="{meant}"/>?"#)
                    }
                    None => format!(r#"declare it, or write <connect {kind}="{inner}" to="…"/>"#),
                };
                Some(Problem::error(outer.span, message).hint(hint))
            }
        };
        is_sound &= problem.map(|problem| problems.add(problem)).is_none();
    }
    if links.iter().any(|link| link.kind == Kind::Wait) {
        copy_waits(plot);
    }
    is_sound
}

impl Link {
    /// What is wrong with the declaration that has this index among those of its kind.
    fn misfit(&self, plot: &Manuscript, index: usize) -> Option<Problem> {
        let of_colour =
            |it: Option<&str>| it.map_or("no colour".into(), |it| format!("the colour `{it}`"));
        let range = |min, max| format!("the range {min} to {max}");
        let (needed, found) = match &self.needs {
            Needs::Nothing => return None,
            Needs::Holding(colour) => {
                let found = plot.containers[index].colour.as_ref().map(|it| it.text.as_str());
                (of_colour(colour.as_deref()), of_colour(found))
            }
            Needs::Range(min, max) => {
                // Past the variables come the named values.
                let found = plot.variables.get(index).map(|it| range(it.min, it.max));
                (range(*min, *max), found.unwrap_or("none, being a <value>".into()))
            }
            Needs::Colour(colour) => (lacking(colour, &plot.colours[index])?, "none".into()),
        };
        let Self { inner, outer, episode, .. } = self;
        let message =
            format!("in `{episode}`, `{inner}` has {needed}, but `{outer}` here has {found}");
        let hint = "declare both alike, so that the episode does here what it does alone";
        (needed != found).then(|| Problem::error(outer.span, message).hint(hint))
    }
}

/// A state or a field of `inner` that `outer` does not have.
fn lacking(inner: &Colour, outer: &Colour) -> Option<String> {
    let values = |field: &Field| match field.words.is_empty() {
        true => format!("from {} to {}", field.min, field.max),
        false => format!("of {}", list(&field.words, "or")),
    };
    let describe = |it: &Field| {
        format!("a field `{}` {} that starts as {}", it.name, values(it), it.show(it.initial))
    };
    let states = inner.states.iter().find(|it| outer.states.iter().all(|of| of.text != it.text));
    let mut fields = inner.fields.iter().map(describe);
    (states.map(|state| format!("a state `{state}`")))
        .or_else(|| fields.find(|it| outer.fields.iter().all(|of| describe(of) != *it)))
}

/// A test that names a wait holds a copy of it. This refreshes an episode's copies from the
/// parent's declaration.
fn copy_waits(plot: &mut Manuscript) {
    let declared: HashMap<String, Wait> =
        plot.waits.iter().map(|it| (it.name.text.clone(), it.wait.clone())).collect();
    plot.each_wait(&mut |wait| {
        if let Some(declared) = wait.name.as_ref().and_then(|name| declared.get(&name.text)) {
            *wait = Wait { name: wait.name.take(), ..declared.clone() };
        }
    });
}
