//! Writes plot points, and the director with its moves.

use super::rules::statement;
use super::spaced;
use crate::plot::{Does, FEATURES, Move, Point, Rule, Taste};
use crate::source::Tag;

/// A point's `after` is written with its action's tests.
pub fn point(Point { location, subplot, thoughts, motivated_by, importance }: &Point) -> Tag {
    Tag::new("point")
        .maybe("location", location.as_ref())
        .maybe("subplot", subplot.as_ref())
        .unless("thoughts", spaced(thoughts), String::new())
        .unless("motivated-by", spaced(motivated_by), String::new())
        .maybe("importance", *importance)
}

pub fn director(taste: Option<Taste>, rules: &[Rule]) -> Option<Tag> {
    let moves: Vec<Tag> = rules.iter().filter_map(director_move).collect();
    let weights = FEATURES.into_iter().zip(taste.into_iter().flatten());
    let tag = weights.fold(Tag::new("director"), |tag, (name, it)| tag.unless(name, it, 1.0));
    (taste.is_some() || !moves.is_empty()).then(|| tag.holding(moves))
}

fn director_move(rule: &Rule) -> Option<Tag> {
    let Move { does, target, must_follow, must_follow_location, cost } = rule.as_move()?;
    let (element, attribute) = does.words();
    let mut tag = Tag::new(element).with("name", &rule.name).with(attribute, target);
    if let Does::Hint { multiplier, duration } = does {
        tag = tag.with("multiplier", multiplier).with("duration", duration);
    }
    let tag = tag
        .unless("must-follow", spaced(must_follow), String::new())
        .unless("must-follow-location", spaced(must_follow_location), String::new())
        .maybe("cost", *cost)
        .maybe("was", rule.name.was.as_ref())
        .maybe("label", rule.label.as_ref());
    Some(tag.holding(rule.body.iter().map(statement)))
}
