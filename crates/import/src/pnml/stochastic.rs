//! Imports the weights, priorities and rates that decide which enabled transition fires.
//!
//! As in a generalised stochastic Petri net, immediate transitions go before timed ones, then the
//! highest priority goes first, and then weights decide. How long a transition takes is not kept.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use petriplot_syntax::plot::{Expression, Rule, Weight};
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{Problem, Problems, Span, list};

use super::labels::{attribute, label_text, text};

/// A warning names so many transitions, and counts the rest.
const MAX_NAMED: usize = 10;

const RACE: &str = "rates still decide which transition fires, but each firing takes one step";
const NO_RACE: &str = "weights decide which transition fires, not which would be done first";
const UNKNOWN_TOOL: &str = "only those of the tool `StochasticPetriNet` are known";

/// The weights that a plot may have.
const WEIGHTS: RangeInclusive<f64> = 1e-100..=1e100;

type LabelText<'a> = (&'a str, Span);

/// Of the enabled transitions, only those of the highest rank may fire.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_immediate: bool,
    priority: i32,
    /// One of weight 0 loses to any other, but nothing keeps it from firing alone.
    has_weight: bool,
}

#[derive(Default)]
pub struct Stochastics<'a> {
    /// PIPE's named rates.
    rates: HashMap<&'a str, &'a str>,
    /// Of each transition.
    ranks: Vec<Rank>,
    /// The transitions that lose something in the import, by what is lost and its consequence.
    left_out: BTreeMap<(String, &'static str), Vec<(String, Span)>>,
}

impl<'a> Stochastics<'a> {
    pub fn new(definitions: &[&'a Element]) -> Self {
        let rate =
            |it: &&'a Element| it.value("id").or(it.value("name")).zip(it.value("expression"));
        Self { rates: definitions.iter().filter_map(rate).collect(), ..Self::default() }
    }

    pub fn transition(&mut self, element: &'a Element, rule: &mut Rule) -> Result<(), Problem> {
        let timed = label_text(element, "timed").map(|(it, _)| it.eq_ignore_ascii_case("true"));
        let rate = label_text(element, "rate");
        let rate = rate.map(|(it, span)| (self.rates.get(it).copied().unwrap_or(it), span));
        let law = property(element, "distributionType");
        let law = law.filter(|(law, _)| !law.eq_ignore_ascii_case("immediate"));

        let mut rank = Rank { is_immediate: law.is_none(), priority: 0, has_weight: true };
        if timed.unwrap_or(rate.is_some()) {
            rank.is_immediate = false;
            self.race(element, rate, rule);
        } else {
            let said = |name| property(element, name).or(label_text(element, name));
            // PIPE's immediate transitions start at 1, and have their weight in <rate>.
            rank.priority = said("priority").map_or(Ok(timed.is_some().into()), priority)?;
            match said("weight").or(rate).map(weight).transpose()? {
                Some(0.0) => rank.has_weight = false,
                given => rule.weight = Weight::Fixed(given.unwrap_or(1.0)),
            }
        }
        self.ranks.push(rank);

        // Tools disagree on whether an exponential law's parameter is its rate or its mean.
        if let Some((law, span)) = law.or(label_text(element, "distribution")) {
            self.leave_out(format!("the {} delay", law.to_lowercase()), NO_RACE, rule, span);
        } else if let Some(delay) = element.child("delay") {
            self.leave_out("the delay".into(), NO_RACE, rule, delay.tag);
        }
        element.children("toolspecific").for_each(|tool| self.other_tool(tool, rule));
        Ok(())
    }

    /// Exponential delays race, and each wins in proportion to its rate.
    fn race(&mut self, element: &Element, rate: Option<LabelText>, rule: &mut Rule) {
        let span = rate.map_or(element.tag, |(_, span)| span);
        let Ok(rate) = rate.map_or(Ok(1.0), weight) else {
            let what = "the rate, which is no plain number,".into();
            return self.leave_out(what, "a rate of 1 stands in for it", rule, span);
        };
        let never = Weight::Varying(Expression::Number(0));
        rule.weight = if rate > 0.0 { Weight::Fixed(rate) } else { never };
        self.leave_out("the exponential delay".into(), RACE, rule, span);
        if let Some(("true", span)) = label_text(element, "infiniteServer") {
            let so = "the rate stays the same however many tokens wait";
            self.leave_out("the infinite server".into(), so, rule, span);
        }
    }

    /// Looks for time and odds among what some tool keeps for itself.
    fn other_tool(&mut self, tool: &Element, rule: &Rule) {
        let name = tool.value("tool").unwrap_or_default();
        let mut open = if name == STOCHASTIC_TOOL { Vec::new() } else { vec![tool] };
        while let Some(element) = open.pop() {
            open.extend(&element.children);
            // Editors write a time of 0 for none.
            let value = text(element.child("mean").unwrap_or(element));
            let own = value.map(|it| (element.value("key").unwrap_or(&element.name), it));
            let attributes = element.attributes.iter().map(|it| (&*it.name, (&*it.value, it.span)));
            for (key, (value, span)) in own.into_iter().chain(attributes) {
                let (key, number) = (key.to_lowercase(), value.parse::<f64>().ok());
                let (what, so) = match key.as_str() {
                    "time" | "processingtime" | "delay" | "duration" | "distribution"
                    | "distributiontype" | "eft" | "lft"
                        if number != Some(0.0) =>
                    {
                        ("delay", NO_RACE)
                    }
                    "weight" | "rate" | "priority" | "probability" => (key.as_str(), UNKNOWN_TOOL),
                    _ => continue,
                };
                self.leave_out(format!("`{name}`'s {what}"), so, rule, span);
            }
        }
    }

    fn leave_out(&mut self, what: String, so: &'static str, rule: &Rule, span: Span) {
        let name = rule.label.as_ref().unwrap_or(&rule.name.text);
        let of = self.left_out.entry((what, so)).or_default();
        if of.last().is_none_or(|(last, _)| last != name) {
            of.push((name.clone(), span));
        }
    }

    pub fn finish(self, rules: &mut [Rule], problems: &mut Problems) {
        let ranks = Vec::from_iter(BTreeSet::from_iter(self.ranks.iter().copied()));
        let keeps_numbers = ranks.len() > 1 && ranks.is_sorted_by(|a, b| a.priority < b.priority);
        for (rule, rank) in rules.iter_mut().zip(&self.ranks) {
            let below = ranks.partition_point(|it| it < rank);
            rule.priority = if keeps_numbers { rank.priority } else { below as i32 };
        }
        for ((what, so), of) in self.left_out {
            let names = list(of.iter().take(MAX_NAMED).map(|(name, _)| name), "and");
            let more = match of.len().saturating_sub(MAX_NAMED) {
                0 => String::new(),
                more => format!(", and of {more} more,"),
            };
            let message = format!("{what} of {names}{more} is left out: {so}");
            problems.add(Problem::warning(of[0].1, message));
        }
    }
}

/// WoPeD gives the odds of a branch on its arc. 0 is taken for none given.
pub fn branch(arc: &Element, rule: &mut Rule) -> Result<(), Problem> {
    let given = tool(arc, "WoPeD").and_then(|it| label_text(it, "probability"));
    if let (Some(p), Weight::Fixed(so_far)) = (given.map(weight).transpose()?, &mut rule.weight)
        && p > 0.0
    {
        *so_far = (*so_far * p).clamp(*WEIGHTS.start(), *WEIGHTS.end());
    }
    Ok(())
}

/// ProM and pm4py write under this name.
const STOCHASTIC_TOOL: &str = "StochasticPetriNet";

fn tool<'a>(element: &'a Element, name: &str) -> Option<&'a Element> {
    element.children("toolspecific").find(|it| it.value("tool") == Some(name))
}

/// It is a `<property>`, or an attribute of the `<toolspecific>`.
fn property<'a>(transition: &'a Element, key: &str) -> Option<LabelText<'a>> {
    let tool = tool(transition, STOCHASTIC_TOOL)?;
    let property = tool.children("property").find(|it| it.value("key") == Some(key));
    property.and_then(text).or(attribute(tool, key))
}

fn weight((text, span): LabelText) -> Result<f64, Problem> {
    let number = text.parse().ok().filter(|it| *it == 0.0 || WEIGHTS.contains(it));
    number.ok_or_else(|| {
        Problem::error(span, format!("the weight `{text}` cannot be read"))
            .hint("write a plain number from 0 up, such as 0.25; it cannot depend on the marking")
    })
}

fn priority((text, span): LabelText) -> Result<i32, Problem> {
    let whole = text.strip_suffix(".0").unwrap_or(text);
    whole.parse().map_err(|_| {
        Problem::error(span, format!("the priority `{text}` is no whole number of at most 32 bits"))
    })
}
