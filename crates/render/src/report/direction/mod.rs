//! What a manager made of a plot, beside what came with none.

mod html;
mod text;

pub use self::html::html;
use petriplot_analysis::api::DirectReport;
use petriplot_analysis::direct::{BINS, Sample};
use petriplot_analysis::simulate::Share;

use crate::report::text::{counted, grouped, percent};

/// A share that is within this of the wanted one goes without a remark.
const MIX_SLACK: f64 = 0.03;

/// The tables and sentences that the text and the page share.
struct Direction<'a> {
    report: &'a DirectReport,
}

/// One line of a table: a name, and a figure for the unmanaged stories and the managed.
type Line<'a> = (&'a str, [f64; 2]);

impl Direction<'_> {
    fn samples(&self) -> [&Sample; 2] {
        self.report.samples.each_ref()
    }

    fn setting(&self) -> String {
        let DirectReport { manager, player, seed, managed, unmanaged, .. } = self.report;
        format!(
            "manager {}{}, player {player}, who {} hints, seed {seed}; {} managed and {} not",
            manager.name(),
            if self.report.synthetic { " with synthetic moves" } else { "" },
            if self.report.follows_hints { "follows" } else { "ignores" },
            counted(managed.runs, "run"),
            grouped(unmanaged.runs),
        )
    }

    fn verdict(&self) -> String {
        let [low, high] = self.report.mean_percentile_interval;
        let caveat = match self.samples().map(|it| it.cut_off) {
            [0, 0] => String::new(),
            [unmanaged, managed] => format!(
                " That leaves out {} managed and {} unmanaged that were cut off, \
                 but the interval allows for any score of theirs.",
                grouped(managed),
                grouped(unmanaged)
            ),
        };
        let [mean, median] = [self.report.mean_percentile, self.report.median_percentile];
        format!(
            "The mean managed story is at percentile {mean:.1} of the unmanaged \
             (95%: {low:.1} to {high:.1}), the median at {median:.1}.{caveat}{}",
            self.misses()
        )
    }

    /// A sentence on each ending that is further from its wanted share than noise explains.
    fn misses(&self) -> String {
        let ([_, managed], net) = (self.samples(), &self.report.director.net);
        let endings =
            net.endings.titles().zip(&managed.endings).zip(self.report.wanted_mix.values());
        let miss = |((name, &count), &wanted): ((&str, &u64), &f64)| {
            let share = Share::new(count, managed.endings.iter().sum());
            let [low, high] = share.interval();
            (wanted < low - MIX_SLACK || wanted > high + MIX_SLACK).then(|| {
                let [share, wanted] = [share.value(), wanted].map(percent);
                format!(" The director's moves bring `{name}` to {share} of the endings, not the {wanted} that is wanted.")
            })
        };
        endings.filter_map(miss).collect()
    }

    /// Each feature's mean, with its share of the managed score.
    fn features(&self) -> impl Iterator<Item = (Line<'_>, f64)> {
        let DirectReport { unmanaged, managed, .. } = self.report;
        let both = unmanaged.features.iter().zip(managed.features.values());
        both.map(|((name, without), with)| ((name.as_str(), [without.mean, with.mean]), with.share))
    }

    /// The share of each ending, and of none if that comes.
    fn endings(&self) -> impl Iterator<Item = Line<'_>> {
        let share = |count: &dyn Fn(&Sample) -> u64| self.samples().map(|it| it.share(count(it)));
        let stuck = share(&|it| it.unfinished() - it.cut_off);
        let none = [("(no ending)", stuck), ("(cut off)", share(&|it| it.cut_off))];
        let none = none.into_iter().filter(|it| it.1 != [0.0; 2]);
        let names = self.report.director.net.endings.titles().enumerate();
        names.map(move |(nth, name)| (name, share(&|it| it.endings[nth]))).chain(none)
    }

    /// The share of stories with each move that was made, the commonest first.
    fn moves(&self) -> Vec<Line<'_>> {
        let moves = self.report.director.net.drama.moves.entries();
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
