//! The page that `--report` writes.

use petriplot_analysis::simulate::{Close, Prospect, Share, Study, Times, Trial};
use petriplot_syntax::plot::Step;

use super::{
    End, MARKS, actions, by_player, caveats, circumstances, distinct, end_names, ends, interval,
    marks, mean, replay, span, variables,
};
use crate::draw::Pictures;
use crate::report::html::charts::{self, Colour, Mark};
use crate::report::html::{Html, faint, fold, markup, page, section, table, text, warning};
use crate::report::text::{counted, grouped, percent};

const BINS: Step = 60;
/// Of a sweep's trials, so many at most have their times and actions shown.
const MOST_DETAILED: usize = 24;

pub fn html(study: &Study, pictures: &Pictures) -> String {
    let report = Report { study, names: end_names(study), trials: by_player(study) };
    let caveats = caveats(study).into_iter().map(|it| markup!("<p>{}</p>\n", warning(it)));
    let sections =
        [report.sweep(), report.endings(), report.times(), report.variables(), report.actions()];
    let shading = "The darker an action, the more runs it fires in.";
    let pictures = [
        ("Quest map", shading, &pictures.quests),
        ("Timeline", "When each action can fire, and when it does.", &pictures.timeline),
        ("The net", shading, &pictures.net),
    ];
    let pictures = pictures
        .into_iter()
        .filter_map(|(title, key, svg)| Some(picture(title, key, svg.as_ref()?)));
    let sections = sections.into_iter().chain(pictures);
    page(&study.plot, &circumstances(study), caveats.chain(sections).collect())
}

/// As an image, which the page's style does not reach into.
fn picture(title: &str, key: &str, svg: &str) -> Html {
    let address = text(svg.replace('%', "%25").replace('#', "%23").replace('\n', " "));
    let image = markup!(
        r#"<label class="zoom"><input type="checkbox"> full size</label><div class="drawing"><img alt="{}" src="data:image/svg+xml,{}"></div>"#,
        text(title),
        address
    );
    section(title, key, image)
}

struct Report<'a> {
    study: &'a Study,
    /// Of the ends, each of which has one colour throughout.
    names: Vec<&'a str>,
    trials: Vec<&'a Trial>,
}

impl Report<'_> {
    fn colour(&self, name: &str) -> Colour {
        match Close::UNFINISHED.iter().position(|it| *it == name) {
            Some(index) => Colour::GREYS[index],
            None => Colour::nth(self.names.iter().position(|it| *it == name).unwrap_or(0)),
        }
    }

    fn legend(&self) -> Html {
        charts::legend(self.names.iter().map(|&name| (self.colour(name), name)))
    }

    fn end<'a>(&self, trial: &'a Trial, name: &str) -> Option<End<'a>> {
        ends(self.study, trial).into_iter().find(|end| end.title == name)
    }

    fn endings(&self) -> Html {
        let Self { study, names, trials } = self;
        let bars = trials.iter().map(|trial| {
            let part = |end: End| (self.colour(end.title), mark(end.title, end.share));
            let bar = charts::bar(640.0, 24.0, ends(study, trial).into_iter().map(part));
            vec![text(study.title(trial)), bar, faint(grouped(trial.tally.runs))]
        });
        let bars = table(vec![text("player"), text(""), text("runs")], bars);
        let figure = |trial: &Trial, name: &str| match self.end(trial, name) {
            Some(end) if end.prospect == Some(Prospect::Impossible) => warning(end.summary()),
            Some(end) if end.prospect.is_some() => {
                let bound = format!("in no run: below {}", percent(end.share.interval()[1]));
                markup!("{}<br>{}", warning(end.summary()), faint(bound))
            }
            Some(end) => markup!("{}<br>{}", text(end.summary()), faint(interval(end.share))),
            None => text(""),
        };
        let key = |&name: &&str| charts::key(self.colour(name), name);
        let title = |trial: &&Trial| text(study.title(trial));
        // Whichever are more stand one below another.
        let figures = if trials.len() > names.len() {
            let row = |it: &&Trial| {
                [title(it)].into_iter().chain(names.iter().map(|name| figure(it, name))).collect()
            };
            table(
                [text("player")].into_iter().chain(names.iter().map(key)).collect(),
                trials.iter().map(row),
            )
        } else {
            let row = |name: &&str| {
                [key(name)].into_iter().chain(trials.iter().map(|it| figure(it, name))).collect()
            };
            table(
                [text("ending")].into_iter().chain(trials.iter().map(title)).collect(),
                names.iter().map(row),
            )
        };
        section(
            "Endings",
            "The share of runs that came to each, with its 95% interval. One that no run came to is “impossible” if that is proved for the player, and “unknown” if the checker could not tell.",
            [self.legend(), bars, figures].into_iter().collect(),
        )
    }

    /// One part for each trial, the first of them open.
    fn each_trial(&self, part: impl Fn(&Trial) -> Html) -> Html {
        let study = self.study;
        if let Some(one) = study.only_trial() {
            return part(one);
        }
        let detailed = self.trials.iter().take(MOST_DETAILED).enumerate();
        let folds =
            detailed.map(|(index, trial)| fold(&study.title(trial), index == 0, part(trial)));
        let left_out = study.trials.len().checked_sub(MOST_DETAILED).filter(|&count| count > 0);
        let note = left_out.map(|count| faint(format!("--json has the other {count} too.")));
        folds.chain(note).collect()
    }

    fn times(&self) -> Html {
        let part = |trial: &Trial| {
            let mut ends = ends(self.study, trial);
            // Those out of steps all stop at the limit, which would leave the others no room.
            ends.pop();
            let Some(whole) = span(ends.iter().map(|end| end.times)) else {
                return markup!("<p>No run came to an end.</p>\n");
            };
            let rows = ends.iter().filter_map(|end| {
                let (seed, colour) =
                    (markup!("<code>{}</code>", text(end.seed?)), self.colour(end.title));
                let bins = end.times.histogram(whole, BINS);
                let tip = |bin: usize| {
                    let from = trial.moment(bins.from + bin as Step * bins.width);
                    format!("from {from}: {}", counted(bins.counts[bin], "run"))
                };
                let start =
                    [charts::key(colour, end.title), charts::histogram(&bins.counts, colour, tip)];
                Some(
                    start
                        .into_iter()
                        .chain([text(mean(trial, end.times))])
                        .chain(marks(trial, end.times).map(text))
                        .chain([seed])
                        .collect(),
                )
            });
            let heading = ["mean", "5% by", "half by", "95% by", "seed"].map(text);
            let heading = [text("ending"), axis(trial, whole)].into_iter().chain(heading).collect();
            markup!(
                "{}<p class=\"faint\">To see a run: <code>{}</code></p>\n",
                table(heading, rows),
                text(replay(self.study, trial))
            )
        };
        section(
            "When the story ends",
            "Each histogram has a scale of its own.",
            self.each_trial(part),
        )
    }

    fn variables(&self) -> Html {
        if self.trials.iter().all(|trial| trial.variables.is_empty()) {
            return Html::default();
        }
        let charts = self.each_trial(|trial| variables::charts(self.study, trial));
        section("Variables over time", variables::EXPLANATION, charts)
    }

    fn actions(&self) -> Html {
        let part = |trial: &Trial| {
            let whole @ [from, to] = span(&trial.tally.actions).unwrap_or_default();
            let range = |times: &Times| {
                let place = |step: Step| (step - from) as f64 / (to - from).max(1) as f64;
                let places = MARKS.map(|mark| times.percentile(mark).map_or(0.0, place));
                charts::range(places, Colour::nth(0))
            };
            let rows = actions(trial).map(|(title, share, times)| {
                let name = text(title.shown());
                let bar = charts::bar(120.0, 12.0, [(Colour::nth(0), mark(title.shown(), share))]);
                if share.count == 0 {
                    return [name, bar, warning("in no run")]
                        .into_iter()
                        .chain(vec![text(""); 4])
                        .collect();
                }
                let start = [name, bar, text(percent(share.value())), range(times)];
                start.into_iter().chain(marks(trial, times).map(text)).collect()
            });
            let mut heading = vec![text("action"), text(""), text("of runs"), axis(trial, whole)];
            heading.extend(["5% by", "half by", "95% by"].map(text));
            let fired = actions(trial).filter(|(_, share, _)| share.count > 0).count();
            let summary = format!(
                "{} of {} fired.",
                grouped(fired),
                counted(actions(trial).count(), "action")
            );
            markup!("<p>{}</p>\n{}", text(summary), table(heading, rows))
        };
        section(
            "Actions",
            "In how many runs each fired, and when it first did.",
            self.each_trial(part),
        )
    }

    fn sweep(&self) -> Html {
        let Study { swept, trials, .. } = self.study;
        let chart = |player: &str| {
            let trials: Vec<_> = trials.iter().filter(|trial| trial.player == player).collect();
            let heading = markup!("<h3>Player {}</h3>", text(player));
            match &swept[..] {
                [down, across] => markup!(
                    "<div>{}<div class=\"grid\">{}</div></div>\n",
                    heading,
                    self.maps(&trials, down, across)
                ),
                _ => markup!("<div>{}{}</div>\n", heading, self.lines(&trials, &swept[0])),
            }
        };
        if swept.is_empty() {
            return Html::default();
        }
        let players = distinct(trials.iter().map(|trial| trial.player.as_str()));
        let charts: Html = players.into_iter().map(chart).collect();
        let legend = if swept.len() == 1 { self.legend() } else { Html::default() };
        let explanation = format!("How the endings change with {}.", swept.join(" and "));
        section("Sweep", &explanation, markup!("{}<div class=\"grid\">{}</div>\n", legend, charts))
    }

    fn lines(&self, trials: &[&Trial], parameter: &str) -> Html {
        let is_seen = |name: &&&str| {
            trials.iter().any(|trial| self.end(trial, name).is_some_and(|end| end.share.count > 0))
        };
        let line = |&name: &&str| {
            let point = |trial: &&Trial| {
                let absent = Share::new(0, trial.tally.runs);
                let share = self.end(trial, name).map_or(absent, |end| end.share);
                mark(&format!("{name} at {}", trial.value(parameter)), share)
            };
            (self.colour(name), trials.iter().map(point).collect())
        };
        let ticks: Vec<_> = trials.iter().map(|trial| trial.value(parameter)).collect();
        // One scale for all the players, so that their charts can be compared.
        let all_ends = self.trials.iter().flat_map(|trial| ends(self.study, trial));
        let most = all_ends.map(|end| end.share.interval()[1]).fold(0.0, f64::max);
        let lines: Vec<_> = self.names.iter().filter(is_seen).map(line).collect();
        charts::lines_up_to(&ticks, parameter, most, &lines)
    }

    /// For each end that was seen, its share at each pair of values.
    fn maps(&self, trials: &[&Trial], down: &str, across: &str) -> Html {
        let [rows, columns] =
            [down, across].map(|name| distinct(trials.iter().map(|it| it.value(name))));
        let map = |&name: &&str| {
            let share = |trial: &&Trial| Some(self.end(trial, name)?.share.value());
            let most = trials.iter().filter_map(share).reduce(f64::max).filter(|&it| it > 0.0)?;
            let entry = |values: [&str; 2]| {
                let trial = trials.iter().find(|it| [it.value(down), it.value(across)] == values);
                let heat = |share| charts::heat(&percent(share), share / most, self.colour(name));
                trial.and_then(share).map(heat).unwrap_or_default()
            };
            let row = |&row: &&str| {
                [text(row)].into_iter().chain(columns.iter().map(|&it| entry([row, it]))).collect()
            };
            let heading =
                [text(format!("{down} ↓  {across} →"))].into_iter().chain(columns.iter().map(text));
            let map = table(heading.collect(), rows.iter().map(row));
            Some(markup!("<div>{}{}</div>\n", charts::key(self.colour(name), name), map))
        };
        self.names.iter().filter_map(map).collect()
    }
}

fn mark(name: &str, share: Share) -> Mark {
    let tip = format!("{name}: {} ({})", percent(share.value()), interval(share));
    Mark { share: share.value(), interval: share.interval(), tip }
}

fn axis(trial: &Trial, [from, to]: [Step; 2]) -> Html {
    charts::axis([from, (from + to) / 2, to].map(|step| trial.moment(step)))
}
