//! All that the page shows of a play, in words.

use petriplot_analysis::debugger::{Entry, Node, Note, Session, Status, Voice};
use petriplot_analysis::host::Context;
use petriplot_engine::net::{Container, Id, Named, Net, Will};
use petriplot_engine::why::{Reason, Truth};
use petriplot_render::report::play::tokens;
use petriplot_syntax::plot::Step;
use serde_json::{Value, json};

use super::Play;
use super::waiting::offers;

/// Of the log, the last so many.
const MOST_LINES: usize = 500;
/// Of a play whose log has overflowed, the timeline gets so many steps.
const STEPS_OF_AN_ENDLESS_PLAY: Step = 1000;

impl Play {
    /// While the play is on its way somewhere, what would be out of date at once is left out.
    pub fn view(&mut self, about: Option<(String, String)>, context: &Context) -> Value {
        let (is_busy, memo) = (self.is_busy(), self.memo());
        let key = (memo.moves.clone(), memo.reach);
        if !is_busy && self.recorded.as_ref().is_none_or(|it| it.0 != key) {
            self.recorded = Some((key, self.whole_trace()));
        }
        let (session, note) = (&self.session, self.note.take());
        let (net, now, log) = (session.net(), session.now(), &session.log.entries);
        let since = std::mem::replace(&mut self.viewed, now);
        let new = log.iter().rev().take(MOST_LINES).take_while(|it| it.step >= since);
        let first = log.len().saturating_sub(MOST_LINES);
        let is_ready = |&it: &Node| session.why(it).is_some_and(|it| it.truth == Truth::Yes);
        let ready = Node::all(net).filter(|it| matches!(it, Node::Action(_))).filter(is_ready);
        let (people, containers): (Vec<_>, Vec<_>) =
            Node::containers(net).partition(|&it| net.setting.person_in(it).is_some());
        let variables = Node::variables(net).map(|id| {
            let it = &net.variables[id];
            let value = it.show(session.playback.run.state().cells[it.cell]);
            json!({"name": it.name(), "title": it.title(), "value": value})
        });
        let offers = if session.is_over() { Vec::new() } else { offers(session) };
        let wills = net.wills.ids().filter(|&it| !net.wills[it].is_directors);
        json!({
            "step": now,
            "reach": memo.reach,
            "time": net.moment(now),
            "stepLength": net.clock.duration(1),
            "tenSteps": net.clock.duration(10),
            "seed": session.playback.seed().to_string(),
            "hasTurns": net.turns,
            "status": status(session),
            "isBusy": is_busy,
            "canUndo": !self.earlier.is_empty(),
            "note": note.map(|it| match it {
                Note::Plain(text) => json!({"text": text, "isUrgent": false}),
                Note::Urgent(text) => json!({"text": text, "isUrgent": true}),
            }),
            "earlierLines": session.log.forgotten + first,
            "lines": Vec::from_iter((first..log.len()).map(|at| line(net, at, &log[at]))),
            "wills": Vec::from_iter(wills.map(|it| will(session, it, offers.contains(&it)))),
            "people": Vec::from_iter(people.into_iter().filter_map(|it| person(session, it))),
            "containers": Vec::from_iter(containers.into_iter().map(|it| container(session, it))),
            "variables": Vec::from_iter(variables),
            "fired": Vec::from_iter(new.filter_map(|it| Some(&it.node()?.origin(net).name))),
            "ready": Vec::from_iter(ready.map(|it| &it.origin(net).name)),
            "due": if is_busy { Vec::new() } else { due(session, context) },
            "why": about.and_then(|(kind, name)| why(session, &kind, &name)),
            "trace": self.recorded.as_ref().map_or("", |it| &it.1),
            "memo": memo,
        })
    }

    fn whole_trace(&self) -> String {
        let most =
            if self.session.log.forgotten > 0 { STEPS_OF_AN_ENDLESS_PLAY } else { Step::MAX };
        let net = self.session.net();
        self.session.playback.plan().recorded(net, self.reach().min(most)).write(net, None)
    }
}

fn status(session: &Session) -> Value {
    let net = session.net();
    match &session.status {
        Status::Going => json!({"is": "going"}),
        Status::Asking(conflict, rivals) => {
            let rivals = rivals.iter().map(|&it| &net.rules[it]);
            let answers = rivals.map(|it| json!({"name": it.name(), "title": it.title()}));
            let question = &net.conflicts[*conflict].origin.label;
            json!({"is": "asking", "question": question, "answers": Vec::from_iter(answers)})
        }
        Status::Ended(ending) => json!({"is": "ended", "ending": net.endings[*ending].name()}),
        Status::Halted(error) => json!({"is": "stopped", "cause": error.to_string()}),
    }
}

fn line(net: &Net, index: usize, entry: &Entry) -> Value {
    let voice = match entry.voice {
        Voice::Player => "player",
        Voice::Forced => "forced",
        Voice::Director => "director",
        Voice::Action(_) => "action",
        Voice::Ending => "ending",
        Voice::Remark => "remark",
    };
    json!({
        "index": index,
        "time": net.moment(entry.shown),
        "voice": voice,
        "text": entry.text,
        "parts": entry.parts,
        "action": entry.node().map(|it| &it.origin(net).name),
    })
}

fn will(session: &Session, id: Id<Will>, is_offered: bool) -> Value {
    let will = &session.net().wills[id];
    json!({
        "name": will.name(),
        "title": will.title(),
        "isChoice": will.choice_group.is_some(),
        "isOn": session.playback.run.is_held(id),
        "isOffered": is_offered,
        "whyNot": session.why_idle(id).filter(|_| !is_offered).as_ref().map(Reason::gist),
    })
}

fn person(session: &Session, container: Id<Container>) -> Option<Value> {
    let (net, cells) = (session.net(), &session.playback.run.state().cells);
    let person = net.setting.person_in(container)?;
    let (kind, whereabouts) = person.now(cells)?;
    let (words, until) = tokens(session, kind);
    Some(json!({
        "name": person.name(),
        "title": person.title(),
        "isPlayed": person.is_played,
        "at": net.setting.places[whereabouts.place].name(),
        "isWalking": whereabouts.is_walking,
        "words": words,
        "until": until,
    }))
}

fn container(session: &Session, id: Id<Container>) -> Value {
    let (net, cells) = (session.net(), &session.playback.run.state().cells);
    let container = &net.containers[id];
    let held = container.kinds.iter().filter(|kind| cells[kind.index()] > 0).map(|&kind| {
        let ((words, age), token) = (tokens(session, kind), net.kinds[kind].to_string());
        json!({"token": token, "count": cells[kind.index()], "words": words, "age": age})
    });
    json!({"name": container.name(), "title": container.title(), "tokens": Vec::from_iter(held)})
}

fn due(session: &Session, context: &Context) -> Vec<Value> {
    let net = session.net();
    let coming = |(_, shown, node): (Step, Step, Node)| {
        let origin = node.origin(net);
        let time = net.moment(shown);
        json!({"time": time, "kind": node.noun(), "name": origin.name, "title": origin.title()})
    };
    session.due(&*context.host).events.into_iter().map(coming).collect()
}

/// A choice is both an action and a will, and is asked about as if it were wanted.
fn why(session: &Session, kind: &str, name: &str) -> Option<Value> {
    let net = session.net();
    let choice = net.wills.find(name).filter(|&it| net.wills[it].choice_group.is_some());
    let named = || Node::all(net).find(|it| it.noun() == kind && it.origin(net).name == name);
    let node = choice.filter(|_| kind == "action").map(Node::Will).or_else(named)?;
    Some(reason(net, &session.why(node)?))
}

fn reason(net: &Net, Reason { truth, text, span, parts, .. }: &Reason) -> Value {
    json!({
        "holds": (*truth != Truth::Maybe).then_some(*truth == Truth::Yes),
        "text": text,
        "file": net.sources.file(span.file).name,
        "line": net.sources.line(*span),
        "parts": Vec::from_iter(parts.iter().map(|it| reason(net, it))),
    })
}
