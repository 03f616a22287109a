//! A plot as its author wrote it: names not yet looked up, and every part with its span.
//! The XML reader and every importer end in a [`Manuscript`].

mod acting;
mod calendar;
mod drama;
mod each_expression;
mod expression;
mod facts;
mod fields;
pub mod glossary;
pub mod grammar;
mod line_ids;
mod manuscript;
mod migrate;
mod read;
mod setting;
mod stand_ins;
mod text;
mod time;
pub mod visit;
mod world;
pub mod write;

pub use acting::{Acting, DONE, Duration, Lasting, Order, Ordered, Stay};
pub use calendar::{CALENDAR_NAMES, Moment, Recurrence, WEEKDAYS, Window};
pub use drama::{Does, FEATURES, Move, Point, Role, Taste};
pub use each_expression::Standing;
pub use expression::{Expression, Interval, Logic, Operator, Term};
pub use facts::{Facts, Values};
pub use fields::{Field, With};
pub(crate) use line_ids::tell_copies_apart;
pub use line_ids::{ID_TAG, LineOwner};
pub use manuscript::*;
pub use migrate::{is_version_1, migrate};
pub use read::world::{call as read_call, read_tests, read_world};
pub use read::{check_grammar, check_version, read, values};
pub use setting::{Person, Place, PlaceGroup, Road, Routine, Situation, StorySetting};
pub use stand_ins::Cast;
pub use text::{Line, Piece, Setting, Text, Use};
pub use time::{Clock, DAY, Length, MAX_STEPS, NEVER, Step, Timing};
pub use world::{Call, Offer, Parameter, Query, Sort, Type, World};
pub use write::write;
