//! The part of a rule that depends on the tokens that it is given.

use petriplot_syntax::plot::Expression;
use petriplot_syntax::source::Span;

use super::{Cell, Id, Kind};

/// Most of what is said about fields is settled by which kinds a pattern matches and a move makes.
/// Only a rule that mixes fields with variables, or with another token's, has one of these.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    pub bound: Vec<Bound>,
    /// The `<if>`s that read a field. The rule takes only tokens for which they hold.
    pub tests: Vec<(Span, Expression<Cell>)>,
    /// These are in neither [`super::Rule::puts`] nor [`super::Take::onward`].
    pub made: Vec<Made>,
}

/// A take of one token whose kind matters.
#[derive(Clone, Debug)]
pub struct Bound {
    /// Its index in [`super::Rule::takes`].
    pub take: usize,
    /// For each field that is read, the cell that holds it during the rule's turn, and its value
    /// for each of the pattern's matches. At any other time the cell is 0.
    pub fields: Vec<(Cell, Vec<i64>)>,
}

/// Tokens with fields that are computed at the rule's turn, before its body.
#[derive(Clone, Debug)]
pub struct Made {
    /// For a move, its index in [`Binding::bound`].
    pub moved: Option<usize>,
    pub count: u32,
    /// Each computed field's value, least value and greatest value.
    pub fields: Vec<(Expression<Cell>, i64, i64)>,
    /// By the move's match, and then by the fields' values, of which the first varies fastest.
    pub kinds: Vec<Id<Kind>>,
}
