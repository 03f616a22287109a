//! Writes the world of a final plot, and the calls on it.

use super::spaced;
use crate::plot::{Call, Offer, Parameter, Type, World};
use crate::source::Tag;

pub fn world(World { name, types, offers, .. }: &World) -> Tag {
    let of = |Type { name, label, values }: &Type| {
        let tag = Tag::new("type").with("name", name).with("values", spaced(values));
        tag.maybe("label", label.as_ref())
    };
    let tag = Tag::new("world").maybe("name", name.as_ref());
    tag.holding(types.iter().map(of)).holding(offers.iter().map(offer))
}

fn offer(Offer { sort, name, label, parameters }: &Offer) -> Tag {
    let parameter = |Parameter { name, of, is_optional }: &Parameter| {
        let tag = Tag::new("argument").with("name", name).maybe("type", of.as_ref());
        tag.unless("optional", *is_optional, false)
    };
    let tag = Tag::new(sort.word()).with("name", name).maybe("was", name.was.as_ref());
    tag.maybe("label", label.as_ref()).holding(parameters.iter().map(parameter))
}

pub fn call(call: &Call) -> Tag {
    let tag = Tag::new(call.sort.word()).with("name", &call.name);
    call.pairs().fold(tag, |tag, (name, value)| tag.with_any(name, value))
}
