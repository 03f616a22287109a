//! Which of a draft's proofs its final plot has kept.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use petriplot_engine::net::{self, Named, Net, Rule};
use petriplot_engine::{Files, Loader, Plot};
use petriplot_syntax::plot::{Cast, Condition, Manuscript};
use petriplot_syntax::source::{LoadError, Problems};

use super::hangs::{Hang, hangs};
use crate::check::{Answer, Findings, Inquiry, Polish, Question};
use crate::explore::Budget;

/// Of the time that the plot's own verdicts leave.
const SHARE_FOR_THE_DRAFT: f64 = 0.4;

pub struct Since {
    /// The draft's file. None if the plot's stand-ins had to speak for it.
    pub draft: Option<String>,
    /// The final plot's questions to which the draft has another answer, or may have, with that.
    /// None if the plot has neither a draft nor stand-ins.
    pub changes: Option<Vec<(Question, Answer)>>,
    /// None if the plot has a dead end even when the world does all that it can.
    pub hangs: Option<Vec<Hang>>,
}

impl Since {
    pub fn hang_count(&self, is_proved: bool) -> usize {
        self.hangs.iter().flatten().filter(|hang| hang.is_proved == is_proved).count()
    }
}

impl Hang {
    /// The actions that test it.
    pub fn waiting<'a>(&self, net: &'a Net) -> impl Iterator<Item = &'a Rule> {
        let tests_it = |rule: &&Rule| {
            let mut found = false;
            for test in rule.tests() {
                test.walk(&mut |test, _| {
                    found |= matches!(test.condition, net::Condition::Will(it) if it == self.input)
                });
            }
            found
        };
        net.rules.iter().filter(tests_it)
    }
}

/// `findings` are those on `net`, the final plot `manuscript` with the world free to do anything.
pub fn since_draft(
    manuscript: &Manuscript,
    net: &Net,
    files: &Arc<dyn Files>,
    findings: &Findings,
    budget: &Budget,
) -> Result<Since, LoadError> {
    let loader = Loader::new().shared_files(Arc::clone(files));
    let folder = Path::new(&net.sources.file(manuscript.span.file).name).parent();
    let path = folder.zip(manuscript.draft.as_ref()).map(|(folder, draft)| folder.join(draft));
    let loaded = path.and_then(|path| Some((path.display().to_string(), loader.load(&path).ok()?)));
    let (draft, mut earlier) = loaded.unzip();
    if earlier.is_none() && has_stand_ins(manuscript) {
        earlier =
            Some(Plot::compile(manuscript, Cast::Draft, net.sources.clone(), Problems::default())?);
    }
    let changes =
        earlier.map(|it| changes(&it.net, net, findings, &budget.share(SHARE_FOR_THE_DRAFT)));
    let has_dead_end = matches!(findings.answers.get(&Question::DeadEnd), Some(Answer::Yes(_)));
    let hangs = (!has_dead_end).then(|| hangs(manuscript, net, budget)).transpose()?;
    Ok(Since { draft, changes, hangs })
}

fn changes(
    draft: &Net,
    net: &Net,
    findings: &Findings,
    budget: &Budget,
) -> Vec<(Question, Answer)> {
    let earlier = Inquiry { polish: Polish::None, ..Inquiry::new(draft, None) }.run(budget).answers;
    let mut earlier: HashMap<_, _> =
        earlier.into_iter().map(|(it, answer)| (subject(draft, it), answer)).collect();
    let changes = findings.answers.iter().filter_map(|(&question, now)| {
        let was = earlier.remove(&subject(net, question))?;
        let differs = std::mem::discriminant(now) != std::mem::discriminant(&was);
        (differs || matches!(now, Answer::Unknown)).then_some((question, was))
    });
    changes.collect()
}

fn has_stand_ins(manuscript: &Manuscript) -> bool {
    let mut found = false;
    manuscript.each_test(|test| {
        found |= matches!(&test.condition, Condition::World(it) if it.stand_in.is_some())
    });
    found
}

/// The kind and the name of what a question is about.
fn subject(net: &Net, question: Question) -> (&'static str, &str) {
    match question {
        Question::Ending(ending) => ("ending", net.endings[ending].name()),
        Question::Never(never) => ("never", net.nevers[never].name()),
        Question::Action(rule) => ("action", net.rules[rule].name()),
        Question::Lost(claim) => ("possible", net.possibilities[claim].name()),
        Question::DeadEnd => ("dead_end", ""),
    }
}
