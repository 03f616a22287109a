//! Which of a draft's proofs its final plot has kept.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Instant;

use crate::Plot;
use crate::check::{Answer, Findings, Question, check};
use crate::explore::Limits;
use crate::net::{Id, Named, Net, Will};
use crate::plot::{Asks, Cast, Manuscript};
use crate::source::{LoadError, Problems};

pub struct Since {
    /// The draft's file. None if the plot's stand-ins had to speak for it.
    pub draft: Option<String>,
    /// The final plot's questions to which the draft has another answer, or may have, with that.
    /// None if the plot has neither a draft nor stand-ins.
    pub changes: Option<Vec<(Question, Answer)>>,
    /// None if the plot has a dead end even when the world does all that it can.
    pub hangs: Option<Vec<Hang>>,
}

/// There is a dead end if this event never comes, or this fact never changes.
pub struct Hang {
    pub input: Id<Will>,
    /// Whether it is a fact that holds for ever.
    pub holds: bool,
    /// Otherwise a limit left it open.
    pub is_proved: bool,
}

impl Since {
    pub fn hang_count(&self, is_proved: bool) -> usize {
        self.hangs.iter().flatten().filter(|hang| hang.is_proved == is_proved).count()
    }
}

/// `findings` are those on `net`, the final plot `manuscript` with the world free to do anything.
/// The `limits` count from when the search for them `started`.
pub fn since_draft(
    manuscript: &Manuscript,
    net: &Net,
    findings: &Findings,
    limits: &Limits,
    started: Instant,
) -> Result<Since, LoadError> {
    let cast = |cast| Plot::compile(manuscript, cast, net.sources.clone(), Problems::default());
    let has_dead_end = matches!(findings.answers.get(&Question::DeadEnd), Some(Answer::Yes(_)));
    let suspects = if has_dead_end { Vec::new() } else { suspects(manuscript, net) };
    let mut left = suspects.len() as u32 + 1;
    let mut search = |net: &Net, only| {
        let time = limits.time.saturating_sub(started.elapsed()) / left;
        left -= 1;
        check(net, only, &Limits { time, ..limits.clone() })
    };

    let mut hangs = Vec::new();
    for (input, holds) in suspects {
        let stuck = cast(Cast::Stuck(net.wills[input].name(), holds))?;
        match search(&stuck.net, Some(Question::DeadEnd)).answers.remove(&Question::DeadEnd) {
            Some(Answer::No) => {}
            answer => {
                hangs.push(Hang { input, holds, is_proved: matches!(answer, Some(Answer::Yes(_))) })
            }
        }
    }

    let hangs = (!has_dead_end).then_some(hangs);

    let folder = Path::new(&net.sources.file(manuscript.span.file).name).parent();
    let path = folder.zip(manuscript.draft.as_ref()).map(|(folder, draft)| folder.join(draft));
    let loaded = path.and_then(|path| Some((path.display().to_string(), Plot::load(&path).ok()?)));
    let (draft, plot) = match loaded {
        Some((path, plot)) => (Some(path), plot),
        None if has_stand_ins(manuscript) => (None, cast(Cast::Draft)?),
        None => return Ok(Since { draft: None, changes: None, hangs }),
    };
    let earlier = search(&plot.net, None).answers.into_iter();
    let mut earlier: HashMap<_, _> =
        earlier.map(|(it, answer)| (subject(&plot.net, it), answer)).collect();
    let changes = findings.answers.iter().filter_map(|(&question, now)| {
        let was = earlier.remove(&subject(net, question))?;
        let differs = std::mem::discriminant(now) != std::mem::discriminant(&was);
        (differs || matches!(now, Answer::Unknown)).then_some((question, was))
    });
    Ok(Since { draft, changes: Some(changes.collect()), hangs })
}

fn has_stand_ins(manuscript: &Manuscript) -> bool {
    let mut found = false;
    manuscript
        .each_test(|test| found |= matches!(&test.asks, Asks::World(it) if it.stand_in.is_some()));
    found
}

/// The kind and the name of what a question is about.
pub fn subject(net: &Net, question: Question) -> (&'static str, &str) {
    match question {
        Question::Ending(ending) => ("ending", net.endings[ending].name()),
        Question::Never(never) => ("never", net.nevers[never].name()),
        Question::Action(rule) => ("action", net.rules[rule].name()),
        Question::DeadEnd => ("dead_end", ""),
    }
}

/// Each way in which the world can stand still. What only replaces a will is the player's, whom
/// the draft waited for as well.
fn suspects(manuscript: &Manuscript, net: &Net) -> Vec<(Id<Will>, bool)> {
    let mut worldly = HashSet::new();
    manuscript.each_test(|test| {
        if let Asks::World(query) = &test.asks
            && !query.stand_in.iter().flatten().any(|test| matches!(test.asks, Asks::Will(_)))
        {
            worldly.insert(query.call.to_string());
        }
    });
    let inputs = net.wills.entries().filter(|(_, will)| worldly.contains(will.name()));
    let ways =
        |(id, will): (Id<Will>, &Will)| [Some((id, false)), will.is_fact().then_some((id, true))];
    inputs.flat_map(ways).flatten().collect()
}
