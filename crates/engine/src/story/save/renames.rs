//! What older saves call the parts of a plot, and which names the plot has retired.

use std::collections::{HashMap, HashSet};

use petriplot_syntax::compose::IS_RUNNING;
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::{Manuscript, Name, Sort};
use petriplot_syntax::source::{Problem, Problems};

use super::episodes::owner;

#[derive(Debug, Default)]
pub struct Renames {
    /// From each `was` to the present name.
    renames: HashMap<(Kind, String), String>,
    retired: HashSet<(Kind, String)>,
}

/// Every name that a save can hold. A field's is `colour.field`.
fn each_name(plot: &mut Manuscript, visit: &mut impl FnMut(Kind, &Name)) {
    plot.each_name(&mut |kind, name| visit(kind, name));
    for colour in &plot.colours {
        for name in colour.fields.iter().map(|field| &field.name) {
            visit(Kind::Field, &Name { text: format!("{}.{name}", colour.name), ..name.clone() });
        }
    }
    for (sort, kind) in [(Sort::Event, Kind::Event), (Sort::Fact, Kind::Fact)] {
        plot.world.iter().flat_map(|it| it.offers(sort)).for_each(|it| visit(kind, &it.name));
    }
    for episode in &plot.episodes {
        visit(Kind::Episode, &episode.name);
        for ending in &episode.endings {
            let name = Name::new(&format!("{}.{ending}", episode.name), episode.name.span);
            visit(Kind::Ending, &name);
        }
    }
}

impl Renames {
    /// Reports a `was` or a `<retired>` that would leave a save's meaning in doubt.
    pub fn of(plot: &mut Manuscript, problems: &mut Problems) -> Self {
        let mut renamed = Vec::new();
        each_name(plot, &mut |kind, name| {
            renamed.extend(name.was.is_some().then(|| (kind, name.clone())))
        });
        if renamed.is_empty() && plot.retired.is_empty() {
            return Self::default();
        }
        // An outcome is named after its action, and so is renamed with it.
        let pasts: HashMap<_, _> =
            plot.rules.iter().map(|it| (&it.name.text, &it.name.was)).collect();
        for outcome in &plot.rules {
            let Some(owner) = &outcome.outcome_of else { continue };
            let Some(Some(was)) = pasts.get(&owner.text) else { continue };
            let space = owner.text.rfind('.').map_or("", |dot| &owner.text[..=dot]);
            let whole = |old| format!(".{}.{}", qualified(space, old), outcome.short_name());
            let was = Some(was.split_whitespace().map(whole).collect::<Vec<_>>().join(" ").into());
            renamed.push((Kind::Rule, Name { was, ..outcome.name.clone() }));
        }
        let (mut present, mut renames) = (HashSet::new(), HashMap::new());
        each_name(plot, &mut |kind, name| _ = present.insert((kind, name.text.clone())));
        let mut refuse = |name: &Name, message: String| {
            let problem = Problem::error(name.span, message);
            problems.add(problem.hint("a save could mean either; an old name is never used again"));
        };
        for (kind, name) in renamed {
            let (was, new) = (name.was.as_deref().unwrap_or_default(), &name.text);
            let dot = new.rfind('.').filter(|_| !matches!(kind, Kind::Event | Kind::Fact));
            let space = dot.map_or("", |dot| &new[..=dot]);
            // A will's name may have spaces in it.
            let whole = Some(was).filter(|_| kind == Kind::Will && was.contains(' '));
            for old in whole.map_or_else(|| was.split_whitespace().collect(), |was| vec![was]) {
                let old = qualified(space, old);
                let key = (kind, old.clone());
                // A number goes to the next trigger when the one that had it gets a name.
                let is_taken = present.contains(&key) && !old.contains('#');
                let message = match renames.insert(key, new.clone()).filter(|other| other != new) {
                    Some(other) => format!("both `{other}` and `{new}` say that they were `{old}`"),
                    None if is_taken => {
                        format!("`{new}` says that it was `{old}`, which is still in use")
                    }
                    None => continue,
                };
                refuse(&name, message);
            }
        }
        // A flattened plot has no episodes, and only its containers say what they were called.
        let episodes = renames.iter().filter(|it| it.0.0 == Kind::Container).filter_map(|it| {
            let (old, new) = (owner(&it.0.1, IS_RUNNING)?, owner(it.1, IS_RUNNING)?);
            Some(((Kind::Episode, old.to_owned()), new.to_owned()))
        });
        renames.extend(episodes.collect::<Vec<_>>());
        let mut retired = HashSet::new();
        for (kind, name) in &plot.retired {
            let key = (*kind, name.text.clone());
            if let Some(new) = renames.get(&key) {
                refuse(name, format!("`{new}` says that it was `{name}`, which is retired"));
            } else if present.contains(&key) && !name.text.contains('#') {
                refuse(name, format!("the {kind} `{name}` is retired, but is still in use"));
            }
            retired.insert(key);
        }
        Self { renames, retired }
    }

    /// The name that says it `was` this one, or else the same.
    pub fn now<'a>(&'a self, kind: Kind, saved: &'a str) -> &'a str {
        match self.renames.is_empty() {
            true => saved,
            false => self.renames.get(&(kind, saved.to_owned())).map_or(saved, String::as_str),
        }
    }

    /// As [`Self::now`], but it also follows the episodes that the name is in.
    pub(super) fn present(&self, kind: Kind, saved: &str) -> String {
        match self.now(kind, saved) {
            same if same == saved => self.now(kind, &self.in_present_episode(kind, saved)).into(),
            renamed => renamed.into(),
        }
    }

    pub(super) fn in_present_episode(&self, kind: Kind, saved: &str) -> String {
        let Some((spaces, last)) = saved.rsplit_once('.').filter(|_| kind.has_name_space()) else {
            return saved.into();
        };
        let space = spaces.split('.').fold(String::new(), |outer, name| {
            let now = self.now(Kind::Episode, &format!("{outer}{name}")).to_owned() + ".";
            if kind == Kind::Variable { now.replace('-', "_") } else { now }
        });
        space + last
    }

    /// Whether the name is retired, or an episode that it is in.
    pub(super) fn is_retired(&self, kind: Kind, name: &str) -> bool {
        let has = |kind, name: &str| self.retired.contains(&(kind, name.to_owned()));
        has(kind, name) || name.match_indices('.').any(|(dot, _)| has(Kind::Episode, &name[..dot]))
    }
}

/// An old name is in the episode of the new one, unless it starts with a `.`.
fn qualified(space: &str, old: &str) -> String {
    old.strip_prefix('.').map_or_else(|| format!("{space}{old}"), str::to_owned)
}
