//! Lowers weighted outcomes to ordinary rules and tokens.
//!
//! A rule with outcomes takes a token from a hidden container, its *bag*, which holds each
//! outcome's name in proportion to its odds. The outcome is an instant rule that puts that token
//! back.

use std::borrow::Cow;
use std::collections::HashMap;

use petriplot_syntax::plot::{
    Condition, Container, Expression, Manuscript, Name, Onward, Take, Test, Tokens, Weight,
};

/// The sizes of a bag. Odds that a small one cannot hold exactly are rounded to fit a large one.
const SMALL_BAG: u32 = 10_000;
const LARGE_BAG: u32 = 4_000_000_000;

pub fn lower(plot: &Manuscript) -> Cow<'_, Manuscript> {
    let mut outcomes: HashMap<&str, Vec<(usize, f64)>> = HashMap::new();
    for (index, rule) in plot.rules.iter().enumerate() {
        if let (Some(owner), &Weight::Fixed(p)) = (&rule.outcome_of, &rule.weight) {
            outcomes.entry(&owner.text).or_default().push((index, p));
        }
    }
    let mut lowered = Cow::Borrowed(plot);
    for (index, owner) in plot.rules.iter().enumerate() {
        let Some(outcomes) = outcomes.remove(owner.name.text.as_str()) else { continue };
        let Manuscript { containers, rules, .. } = lowered.to_mut();
        let [bag, hand] = ["odds", "outcome"]
            .map(|part| Name::new(&format!("{}.{part}", owner.name), owner.name.span));
        let moved = |tokens, to: &Name| Take {
            tokens,
            onward: Some(Onward { to: to.clone(), becomes: None }),
        };
        let first = plot.rules[outcomes[0].0].span;
        rules[index].takes.push(moved(Tokens::of(bag.clone(), 1, first), &hand));
        let odds: Vec<f64> = outcomes.iter().map(|&(_, p)| p).collect();
        let mut tokens = Vec::new();
        for (&(index, _), count) in outcomes.iter().zip(counts(&odds)) {
            let rule = &mut rules[index];
            (rule.is_instant, rule.weight) = (true, Weight::default());
            let token = Some(Name::new(rule.short_name(), rule.name.span));
            let named = |container: &Name, count| Tokens {
                token: token.clone(),
                ..Tokens::of(container.clone(), count, rule.span)
            };
            if count == 0 {
                rule.tests.push(Test {
                    span: rule.span,
                    condition: Condition::If(Expression::Number(0)),
                });
            } else {
                tokens.push(named(&bag, count));
                rule.takes.push(moved(named(&hand, 1), &bag));
            }
        }
        containers.push(Container { name: bag, tokens, ..Container::default() });
        containers.push(Container { name: hand, ..Container::default() });
    }
    lowered
}

/// How many tokens each outcome has in the bag. One that is possible has at least one.
fn counts(odds: &[f64]) -> Vec<u32> {
    let count = |p: f64, size: u32| libm::round(p * f64::from(size)).max(f64::from(p > 0.0));
    let is_exact =
        |&size: &u32| odds.iter().all(|&p| (count(p, size) / f64::from(size) - p).abs() < 1e-12);
    let size = (1..=SMALL_BAG).find(is_exact).unwrap_or(LARGE_BAG);
    odds.iter().map(|&p| count(p, size) as u32).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bag_is_the_smallest_that_has_the_odds() {
        assert_eq!(super::counts(&[0.3, 0.0, 0.7]), [3, 0, 7]);
        assert_eq!(super::counts(&[1.0 / 7.0, 6.0 / 7.0]), [1, 6]);
        assert_eq!(super::counts(&[1e-30, 0.123_456, 0.876_544]), [1, 493_824_000, 3_506_176_000]);
    }
}
