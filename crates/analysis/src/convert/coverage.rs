//! How far some bindings have got with a draft.

use std::collections::HashSet;

use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::{Problem, Problems, Span};

use super::bindings::{Bindings, Decision, Entry};
use super::{Draft, Topic};

pub struct Coverage {
    /// What needs a decision and has none. Those that have no entry either are also `new`.
    pub undecided: Vec<Topic>,
    pub new: Vec<Topic>,
    /// The entries for what the draft does not have.
    pub stale: Vec<(Topic, Span)>,
    /// Each test and each take is one.
    pub preconditions: usize,
    pub replaced: usize,
    pub effects: usize,
}

impl Draft {
    /// Of the questions that pass `is_asked`, one for each entry that would answer them.
    pub(super) fn entries_for(&self, is_asked: impl Fn(&Topic) -> bool) -> Vec<Topic> {
        let mut seen = HashSet::new();
        let asked = self.questions.iter().filter(|it| is_asked(it));
        asked.filter(|it| seen.insert(self.uses.key(it))).cloned().collect()
    }

    /// All that the author may decide.
    fn topics(&self) -> HashSet<Topic> {
        let Manuscript { rules, wills, .. } = &self.manuscript;
        let choices = rules.iter().filter(|it| it.is_choice()).map(|it| &it.name);
        let wills =
            wills.iter().map(|it| &it.name).chain(choices).map(|it| Topic::Will(it.text.clone()));
        let rules = rules.iter().map(|rule| &rule.name.text);
        let of_rules =
            rules.flat_map(|it| [Topic::Effects(it.clone()), Topic::Addition(it.clone())]);
        let tests = self.preconditions.iter().map(|it| it.topic.clone());
        wills.chain(of_rules).chain(tests).collect()
    }
}

impl Coverage {
    pub fn of(draft: &Draft, bindings: &Bindings) -> Self {
        let topics = draft.topics();
        let (live, mut stale): (Vec<&Entry>, _) =
            bindings.entries.iter().partition(|entry| topics.contains(&entry.topic));
        // A template's entry is stale only if it fits no episode, and is then listed once.
        let mut spans: HashSet<Span> = live.iter().map(|entry| entry.span).collect();
        stale.retain(|entry| spans.insert(entry.span));
        let is_open = |topic: &Topic| matches!(bindings.decision(topic), Decision::Open);
        let is_replaced = |topic| matches!(bindings.decision(topic), Decision::Test { .. });
        let takes = draft.manuscript.rules.iter().flat_map(|rule| &rule.takes);
        let effects = live.iter().map(|entry| match &entry.decision {
            Decision::Effects(calls) => calls.len(),
            _ => 0,
        });
        Self {
            undecided: draft.entries_for(is_open),
            new: draft.entries_for(|topic| bindings.entry(topic).is_none()),
            stale: stale.iter().map(|entry| (entry.topic.clone(), entry.span)).collect(),
            preconditions: draft.preconditions.len()
                + takes.filter(|take| take.tokens.age.is_none()).count(),
            replaced: draft.preconditions.iter().filter(|it| is_replaced(&it.topic)).count(),
            effects: effects.sum(),
        }
    }

    /// Reports what stands in the way of a conversion.
    pub(super) fn report_problems(
        &self,
        draft: &Draft,
        bindings: &Bindings,
        problems: &mut Problems,
    ) {
        for will in &draft.manuscript.wills {
            let topic = Topic::Will(will.name.text.clone());
            let (span, hint) = match bindings.entry(&topic) {
                None => (will.name.span, "`--init` adds an entry for it to the bindings"),
                Some(Entry { span, decision: Decision::Open, .. }) => {
                    (*span, "put an <event> in it, or <keep/> for the game to post it as a will")
                }
                Some(_) => continue,
            };
            problems.add(Problem::error(span, format!("{topic} is not bound")).hint(hint));
        }
        for (topic, span) in &self.stale {
            let problem = stale(draft, topic, *span);
            problems.add(match bindings.decision(topic) {
                // Nothing that was decided is lost.
                Decision::Open => {
                    Problem { severity: petriplot_syntax::source::Severity::Warning, ..problem }
                }
                _ => problem,
            });
        }
        for Entry { topic, span, decision } in &bindings.entries {
            if let Topic::Test { owner, .. } | Topic::Addition(owner) | Topic::Effects(owner) =
                topic
                && owner.contains('#')
                && !matches!(decision, Decision::Open | Decision::Keep)
            {
                let message =
                    format!("`{owner}` will mean another trigger if one is put before it");
                problems.add(Problem::warning(*span, message).hint("give it a name in the draft"));
            }
        }
    }
}

fn stale(draft: &Draft, topic: &Topic, span: Span) -> Problem {
    let problem = |what: String| {
        Problem::error(span, format!("this binding is stale: {what}"))
            .hint("remove it, or write the name that the draft has now")
    };
    let net = &draft.plot.net;
    let no_action = |name: &str| {
        problem(format!("the draft has no action `{name}`")).suggest(name, net.rules.names())
    };
    match topic {
        Topic::Will(name) if net.wills.find(name).is_some() => {
            Problem::error(span, format!("`{name}` is a walk, which cannot be bound")).hint(
                "the game calls `choose` for it, or an action can <send> the player on an event",
            )
        }
        Topic::Will(name) => {
            problem(format!("the draft has no will `{name}`")).suggest(name, net.wills.names())
        }
        Topic::Addition(name) | Topic::Effects(name) => no_action(name),
        Topic::Test { owner, of } => {
            let tests = draft.preconditions.iter().filter_map(|it| match &it.topic {
                Topic::Test { owner: its, of } if its == owner => Some(of.as_str()),
                _ => None,
            });
            match tests.clone().next().is_some() || net.rules.find(owner).is_some() {
                true => problem(format!("`{owner}` has no test `{of}`")).suggest(of, tests),
                false => no_action(owner),
            }
        }
    }
}
