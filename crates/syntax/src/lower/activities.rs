//! Actions that take time. The author's rule begins one, `NAME.done` has its consequences, and
//! `NAME.interrupted` gives it up. In between, the doers' tokens say what they are doing.

use std::collections::HashMap;
use std::mem::take;

use super::parts::{Parts, derived, taken};
use super::people::{Status, changed};
use super::{Lowerer, Stage};
use crate::plot::glossary::{DOING, HIDDEN, IDLE, UNDER_WAY};
use crate::plot::{Condition, DONE, Lasting, Name, Rule, Statement, Take, Test, Tokens, With};
use crate::source::{Problem, Span};

/// A person's container for requests that they stop, and the end of the name of an action's.
const INTERRUPTION: &str = "interruption";

impl Lowerer<'_> {
    pub(super) fn interrupt_person(&mut self, block: &mut Rule, person: usize, span: Span) {
        let requests = self.container_of(person, INTERRUPTION);
        if !std::mem::replace(&mut self.people[person].is_interrupted, true) {
            self.drop_requests(&requests);
        }
        block.puts.push(Parts(span).token(&requests));
    }

    pub(super) fn interrupt_action(&mut self, block: &mut Rule, action: Name, span: Span) {
        let requests = Name::new(&format!("{action}~{INTERRUPTION}"), span);
        if self.interruptions.iter().all(|it| it.text != action.text) {
            self.plot.add_container(&requests, None);
            self.drop_requests(&requests);
        }
        self.interruptions.push(action);
        block.puts.push(Parts(span).token(&requests));
    }

    fn drop_requests(&mut self, requests: &Name) {
        let parts = Parts(requests.span);
        let rule = parts.instant(derived(requests, "~lapses"), Stage::Lapse);
        self.plot.rules.push(Rule { takes: vec![taken(parts.token(requests))], ..rule });
    }

    /// Leaves `rule` to begin the action, and adds the rules that end it.
    pub(super) fn activity(
        &mut self,
        rule: &mut Rule,
        doers: Vec<(usize, Tokens)>,
        lasting: Lasting,
    ) {
        let Lasting { span, duration, first, mut throughout, interrupted } = lasting;
        let parts = Parts(rule.span);
        self.check_activity(rule, &mut throughout);
        let mut done = Rule {
            label: rule.label.as_ref().map(|label| format!("{label} (done)")),
            is_hidden: rule.is_hidden,
            clears: take(&mut rule.clears),
            puts: take(&mut rule.puts),
            body: take(&mut rule.body),
            ..parts.instant(derived(&rule.name, DONE), Stage::Completion)
        };
        // The turn of a choice is taken at once.
        let is_own = |it: &mut Take| !it.tokens.container.text.contains(HIDDEN);
        done.takes = rule.takes.extract_if(.., is_own).collect();
        let can_fail = !done.takes.is_empty();
        rule.tests.extend(done.takes.iter().map(|Take { tokens, .. }| {
            let pattern = Tokens { called: None, with: With::default(), ..tokens.clone() };
            Parts(tokens.span).has(pattern)
        }));
        rule.tests.extend(throughout.iter().cloned());
        let Rule { takes, clears, puts, body, .. } = first.unwrap_or_default();
        (rule.clears, rule.puts, rule.body) = (clears, puts, body);
        rule.takes.extend(takes);

        let mut reasons = self.requests_to_stop(&rule.name, &doers, parts);
        let is_request = |it: &&Tokens| reasons.iter().any(|reason| is_test_of(reason, it));
        if let Some(order) = rule.puts.iter().find(is_request) {
            let problem =
                Problem::error(order.span, "this would interrupt the action as it begins");
            self.problems.add(problem.hint("take it out of <first>, so that it comes at the end"));
        }
        let ends = self.occupy(rule, doers);
        let timer = self.timer(rule, &ends[0].tokens, &duration, span);
        reasons.extend(throughout.into_iter().map(|test| parts.not(test)));
        // Its end comes first, unless what it takes is no longer there.
        reasons.extend(can_fail.then(|| timer.is_over.clone()));
        if !reasons.is_empty() {
            let name = derived(&rule.name, ".interrupted");
            let mut stops = parts.instant(name, Stage::Interruption);
            if let Some(Rule { span, clears, puts, body, .. }) = interrupted {
                let label = rule.label.as_ref().map(|label| format!("{label} (interrupted)"));
                stops =
                    Rule { span, label, is_hidden: rule.is_hidden, clears, puts, body, ..stops };
            }
            (stops.tests, stops.takes) = (vec![parts.any(reasons)], ends.clone());
            self.plot.rules.push(timer.reset(stops));
            // It can be tried again. A plot point is one that has begun.
            if let Some(times) = rule.times.take_if(|_| rule.role.is_none()) {
                let is_used_up = Condition::Fired { rule: parts.name(&rule.name.text), times };
                rule.tests.push(parts.not(parts.test(is_used_up)));
            }
        } else if let Some(Rule { span, .. }) = interrupted {
            let problem = Problem::error(span, format!("nothing can interrupt `{}`", rule.name));
            self.problems.add(problem.hint("give it a <while>, or another action an <interrupt>"));
        }
        done.tests.push(timer.is_over.clone());
        done.takes.extend(ends);
        self.plot.glossary.activities.push((rule.name.clone(), done.name.clone()));
        self.plot.rules.push(timer.reset(done));
    }

    /// Makes `rule` mark that it is under way. Returns the takes that undo that.
    fn occupy(&mut self, rule: &mut Rule, doers: Vec<(usize, Tokens)>) -> Vec<Take> {
        let (parts, name) = (Parts(rule.span), rule.name.text.clone());
        if doers.is_empty() {
            let container = derived(&rule.name, UNDER_WAY);
            self.plot.add_container(&container, None);
            rule.tests.push(parts.lacks(parts.token(&container)));
            rule.puts.push(parts.token(&container));
            return vec![taken(parts.token(&container))];
        }
        let occupy = |(doer, token): (usize, Tokens)| {
            self.people[doer].activities.push(name.clone());
            rule.takes.push(changed(token, [(DOING, parts.word(&name))]));
            changed(
                self.person(doer, None, Status::Doing(&name), parts),
                [(DOING, parts.word(IDLE))],
            )
        };
        doers.into_iter().map(occupy).collect()
    }

    fn requests_to_stop(
        &mut self,
        name: &Name,
        doers: &[(usize, Tokens)],
        parts: Parts,
    ) -> Vec<Test> {
        let is_named = self.interruptions.iter().any(|it| it.text == name.text);
        let mut containers =
            Vec::from_iter(is_named.then(|| derived(name, &format!("~{INTERRUPTION}"))));
        for &(doer, _) in doers {
            if self.people[doer].is_interrupted {
                containers.push(self.container_of(doer, INTERRUPTION));
            }
        }
        containers.iter().map(|it| parts.has(parts.token(it))).collect()
    }

    /// Refuses what has no meaning at the end of an action, or all the way through it.
    fn check_activity(&mut self, rule: &mut Rule, throughout: &mut Vec<Test>) {
        let mut refuse = |span, what: &str, hint: &str| {
            let message = format!("an action that takes time cannot {what}");
            self.problems.add(Problem::error(span, message).hint(hint));
        };
        let patterns = rule.takes.iter_mut().map(|it| &mut it.tokens).chain(&mut rule.clears);
        for tokens in patterns {
            if tokens.age.take().is_some() {
                refuse(tokens.span, "take by age at its end", "put this in <first>");
            }
        }
        let named = Vec::from_iter(rule.takes.iter().filter_map(|it| it.tokens.called.as_ref()));
        rule.tests.retain(|test| {
            let Condition::If(expression) = &test.condition else { return true };
            let mut reads = false;
            expression.each_variable(&mut |name| {
                let token = name.text.rsplit_once('.').map(|it| it.0);
                reads |= named.iter().any(|it| Some(it.text.as_str()) == token);
            });
            if reads {
                let hint = "use `where`, or put the take in <first>";
                refuse(test.span, "test a token that it takes only at its end", hint);
            }
            !reads
        });
        let mut statements = Vec::from_iter(&rule.body);
        while let Some(statement) = statements.pop() {
            if let Statement::Require { span, .. } = statement {
                refuse(*span, "have a <require> at its end", "write an <if>, or put it in <first>");
            } else if let Statement::When { then, otherwise, .. } = statement {
                statements.extend(then.iter().chain(otherwise));
            }
        }
        throughout.retain(|test| {
            let hint = "put that test in another action, and give that an <interrupt>";
            let what = "have a will, the world or luck in its <while>";
            Test::all_in([test])
                .find(|it| it.condition.beyond_state().is_some())
                .inspect(|it| refuse(it.span, what, hint))
                .is_none()
        });
    }

    /// An action's outcomes are drawn at its end. An `<interrupt>` names one that takes time.
    pub(super) fn conclude_activities(&mut self, rules: &mut [Rule]) {
        let activities = self.plot.glossary.activities.iter();
        let ends: HashMap<&str, _> = activities.map(|it| (it.0.text.as_str(), it)).collect();
        for rule in rules {
            let owner = rule.outcome_of.as_ref().and_then(|it| ends.get(it.text.as_str()));
            let Some((owner, done)) = owner else { continue };
            if rule.name.was.is_none() {
                rule.name.was = derived(owner, &format!(".{}", rule.short_name())).was;
            }
            rule.outcome_of = Some(Name::new(&done.text, rule.span));
        }
        take(&mut self.interruptions).iter().for_each(|action| _ = self.find_activity(action));
    }

    /// Whether there is an action of this name that takes time.
    pub(super) fn find_activity(&mut self, action: &Name) -> bool {
        let names = self.plot.glossary.activities.iter().map(|it| it.0.text.as_str());
        let is_found = names.clone().any(|name| name == action.text);
        if !is_found {
            let problem =
                Problem::error(action.span, format!("no action `{action}` that takes time"));
            let problem = problem.hint(r#"such an action has takes="…" or until="…""#);
            self.problems.add(problem.suggest(&action.text, names));
        }
        is_found
    }
}

fn is_test_of(test: &Test, tokens: &Tokens) -> bool {
    matches!(&test.condition, Condition::Has(it) if it.container.text == tokens.container.text)
}
