//! What a manager made of a plot, beside what came with none.

mod html;
mod text;

use serde_json::{Map, Value, json};

pub use self::html::html;
pub use self::text::text;
use petriplot_analysis::direct::{BINS, Experiment, Sample};
use petriplot_engine::Director;
use petriplot_engine::net::Named;

use crate::report::text::{counted, grouped};

pub struct Direction<'a> {
    pub director: &'a Director,
    pub manager: &'a str,
    pub experiment: Experiment,
    pub is_synthetic: bool,
    pub is_interrupted: bool,
    pub unmanaged: Sample,
    pub managed: Sample,
}

/// One line of a table: a name, and a figure for the unmanaged stories and the managed.
type Line<'a> = (&'a str, [f64; 2]);

impl Direction<'_> {
    fn samples(&self) -> [&Sample; 2] {
        [&self.unmanaged, &self.managed]
    }

    fn setting(&self) -> String {
        let player = self.director.net.players[self.director.player].name();
        format!(
            "manager {}{}, player {player}, who {} hints, seed {}; {} managed and {} not",
            self.manager,
            if self.is_synthetic { " with synthetic moves" } else { "" },
            if self.experiment.heeds_hints { "follows" } else { "ignores" },
            self.experiment.seed,
            counted(self.managed.runs(), "run"),
            grouped(self.unmanaged.runs()),
        )
    }

    fn percentile(&self, score: f64) -> f64 {
        self.unmanaged.percentile(score)
    }

    /// Of the mean's percentile.
    fn interval(&self) -> [f64; 2] {
        self.unmanaged.widened(self.managed.interval().map(|score| self.percentile(score)), 100.0)
    }

    fn verdict(&self) -> String {
        let [low, high] = self.interval();
        let caveat = match self.samples().map(|it| it.cut_off) {
            [0, 0] => String::new(),
            [unmanaged, managed] => format!(
                " That leaves out {} managed and {} unmanaged that were cut off, \
                 but the interval allows for any score of theirs.",
                grouped(managed),
                grouped(unmanaged)
            ),
        };
        let [mean, median] =
            [self.managed.mean(), self.managed.median()].map(|it| self.percentile(it));
        format!(
            "The mean managed story is at percentile {mean:.1} of the unmanaged \
             (95%: {low:.1} to {high:.1}), the median at {median:.1}.{caveat}"
        )
    }

    /// Each feature's mean, with its weight.
    fn features(&self) -> impl Iterator<Item = (Line<'_>, f64)> {
        let judge = &self.director.judge;
        let means = |(nth, name)| (name, self.samples().map(|it| it.each(it.features[..][nth])));
        let means = judge.names().enumerate().map(move |it: (usize, &str)| means(it));
        means.zip(judge.weights(&self.director.net.drama))
    }

    /// The share of each ending, and of none if that comes.
    fn endings(&self) -> impl Iterator<Item = Line<'_>> {
        let share = |count: &dyn Fn(&Sample) -> u64| self.samples().map(|it| it.share(count(it)));
        let stuck = share(&|it| it.unfinished() - it.cut_off);
        let none = [("(no ending)", stuck), ("(cut off)", share(&|it| it.cut_off))];
        let none = none.into_iter().filter(|it| it.1 != [0.0; 2]);
        let names = self.director.net.endings.titles().enumerate();
        names.map(move |(nth, name)| (name, share(&|it| it.endings[nth]))).chain(none)
    }

    /// The share of stories with each move that was made, the commonest first.
    fn moves(&self) -> Vec<Line<'_>> {
        let moves = self.director.net.drama.moves.entries();
        let mut moves: Vec<Line> = moves
            .map(|(id, it)| {
                (it.origin.title(), self.samples().map(|it| it.each(it.moves[id.index()] as f64)))
            })
            .filter(|it| it.1 != [0.0; 2])
            .collect();
        moves.sort_by(|a, b| b.1[1].total_cmp(&a.1[1]));
        moves
    }

    /// Rows of a name and two figures, as they are shown.
    fn summary(&self) -> [(&'static str, [String; 2]); 4] {
        let both = |show: fn(&Sample) -> String| self.samples().map(show);
        [
            (
                "mean score",
                both(|it| {
                    let ([low, high], mean) = (it.interval(), it.mean());
                    format!("{mean:.3} ± {:.3}", f64::max(high - mean, mean - low))
                }),
            ),
            ("median score", both(|it| format!("{:.3}", it.median()))),
            ("plot points in a story", both(|it| format!("{:.1}", it.each(it.points as f64)))),
            (
                "distinct stories",
                both(|it| format!("{} of {}", it.distinct_stories(), it.scores.len())),
            ),
        ]
    }

    /// The bins from the first to the last that has a story.
    fn bins(&self) -> std::ops::Range<usize> {
        let histograms = self.samples().map(Sample::histogram);
        let mut filled = (0..BINS).filter(|&bin| histograms.iter().any(|it| it[bin] > 0));
        let first = filled.next().unwrap_or(0);
        first..filled.next_back().unwrap_or(first) + 1
    }
}

fn bin_start(bin: usize) -> String {
    format!("{:.2}", bin as f64 / BINS as f64)
}

/// How much of the mean score comes from a feature with that mean and weight.
fn share_of_score(sample: &Sample, mean: f64, weight: f64) -> f64 {
    if mean > 0.0 && weight > 0.0 { mean * weight / sample.mean() } else { 0.0 }
}

pub fn json(direction: &Direction) -> Value {
    let (net, Direction { managed, experiment, .. }) = (&direction.director.net, direction);
    let counts = |names: &mut dyn Iterator<Item = &str>, counts: &[u64]| -> Map<_, _> {
        names.zip(counts).map(|(name, count)| (name.into(), json!({"count": count}))).collect()
    };
    let [unmanaged_json, managed_json] = [0, 1].map(|side| {
        let sample = direction.samples()[side];
        let feature = |((name, means), weight): (Line, f64)| {
            let (mean, share) = (means[side], share_of_score(sample, means[side], weight));
            (name.into(), json!({"mean": mean, "weight": weight, "share": share}))
        };
        json!({
            "runs": sample.runs(),
            "mean": sample.mean(),
            "interval": sample.interval(),
            "median": sample.median(),
            "histogram": sample.histogram()[..],
            "features": direction.features().map(feature).collect::<Map<_, _>>(),
            "endings": counts(&mut net.endings.names(), &sample.endings),
            "unfinished": {"count": sample.unfinished()},
            "cut_off": {"count": sample.cut_off},
            "moves": counts(&mut net.drama.moves.iter().map(|it| &*it.origin.name), &sample.moves),
            "distinct_stories": sample.distinct_stories(),
        })
    });
    json!({
        "plot": net.name,
        "manager": direction.manager,
        "player": net.players[direction.director.player].name(),
        "follows_hints": experiment.heeds_hints,
        "synthetic": direction.is_synthetic,
        "seed": experiment.seed,
        "interrupted": direction.is_interrupted,
        "mean_percentile": direction.percentile(managed.mean()),
        "mean_percentile_interval": direction.interval(),
        "median_percentile": direction.percentile(managed.median()),
        "unmanaged": unmanaged_json,
        "managed": managed_json,
    })
}
