//! Small random plots that use every construct of the format, and have finitely many states.

mod town;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use self::town::with_town;
use crate::random_shorthand::with_shorthand;

const CONTAINERS: [&str; 3] = ["hall", "yard", "attic"];
const STATES: [&str; 2] = ["calm", "angry"];
const WILLS: [&str; 3] = ["push", "pull", "sing"];
const VARIABLES: [&str; 2] = ["x", "y"];

const RICH: &str = r#"<colour name="mood" states="calm angry">
<field name="coin" max="2"/><field name="hat" values="off on"/></colour>
<wait name="while" lasts="uniform(1, 3)"/>
"#;

pub fn random_plot(seed: u64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (rules, is_timed, is_scripted) =
        (rng.random_range(2..=6), rng.random_bool(0.7), rng.random_bool(0.3));
    let is_rich = seed % 4 == 3;
    let plot = Writer { rng, rules, is_timed, is_rich, is_scripted }.plot();
    match seed % 8 {
        1 | 5 => with_shorthand(&plot, seed),
        6 => with_town(&plot, seed),
        _ => plot,
    }
}

struct Writer {
    rng: Xoshiro256PlusPlus,
    rules: usize,
    is_timed: bool,
    is_scripted: bool,
    /// With fields, priorities, outcomes and named waits. One plot in four is.
    is_rich: bool,
}

/// What a test may ask about.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    State,
    Time,
    Luck,
}

impl Writer {
    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.random_range(0..words.len())]
    }

    fn maybe(&mut self, p: f64, write: impl FnOnce(&mut Self) -> String) -> String {
        if self.rng.random_bool(p) { write(self) } else { String::new() }
    }

    fn richly(&mut self, p: f64, write: impl FnOnce(&mut Self) -> String) -> String {
        if self.is_rich { self.maybe(p, write) } else { String::new() }
    }

    fn some(
        &mut self,
        least: usize,
        most: usize,
        mut write: impl FnMut(&mut Self, usize) -> String,
    ) -> String {
        (0..self.rng.random_range(least..=most)).map(|index| write(self, index)).collect()
    }

    fn attribute(&mut self, p: f64, name: &str, values: &[&'static str]) -> String {
        self.maybe(p, |it| format!(r#" {name}="{}""#, it.pick(values)))
    }

    fn plot(&mut self) -> String {
        let turns =
            if self.is_scripted { self.attribute(0.4, "turns", &["true"]) } else { String::new() };
        let mut xml =
            format!("<plot version=\"1\"{}{turns}>\n", self.attribute(0.3, "firing", &["one"]));
        xml += match self.is_rich {
            true => RICH,
            false => "<colour name=\"mood\" states=\"calm angry\"/>\n",
        };
        xml += "<variable name=\"x\" max=\"2\"/><variable name=\"y\" min=\"-1\" max=\"1\"/>\n";
        xml.extend(WILLS.map(|will| format!("<will name=\"{will}\"/>")));
        for name in CONTAINERS {
            let tokens = self.some(0, 2, |it, _| format!("<token{}/>", it.token()));
            let fire = self
                .maybe(0.1, |it| format!("<fire action=\"r0\">{}</fire>", it.test(Reach::Luck, 1)));
            xml +=
                &format!("\n<container name=\"{name}\" colour=\"mood\">{tokens}{fire}</container>");
        }
        for index in 0..self.rules {
            xml += &self.action(&format!("r{index}"), Reach::Luck);
        }
        if self.is_scripted {
            xml += &self.some(0, 2, |it, index| it.action(&format!("i{index}"), Reach::State));
        }
        xml += &self.some(0, 2, |it, _| it.conflict());
        xml += &self.some(0, 3, |it, index| it.goal("ending", index));
        xml += &self.some(0, 1, |it, index| it.goal("never", index));
        xml += &format!("\n<player name=\"moody\">{}</player>", self.some(1, 4, |it, _| it.want()));
        if self.is_scripted && self.is_timed {
            xml += &self.some(0, 2, |it, index| it.timed_instant(index));
        }
        xml + "\n<player name=\"eager\"><will name=\"push\" p=\"0.6\"/><will name=\"pull\" p=\"0.4\"/><will name=\"sing\" p=\"0.02\"/></player>\n</plot>"
    }

    /// Such as an episode's ending becomes.
    fn timed_instant(&mut self, index: usize) -> String {
        let age = self.wait("age", Reach::Time);
        let test = format!("<has in=\"{}\"{age}/>", self.pick(&CONTAINERS));
        let time = format!("<time{}/>", self.wait("reached", Reach::Time));
        let test = if self.rng.random_bool(0.5) { test } else { time };
        let tests =
            format!("instant=\"timed\">{test}{}", self.some(0, 1, |it, _| it.test(Reach::Time, 1)));
        self.action(&format!("t{index}"), Reach::State).replace("instant=\"true\">", &tests)
    }

    fn want(&mut self) -> String {
        let often = self.pick(&["p=\"1\"", "p=\"0.3\"", "p=\"0\"", "rate=\"20/h\""]);
        format!("<will name=\"{}\" {often}>{}</will>", self.pick(&WILLS), self.test(Reach::Time, 1))
    }

    fn token(&mut self) -> String {
        self.attribute(1.0, "state", &STATES)
            + &self.attribute(0.15, "token", &["ann"])
            + &self.attribute(0.15, "count", &["2"])
            + &self
                .richly(0.5, |it| it.attribute(1.0, "with", &["coin = 1", "coin = 2, hat = 'on'"]))
    }

    /// A take or a move whose token the rule reads.
    fn named_take(&mut self, reach: Reach) -> String {
        let pattern = self.pattern("from", reach, false);
        let with = [
            "coin = coin + 1",
            "coin = x",
            "coin = max(coin + y, x / 2), hat = 'off'",
            "hat = 'on'",
        ];
        let (with, to) = (self.pick(&with), self.pick(&CONTAINERS));
        let test =
            self.pick(&["t.coin ge x", "x % (t.coin + 1) == 0", "t.hat == 'off' or y != 0", "1"]);
        let statement = self.maybe(0.5, |_| "<set variable=\"x\" to=\"t.coin\"/>".into());
        let take = match self.rng.random_bool(0.7) {
            true => format!("<move{pattern} as=\"t\" to=\"{to}\" with=\"{with}\"/>"),
            false => format!(
                "<take{pattern} as=\"t\"/><put into=\"{to}\" state=\"calm\" with=\"coin = t.coin - 1\"/>"
            ),
        };
        format!("{take}<if test=\"{test}\"/>{statement}")
    }

    fn outcomes(&mut self) -> String {
        let p = self.pick(&["30%", "0.5", "0"]);
        let sets = "<set variable=\"y\" to=\"1 - y\"/>";
        format!("<outcome name=\"a\" p=\"{p}\">{sets}</outcome><outcome name=\"b\"/>")
    }

    fn action(&mut self, name: &str, reach: Reach) -> String {
        let is_instant = reach == Reach::State;
        let mut parts = self.some(0, 2, |it, _| it.test(reach, 2));
        parts += &self.maybe(if is_instant { 0.0 } else { 0.4 }, |it| {
            format!("<will name=\"{}\"/>", it.pick(&WILLS))
        });
        parts += &self.some(0, 2, |it, _| match it.rng.random_bool(0.75) {
            true => {
                let onward =
                    it.attribute(0.6, "to", &CONTAINERS) + &it.attribute(0.5, "becomes", &STATES);
                format!("<move{}{onward}/>", it.pattern("from", reach, true))
            }
            false => format!("<take{}/>", it.pattern("from", reach, true)),
        });
        if self.is_scripted {
            parts += &self.maybe(0.2, |it| format!("<clear{}/>", it.pattern("in", reach, false)));
        }
        // An action that reads fields has no <require>.
        parts += &self.richly(if self.is_scripted { 0.0 } else { 0.25 }, |it| it.named_take(reach));
        let priority = self.richly(0.2, |it| it.attribute(1.0, "priority", &["1", "-1"]));
        parts += &self.richly(if is_instant { 0.0 } else { 0.15 }, Self::outcomes);
        let put = self
            .maybe(0.25, |it| format!("<put into=\"{}\"{}/>", it.pick(&CONTAINERS), it.token()));
        // Whatever makes tokens, or could fire for ever within a step, is used up some time.
        let times = self.attribute(
            if is_instant || !put.is_empty() { 1.0 } else { 0.3 },
            "times",
            &["1", "1", "2"],
        );
        let weight =
            self.attribute(0.3, "weight", &["3", "0.5", "2", "x + y", "min(x + y, 3 / (y + 2))"]);
        let instant = if is_instant { " instant=\"true\"" } else { "" };
        format!(
            "\n<action name=\"{name}\"{times}{weight}{priority}{instant}>{parts}{put}{}</action>",
            self.body(2)
        )
    }

    fn body(&mut self, depth: u32) -> String {
        self.some(0, if self.is_scripted { 2 } else { 1 }, |it, _| {
            match it.rng.random_range(0..8) {
                0 if it.is_scripted => format!("<require test=\"{}\"/>", it.condition()),
                1 if it.is_scripted && depth < 2 => "<stop/>".into(),
                2 | 3 if it.is_scripted && depth > 0 => {
                    format!(
                        "<when test=\"{}\">{}<else>{}</else></when>",
                        it.condition(),
                        it.body(depth - 1),
                        it.body(depth - 1)
                    )
                }
                4 => "<say>So it goes.</say>".into(),
                _ => {
                    let to = it.pick(&[
                        "x + 1",
                        "x - 1",
                        "y + 1",
                        "-y",
                        "0",
                        "1",
                        "x * y",
                        "2 - x",
                        "(y - x) / 2",
                        "(x + 1) % 3",
                        "x % (y - 2)",
                        "min(x + 1, y + 2)",
                        "max(x - 1, y)",
                        "abs(y - x)",
                    ]);
                    format!("<set variable=\"{}\" to=\"{to}\"/>", it.pick(&VARIABLES))
                }
            }
        })
    }

    fn condition(&mut self) -> &'static str {
        self.pick(&[
            "x == 0",
            "x lt 2",
            "x gt y",
            "y != 0",
            "x == 2",
            "y lt 0 or x == 1",
            "not x and y le 0",
            "y % 2 == 1",
            "x / (y - 2) == -1",
            "abs(y) lt max(x, 1)",
        ])
    }

    fn pattern(&mut self, place: &str, reach: Reach, has_count: bool) -> String {
        let age = self.maybe(if self.is_timed && reach >= Reach::Time { 0.4 } else { 0.0 }, |it| {
            it.wait("age", reach)
        });
        let count = self.attribute(if has_count { 0.15 } else { 0.0 }, "count", &["2"]);
        let look = self.attribute(0.4, "state", &STATES) + &self.attribute(0.05, "token", &["ann"]);
        let look = look
            + &self.richly(0.2, |it| {
                it.attribute(1.0, "where", &["coin gt 0", "coin % 2 == 0", "hat != 'on'"])
            });
        format!("{}{look}{age}{count}", self.attribute(1.0, place, &CONTAINERS))
    }

    fn wait(&mut self, name: &str, reach: Reach) -> String {
        let drawn = ["uniform(1, 3)", "uniform(0, 2)", "normal(2, 0.4)", "triangular(1, 2, 4)"];
        match self.rng.random_range(0..if reach == Reach::Luck { 10 } else { 5 }) {
            0..5 => self.attribute(1.0, name, &["1", "2", "3", "4"]),
            5 => self.attribute(1.0, name, &["exponential(2)"]),
            6..9 if self.is_rich => self.attribute(1.0, name, &["while"]),
            _ => self.attribute(1.0, name, &drawn) + &self.attribute(0.25, "redraw", &["true"]),
        }
    }

    fn test(&mut self, reach: Reach, depth: u32) -> String {
        match self.rng.random_range(0..12) {
            0 if reach == Reach::Luck => format!("<will name=\"{}\"/>", self.pick(&WILLS)),
            1 if reach == Reach::Luck => {
                format!("<chance p=\"{}\"/>", self.pick(&["0.5", "0.2", "0.03"]))
            }
            2 if reach >= Reach::Time && self.is_timed => {
                let name = self.pick(&["reached", "reached", "before"]);
                format!("<time{}/>", self.wait(name, reach))
            }
            3 | 4 => format!(
                "<fired action=\"r{}\"{}/>",
                self.rng.random_range(0..self.rules),
                self.attribute(0.2, "times", &["2"])
            ),
            5 => format!("<if test=\"{}\"/>", self.condition()),
            6 if depth > 0 => format!("<not>{}</not>", self.test(reach, depth - 1)),
            7 | 8 if depth > 0 => {
                let name = self.pick(&["any", "any", "all"]);
                format!("<{name}>{}</{name}>", self.some(1, 3, |it, _| it.test(reach, depth - 1)))
            }
            9 => format!("<lacks{}/>", self.pattern("in", reach, true)),
            _ => format!("<has{}/>", self.pattern("in", reach, true)),
        }
    }

    fn conflict(&mut self) -> String {
        let first = self.rng.random_range(0..self.rules);
        let count = self.rng.random_range(2..=self.rules.min(3));
        let between: Vec<String> =
            (first..first + count).map(|index| format!("r{}", index % self.rules)).collect();
        let (resolve, test) =
            (self.pick(&["first", "random", "ask"]), self.maybe(0.3, |it| it.test(Reach::Luck, 1)));
        format!(
            "\n<conflict between=\"{}\" resolve=\"{resolve}\">{test}</conflict>",
            between.join(" ")
        )
    }

    fn goal(&mut self, element: &str, index: usize) -> String {
        let fired = self
            .maybe(0.7, |it| format!("<fired action=\"r{}\"/>", it.rng.random_range(0..it.rules)));
        format!(
            "\n<{element} name=\"{element}{index}\">{fired}{}</{element}>",
            self.some(1, 2, |it, _| it.test(Reach::Time, 1))
        )
    }
}
