//! The report of `petriplot difficulty`, as text and as a page.

use petriplot_analysis::api::{Attempts, DifficultyReport, Miss, SkillLevel};

use super::ToText;
use super::columns::{columns, left, right};
use super::html::charts::{self, Colour, Mark};
use super::html::{self, Html, markup, text};
use super::text::{DOUBTFUL, FAINT, HEADING, counted, say, styled};

/// The width of a bar, in characters.
const BAR: usize = 8;
/// For each ending and skill, so many of the places where runs went wrong are shown.
const MOST_MISSES: usize = 3;

const MISS_HEADINGS: [&str; 6] =
    ["aim", "skill", "runs", "did not get to", "planned for", "came to"];
const NO_WAY: &str = "found no way";
const NO_WAY_NOTE: &str =
    "Where the player found no way, `petriplot check` tells whether there is one.";
const INTERRUPTED: &str = "Interrupted, so the later endings are missing.";

impl ToText for DifficultyReport {
    fn to_styled_text(&self) -> String {
        let mut text = format!("{}: {}\n\n", styled(HEADING, &self.plot), circumstances(self));
        let row = |name: &str, cells: Vec<String>| {
            [left(name)].into_iter().chain(cells.into_iter().map(left)).collect::<Vec<_>>()
        };
        let of_skills = |name, cell: fn(&SkillLevel) -> String| {
            row(name, self.skills.iter().map(cell).collect())
        };
        let mut rows = vec![of_skills("slips", slips)];
        if self.skills.iter().any(|it| it.reaction_ms > 0) {
            rows.push(of_skills("reaction", reaction));
        }
        let skills =
            rows.into_iter().map(|row| row.into_iter().map(|it| it.styled(FAINT)).collect());
        let cell = |it: &Attempts| match it.no_way == self.runs {
            true => NO_WAY.into(),
            false => format!("{:>4} {}", whole(it.reached.share), bar(it.reached.share)),
        };
        let endings =
            self.endings.iter().map(|(name, each)| row(name, each.iter().map(cell).collect()));
        text += &columns(of_skills("", |it| it.name.clone()), skills.chain(endings));
        let misses = misses(self);
        if !misses.is_empty() {
            let entry = |(column, words)| if column == 2 { right(words) } else { left(words) };
            let row =
                |cells: [String; 6]| cells.into_iter().enumerate().map(entry).collect::<Vec<_>>();
            say!(text, "\n{}", styled(HEADING, "Where it went wrong"));
            text += &columns(row(MISS_HEADINGS.map(String::from)), misses.into_iter().map(row));
        }
        notes(self).for_each(|note| say!(text, "\n{}", styled(DOUBTFUL, note)));
        text
    }
}

pub fn html(report: &DifficultyReport) -> String {
    let ticks: Vec<_> = report.skills.iter().map(|it| it.name.as_str()).collect();
    let colours = || (0..).map(Colour::nth).zip(&report.endings);
    let series = colours().map(|(colour, (name, each))| {
        let mark = |(it, skill): (&Attempts, &&str)| {
            let tip = format!("{name}, {skill}: {}", whole(it.reached.share));
            Mark { share: it.reached.share, interval: it.reached.interval, tip }
        };
        (colour, each.iter().zip(&ticks).map(mark).collect())
    });
    let chart = charts::lines_up_to(&ticks, "skill", 1.0, &series.collect::<Vec<_>>());
    let heading = report.skills.iter().map(|it| {
        let reacts = if it.reaction_ms > 0 {
            format!(", reacts in {}", reaction(it))
        } else {
            String::new()
        };
        markup!("{}<br>{}", text(&it.name), html::faint(format!("{} slips{reacts}", slips(it))))
    });
    let rows = colours().map(|(colour, (name, each))| {
        let cell = |it: &Attempts| match it.no_way == report.runs {
            true => html::warning(NO_WAY),
            false => charts::heat(&whole(it.reached.share), it.reached.share, colour),
        };
        [charts::key(colour, name)].into_iter().chain(each.iter().map(cell)).collect()
    });
    let table = html::table([text("ending")].into_iter().chain(heading).collect(), rows);
    let notes: Html = notes(report).map(|it| markup!("<p>{}</p>", html::warning(it))).collect();
    let shares = html::section(
        "How hard is each ending?",
        "The share of runs in which a player who aims at an ending gets there. A line that falls steeply is an ending that forgives little.",
        markup!("{}{}{}", table, chart, notes),
    );
    let rows = misses(report).into_iter().map(|cells| cells.map(text).into());
    let failures = html::section(
        "Where it went wrong",
        "The first action of its last plan that the player did not get to do. One that only slower players miss has a tight window.",
        html::table(MISS_HEADINGS.map(text).into(), rows),
    );
    html::page(&report.plot, &circumstances(report), markup!("{}{}", shares, failures))
}

fn circumstances(report: &DifficultyReport) -> String {
    format!("{} for each ending and skill, seed {}", counted(report.runs, "run"), report.seed)
}

fn notes(report: &DifficultyReport) -> impl Iterator<Item = &'static str> {
    let has_no_way = report.endings.values().flatten().any(|it| it.no_way > 0);
    has_no_way
        .then_some(NO_WAY_NOTE)
        .into_iter()
        .chain(report.is_interrupted.then_some(INTERRUPTED))
}

/// Rows under [`MISS_HEADINGS`].
fn misses(report: &DifficultyReport) -> Vec<[String; 6]> {
    let (mut rows, share) = (Vec::new(), |count| whole(count as f64 / report.runs as f64));
    for (ending, each) in &report.endings {
        for (attempts, skill) in each.iter().zip(&report.skills) {
            let mut add = |count, action: &str, time: &str, instead: &str| {
                rows.push(
                    [ending.as_str(), &skill.name, &share(count), action, time, instead]
                        .map(String::from),
                );
            };
            if (1..report.runs).contains(&attempts.no_way) {
                add(attempts.no_way, "(found no way)", "", "");
            }
            for Miss { action, count, time, instead, .. } in
                attempts.failures.iter().take(MOST_MISSES)
            {
                match action {
                    Some(action) => add(*count, action, time, instead),
                    None => add(*count, "(did all it planned)", "", instead),
                }
            }
        }
    }
    rows
}

/// A percentage that is 0 or 100 only if the share is.
fn whole(share: f64) -> String {
    match (share * 100.0).round() {
        0.0 if share > 0.0 => "<1%".into(),
        100.0 if share < 1.0 => ">99%".into(),
        percent => format!("{percent}%"),
    }
}

fn bar(share: f64) -> String {
    let filled = (share * BAR as f64).round() as usize;
    "█".repeat(filled) + &"·".repeat(BAR - filled)
}

fn slips(skill: &SkillLevel) -> String {
    format!("{}%", (skill.slips * 1e6).round() / 1e4)
}

fn reaction(skill: &SkillLevel) -> String {
    let fits =
        |&(unit, _): &(i64, &str)| skill.reaction_ms >= unit && skill.reaction_ms % unit == 0;
    let (unit, name) =
        [(3_600_000, "h"), (60_000, "m")].into_iter().find(fits).unwrap_or((1000, "s"));
    format!("{}{name}", skill.reaction_ms as f64 / unit as f64)
}
