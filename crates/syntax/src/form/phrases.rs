//! The spellings of the text form that read better than the general one, in the notation of
//! [`super::template`]. A statement is a head, and then parts in any order.
//!
//! The reader takes the first head that fits the whole statement, and the writer the first that
//! reads back as the same element. A phrase applies only where the grammar has all its attributes.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::ROOTS;
use super::template::{Piece, Slot, TEXT, Template};
use super::values::Kind;
use crate::plot::grammar::{FOR, INTENDED, Shape};

/// Before a template, it marks one that is read and never written.
const ONLY_READ: &str = "also ";

/// The element, and its head. With `not`, the element stands in a `<not>`.
const HEADS: &[(&str, &str)] = &[
    ("variable", "also variable {name} = false [max=1]"),
    ("variable", "also variable {name} = true [max=1] [initial=1]"),
    ("person", r#"player {name} {"label} at {at} [played=true]"#),
    ("person", "player {name} at {at} [played=true]"),
    ("road", "road {between} -> {between} [one-way=true]"),
    ("road", "road between {between+}"),
    ("conflict", "conflict between {between+}"),
    ("possible", "possible {ending}"),
    ("for", "for {each} in {in..}"),
    ("routine", "days|day {days..} :? {stops..}"),
    ("routine", "on {on..} :? {stops..}"),
    ("routine", "every {#every} :? {stops..}"),
    ("routine", "daily :? {stops..}"),
    ("container", "actor {name} [type=actor]"),
    ("token", "{#count} tokens|token {~}"),
    ("token", "token {~}"),
    ("connect", "connect container {container}"),
    ("connect", "connect colour {colour}"),
    ("connect", "connect variable {variable}"),
    ("connect", "connect wait {wait}"),
    ("connect", "connect will {will}"),
    // Tests
    ("has", "{in} is|are {!state}"),
    ("lacks", "{in} is|are not {!state}"),
    ("lacks", "{in} is|are empty ."),
    ("has", "{in} is|are not empty ."),
    ("send", "also {who+} is|are at {to} from {from..} to|until {until..}"),
    ("at", "{who+} is|are? at {place/}"),
    ("at", "at {place/}"),
    ("at", "also {who+} is|are in {place/}"),
    ("not at", "also {who+} is|are not in {place/}"),
    ("not at", "also {who+} is|are? not at {place/}"),
    ("busy", "busy with {action}"),
    ("with", "{who} is|are? with {who+}"),
    ("with", "with {who}"),
    ("not with", "also {who} is|are? not with {who+}"),
    ("walking", "{who+} is|are? walking"),
    ("busy", "{who+} is|are? busy"),
    ("has", "{in} is|are {state}"),
    ("lacks", "{in} is|are not {state}"),
    ("lacks", "also {in} has|have no {~}"),
    ("lacks", "{in} lacks|lack {~}"),
    ("lacks", "{in} has|have none"),
    ("has", "also {in} has|have one {~}"),
    ("has", "{in} has|have one"),
    ("has", "{in} has|have {~}"),
    ("has", "has {~}"),
    ("lacks", "lacks {~}"),
    ("time", "also {@reached} to|until {before..}"),
    ("time", "daily [daily=true]"),
    ("time", "also every day [daily=true]"),
    ("time", "days|day {days..}"),
    ("time", "also on days|day {days..}"),
    ("time", "on {on..}"),
    ("time", "every {@every}"),
    ("time", "from {reached..} to|until {before..}"),
    ("time", "from {reached..}"),
    ("time", "also after {@reached}"),
    ("time", "before {@before}"),
    ("time", "also between {@reached} and {before..}"),
    ("fired", "after {action}"),
    ("not fired", "before {action}"),
    ("chance", "also {%p} chance"),
    ("will", "will {name} {#p}"),
    // Consequences
    ("set", "set? {variable} = {to..}"),
    ("set", "set {parameter} = {to..}"),
    ("take", "take {&from}"),
    ("take", "take {#count} {&from}"),
    ("take", "take {~} from {from}"),
    ("take", "take from {from}"),
    ("take", "take {~}"),
    ("move", "also move {from} {state} -> {becomes}"),
    ("move", "move {!state} -> {becomes}"),
    ("move", "{from} {state} -> {becomes}"),
    ("move", "move {~} from {from}"),
    ("move", "move {&from}"),
    ("move", "move from {from}"),
    ("move", "also move {from}"),
    ("put", "put {&into}"),
    ("put", "put {#count} {&into}"),
    ("put", "put {~} into|in {into}"),
    ("put", "put into|in {into}"),
    ("put", "put {~}"),
    ("clear", "clear {~} from|in {in}"),
    ("clear", "clear from|in? {in}"),
    ("every", "every {~} in {in}"),
    ("every", "every token? in {in}"),
    ("send", "send {who+} to {to}"),
    ("send", "send to {to}"),
    ("resume", "resume {who+}"),
    ("interrupt", "interrupt {who+}"),
    ("outcome", "{%p} {name}"),
    ("outcome", "else {name}"),
    ("say", r#"say {"text}"#),
];

/// The elements that have it, or `*` for all, and the part. They are written in this order.
const PARTS: &[(&str, &str)] = &[
    ("will", r#"{"text}"#),
    ("*", r#"{"label}"#),
    ("scenario trace", "of {plot..}"),
    ("episode", "from {file..}"),
    ("clock", "from {start..}"),
    ("clock", ", step {step..}"),
    ("clock", ", on {weekday}"),
    ("variable field", "{min} .. {max}"),
    ("variable field", "0 .. {max}"),
    ("variable field type", ": {values..}"),
    ("variable field", "= {initial}"),
    ("colour", ": {states..}"),
    ("list", ": {items..}"),
    ("parameter", "= {default..}"),
    ("value", "= {is..}"),
    ("with", "= {value..}"),
    ("wait", "of {of}"),
    ("wait", "lasts|= {lasts..}"),
    ("wait", "until {until..}"),
    ("for", "except {except..}"),
    ("container", ", actor [type=actor]"),
    ("place", ": {takes..} from {from..}"),
    ("places", ": {apart..} apart"),
    ("road", ": {takes..}"),
    ("action choice generate consume", ", once [times=1]"),
    ("action choice generate consume fired", ", twice [times=2]"),
    ("action choice generate consume fired", ", {#times} times"),
    ("action choice", ", by {who+}"),
    ("action choice", ", takes until {until..}"),
    ("with", "at|in {at/}"),
    ("walking", "to {to/}"),
    ("busy", "with {action}"),
    ("ended", "with {ending}"),
    ("time", "daily [daily=true]"),
    ("time", "days|day {days..}"),
    ("time", "on {on..}"),
    ("time", "from {reached..} to|until {before..}"),
    ("time", "from {reached..}"),
    ("time", "before {before..}"),
    ("time", "also to|until {before..}"),
    ("time", "also after {@reached}"),
    ("time", "also {@reached} to|until {before..}"),
    ("move every connect", "to {to}"),
    ("move every", "-> {becomes}"),
    ("*", "as {as}"),
    ("*", "where {where..}"),
    ("take clear has lacks", "aged {age..}"),
    ("*", ", aged {age..}"),
    ("token put move every", "with {with..}"),
    ("send", "at once [at-once=true]"),
    ("send", "for {for..}"),
    ("send", "from {from..} until|to {until..}"),
    ("send", "until {until..}"),
    ("outcome", "is {is..}"),
    ("*", "at {at..}"),
];

/// After the colon of the one, the other needs no keyword: `container bag: key, map`.
pub const USUAL_CHILDREN: [(&str, &str); 2] = [("container", "token"), ("player", "will")];

/// Statements to show where one is wanted. A test reads each as its element.
const EXAMPLES: &[(&str, &[&str])] = &[
    ("plot", &[r#"plot lantern "Lantern Eve""#]),
    ("scenario", &[r#"scenario "a happy ending" of story.plot"#]),
    ("clock", &["clock from 08:00, step 5m, on friday"]),
    ("variable", &["variable coins 0..100 = 30", "variable mood: wary, warm"]),
    ("field", &["field gold 0..20 = 12", "field place: road, pub"]),
    ("value", &["value wealth = coins + 10 * gems"]),
    ("parameter", &["parameter air = 1h"]),
    ("colour", &["colour visitor: outside, inside"]),
    ("container", &["container bag", "container door: shut"]),
    ("token", &["token key", "3 tokens apple"]),
    ("list", &["list guests: ann, bob"]),
    ("item", &["item rye: price 3"]),
    ("for", &["for guest in guests"]),
    ("test", &["test low-water"]),
    ("wait", &["wait dusk lasts uniform(18:00, 19:00)", "wait of riders-come lasts 12m"]),
    ("episode", &[r#"episode mine from "rescue.plot""#]),
    ("connect", &["connect container hero to magician"]),
    ("places", &["places square, inn: 10m apart"]),
    ("place", &[r#"place farm "the farm": 1h from gate"#]),
    ("road", &["road between inn and farm: 20m", "road cave -> field: 30m"]),
    ("person", &[r#"person ilse "Ilse" at inn"#, "player you at square"]),
    (
        "routine",
        &["daily 08:00 inn, 12:00 kitchen", "on sunday 10:00 chapel", "days 1-2 20:30 home"],
    ),
    ("player", &["player thief", "player hero, aims wedding"]),
    ("choice", &[r#"choice sweep "Sweep the yard", once, takes 30m"#]),
    ("migration", &["migration give-the-map"]),
    ("action", &["action storm, once", "action forge, by hanne, takes 5h"]),
    ("ending", &[r#"ending wedding "Married""#]),
    ("never", &["never caught-and-gone"]),
    ("possible", &["possible wedding"]),
    ("conflict", &["conflict between stay and go, resolve ask"]),
    ("will", &[r#"will open "Open the door""#, "will open", "will open 10%"]),
    ("at", &["ilse at inn", "at inn or kitchen"]),
    ("with", &["you with ilse and tam at inn", "with air = 20m"]),
    ("walking", &["ilse is walking to inn"]),
    ("busy", &["ilse is busy with forge"]),
    ("has", &["bag has key", "bag has 2 apple", "door is open"]),
    ("lacks", &["bag lacks key", "bag is empty"]),
    ("time", &["from day 2 09:00", "before 18:00", "daily from 08:00 to 18:00", "on sunday"]),
    ("fired", &["after inspect", "after sweep, 3 times"]),
    ("chance", &["chance 5%"]),
    ("if", &["if coins >= 20"]),
    ("holds", &["holds low-water", "holds at 21:10"]),
    ("running", &["running mine"]),
    ("ended", &["ended mine with saved"]),
    ("event", &["event arrived: actor theatre, at pub"]),
    ("effect", &["effect play: sound bell"]),
    ("set", &["coins += 10", "mood = 'warm'", "set air = 20m"]),
    ("when", &["when coins >= 20"]),
    ("require", &["require coins >= 20"]),
    ("take", &["take key from bag", "take 2 from pond, aged 10m"]),
    ("move", &["door shut -> open", "move letter from bag to postbox"]),
    ("put", &["put key into bag"]),
    ("clear", &["clear bag"]),
    ("every", &["every in beds where wet == 1 with wet = 0"]),
    ("start", &["start mine"]),
    ("cancel", &["cancel mine"]),
    (
        "send",
        &[
            "send ilse to farm",
            "send ilse to inn from 23:30 until 00:30",
            "send tam to cell at once",
        ],
    ),
    ("resume", &["resume ilse"]),
    ("interrupt", &["interrupt ilse"]),
    ("outcome", &["80% won", "else lost"]),
    ("say", &["> The door opens.", "> ilse: Come in."]),
    ("want", &["want open at 21:05"]),
    ("fires", &["fires hide-stranger at 21:18"]),
    ("ends", &["ends saved"]),
];

/// Attributes that are true by being named.
const FLAGS: [&str; 17] = [
    "shared", "private", "played", "instant", "hidden", "turns", "bare", "repeats", "redraw",
    "daily", "one-way", "at-once", "remove", "optional", "forced", "opening", "comes-up",
];

pub fn is_flag(shape: &Shape, attribute: &str) -> bool {
    !shape.has_arguments && FLAGS.contains(&attribute)
}

pub struct Phrase {
    pub element: &'static str,
    pub template: Template,
    pub is_negated: bool,
    pub is_written: bool,
}

impl Phrase {
    fn new(&(element, notation): &(&'static str, &'static str)) -> Self {
        let (negated, only_read) = (element.strip_prefix("not "), notation.strip_prefix(ONLY_READ));
        Self {
            element: negated.unwrap_or(element),
            template: Template::parse(only_read.unwrap_or(notation)),
            is_negated: negated.is_some(),
            is_written: only_read.is_none(),
        }
    }

    pub fn fits(&self, shape: &Shape) -> bool {
        self.element.split(' ').any(|it| it == "*" || it == shape.name)
            && self.template.attributes().all(|it| attribute_names(shape).any(|own| own == it))
    }
}

pub static ALL_HEADS: LazyLock<Vec<Phrase>> =
    LazyLock::new(|| HEADS.iter().map(Phrase::new).collect());
pub static ALL_PARTS: LazyLock<Vec<Phrase>> =
    LazyLock::new(|| PARTS.iter().map(Phrase::new).collect());

/// All that the general spelling can name.
pub fn attribute_names(shape: &Shape) -> impl Iterator<Item = &'static str> + Clone {
    let own = (!shape.has_arguments).then_some(INTENDED);
    shape.attributes().chain(own).chain(shape.has_text.then_some(TEXT))
}

/// How one element is spelt.
pub struct Spelling {
    pub shape: &'static Shape,
    /// Its name with its first attribute, and its name alone.
    pub general_heads: Vec<Phrase>,
    pub parts: Vec<&'static Phrase>,
    /// The words that start a part, and so end the value before it.
    pub keywords: Vec<&'static str>,
}

/// Of every shape, in the order of the grammar, and the index of each by its address.
static SPELLINGS: LazyLock<(Vec<Spelling>, HashMap<usize, usize>)> = LazyLock::new(|| {
    let (mut all, mut indices) = (Vec::new(), HashMap::new());
    let mut shapes: Vec<&Shape> = ROOTS.iter().map(|root| root.0).chain([&FOR]).collect();
    let mut next = 0;
    while let Some(&shape) = shapes.get(next) {
        next += 1;
        indices.entry(address(shape)).or_insert_with(|| {
            all.push(Spelling::new(shape));
            shapes.extend(shape.children());
            all.len() - 1
        });
    }
    (all, indices)
});

fn address(shape: &Shape) -> usize {
    std::ptr::from_ref(shape).addr()
}

impl Spelling {
    /// `shape` is a part of a plot, a scenario or a trace.
    pub fn of(shape: &'static Shape) -> &'static Self {
        &SPELLINGS.0[SPELLINGS.1[&address(shape)]]
    }

    pub fn all() -> &'static [Self] {
        &SPELLINGS.0
    }

    fn new(shape: &'static Shape) -> Self {
        let parts: Vec<_> =
            ALL_PARTS.iter().filter(|it| !shape.has_arguments && it.fits(shape)).collect();
        let keywords = parts.iter().flat_map(|part| part.template.first_keywords()).copied();
        let keywords = keywords.filter(|it| !it.starts_with('0')).chain(attribute_names(shape));
        let first = shape.required.first().filter(|it| !["version", "of"].contains(it));
        let first = first.or(shape.optional.first().filter(|&&it| it == "name"));
        let slot = |name: &'static str| match Kind::of(shape, name) {
            Kind::Words | Kind::Path => Piece::Slot(name, Slot::Word),
            // Another test may follow these on their line.
            _ if shape.name == "at" => Piece::Slot(name, Slot::Joined("or")),
            _ if shape.name == "with" => Piece::Slot(name, Slot::Joined("and")),
            _ => Piece::Slot(name, Slot::Value),
        };
        let keyword = Template::keyword(shape.name);
        let with_first = first.map(|name| vec![keyword.clone(), slot(name)]);
        let head = |pieces| Phrase {
            element: shape.name,
            template: Template(pieces),
            is_negated: false,
            is_written: true,
        };
        let general_heads = with_first.into_iter().chain([vec![keyword]]).map(head).collect();
        let keywords = keywords.filter(|_| !shape.has_arguments).collect();
        Self { shape, general_heads, parts, keywords }
    }

    pub fn heads(&'static self) -> impl Iterator<Item = &'static Phrase> + Clone {
        ALL_HEADS.iter().filter(|head| head.fits(self.shape)).chain(&self.general_heads)
    }
}

pub fn examples_of(element: &str) -> &'static [&'static str] {
    EXAMPLES.iter().find(|it| it.0 == element).map_or(&[], |it| it.1)
}

/// Statements that may stand in `parent`, each with the name of its element.
pub fn examples(parent: &'static Shape) -> Vec<(&'static str, &'static str)> {
    let of = |child: &'static Shape| {
        let mut own = super::read::examples_in(parent, child.name);
        own.extend(own.is_empty().then_some(child.name));
        own.into_iter().map(|example| (child.name, example))
    };
    parent.children().flat_map(of).collect()
}
