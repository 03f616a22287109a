//! Each technique alone, on every question, against the plain visit of every state.

use std::collections::BTreeMap;

use foldhash::HashSet;
use petriplot_engine::Plot;
use petriplot_engine::net::{Aim, Goal, Id, Net, Possibility, Rule};
use petriplot_engine::step::{Opening, Progress, Run, State, View, Wills};
use petriplot_testkit::{
    for_each_seed, random_counter_net, random_plot, random_rivals, random_threads, text_of,
};

use crate::check::exhaustive::Visit;
use crate::check::model::Model;
use crate::check::second_thread::SecondThread;
use crate::check::techniques::{Proof, Techniques};
use crate::check::{Answer, Findings, Question, without};
use crate::explore::{Budget, Canonicaliser, Successors};
use crate::host::{Context, Spawn};

const WORK: u64 = 20_000;

fn limits() -> Context {
    Context::untimed(4 << 20)
}

/// The generators take turns.
pub fn any_plot(seed: u64) -> String {
    [random_plot, random_threads, random_plot, random_rivals][seed as usize % 4](seed / 2)
}

fn asking_all(net: &Net) -> Findings {
    Findings::new(&Question::all(net).collect::<Vec<_>>())
}

/// What is not settled within the work stays unknown.
fn visited(net: &Net, start: &State) -> Findings {
    let mut findings = asking_all(net);
    Visit::new(net, start, &Budget::new(&limits())).go_on(&mut findings, WORK);
    findings
}

/// For one plot in three, some way into a play.
pub fn start_for(net: &Net, seed: u64) -> State {
    let mut run = Run::new(net, seed, Wills::Simulated(net.players.ids().last().unwrap()));
    let limit = if seed.is_multiple_of(3) { 1 + seed as i64 % 4 } else { 0 };
    while run.advance(net, limit) == Ok(Progress::Fired) {}
    run.known_state(net)
}

/// Counts the answers that the visit confirms, by the first word of their method.
#[derive(Debug, Default)]
struct Tally(BTreeMap<String, usize>);

impl Tally {
    fn compare(&mut self, found: &Findings, truth: &Findings) {
        for (question, method) in &found.methods {
            match (&found.answers[question], &truth.answers[question]) {
                (_, Answer::Unknown) => continue,
                (Answer::Yes(_), Answer::Yes(_)) | (Answer::No, Answer::No) => {}
                (ours, _) => panic!("{question:?} is not {ours:?}, as {method:?} has it"),
            }
            let name: String =
                format!("{method:?}").chars().take_while(char::is_ascii_alphabetic).collect();
            let about = match question {
                Question::DeadEnd => " dead end",
                Question::Lost(_) => " claim",
                _ => "",
            };
            *self.0.entry(name + about).or_default() += 1;
        }
    }

    fn has_at_least(&self, floors: &[(&str, usize)]) {
        for &(method, floor) in floors {
            assert!(self.0.get(method).is_some_and(|&count| count >= floor), "{method}: {self:?}");
        }
    }
}

fn try_techniques(net: &Net, start: &State, tally: &mut Tally) {
    let (truth, model) = (visited(net, start), Model::new(net));
    let budget = |work| Budget::new(&limits()).ration(work, 4 << 20);
    let mut found = asking_all(net);
    let mut techniques = Techniques::new(&model, start, &found, &|_| {});
    techniques.rule_out(&mut found, &budget(WORK));
    techniques.learn_routine(&mut found, &budget(WORK / 4));
    _ = techniques.walk(&mut found, &mut budget(WORK / 40));
    Question::all(net)
        .for_each(|question| techniques.seek(question, &mut found, &budget(WORK / 10)));
    tally.compare(&found, &truth);

    for proof in Proof::ALL {
        let mut techniques = Techniques::new(&model, start, &found, &|_| {});
        techniques.rule_out(&mut Findings::default(), &budget(WORK));
        for question in Question::all(net) {
            // A play that an earlier question turned up must not spare this one the attempt.
            let mut found = Findings::new(&[question]);
            techniques.prove(question, proof, &mut found, &budget(WORK / 2));
            if question.is_trap() {
                techniques.seek(question, &mut found, &budget(WORK / 4));
            }
            tally.compare(&found, &truth);
        }
    }
}

/// With the claim that one of its endings stays possible, or that its tests can be met.
fn with_claims(net: &Net, seed: u64) -> Net {
    let mut net = net.clone();
    if let Some(ending) = net.endings.ids().next_back() {
        let Goal { origin, tests, .. } = net.endings[ending].clone();
        let aim = if seed % 8 < 4 { Aim::Ending(ending) } else { Aim::Tests(tests) };
        let during = net.nevers.first().map_or(Vec::new(), |it| it.tests.clone());
        net.possibilities.add(Possibility { origin, during, aim, is_episode: false });
    }
    net
}

#[test]
fn no_technique_contradicts_the_visit() {
    let mut tally = Tally::default();
    for_each_seed(2000, any_plot, |plot, seed| {
        let net = &with_claims(&plot.net, seed);
        try_techniques(net, &start_for(net, seed), &mut tally);
    });
    tally.has_at_least(&[
        ("Simulation", 1000),
        ("Simulation dead end", 100),
        ("Guided", 1000),
        ("Guided dead end", 100),
        ("Relaxation", 300),
        ("Counting", 300),
        ("Abstraction", 300),
        ("Stubborn", 100),
        ("Game dead end", 200),
        ("Game claim", 200),
    ]);
}

#[test]
fn nor_does_any_on_nets_of_counters() {
    let mut tally = Tally::default();
    let small = |seed| (seed * 8..).map(random_counter_net).find(|xml| xml.len() < 2500).unwrap();
    for_each_seed(40, small, |plot, _| {
        try_techniques(&plot.net, &Opening::of(&plot.net).state, &mut tally);
    });
    tally.has_at_least(&[("Counting", 10), ("Abstraction", 10), ("Stubborn", 10)]);
}

/// Two rounds of the second thread's work, and none of the first's.
fn found_second<'a>(from: (&'a Model<'a>, &'a State), spawn: Option<&dyn Spawn<'a>>) -> Findings {
    let (mut found, budget) = (asking_all(from.0.net), Budget::new(&limits()));
    let mut techniques = Techniques::new(from.0, from.1, &found, &|_| {});
    let mut second = SecondThread::new(from, spawn, &budget);
    for work in [WORK / 40, WORK / 10] {
        second.begin_round(&mut techniques, &found, work);
        second.end_round(&mut techniques, &mut found, &budget);
    }
    found
}

#[test]
#[expect(clippy::disallowed_methods, reason = "it stands in for a host")]
fn nor_does_the_second_thread_which_finds_the_same_without_one() {
    struct Threads<'s, 'e>(&'s std::thread::Scope<'s, 'e>);
    impl<'e> Spawn<'e> for Threads<'_, 'e> {
        fn spawn(&self, job: Box<dyn FnOnce() + Send + 'e>) {
            self.0.spawn(job);
        }
    }
    let mut tally = Tally::default();
    for_each_seed(500, any_plot, |plot, seed| {
        let (model, start) = (Model::new(&plot.net), start_for(&plot.net, seed));
        let found = found_second((&model, &start), None);
        tally.compare(&found, &visited(&plot.net, &start));
        if seed.is_multiple_of(5) {
            let other = std::thread::scope(|it| found_second((&model, &start), Some(&Threads(it))));
            assert_eq!((other.settled, other.methods), (found.settled, found.methods));
        }
    });
    tally.has_at_least(&[("Guided", 300), ("Abstraction", 200)]);
}

/// The endings of the plays in which `action` never fires, if those have few states.
fn endings_without(net: &Net, action: Id<Rule>) -> Option<HashSet<Id<Goal>>> {
    let (canon, mut successors) = (Canonicaliser::for_verdicts(net), Successors::new(net));
    let mut budget = Budget::new(&limits()).ration(WORK / 4, usize::MAX);
    let is_too_late = Opening::of(net).outcome.fired.contains(&action);
    let mut open = if is_too_late { Vec::new() } else { vec![canon.start()] };
    let (mut seen, mut endings) = (HashSet::default(), HashSet::default());
    while let Some(state) = open.pop() {
        if let Some(ending) = (View { net, state: &state }).ending() {
            endings.insert(ending);
            continue;
        }
        let each = successors.each(&state, &mut budget, |next| {
            canon.apply(next.state);
            if !next.outcome.fired.contains(&action) && seen.insert(next.state.clone()) {
                open.push(next.state.clone());
            }
            Ok(())
        });
        each.ok()?;
    }
    Some(endings)
}

#[test]
fn an_action_is_needed_just_if_no_play_does_without_it() {
    let (mut needed, mut spared) = (0, 0);
    for_each_seed(120, any_plot, |plot, _| {
        let net = &*plot.net;
        let mut findings = visited(net, &Opening::of(net).state);
        if !findings.visited_all || !Opening::of(net).outcome.fired.is_empty() {
            return;
        }
        findings.find_needs(net, &Budget::new(&limits()));
        for action in net.rules.ids().filter(|_| !findings.needs.is_empty()) {
            let Some(left) = endings_without(net, action) else { continue };
            for (question, needs) in &findings.needs {
                let can_do_without = left.iter().any(|&it| Question::Ending(it) == *question);
                assert_eq!(
                    needs.proved.contains(&action),
                    !can_do_without,
                    "{action:?} {question:?}"
                );
                *if can_do_without { &mut spared } else { &mut needed } += 1;
            }
        }
    });
    assert!(needed > 20 && spared > 100, "{needed}, {spared}");
}

#[test]
fn doing_without_a_will_is_like_a_plot_that_never_hears_it() {
    let mut changed = 0;
    for_each_seed(100, random_threads, |plot, _| {
        let (will, net) = (r#"<will name="a"/>"#, &*plot.net);
        let deaf = text_of(plot).replace(will, r#"<if test="0"/>"#);
        let deaf = Plot::parse("deaf.xml", deaf.replacen(r#"<if test="0"/>"#, will, 1)).unwrap();
        let ours = without(net, &[], &[net.wills.find("a").unwrap()]);
        let [ours, theirs, whole] =
            [&ours, &deaf.net, net].map(|it| visited(it, &Opening::of(it).state));
        Tally::default().compare(&ours, &theirs);
        changed += usize::from(ours.flaws(true) != whole.flaws(true));
    });
    assert!(changed > 10, "{changed}");
}
