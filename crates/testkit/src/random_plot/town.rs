//! Adds a small town to a random plot: a calendar, places, people, choices, actions that take time
//! and `<every>`. A day has four steps, so that a search soon sees all of a week.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const CLOCKS: [&str; 3] = [
    r#"<clock step="6h"/>"#,
    r#"<clock start="06:00" step="6h" weekday="saturday"/>"#,
    r#"<clock start="day 2 15:00" step="6h" weekday="friday"/>"#,
];

const MAPS: [&str; 3] = [
    r#"<places names="inn mill" apart="2"/><place name="den" from="mill" takes="0" private="true"/>"#,
    r#"<places names="inn mill den" apart="1"/><road between="inn mill" takes="2" one-way="true"><if test="x lt 2"/><set variable="x" to="x + 1"/></road>"#,
    r#"<place name="inn"><say>Home.</say></place><place name="mill" from="inn" takes="1"/><place name="den" from="inn" takes="2" private="true"/>"#,
];

const ROUTINES: [&str; 6] = [
    "",
    r#"<routine stops="12:00 mill, 00:00 inn"/>"#,
    r#"<routine every="6" stops="2 mill, 5 inn"/>"#,
    r#"<routine days="3" stops="06:00 mill"/>"#,
    r#"<routine on="sunday" stops="12:00 mill"/><routine on="monday" stops="12:00 inn"/>"#,
    r#"<routine stops="18:00 inn"/><routine days="3-4" stops="06:00 mill"/>"#,
];

/// These see no time, so that any action can have them.
const WHEREABOUTS: [&str; 9] = [
    r#"<at place="inn"/>"#,
    r#"<at who="ann" place="inn den"/>"#,
    r#"<with who="ann"/>"#,
    r#"<with who="you ann" at="inn"/>"#,
    r#"<not><walking who="ann"/></not>"#,
    r#"<walking to="mill"/>"#,
    r#"<not><busy/></not>"#,
    r#"<not><busy who="ann"/></not>"#,
    r#"<if test="hour lt 12 or x == 1"/>"#,
];

const WINDOWS: [&str; 9] = [
    r#"<time reached="06:00" before="18:00" daily="true"/>"#,
    r#"<time reached="18:00" before="06:00" daily="true"/>"#,
    r#"<not><time on="weekend" reached="12:00"/></not>"#,
    r#"<time days="2-3 5" before="18:00"/>"#,
    r#"<time every="3" reached="1"/>"#,
    r#"<if test="day le 3"/>"#,
    r#"<if test="weekday != 'sunday' and y ge 0"/>"#,
    r#"<if test="time ge 12:00 and minute lt 30"/>"#,
    r#"<if test="time gt 06:00 * x"/>"#,
];

const ORDERS: [&str; 14] = [
    r#"<send who="ann" to="den"/>"#,
    r#"<send who="ann" to="mill" for="2"/>"#,
    r#"<send who="ann" to="den" for="uniform(1, 2)" at-once="true"/>"#,
    r#"<send who="ann" to="den" until="12:00"/>"#,
    r#"<send who="ann" to="mill" from="18:00" until="06:00"/>"#,
    r#"<send to="mill"/>"#,
    r#"<send to="inn" at-once="true"/>"#,
    r#"<resume who="ann"/>"#,
    r#"<interrupt/>"#,
    r#"<interrupt who="ann"/>"#,
    r#"<say speaker="ann" at="ann">Only {x} left.</say><say at="mill">It creaks.</say>"#,
    r#"<every in="hall" state="calm" becomes="angry"><set variable="x" to="x + 1"/></every>"#,
    r#"<every in="yard"><set variable="y" to="y - 1"/></every>"#,
    r#"<every in="attic" state="angry" remove="true"/>"#,
];

const DURATIONS: [&str; 6] = [
    r#"takes="2""#,
    r#"takes="1""#,
    r#"takes="uniform(2, 3)""#,
    r#"takes="6h + x * 6h""#,
    r#"until="06:00""#,
    r#"until="day 3 12:00""#,
];

const ENDS: [&str; 6] = [
    r#"<set variable="x" to="x + 1"/>"#,
    r#"<when test="time lt 12:00"><set variable="y" to="-y"/></when>"#,
    r#"<move from="hall" to="yard"/>"#,
    r#"<first><move from="yard" to="attic"/></first><say>It is {weekday}.</say>"#,
    r#"<outcome name="well" p="40%"><set variable="y" to="1"/></outcome><outcome name="ill"/>"#,
    r#"<while><if test="x lt 2"/></while><interrupted><set variable="y" to="-1"/></interrupted>"#,
];

/// `day` as a variable has no end, so a plot that has it ends by the clock.
const DAYS: &str = r#"<action name="note" times="1"><at place="mill"/><set variable="x" to="day % 3"/></action>
<ending name="fifth-day"><time reached="day 5"/></ending>
"#;

/// An `<every>` that reads and changes fields.
const BEDS: &str = r#"<colour name="bed"><field name="days" max="2"/></colour>
<container name="beds" colour="bed"><token/><token with="days = 1"/></container>
<action name="dawn" times="2"><if test="time == 06:00"/><every in="beds" where="days lt 2" as="bed" with="days = days + 1"><set variable="x" to="x + bed.days"/></every></action>
"#;

/// A second played person, on a road that goes both ways.
const BOB: &str = r#"<place name="loft"/><place name="barn"/><road between="loft barn" takes="2"><if test="y ge 0"/></road>
<person name="bob" at="loft" played="true"/><choice name="wave" who="bob" times="1"><at who="bob" place="barn"/><set variable="y" to="1"/></choice>
"#;

struct Picker(Xoshiro256PlusPlus);

impl Picker {
    fn maybe(&mut self, p: f64, options: &[&'static str]) -> &'static str {
        options.choose(&mut self.0).copied().filter(|_| self.0.random_bool(p)).unwrap_or_default()
    }

    fn tests(&mut self, p: f64, sees_time: bool) -> String {
        [self.maybe(p, &WHEREABOUTS), self.maybe(if sees_time { p } else { 0.0 }, &WINDOWS)]
            .concat()
    }

    fn declarations(&mut self) -> String {
        let [clock, map, routine] = [&CLOCKS[..], &MAPS, &ROUTINES].map(|it| self.maybe(1.0, it));
        let start =
            if routine.contains("on=") || routine.contains("12:00") { "" } else { r#" at="inn""# };
        let you = r#"<person name="you" at="inn" played="true"/>"#;
        format!("\n{clock}\n{map}\n{you}\n<person name=\"ann\"{start}>{routine}</person>\n")
    }

    fn actions(&mut self) -> String {
        let (element, who) = match self.0.random_range(0..5) {
            0 => ("action", ""),
            1 => ("action", r#" who="ann""#),
            2 => ("choice", r#" who="you ann""#),
            _ => ("choice", ""),
        };
        let (duration, times) = (self.maybe(1.0, &DURATIONS), self.maybe(0.6, &[r#" times="1""#]));
        let parts =
            [&self.tests(0.4, true), self.maybe(1.0, &ENDS), self.maybe(0.2, &ORDERS)].concat();
        let stop =
            r#"<choice name="stop"><busy action="work"/><interrupt action="work"/></choice>"#;
        let call = [&self.tests(0.4, true), self.maybe(1.0, &ORDERS)].concat();
        format!(
            "<{element} name=\"work\"{who} {duration}{times}>{parts}</{element}>\n\
             <choice name=\"call\" times=\"1\">{call}</choice>\n{}\n{}{}",
            self.maybe(0.3, &[stop]),
            self.maybe(0.15, &[DAYS]),
            self.maybe(0.15, &[BEDS, BOB]),
        )
    }
}

/// `plot` has each of its declarations on one line.
pub fn with_town(plot: &str, seed: u64) -> String {
    let (mut picker, mut xml) = (Picker(Xoshiro256PlusPlus::seed_from_u64(!seed)), String::new());
    for line in plot.split_inclusive('\n') {
        let (tag, rest) = line.split_at(line.find('>').map_or(0, |at| at + 1));
        xml += &if tag.starts_with("<plot ") {
            tag.replace(r#"version="1""#, r#"version="2""#) + &picker.declarations()
        } else if tag.starts_with("<action ") {
            let tests = picker.tests(0.2, !tag.contains(r#"instant="true""#));
            [tag, &tests, picker.maybe(0.15, &ORDERS), rest].concat()
        } else if tag.starts_with("<ending ") || tag.starts_with("<never ") {
            let done = picker.maybe(0.2, &[r#"<fired action="work"/>"#]);
            [tag, &picker.tests(0.3, true), done, rest].concat()
        } else if tag.starts_with("<player name=\"moody\"") {
            picker.actions() + line
        } else if tag.starts_with("<player name=\"eager\"") {
            [tag, r#"<will name="call" p="0.3"/><will name="go-mill" p="0.3"/>"#, rest].concat()
        } else {
            line.into()
        };
    }
    xml
}
