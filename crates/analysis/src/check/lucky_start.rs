//! Verdicts on a plot whose opening has luck in it.
//!
//! One visit goes on from all the ways that the opening can go. Where that is too large, each way
//! is put to the other techniques by itself: a yes for one is a yes, and a no takes a no for each.

use std::collections::BTreeSet;

use petriplot_engine::step::{Halt, Opening};

use super::exhaustive::Visit;
use super::strategy::{self, FIRST_ROUND, GROWTH, TURNS_IN_ALL};
use super::{Answer, Findings, Inquiry, Method, Polish, Question};
use crate::explore::{Budget, Limit, Openings, Start, Stop, openings};

/// Of the time, for listing the ways.
const SHARE_FOR_LISTING: f64 = 0.25;

/// Where there are too many ways to list, plays are sought from so many that are drawn.
const SAMPLES: u64 = 64;

/// For the plays from the beginning of the story.
pub fn decide(inquiry: &Inquiry, findings: &mut Findings, budget: &Budget) -> Result<(), Stop> {
    let net = inquiry.net;
    let mut listing = budget.share(SHARE_FOR_LISTING).ration(inquiry.work, budget.memory() / 4);
    let Openings { mut ways, mut fired, stopped } = openings(net, &mut listing);
    if stopped.is_some() {
        ways.clear();
        let drawn = (0..SAMPLES).map(|seed| Opening::drawn(net, seed, &[]));
        for opening in drawn.take_while(|it| it.halt.is_none() && budget.look().is_ok()) {
            fired.extend(opening.outcome.fired);
            ways.push(Start { state: opening.state, p: 0.0, luck: opening.luck });
        }
    }
    for rule in fired {
        findings.settle(Question::Action(rule), Answer::Yes(None), Method::Visit);
    }
    match (&ways[..], stopped) {
        ([only], None) if only.luck.is_empty() => {
            strategy::decide(inquiry, &only.state, findings, budget)
        }
        (_, None) => decide_among(inquiry, &ways, findings, budget),
        (_, Some(stop @ Stop::Halted(Halt::Endless(_)))) | ([], Some(stop)) => Err(stop),
        (_, Some(stop)) => {
            // A no for the samples is none for the plot, so nobody is told of it.
            let inquiry =
                Inquiry { polish: Polish::None, after_each_turn: &|_| {}, ..inquiry.clone() };
            let mut sampled = Findings::new(&findings.unsettled());
            let end = decide_among(&inquiry, &ways, &mut sampled, budget);
            findings.states = sampled.states;
            adopt_plays(findings, sampled, None);
            if findings.open().is_empty() { end } else { end.and(Err(stop)) }
        }
    }
}

fn decide_among(
    inquiry: &Inquiry,
    ways: &[Start],
    findings: &mut Findings,
    budget: &Budget,
) -> Result<(), Stop> {
    let (most_work, quarter) = (strategy::most_work(inquiry, budget), budget.memory() / 4);
    let mut visit = Visit::among(inquiry.net, ways, &budget.ration(u64::MAX, 2 * quarter));
    let (mut refuted, mut work) = (vec![BTreeSet::new(); ways.len()], FIRST_ROUND.min(most_work));
    loop {
        visit.go_on(findings, work);
        (inquiry.after_each_turn)(findings);
        let each = (work / ways.len() as u64).max(FIRST_ROUND / 8).saturating_mul(TURNS_IN_ALL);
        for (way, refuted) in ways.iter().zip(&mut refuted) {
            let mut questions = findings.open();
            questions.retain(|it| !refuted.contains(it));
            if !questions.is_empty() && !strategy::is_error(&visit) && budget.look().is_ok() {
                let (start, polish) = (Some(&way.state), Polish::None);
                let apart = Inquiry {
                    start,
                    questions,
                    polish,
                    work: each,
                    ..Inquiry::new(inquiry.net, None)
                };
                let found = apart.run(&budget.ration(u64::MAX, quarter));
                if let Some(stop @ Stop::Halted(Halt::Endless(_))) = found.stopped {
                    return Err(stop);
                }
                let noes = found.answers.iter().filter(|it| matches!(it.1, Answer::No));
                refuted.extend(noes.map(|it| *it.0));
                adopt_plays(findings, found, Some(way));
                (inquiry.after_each_turn)(findings);
            }
        }
        for question in findings.open() {
            if refuted.iter().all(|it| it.contains(&question)) {
                findings.settle(question, Answer::No, Method::EachOpening(ways.len()));
            }
        }
        (inquiry.after_each_turn)(findings);
        if findings.open().is_empty() || strategy::is_error(&visit) {
            strategy::polish(inquiry.polish, &mut visit, findings);
            return strategy::conclude(inquiry, &mut visit, findings, Ok(()));
        }
        let mut end = budget.look().map_err(Stop::At);
        if end.is_ok() && work >= most_work {
            if inquiry.work == u64::MAX {
                visit.go_on(findings, u64::MAX);
            }
            end = Err(visit.stopped.clone().unwrap_or(Limit::Work.into()));
        }
        if end.is_err() {
            return strategy::conclude(inquiry, &mut visit, findings, end);
        }
        work = work.saturating_mul(GROWTH).min(most_work);
    }
}

/// Takes over the plays that were found from some of the ways, or from that one. Another way may
/// have a shorter play.
fn adopt_plays(findings: &mut Findings, found: Findings, from: Option<&Start>) {
    for (question, answer) in found.answers {
        let Answer::Yes(mut play) = answer else { continue };
        if let Some(play) = &mut play {
            play.is_shortest = false;
            play.script.opening.extend(from.iter().flat_map(|it| &it.luck));
        }
        findings.settle(question, Answer::Yes(play), Method::Guided);
    }
}
