//! Chooses who answers a final plot's tests of the world: the game, or the *stand-ins*, which are
//! the tests that its draft had in their place.

use std::borrow::Cow;
use std::collections::HashSet;

use super::visit::rewrite;
use super::{Condition, Expression, Manuscript, Query};
use crate::source::{Problem, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cast<'a> {
    /// The game, or the author in its place. Each event and fact is a will of the net.
    #[default]
    World,
    /// The draft's own tests, wherever the plot has kept them.
    Draft,
    /// As `World`, but the event or fact of this name is stuck at this answer.
    Stuck(&'a str, bool),
}

impl Manuscript {
    /// The error for `what`, which only a final plot can have.
    pub fn not_final(span: Span, what: &str) -> Problem {
        Problem::error(span, format!("a draft cannot have {what}"))
            .hint(r#"bind it with `petriplot convert`, or give the plot stage="final""#)
    }

    /// The plot with every stand-in either put in place of its query, or removed.
    pub fn cast(&self, cast: Cast) -> Cow<'_, Self> {
        let mut plot = Cow::Borrowed(self);
        if self.world.is_some() {
            plot.to_mut().settle_stand_ins(cast);
        }
        plot
    }

    fn settle_stand_ins(&mut self, cast: Cast) {
        self.setting.people.iter_mut().for_each(|it| it.has_stand_in = cast == Cast::Draft);
        let mut spare_wills = HashSet::new();
        self.rewrite_tests(&mut |test| {
            let Condition::World(query) = &mut test.condition else { return };
            let Query { call, stand_in } = &mut **query;
            let mut stand_in = stand_in.take();
            if let Some(tests) = stand_in.take_if(|_| cast == Cast::Draft) {
                test.condition = Condition::All(tests);
                return;
            }
            rewrite(stand_in.as_deref_mut().unwrap_or_default(), &mut |test| {
                if let Condition::Will(will) = &test.condition {
                    spare_wills.insert(will.text.clone());
                }
            });
            if let Cast::Stuck(name, holds) = cast
                && call.to_string() == name
            {
                test.condition = Condition::If(Expression::Number(holds.into()));
            }
        });
        // A will that only stand-ins tested is no longer the player's.
        self.each_test(|test| {
            if let Condition::Will(will) = &test.condition {
                spare_wills.remove(&will.text);
            }
        });
        self.wills.retain(|will| !spare_wills.contains(&will.name.text));
        for player in &mut self.players {
            player.wants.retain(|want| !spare_wills.contains(&want.will.text));
        }
    }
}
