//! A plot as its author wrote it: names not yet looked up, and every part with its span.
//! The XML reader and every importer end in a [`Manuscript`].

mod drama;
mod each_expression;
mod expression;
mod facts;
mod fields;
pub mod grammar;
mod manuscript;
mod migrate;
mod read;
mod stand_ins;
mod text;
mod time;
pub mod visit;
mod world;
pub mod write;

pub use drama::{Does, FEATURES, Move, Point, Role, Taste};
pub use each_expression::Standing;
pub use expression::{Expression, Interval, Logic, Operator, Term};
pub use facts::{Facts, Values};
pub use fields::{Field, With};
pub use manuscript::*;
pub use migrate::{is_version_1, migrate};
pub use read::world::{call as read_call, read_tests, read_world};
pub use read::{check_grammar, check_version, read, values};
pub use stand_ins::Cast;
pub use text::{Line, Piece, Setting, Text, Use};
pub use time::{Clock, Length, MAX_STEPS, NEVER, Step, Timing};
pub use world::{Call, Offer, Parameter, Query, Sort, Type, World};
pub use write::write;
