//! The reports of `petriplot simulate` and `merge`, and what they have in common.

mod html;
mod text;
mod variables;

use std::collections::HashSet;

pub use html::html;
pub use text::text;

use petriplot_analysis::simulate::{
    Close, Loading, Prospect, Share, Study, Subject, Times, Title, Trial,
};
use petriplot_engine::net::Id;
use petriplot_engine::step::run_seed;
use petriplot_syntax::plot::Step;
use petriplot_syntax::source::Markers;

use super::text::{INTERRUPTED, counted, percent, shell_word};

/// The percentiles that are shown of a time: early, typical and late.
const MARKS: [u64; 3] = [5, 50, 95];

/// One way that the runs of a trial ended.
struct End<'a> {
    /// What people are shown, which tells it from the others too.
    title: &'a str,
    share: Share,
    times: &'a Times,
    /// Of the first such run.
    seed: Option<u64>,
    /// For an ending that no run came to.
    prospect: Option<Prospect>,
}

/// The endings, then the stuck runs and those out of steps.
fn ends<'a>(study: &Study, trial: &'a Trial) -> Vec<End<'a>> {
    let titles = trial.endings.iter().map(Title::shown).chain(Close::UNFINISHED);
    let closes = Close::all(trial.endings.len()).zip(&trial.tally.closes);
    let each = titles.zip(closes).map(|(title, (close, closes))| {
        let (share, prospect) = (trial.share(Subject::Close(close)), trial.prospect(close));
        let seed = closes.first_run.map(|run| run_seed(study.seed, run));
        End { title, share, times: &closes.times, seed, prospect }
    });
    each.collect()
}

impl End<'_> {
    /// That no run was stuck, or out of steps, goes without saying.
    fn is_worth_a_line(&self) -> bool {
        self.share.count > 0 || self.prospect.is_some()
    }

    /// Its share, or else why it has none.
    fn summary(&self) -> String {
        self.prospect.map_or_else(|| percent(self.share.value()), |it| prospect(it).into())
    }
}

/// The titles of the ends that are worth a line in any trial. A sweep can change which there are.
fn end_names(study: &Study) -> Vec<&str> {
    let ends = study.trials.iter().flat_map(|trial| ends(study, trial));
    let mut names = distinct(ends.filter(End::is_worth_a_line).map(|end| end.title));
    names.sort_by_key(|name| Close::UNFINISHED.iter().position(|it| it == name));
    names
}

/// The trials, with each player's together.
fn by_player(study: &Study) -> Vec<&Trial> {
    let mut trials: Vec<&Trial> = study.trials.iter().collect();
    let players = distinct(study.trials.iter().map(|trial| trial.player.as_str()));
    trials.sort_by_key(|trial| players.iter().position(|it| *it == trial.player));
    trials
}

/// Those that people are shown.
fn actions(trial: &Trial) -> impl Iterator<Item = (&Title, Share, &Times)> {
    let all = trial.actions.iter().zip(&trial.tally.actions).enumerate();
    let shown = all.filter(|(_, (title, _))| !title.is_hidden);
    shown.map(|(nth, (title, times))| (title, trial.share(Subject::Action(Id::new(nth))), times))
}

/// In the order in which they first come.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

/// From the earliest of them all to the latest.
fn span<'a>(times: impl IntoIterator<Item = &'a Times>) -> Option<[Step; 2]> {
    times.into_iter().filter_map(Times::span).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

fn marks(trial: &Trial, times: &Times) -> [String; 3] {
    MARKS.map(|mark| times.percentile(mark).map(|it| trial.moment(it)).unwrap_or_default())
}

/// To the nearest step.
fn mean(trial: &Trial, times: &Times) -> String {
    times.mean().map(|steps| trial.moment(steps.round() as Step)).unwrap_or_default()
}

fn prospect(prospect: Prospect) -> &'static str {
    match prospect {
        Prospect::Impossible => "impossible",
        Prospect::Rare => "possible but rare",
        Prospect::Unknown => "unknown",
    }
}

fn interval(share: Share) -> String {
    let [low, high] = share.interval().map(percent);
    format!("{} to {high}", low.trim_end_matches('%'))
}

/// `100,000 runs, player thief, brawl=15m, seed 7`.
fn circumstances(study: &Study) -> String {
    let played = || study.trials.iter().map(|trial| trial.tally.played);
    let mut parts = vec![match study.only_trial() {
        Some(one) => format!("{}, player {}", counted(one.tally.played, "run"), one.player),
        _ if played().min() == played().max() => {
            format!("{} each", counted(played().max().unwrap_or(0), "run"))
        }
        _ => format!("{} in all", counted(played().map(u128::from).sum::<u128>(), "run")),
    }];
    let settings = study.trials.iter().take(1).flat_map(|trial| &trial.settings);
    let is_told = |name: &String| !study.has_several || !study.swept.contains(name);
    parts.extend(
        settings.filter(|it| is_told(&it.0)).map(|(name, value)| format!("{name}={value}")),
    );
    parts.push(format!("seed {}", study.seed));
    parts.join(", ")
}

/// What a reader must know before the figures.
fn caveats(study: &Study) -> Vec<String> {
    let met = match study.only_trial() {
        Some(one) => {
            let share = Share::new(one.tally.runs, one.tally.played);
            format!(": {}, or {} of all", counted(share.count, "run"), percent(share.value()))
        }
        _ => String::new(),
    };
    let given = format!("Given {}{met}.", study.given.join(" and "));
    let cut_off = study.trials.iter().fold(0, |sum, it| it.tally.cut_off().saturating_add(sum));
    let doubt = "A share may be anywhere in its interval, which allows for that";
    let caveats = [
        (study.is_interrupted, INTERRUPTED.into()),
        (!study.given.is_empty(), given),
        (cut_off > 0, cut_off_note(cut_off, doubt)),
    ];
    let no_ways = study.trials.iter().filter_map(|trial| {
        let (who, ending) = (study.title(trial), trial.no_way_to.as_ref()?);
        Some(format!("The player {who} found no way to {ending}, and so followed no plan."))
    });
    let caveats = caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat));
    caveats.chain(no_ways).collect()
}

pub fn cut_off_note(runs: u64, consequence: &str) -> String {
    let (runs, were) = (counted(runs, "run"), if runs == 1 { "was" } else { "were" });
    format!("{runs} {were} cut off with no ending; --max-steps sets when. {consequence}.")
}

/// The command that shows one of the trial's runs.
fn replay(study: &Study, trial: &Trial) -> String {
    let set = |(name, value): &(String, String)| {
        format!(" --set {}", shell_word(&format!("{name}={value}")))
    };
    let mut options: String = trial.settings.iter().map(set).collect();
    let Loading { draft_stands_in, has_scripts, scenario, markers } = &study.loading;
    options.extend(draft_stands_in.then_some(" --stand-in draft"));
    options.extend(has_scripts.then_some(" --scripts FILE"));
    options.extend(scenario.iter().map(|it| format!(" --scenario {}", shell_word(it))));
    if markers != Markers::default().name() {
        options += &format!(" --markers {markers}");
    }
    options.extend(study.max_steps.map(|steps| format!(" --max-steps {steps}")));
    format!("petriplot run PLOT{options} --player {} --seed SEED", trial.player)
}
