//! Turns a `<plot>` element into one manuscript: fills in its parameters, and inlines its episodes.
//! `docs/episodes.md` says what the result means.
//!
//! Each use of a file is read afresh, inlines its own episodes, gets the rules that start and stop
//! it, and moves into its name space. Nothing after this stage knows of files.

mod cues;
mod last_state;
mod library;
mod life;
mod named_tests;
mod parameters;
mod renew;
mod shared;
mod space;

pub use cues::lower as lower_cues;
pub use life::{CANCELLED, ENDS, HAS_ENDED, IS_RUNNING, LAST, RUNS_ALREADY, TO_CANCEL, TO_START};

use std::collections::{HashMap, HashSet};

use self::library::{Budget, Library, size_of};
use self::life::LifeCycle;
use self::parameters::{Given, Parameters};
use self::shared::Link;
use crate::plot::visit::Kind;
use crate::plot::{self, Episode, Manuscript, Name, values};
use crate::source::xml::Element;
use crate::source::{Files, Problem, Problems, Slip, Sources, Span};

/// The error is a problem after which nothing more can be read; others go to `problems`.
pub fn read(
    mut root: Element,
    files: &dyn Files,
    sources: &mut Sources,
    problems: &mut Problems,
) -> Result<Manuscript, Problem> {
    plot::check_grammar(&mut root, problems)?;
    let library = Library::gather(&root, files, sources, problems)?;
    let given = |(name, value): &(String, String)| Given {
        name: Name::new(name, root.name_span),
        value: value.clone(),
        span: None,
    };
    let given = sources.settings.iter().map(given).collect();
    let mut composer = Composer { library: &library, problems, budget: Budget::default() };
    // With a part missing, further errors would only be consequences of the first.
    let mut plot = composer.part(&mut root, given, None, &[]).unwrap_or_default();
    space::inherit_pasts(&mut plot);
    Ok(plot)
}

struct Composer<'a> {
    library: &'a Library,
    problems: &'a mut Problems,
    budget: Budget,
}

/// What a plot passes down to one of its episodes.
#[derive(Default)]
struct EpisodeInputs {
    /// From `--set`.
    settings: Vec<Given>,
    /// The containers in it that are named from outside.
    watched: Vec<String>,
}

impl Composer<'_> {
    /// Reads one use of a file, with its episodes inlined. None if an error has left it incomplete.
    fn part(
        &mut self,
        root: &mut Element,
        given: Vec<Given>,
        user: Option<Span>,
        watched: &[String],
    ) -> Option<Manuscript> {
        let (passed_on, own): (Vec<_>, Vec<_>) =
            given.into_iter().partition(|it| it.span.is_none() && it.name.text.contains('.'));
        Parameters::new(self.problems, &mut self.budget).apply(root, &own, user).then_some(())?;
        plot::migrate(root, self.problems);
        named_tests::inline(root, &mut self.budget, self.problems).then_some(())?;
        let cues = cues::lower(root);
        let mut plot = plot::read(root, self.problems);
        if !self.problems.intended.is_empty() {
            root.children.iter().for_each(|it| self.keep_answers(it, it.tag, &mut plot));
        }
        let uses = self.uses(root)?;
        let mut briefs = self.briefs(&uses, passed_on)?;
        if !uses.is_empty() {
            watch(&mut briefs, &mut plot, &uses, watched);
        }
        if !uses.is_empty() || user.is_some() {
            space::settle_colours(&mut plot);
        }
        let (mut links, mut is_whole) = (Vec::new(), true);
        let mut seen = HashSet::new();
        for (name, element) in uses {
            // The library has counted an episode in a `<for>` only once.
            if let Some(file) = self.library.file_of(element).filter(|_| !seen.insert(element.tag))
            {
                self.problems.keep(self.budget.spend(size_of(file), element.tag))?;
            }
            let brief = briefs.remove(&name.text).unwrap_or_default();
            match self.episode(name, element, brief, &plot, &mut links) {
                Some(episode) => plot.absorb(episode),
                None => is_whole = false,
            }
        }
        let is_sound = is_whole
            && (shared::connect(&links, &mut plot, self.problems)
                & cues::check(&cues, &plot.episodes, self.problems));
        is_sound.then_some(plot)
    }

    /// Notes the warnings that are answered in `element` as answered on the whole `declaration`.
    fn keep_answers(&self, element: &Element, declaration: Span, plot: &mut Manuscript) {
        self.problems.intended.at(element.tag).for_each(|it| plot.intended.add(it, declaration));
        element.children.iter().for_each(|child| self.keep_answers(child, declaration, plot));
    }

    /// The `<episode>`s by name, so that their order in the file cannot matter.
    fn uses<'e>(&mut self, root: &'e Element) -> Option<Vec<(Name, &'e Element)>> {
        let (mut uses, mut seen, mut is_sound) = (Vec::new(), HashSet::new(), true);
        for element in root.children("episode") {
            let attribute = element.attribute("name")?;
            let was = element.value("was").map(|was| Name::normal(was).into());
            let name = Name { was, ..Name::new(&attribute.value, attribute.span) };
            let checked = space::check_episode_name(&name, &mut seen);
            is_sound &= self.problems.keep(checked).is_some();
            uses.push((name, element));
        }
        uses.sort_by(|a, b| a.0.text.cmp(&b.0.text));
        is_sound.then_some(uses)
    }

    fn briefs(
        &mut self,
        uses: &[(Name, &Element)],
        settings: Vec<Given>,
    ) -> Option<HashMap<String, EpisodeInputs>> {
        let mut briefs: HashMap<String, EpisodeInputs> =
            uses.iter().map(|(name, _)| (name.text.clone(), EpisodeInputs::default())).collect();
        for setting in settings {
            let (episode, rest) = setting.name.text.split_once('.')?;
            let Some(brief) = briefs.get_mut(episode) else {
                let message = format!("no episode `{episode}` to have the parameter `{rest}`");
                let known = briefs.keys().map(String::as_str);
                self.problems
                    .add(Problem::error(setting.name.span, message).suggest(episode, known));
                return None;
            };
            brief.settings.push(Given { name: Name::new(rest, setting.name.span), ..setting });
        }
        Some(briefs)
    }

    /// What `element` adds to `parent`, under the names that it has there.
    fn episode(
        &mut self,
        name: Name,
        element: &Element,
        brief: EpisodeInputs,
        parent: &Manuscript,
        links: &mut Vec<Link>,
    ) -> Option<Manuscript> {
        let mut root = self.library.file_of(element).filter(|_| !self.budget.is_spent())?.clone();
        let mut given = self.values(element);
        given.extend(brief.settings);
        let mut plot = self.part(&mut root, given, Some(element.tag), &brief.watched)?;
        check_fit(&plot, root.child("clock").is_some(), parent, element, self.problems)?;
        self.problems.keep(life::check_endings(&plot))?;
        // An episode's simulated players apply only when it is run by itself.
        plot.players.clear();
        let shared = shared::detach(&root, &mut plot, (&name, element), self.problems)?;
        let endings = plot.endings.iter().map(|it| it.name.text.clone()).collect();
        let repeats = element.attribute("repeats").map(values::boolean).transpose();
        let repeats = self.problems.keep(repeats)?.unwrap_or_default();
        let life = LifeCycle { span: element.tag, watched: &brief.watched, repeats };
        self.problems.keep(life.give(&mut plot, &mut self.budget))?;
        space::enter(&mut plot, &name, &shared, &mut self.budget, self.problems)?;
        let label = element.value("label").or(root.value("label")).map(str::to_owned);
        plot.episodes.insert(0, Episode { name, label, endings });
        links.extend(shared);
        Some(plot)
    }

    /// The `<with>`s of an `<episode>`.
    fn values(&mut self, episode: &Element) -> Vec<Given> {
        let (mut given, mut seen) = (Vec::new(), HashSet::new());
        for with in episode.children("with") {
            let Some(parameter) = with.attribute("parameter") else { continue };
            let name = Name::new(&parameter.value, parameter.span);
            if !seen.insert(name.text.clone()) {
                self.problems.add(Problem::error(name.span, format!("`{name}` is given twice")));
            }
            let (value, span) = match (with.attribute("value"), with.text_span) {
                (Some(value), None) => (value.value.clone(), value.span),
                (None, Some(span)) => (with.prose(), span),
                _ => {
                    let problem = Problem::error(with.tag, "a <with> has either a `value` or text");
                    self.problems.add(problem.hint(r#"such as value="10m""#));
                    (String::new(), with.tag)
                }
            };
            given.push(Given { name, value, span: Some(span) });
        }
        given
    }
}

/// Tells each episode which of its containers are named by `plot`, or from further out.
fn watch(
    briefs: &mut HashMap<String, EpisodeInputs>,
    plot: &mut Manuscript,
    uses: &[(Name, &Element)],
    from_outside: &[String],
) {
    let mut note = |container: &str| {
        if let Some((episode, rest)) = container.split_once('.')
            && let Some(brief) = briefs.get_mut(episode)
        {
            brief.watched.push(rest.into());
        }
    };
    from_outside.iter().for_each(|container| note(container));
    let connects = uses.iter().flat_map(|(_, element)| element.children("connect"));
    let targets = connects.filter_map(|it| it.attribute("container").and(it.value("to")));
    targets.for_each(|target| note(&Name::normal(target)));
    plot.each_name(&mut |kind, name| {
        if kind == Kind::Container {
            note(&name.text);
        }
    });
}

/// A story has one clock and one way of taking steps, and they are its outermost plot's.
fn check_fit(
    episode: &Manuscript,
    has_clock: bool,
    parent: &Manuscript,
    element: &Element,
    problems: &mut Problems,
) -> Option<()> {
    let file = element.value("file").unwrap_or_default();
    if has_clock && episode.clock.step != parent.clock.step {
        let [its, ours] = [episode, parent].map(|plot| plot.clock.duration(1));
        let message = format!("`{file}` is written for steps of {its}, and here they last {ours}");
        let hint = "its chances and bare numbers of steps will not mean what they do alone";
        problems.add(Problem::slip(Slip::OtherStep, element.tag, message).hint(hint));
    }
    let differs = |what| {
        Problem::error(element.tag, format!("`{file}` and this plot differ in `{what}`"))
            .hint("all of a story takes its steps in one way; write the same on both <plot>s")
    };
    problems.keep(if episode.firing != parent.firing {
        Err(differs("firing"))
    } else if episode.turns != parent.turns {
        Err(differs("turns"))
    } else if episode.world.is_some() && parent.world.is_none() {
        Err(Manuscript::not_final(element.tag, "a final plot as an episode"))
    } else {
        Ok(())
    })
}
