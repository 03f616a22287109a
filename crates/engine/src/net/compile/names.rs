//! The symbol tables: declared names, and looking them up.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::marker::PhantomData;

use petriplot_syntax::plot::{Colour, Manuscript, Name};
use petriplot_syntax::source::{Problem, Problems, Sources};

use crate::net::{Container, Goal, Id, Player, Rule, Variable, Will};

pub struct Names<'a> {
    pub colours: Scope<'a, Colour>,
    pub containers: Scope<'a, Container>,
    pub variables: Scope<'a, Variable>,
    pub wills: Scope<'a, Will>,
    pub rules: Scope<'a, Rule>,
    pub endings: Scope<'a, Goal>,
}

impl<'a> Names<'a> {
    pub fn declare(plot: &'a Manuscript, sources: &Sources, problems: &mut Problems) -> Self {
        let mut declarer = Declarer { sources, problems };
        let endings = declarer.scope("ending", plot.endings.iter().map(|it| &it.name), &[]);
        declarer.scope::<Goal>("`never`", plot.nevers.iter().map(|it| &it.name), &[]);
        declarer.scope::<()>("`possible`", plot.possibles.iter().map(|it| &it.name), &[]);
        declarer.scope::<Player>(
            "player",
            plot.players.iter().map(|it| &it.name),
            &["idle", "random"],
        );
        for colour in &plot.colours {
            declarer.scope::<()>("state", colour.states.iter(), &[]);
        }
        Self {
            colours: declarer.scope("colour", plot.colours.iter().map(|it| &it.name), &["plain"]),
            containers: declarer.scope("container", plot.containers.iter().map(|it| &it.name), &[]),
            variables: declarer.scope("variable", plot.variables.iter().map(|it| &it.name), &[]),
            wills: declarer.scope("will", plot.wills.iter().map(|it| &it.name), &[]),
            endings,
            rules: declarer.scope("action", plot.rules.iter().map(|it| &it.name), &[]),
        }
    }
}

struct Declarer<'a> {
    sources: &'a Sources,
    problems: &'a mut Problems,
}

impl Declarer<'_> {
    fn scope<'a, T>(
        &mut self,
        what: &'static str,
        names: impl Iterator<Item = &'a Name>,
        built_in: &[&str],
    ) -> Scope<'a, T> {
        let mut declared = HashMap::new();
        for (index, name) in names.enumerate() {
            let text = name.text.as_str();
            if built_in.contains(&text) {
                let problem = Problem::error(name.span, format!("the {what} `{text}` is built in"));
                self.problems.add(problem.hint("choose another name"));
            }
            match declared.entry(text) {
                Entry::Vacant(entry) => _ = entry.insert((index, name)),
                Entry::Occupied(first) => self.problems.add(
                    Problem::error(name.span, format!("the {what} `{text}` is declared twice"))
                        .hint(format!(
                            "the first is at {}",
                            self.sources.place(first.get().1.span)
                        )),
                ),
            }
        }
        Scope { what, declared, of: PhantomData }
    }
}

/// The names of one kind of thing.
pub struct Scope<'a, T> {
    what: &'static str,
    declared: HashMap<&'a str, (usize, &'a Name)>,
    of: PhantomData<T>,
}

impl<T> Scope<'_, T> {
    pub fn get(&self, name: &Name) -> Option<Id<T>> {
        self.declared.get(name.text.as_str()).map(|&(index, _)| Id::new(index))
    }

    /// As [`Self::get`], but reporting a name that is not declared.
    pub fn find(&self, name: &Name, problems: &mut Problems) -> Option<Id<T>> {
        let found = self.get(name);
        if found.is_none() {
            let (what, text) = (self.what, &name.text);
            let max = if what == "variable" { r#" max="…""# } else { "" };
            let known = self.declared.keys().copied().take_while(|_| !problems.is_full());
            let problem = Problem::error(name.span, format!("no {what} `{text}`"))
                .hint(format!(r#"declare it: <{what} name="{text}"{max}/>"#))
                .suggest(text, known);
            problems.add(problem);
        }
        found
    }
}
