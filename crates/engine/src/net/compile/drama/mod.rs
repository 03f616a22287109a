//! Resolves the names in plot points and moves, before anything else is compiled.

mod lower;

use std::collections::{HashMap, HashSet};

pub use self::lower::lower;
use petriplot_syntax::plot::{
    self, Condition, FEATURES, Firing, Manuscript, Name, Rule, Statement, Test, Weight,
};
use petriplot_syntax::source::{Problem, Problems, Slip, Span};

use super::origin;
use crate::net::{Does, Drama, Id, Move, Order, Point, Will};

pub fn drama(plot: &Manuscript, problems: &mut Problems) -> Drama {
    let points = plot.rules.iter().filter(|rule| rule.as_point().is_some());
    let moves = plot.rules.iter().filter(|rule| rule.as_move().is_some());
    if points.clone().chain(moves.clone()).next().is_none() {
        for ending in plot.endings.iter().filter(|it| it.share.is_some()) {
            let problem = Problem::slip(
                Slip::NoEffect,
                ending.span,
                "a `share` is for the director, and this plot has no plot points",
            );
            problems
                .add(problem.hint("it changes no odds; to bound those, use `simulate --expect`"));
        }
        return Drama::default();
    }
    let denials = moves.clone().enumerate();
    let denials = denials.filter(|it| it.1.as_move().is_some_and(|it| it.does == plot::Does::Deny));
    let undoers =
        moves.clone().filter_map(Rule::as_move).filter(|it| it.does == plot::Does::ReEnable);
    let condition = plot.conflicts.iter().filter(|it| it.resolve == plot::Resolve::Ask);
    let mut linker = Linker {
        plot,
        problems,
        drama: Drama { taste: plot.taste.unwrap_or([1.0; FEATURES.len()]), ..Drama::default() },
        points: numbered(points.map(|rule| &rule.name)),
        denials: denials.map(|(index, rule)| (rule.name.text.as_str(), index)).collect(),
        undone: numbered(undoers.map(|it| &it.target)),
        written: moves.filter_map(Rule::as_move).collect(),
        wills: numbered(plot.wills.iter().map(|will| &will.name)),
        endings: numbered(plot.endings.iter().map(|it| &it.name)),
        asked: numbered(condition.flat_map(|it| &it.between)),
        locations: Words::default(),
        points_at: HashMap::new(),
    };
    linker.points();
    linker.moves();
    linker.shares();
    linker.plainness();
    // With a part left out, the rest would point at the wrong things.
    if linker.problems.has_errors() { Drama::default() } else { linker.drama }
}

type Words<'a> = HashMap<&'a str, usize>;

fn numbered<'a>(names: impl Iterator<Item = &'a Name>) -> Words<'a> {
    names.enumerate().map(|(index, name)| (name.text.as_str(), index)).collect()
}

fn number<'a>(words: &mut Words<'a>, word: &'a Name) -> usize {
    let next = words.len();
    *words.entry(&word.text).or_insert(next)
}

fn find(words: &Words, what: &str, name: &Name, problems: &mut Problems) -> Option<usize> {
    let found = words.get(name.text.as_str()).copied();
    if found.is_none() && !problems.is_full() {
        let problem = Problem::error(name.span, format!("no {what} `{name}`"));
        problems.add(problem.suggest(&name.text, words.keys().copied()));
    }
    found
}

struct Linker<'a> {
    plot: &'a Manuscript,
    problems: &'a mut Problems,
    drama: Drama,
    points: Words<'a>,
    denials: Words<'a>,
    written: Vec<&'a plot::Move>,
    /// The denials that are re-enabled.
    undone: Words<'a>,
    wills: Words<'a>,
    endings: Words<'a>,
    /// The rules that the player may be asked to pick.
    asked: Words<'a>,
    locations: Words<'a>,
    points_at: HashMap<usize, Vec<Id<Point>>>,
}

impl Linker<'_> {
    fn point(&mut self, name: &Name) -> Option<Id<Point>> {
        find(&self.points, "plot point", name, self.problems).map(Id::new)
    }

    fn points(&mut self) {
        let (mut subplots, mut thoughts) = (Words::default(), Words::default());
        for (index, rule) in self.plot.rules.iter().enumerate() {
            let point = rule.as_point().map(|it| Point {
                origin: origin(&rule.name, &rule.label),
                rule: Id::new(index),
                times: rule.times.unwrap_or(u32::MAX),
                after: Order::All(rule.tests.iter().filter_map(|it| self.order(it)).collect()),
                followers: Vec::new(),
                location: it.location.as_ref().map(|word| number(&mut self.locations, word)),
                subplot: it.subplot.as_ref().map(|word| number(&mut subplots, word)),
                thoughts: it.thoughts.iter().map(|word| number(&mut thoughts, word)).collect(),
                motives: it.motivated_by.iter().filter_map(|name| self.point(name)).collect(),
                importance: it.importance.unwrap_or(1.0),
                wills: self.wills_in(&rule.tests),
            });
            let id = point.map(|point| self.drama.points.add(point));
            self.drama.point_of.push(id);
        }
        self.drama.subplots = vec![String::new(); subplots.len()];
        subplots.into_iter().for_each(|(name, nth)| self.drama.subplots[nth] = name.into());
        let points = &self.drama.points;
        let mean = points.iter().map(|it| it.importance).sum::<f64>() / points.len() as f64;
        for id in self.drama.points.ids() {
            self.drama.points[id].importance /= mean;
            if let Some(location) = self.drama.points[id].location {
                self.points_at.entry(location).or_default().push(id);
            }
            for before in self.drama.points[id].after.points() {
                self.drama.points[before].followers.push(id);
            }
        }
    }

    fn shares(&mut self) {
        // Three thirds may be written as 33% each.
        const SLACK: f64 = 0.011;
        let endings = &self.plot.endings;
        let total: f64 = endings.iter().filter_map(|it| it.share).sum();
        let is_whole = total > 1.0 || endings.iter().all(|it| it.share.is_some());
        if let Some(last) = endings.iter().rfind(|it| it.share.is_some())
            && is_whole
            && (total - 1.0).abs() > SLACK
        {
            let message = format!("the endings' shares add up to {:.0}%", total * 100.0);
            let hint = "make that 100%, or stay below it and leave an ending without a `share`";
            self.problems.add(Problem::error(last.span, message).hint(hint));
        }
        let scale = if is_whole { total } else { 1.0 };
        self.drama.shares = endings.iter().map(|it| it.share.map(|share| share / scale)).collect();
    }

    /// The test as an [`Order`], if it only asks which points have happened.
    fn order(&self, test: &Test) -> Option<Order> {
        let parts = |tests: &[Test]| tests.iter().map(|it| self.order(it)).collect::<Option<_>>();
        match &test.condition {
            Condition::Fired { rule, times: 1 } => {
                self.points.get(rule.text.as_str()).map(|&point| Order::Point(Id::new(point)))
            }
            Condition::All(tests) => parts(tests).map(Order::All),
            Condition::Any(tests) => parts(tests).map(Order::Any),
            Condition::Has(_)
            | Condition::Lacks(_)
            | Condition::Reached(_)
            | Condition::Before(_)
            | Condition::Will(_)
            | Condition::World(_)
            | Condition::Situation(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_)
            | Condition::Not(_) => None,
        }
    }

    fn wills_in(&self, tests: &[Test]) -> Vec<Id<Will>> {
        let of = |test: &Test| match &test.condition {
            Condition::Will(name) => {
                Vec::from_iter(self.wills.get(&*name.text).map(|&it| Id::new(it)))
            }
            Condition::All(tests) | Condition::Any(tests) => self.wills_in(tests),
            Condition::Has(_)
            | Condition::Lacks(_)
            | Condition::Reached(_)
            | Condition::Before(_)
            | Condition::World(_)
            | Condition::Situation(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_)
            | Condition::Not(_) => Vec::new(),
        };
        tests.iter().flat_map(of).collect()
    }

    fn moves(&mut self) {
        let rules = self.plot.rules.iter().enumerate();
        let moves = rules.filter_map(|(index, rule)| Some((index, rule, rule.as_move()?)));
        for (nth, (index, rule, it)) in moves.enumerate() {
            let follows = self.follows(it, rule.span);
            let Some(does) = self.does(rule, it) else { continue };
            self.drama.ends.extend(matches!(does, Does::End(_)).then(|| Id::new(nth)));
            self.drama.moves.add(Move {
                origin: origin(&rule.name, &rule.label),
                rule: Id::new(index),
                will: Id::new(self.plot.wills.len() + nth),
                does,
                follows,
                cost: it.cost.unwrap_or(match does {
                    Does::End(_) => 0.0,
                    Does::Hint { .. } | Does::ReEnable { .. } => 0.1,
                    Does::Deny { is_temporary: true, .. } => 0.2,
                    Does::Deny { .. } => 0.3,
                    Does::Cause(_) => 0.4,
                }),
            });
        }
    }

    fn does(&mut self, rule: &Rule, it: &plot::Move) -> Option<Does> {
        let target = &it.target;
        Some(match it.does {
            plot::Does::Deny => {
                let is_temporary = self.undone.contains_key(rule.name.text.as_str());
                Does::Deny { point: self.point(target)?, is_temporary }
            }
            plot::Does::ReEnable => {
                let denial = find(&self.denials, "denial", target, self.problems)?;
                // If there is no such point, that was reported at the denial.
                let point = *self.points.get(self.written[denial].target.text.as_str())?;
                Does::ReEnable { point: Id::new(point), denial: Id::new(denial) }
            }
            plot::Does::Cause => Does::Cause(self.point(target)?),
            plot::Does::Hint { multiplier, duration } => {
                let point = self.point(target)?;
                self.check_heard(point, target);
                Does::Hint { point, multiplier, duration }
            }
            plot::Does::End => {
                Does::End(Id::new(find(&self.endings, "ending", target, self.problems)?))
            }
        })
    }

    fn check_heard(&mut self, point: Id<Point>, name: &Name) {
        if self.drama.points[point].wills.is_empty()
            && self.plot.world.is_none()
            && !self.asked.contains_key(name.text.as_str())
        {
            let message = format!("`{name}` is not up to the player, so a hint does nothing");
            self.problems
                .add(Problem::slip(Slip::NoEffect, name.span, message).hint("<cause> it instead"));
        }
    }

    fn follows(&mut self, it: &plot::Move, span: Span) -> Option<Vec<Id<Point>>> {
        let (by_name, by_place) = (&it.must_follow, &it.must_follow_location);
        if by_name.is_empty() && by_place.is_empty() {
            return None;
        }
        let mut follows: Vec<_> = by_name.iter().filter_map(|name| self.point(name)).collect();
        let place = |name| find(&self.locations, "location", name, self.problems);
        let places: Vec<_> = by_place.iter().filter_map(place).collect();
        if follows.is_empty() {
            follows.extend(places.iter().flat_map(|place| &self.points_at[place]));
        } else if !places.is_empty() {
            follows.retain(|&id| {
                self.drama.points[id].location.is_some_and(|it| places.contains(&it))
            });
        }
        follows.sort_unstable();
        follows.dedup();
        if follows.is_empty() && !places.is_empty() {
            let problem = Problem::error(span, "this move can follow no plot point");
            self.problems.add(problem.hint("none in `must-follow` is in a `must-follow-location`"));
        }
        Some(follows)
    }

    fn plainness(&mut self) {
        let plot = self.plot;
        let mut taken = vec![false; plot.wills.len()];
        let mut is_plain = |rule: &Rule| {
            // The director's plain environment plays such a plot with no scheduler.
            let Rule {
                role: _,
                times,
                weight,
                is_instant,
                tests,
                takes,
                body,
                // No test of a plain plot looks at a token.
                clears: _,
                puts: _,
                // Only one rule is ready in a turn.
                priority: _,
                // A plot point is neither a trigger nor an outcome, and is timed only if instant.
                trigger_of: _,
                outcome_of: _,
                is_timed: _,
                // These have been lowered.
                acting: _,
                orders: _,
                // These mean nothing to a play.
                name: _,
                span: _,
                label: _,
                is_hidden: _,
            } = rule;
            let mut others = tests.iter().filter(|test| self.order(test).is_none());
            let (Some(Test { condition: Condition::Will(own), .. }), None) =
                (others.next(), others.next())
            else {
                return false;
            };
            let own = self.wills.get(own.text.as_str());
            own.is_some_and(|&will| !std::mem::replace(&mut taken[will], true))
                && (rule.as_point().is_some() && *times == Some(1) && !is_instant)
                && (takes.is_empty() && matches!(weight, Weight::Fixed(_)))
                && body.iter().all(Statement::is_output)
        };
        let is_never_ready = |rule: &Rule| {
            let is_false =
                |test: &Test| matches!(&test.condition, Condition::Any(it) if it.is_empty());
            rule.role.is_none() && rule.tests.iter().any(is_false)
        };
        let mut rules =
            plot.rules.iter().filter(|it| it.as_move().is_none() && !is_never_ready(it));
        let ended = self.drama.moves.iter().filter_map(|it| match it.does {
            Does::End(ending) => Some(ending.index()),
            _ => None,
        });
        let ended: HashSet<_> = ended.collect();
        let endings = plot.endings.iter().enumerate();
        let endings = endings.filter(|(index, it)| !it.tests.is_empty() || !ended.contains(index));
        let endings: Option<_> = endings
            .map(|(index, it)| {
                let parts = it.tests.iter().map(|test| self.order(test)).collect::<Option<_>>();
                Some((Id::new(index), Order::All(parts?)))
            })
            .collect();
        self.drama.is_plain = (plot.turns && plot.firing == Firing::All && plot.world.is_none())
            && (plot.conflicts.is_empty() && plot.fires.is_empty() && endings.is_some())
            && rules.all(&mut is_plain);
        self.drama.endings = endings.unwrap_or_default();
    }
}
