//! Finds the line of a draft that a place in its final plot came from. Authors edit the draft, and
//! never open the file that `convert` writes.
//!
//! Parts are matched by name, and their tests by what they look at. An event or a time-out goes by
//! the test that it has replaced.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use petriplot_syntax::plot::{Condition, Manuscript, Name, Statement, Test, Tokens};
use petriplot_syntax::source::{FileId, Span};

use super::{Loader, Plot};

/// By where each part or test starts in the final plot: `file:line` in the draft, if it is there.
pub(super) type DraftLines = BTreeMap<(FileId, usize), Option<String>>;

impl Plot {
    /// `file:line`, in the draft if this plot has one that can be read.
    pub(super) fn authors_place(&self, span: Span) -> String {
        let lines = self.draft_lines.get_or_init(|| self.match_draft().unwrap_or_default());
        let before = lines.range((span.file, 0)..=(span.file, span.range().start)).next_back();
        before.and_then(|(_, line)| line.clone()).unwrap_or_else(|| self.net.sources.place(span))
    }

    fn match_draft(&self) -> Option<DraftLines> {
        let folder = self.net.sources.path(self.written.span.file).parent()?;
        let path = folder.join(self.written.draft.as_ref()?);
        let draft = Loader::new().shared_files(Arc::clone(&self.files)).load(path).ok()?;
        let mut drafted = HashMap::new();
        for (span, owner, gist) in landmarks(&draft.written) {
            drafted.entry((owner, gist)).and_modify(|it| *it = span.min(*it)).or_insert(span);
        }
        let line = |(span, owner, gist): (Span, String, String)| {
            let found = drafted.get(&(owner.clone(), gist));
            let found = found.or_else(|| drafted.get(&(owner, String::new())));
            ((span.file, span.range().start), found.map(|&it| draft.net.sources.place(it)))
        };
        Some(landmarks(&self.written).into_iter().map(line).collect())
    }
}

/// Each declaration and each test: where it is, whose it is, and for a test its gist.
fn landmarks(plot: &Manuscript) -> Vec<(Span, String, String)> {
    let mut all = Vec::new();
    let mut add = |owner: String, span: Span, inner: Vec<(Span, String)>| {
        all.push((span, owner.clone(), String::new()));
        all.extend(inner.into_iter().map(|(span, gist)| (span, owner.clone(), gist)));
    };
    let joined = |names: &[Name]| Vec::from_iter(names.iter().map(Name::to_string)).join(" ");
    let roads = plot.setting.roads.iter();
    let roads = roads.map(|it| (format!("road {}", joined(&it.between)), &it.rule));
    for (owner, rule) in
        plot.rules.iter().map(|it| (format!("action {}", it.name), it)).chain(roads)
    {
        let mut inner = tests(&rule.tests);
        inner.extend(rule.lasting().into_iter().flat_map(|it| tests(&it.throughout)));
        inner.extend(rule.takes.iter().map(|it| (it.tokens.span, pattern("has", &it.tokens))));
        inner.extend(rule.body.iter().filter_map(|statement| {
            let Statement::Require { span, test } = statement else { return None };
            Some((*span, format!("require {test}")))
        }));
        add(owner, rule.span, inner);
    }
    plot.fires
        .iter()
        .for_each(|it| add(format!("action {}", it.action), it.span, tests(&it.tests)));
    plot.endings
        .iter()
        .for_each(|it| add(format!("ending {}", it.name), it.span, tests(&it.tests)));
    for it in &plot.conflicts {
        add(format!("conflict {}", joined(&it.between)), it.span, tests(&it.tests));
    }
    let names = (plot.wills.iter().map(|it| ("will", &it.name)))
        .chain(plot.containers.iter().map(|it| ("container", &it.name)))
        .chain(plot.setting.people.iter().map(|it| ("person", &it.name)))
        .chain(plot.setting.places.iter().map(|it| ("place", &it.name)))
        .chain(plot.setting.groups.iter().flat_map(|it| &it.names).map(|it| ("places", it)));
    names.for_each(|(kind, name)| add(format!("{kind} {name}"), name.span, Vec::new()));
    all
}

fn tests(tests: &[Test]) -> Vec<(Span, String)> {
    Test::all_in(tests).map(|test| (test.span, gist(test))).collect()
}

/// What a test looks at, without the waits that converting changes.
fn gist(test: &Test) -> String {
    let first = |tests: &[Test]| tests.first().map(gist).unwrap_or_default();
    match &test.condition {
        Condition::Has(tokens) => pattern("has", tokens),
        Condition::Lacks(tokens) => pattern("lacks", tokens),
        Condition::Reached(_) => "reached".into(),
        Condition::Before(_) => "before".into(),
        Condition::Will(will) => format!("will {will}"),
        Condition::World(query) => first(query.stand_in.as_deref().unwrap_or_default()),
        Condition::Situation(situation) => situation.to_string(),
        Condition::Fired { rule, times } => format!("fired {rule} {times}"),
        Condition::Chance(p) => format!("chance {p}"),
        Condition::If(expression) => format!("if {expression}"),
        Condition::All(_) | Condition::Any(_) | Condition::Not(_) => first(test.condition.parts()),
    }
}

fn pattern(verb: &str, Tokens { container, token, state, count, .. }: &Tokens) -> String {
    let names = [token, state].into_iter().flatten();
    names.fold(format!("{verb} {count} {container}"), |text, name| format!("{text} {name}"))
}
