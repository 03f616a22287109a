//! Random plots of a few threads that seldom meet, which is what slices, stubborn sets and running
//! down are for. They have finitely many states.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const STAGES: usize = 4;

pub fn random_threads(seed: u64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (threads, is_timed, has_turns) =
        (rng.random_range(2..=3), rng.random_bool(0.5), rng.random_bool(0.1));
    Writer { rng, threads, is_timed, has_turns, rules: 0 }.plot()
}

struct Writer {
    rng: Xoshiro256PlusPlus,
    threads: usize,
    is_timed: bool,
    has_turns: bool,
    rules: usize,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.random_range(0..bound)
    }

    /// One of the words, or with `blanks` more chances nothing.
    fn pick(&mut self, words: &[&'static str], blanks: usize) -> &'static str {
        words.get(self.below(words.len() + blanks)).copied().unwrap_or_default()
    }

    fn plot(&mut self) -> String {
        let firing = self.pick(&[r#" firing="one""#], 1);
        let mut xml = format!(
            r#"<plot version="1" turns="{}"{firing}><will name="a"/><will name="b"/><will name="c"/>
<variable name="x" max="3"/><variable name="y" max="1"/>
<container name="purse"><token count="2"/></container><container name="lamp"><token/></container>"#,
            self.has_turns
        );
        for thread in 0..self.threads {
            for stage in 0..STAGES {
                let token = if stage == 0 { "<token/>" } else { "" };
                xml += &format!(r#"<container name="t{thread}-{stage}">{token}</container>"#);
            }
            for stage in (0..STAGES - 1).chain([self.below(STAGES), self.below(STAGES)]) {
                xml += &self.action(thread, stage);
            }
        }
        for _ in 0..self.below(3) {
            let (a, gap, resolve) =
                (self.below(self.rules), 1 + self.below(6), self.pick(&["first", "ask"], 0));
            let b = (a + gap) % self.rules;
            xml += &format!("\n<conflict between=\"r{a} r{b}\" resolve=\"{resolve}\"/>");
        }
        for index in 0..self.below(4) {
            xml += &format!("\n<ending name=\"e{index}\">{}</ending>", self.goal());
        }
        if self.is_timed {
            let (goal, before) = (self.goal(), 3 + self.below(4));
            xml += &format!("\n<never name=\"soon\">{goal}<time before=\"{before}\"/></never>");
        }
        xml + &format!("\n<never name=\"n\">{}{}</never>\n</plot>", self.test(), self.test())
    }

    fn action(&mut self, thread: usize, from: usize) -> String {
        let to = if self.below(4) == 0 { self.below(STAGES) } else { (from + 1) % STAGES };
        let ages = [r#" age="2""#, r#" age="uniform(1, 2)""#];
        let age = self.pick(&ages[..if self.is_timed { 2 } else { 0 }], 6);
        let extras = [r#" times="1""#, r#" times="1""#, r#" priority="1""#, r#" priority="-1""#];
        let wills = [r#"<will name="a"/>"#, r#"<will name="b"/>"#, r#"<will name="c"/>"#];
        let statements = [
            r#"<take from="purse"/>"#,
            r#"<take from="purse"/><set variable="x" to="x + 1"/>"#,
            r#"<lacks in="purse"/><put into="purse"/>"#,
            r#"<if test="x lt 2"/><set variable="x" to="x + 1"/>"#,
            r#"<set variable="y" to="1 - y"/>"#,
            r#"<when test="y"><set variable="x" to="0"/></when>"#,
            r#"<not><will name="a"/></not>"#,
            r#"<chance p="0.5"/>"#,
            r#"<take from="lamp"/>"#,
            if self.is_timed { r#"<move from="lamp" age="2"/>"# } else { "" },
            if self.is_timed { r#"<move from="lamp" age="2"/>"# } else { "" },
        ];
        let test = if self.below(6) == 0 { self.test() } else { String::new() };
        let will = self.pick(&wills, if self.has_turns { 0 } else { 5 });
        self.rules += 1;
        format!(
            "\n<action name=\"r{}\"{}>{will}{test}{}<move from=\"t{thread}-{from}\" to=\"t{thread}-{to}\"{age}/></action>",
            self.rules - 1,
            self.pick(&extras, 20),
            self.pick(&statements, 16),
        )
    }

    fn test(&mut self) -> String {
        let place = format!("t{}-{}", self.below(self.threads), self.below(STAGES));
        match self.below(10) {
            0 => format!(r#"<lacks in="{place}"/>"#),
            1 => format!(r#"<if test="{}"/>"#, self.pick(&["x ge 2", "x == y", "y or x == 3"], 0)),
            2 => format!(r#"<fired action="r{}"/>"#, self.below(self.rules.max(1))),
            3 if self.is_timed => {
                format!(
                    r#"<time {}="{}"/>"#,
                    self.pick(&["before", "reached"], 0),
                    2 + self.below(3)
                )
            }
            4 if self.is_timed => format!(r#"<has in="{place}" age="2"/>"#),
            5 if self.is_timed => self
                .pick(&[r#"<has in="lamp" age="3"/>"#, r#"<lacks in="lamp" age="2"/>"#], 0)
                .into(),
            _ => format!(r#"<has in="{place}"/>"#),
        }
    }

    fn goal(&mut self) -> String {
        let over = |it| format!(r#"<any><has in="t{it}-2"/><has in="t{it}-3"/></any>"#);
        match self.below(3) {
            0 => (0..=self.below(self.threads)).map(over).collect(),
            _ => (0..=self.below(3)).map(|_| self.test()).collect(),
        }
    }
}
