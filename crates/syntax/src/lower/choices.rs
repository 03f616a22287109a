//! Choices, and who does an action. A rule takes the token of each doer, so that they do one thing
//! in a step, and only when they are free.

use super::Lowerer;
use super::parts::{Parts, renewed};
use super::people::Status;
use crate::plot::{Acting, Condition, Name, Rule, Situation, Test, Tokens, Will};

/// Its one token keeps apart the choices that have no free person's token to take.
const TURN: &str = "choices~turn";

impl Lowerer<'_> {
    /// Lowers what the author's `rules` say of who does them and of how long that takes.
    pub(super) fn actions(&mut self, rules: &mut [Rule]) {
        for rule in rules.iter_mut() {
            let Some(acting) = rule.acting.take() else { continue };
            let Acting { is_choice, is_migration, who, lasting } = *acting;
            if is_migration {
                self.migration(rule);
            }
            let mut doers = self.find_named_people(&who);
            if is_choice {
                doers.extend(self.played().filter(|_| who.is_empty()));
                let chooser = doers.iter().copied().find(|&it| self.people[it].is_played);
                self.choice(rule, chooser.or(self.played()));
            }
            if lasting.is_none() {
                // A choice such as "Stop digging" is for somebody who is not free.
                doers.retain(|&doer| !self.asks_if_occupied(&rule.tests, doer));
            }
            let tokens = Vec::from_iter(doers.iter().map(|&doer| (doer, self.doer(rule, doer))));
            if is_choice && tokens.is_empty() {
                rule.takes.push(renewed(self.turn(Parts(rule.span))));
            }
            match lasting {
                Some(lasting) => self.activity(rule, tokens, lasting),
                None => rule.takes.extend(tokens.into_iter().map(|(_, token)| renewed(token))),
            }
        }
        self.conclude_activities(rules);
    }

    fn choice(&mut self, rule: &mut Rule, chooser: Option<usize>) {
        let parts = Parts(rule.span);
        rule.tests.push(parts.test(Condition::Will(parts.name(&rule.name.text))));
        self.add_choice(chooser, Will { name: rule.name.clone(), label: rule.label.clone() });
    }

    /// Declares a will as a rival of the other choices of the same played person.
    pub(super) fn add_choice(&mut self, chooser: Option<usize>, will: Will) {
        let before = &self.people[..chooser.unwrap_or(0)];
        let group = before.iter().filter(|person| person.is_played).count();
        let groups = &mut self.plot.glossary.choices;
        groups.resize(groups.len().max(group + 1), Vec::new());
        groups[group].push(will.name.clone());
        self.plot.wills.push(will);
    }

    fn turn(&mut self, parts: Parts) -> Tokens {
        let name = parts.name(TURN);
        if !self.plot.containers.iter().rev().any(|it| it.name.text == TURN) {
            self.plot.add_container(&name, Some(parts.token(&name)));
        }
        parts.token(&name)
    }

    fn asks_if_occupied(&self, tests: &[Test], doer: usize) -> bool {
        tests.iter().any(|test| match test.condition.situation() {
            Some(Situation::Busy { who, .. } | Situation::Walking { who, .. }) => {
                self.names(who, doer)
            }
            Some(Situation::Window(_) | Situation::At { .. } | Situation::With { .. }) => false,
            None if matches!(test.condition, Condition::Not(_)) => false,
            None => self.asks_if_occupied(test.condition.parts(), doer),
        })
    }

    fn names(&self, who: &[Name], person: usize) -> bool {
        let is_them = |name: &Name| name.text == self.people[person].name.text;
        who.iter().any(is_them) || (who.is_empty() && self.played() == Some(person))
    }

    /// The pattern for a doer who is free. A test of where they are moves from `rule` into it, so
    /// that the action is known to be done only there.
    fn doer(&mut self, rule: &mut Rule, doer: usize) -> Tokens {
        for (index, Test { span, condition }) in rule.tests.iter_mut().enumerate() {
            let Condition::Situation(situation) = condition else { continue };
            let (who, places) = match &**situation {
                Situation::At { who, places } => (who.clone(), places),
                Situation::With { who, places } if places.len() == 1 => (self.company(who), places),
                Situation::With { .. }
                | Situation::Window(_)
                | Situation::Walking { .. }
                | Situation::Busy { .. } => continue,
            };
            if !self.names(&who, doer) {
                continue;
            }
            let (parts, places) = (Parts(*span), places.clone());
            let found = self.haunts_among(doer, &places);
            let name = &self.people[doer].name.text;
            match Vec::from_iter(who.into_iter().filter(|it| it.text != *name)) {
                who if who.is_empty() => _ = rule.tests.remove(index),
                who => **situation = Situation::At { who, places },
            }
            return self.person(doer, Some(&found), Status::Free, parts);
        }
        self.person(doer, None, Status::Free, Parts(rule.span))
    }
}
