//! Bindings, as in coloured Petri nets: the part of a rule that depends on the field values of the
//! tokens that it takes.

use petriplot_syntax::plot::Expression;
use petriplot_syntax::source::Span;

use super::{Cell, Id, Kind};

/// Most uses of fields are compiled away, into the kinds that a pattern matches and a move makes.
/// Only a rule that mixes fields with variables, or with another token's fields, has a binding.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    pub bound: Vec<Bound>,
    /// The `<if>`s that read a field. The rule takes only tokens for which they hold.
    pub tests: Vec<(Span, Expression<Cell>)>,
    /// The tokens with computed fields. They are in neither [`super::Rule::puts`] nor
    /// [`super::Take::onward`].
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
