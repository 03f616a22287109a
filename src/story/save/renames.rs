//! What older saves call the parts of a plot.

use std::collections::{HashMap, HashSet};

use crate::plot::visit::Kind;
use crate::plot::{Manuscript, Name};
use crate::source::{Problem, Problems};

/// From each `was` to the present name.
#[derive(Debug, Default)]
pub struct Renames(HashMap<(Kind, String), String>);

impl Renames {
    /// Reports a `was` that would leave a save's meaning in doubt.
    pub fn of(plot: &mut Manuscript, problems: &mut Problems) -> Self {
        let mut renamed = Vec::new();
        plot.each_name(&mut |kind, name| {
            renamed.extend(name.was.is_some().then(|| (kind, name.clone())))
        });
        if renamed.is_empty() {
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
        plot.each_name(&mut |kind, name| _ = present.insert((kind, name.text.clone())));
        for (kind, name) in renamed {
            let (was, new) = (name.was.as_deref().unwrap_or_default(), &name.text);
            let space = new.rfind('.').map_or("", |dot| &new[..=dot]);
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
                let problem = Problem::error(name.span, message);
                problems
                    .add(problem.hint("a save could mean either; an old name is never used again"));
            }
        }
        Self(renames)
    }

    pub fn now<'a>(&'a self, kind: Kind, saved: &'a str) -> &'a str {
        match self.0.is_empty() {
            true => saved,
            false => self.0.get(&(kind, saved.to_owned())).map_or(saved, String::as_str),
        }
    }
}

/// An old name is in the episode of the new one, unless it starts with a `.`.
fn qualified(space: &str, old: &str) -> String {
    old.strip_prefix('.').map_or_else(|| format!("{space}{old}"), str::to_owned)
}
