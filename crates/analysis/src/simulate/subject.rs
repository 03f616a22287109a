//! What `--given` and `--expect` speak of. An error here is a whole message.

use petriplot_engine::net::{Id, Rule};
use petriplot_syntax::plot::Name;
use petriplot_syntax::source::{Problem, Span};

use super::{Close, Playthrough, Share, Trial};

/// Something that a run comes to, or does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Close(Close),
    Unfinished,
    Action(Id<Rule>),
}

impl Subject {
    const WORDS: [(&str, Self); 3] = [
        ("unfinished", Self::Unfinished),
        ("stuck", Self::Close(Close::Stuck)),
        ("out-of-steps", Self::Close(Close::OutOfSteps)),
    ];

    /// By a name, which may have `ending:` or `action:` before it. The plot's own go first.
    fn find(text: &str, trial: &Trial) -> Result<Self, String> {
        let text = Name::normal(text.trim());
        let (kind, name) = text.split_once(':').unwrap_or(("", &text));
        let [endings, actions] = [("ending", &trial.endings), ("action", &trial.actions)]
            .map(|(its, titles)| if kind.is_empty() || kind == its { &titles[..] } else { &[] });
        let words = if kind.is_empty() { &Self::WORDS[..] } else { &[] };
        match [endings, actions].map(|titles| titles.iter().position(|it| it.name == name)) {
            [Some(ending), None] => Ok(Self::Close(Close::Ended(Id::new(ending)))),
            [None, Some(rule)] => Ok(Self::Action(Id::new(rule))),
            [Some(_), Some(_)] => Err(format!(
                "`{name}` is an ending and an action; write `ending:{name}` or `action:{name}`"
            )),
            [None, None] => words.iter().find(|it| it.0 == name).map(|it| it.1).ok_or_else(|| {
                let known = endings.iter().chain(actions).map(|it| it.name.as_str());
                let known = known.chain(words.iter().map(|it| it.0));
                let hint = Problem::error(Span::default(), "").suggest(name, known).hint;
                let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
                format!("the plot has no ending or action `{text}`{hint}")
            }),
        }
    }
}

/// `guards-come`, or `not guards-come`.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    subject: Subject,
    wanted: bool,
}

impl Filter {
    pub fn parse(text: &str, trial: &Trial) -> Result<Self, String> {
        let denied = text.trim().strip_prefix("not ");
        Ok(Self {
            subject: Subject::find(denied.unwrap_or(text), trial)?,
            wanted: denied.is_none(),
        })
    }

    /// None if the run was cut off before that was known.
    #[inline]
    pub(super) fn all_hold(conditions: &[Self], run: &Playthrough) -> Option<bool> {
        let mut is_known = true;
        for Self { subject, wanted } in conditions {
            let came = match *subject {
                Subject::Close(Close::OutOfSteps) => Some(run.close == Close::OutOfSteps),
                Subject::Unfinished => Some(!matches!(run.close, Close::Ended(_))),
                Subject::Action(rule) if run.first_firing(rule).is_some() => Some(true),
                _ if run.close == Close::OutOfSteps => None,
                Subject::Action(_) => Some(false),
                Subject::Close(close) => Some(run.close == close),
            };
            if came == Some(!wanted) {
                return Some(false);
            }
            is_known &= came.is_some();
        }
        is_known.then_some(true)
    }
}

/// `ashes < 30%`, or `stolen >= 0.5 for thief`.
#[derive(Clone, Debug)]
pub struct Expectation {
    text: String,
    subject: String,
    holds: fn(&f64, &f64) -> bool,
    bound: f64,
    player: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    Met,
    /// The bound lies within the share's interval.
    TooClose,
    /// It hangs on what would have become of the runs that were cut off.
    CutOff,
    Missed,
}

/// An expectation, held against one trial.
#[derive(Clone, Debug)]
pub struct Judged {
    /// The expectation, as it was written.
    pub text: String,
    /// Its place among the trials.
    pub trial: usize,
    pub share: Share,
    pub judgement: Judgement,
}

impl Expectation {
    pub fn parse(text: &str) -> Result<Self, String> {
        const FORM: &str =
            "expected a name, one of < <= > >=, and a share, such as \"ashes < 30%\"";
        let (subject, rest) = text.split_at(text.find(['<', '>']).ok_or(FORM)?);
        let (holds, rest): (fn(&f64, &f64) -> bool, _) = match rest.split_at(1) {
            ("<", rest) => rest.strip_prefix('=').map_or((f64::lt, rest), |rest| (f64::le, rest)),
            (_, rest) => rest.strip_prefix('=').map_or((f64::gt, rest), |rest| (f64::ge, rest)),
        };
        let (bound, player) = match rest.split_once(" for ") {
            Some((bound, player)) => (bound, Some(Name::normal(player.trim()))),
            None => (rest, None),
        };
        let (text, subject) = (text.trim().into(), subject.into());
        Ok(Self { text, subject, holds, bound: parse_share(bound)?, player })
    }

    /// Parses them, and makes sure that `trials` have all that they name.
    pub fn all(texts: &[String], trials: &[Trial]) -> Result<Vec<Self>, String> {
        let one = |text: &String| {
            let expectation = Self::parse(text)?;
            let mut meant = trials.iter().filter(|it| expectation.speaks_of(it)).peekable();
            if let Some(player) = expectation.player.as_ref().filter(|_| meant.peek().is_none()) {
                return Err(format!("`{player}` does not play here; add --player {player}"));
            }
            meant.try_for_each(|trial| Subject::find(&expectation.subject, trial).map(drop))?;
            Ok(expectation)
        };
        let all: Result<_, String> = texts.iter().map(one).collect();
        all.map_err(|cause| format!("--expect: {cause}"))
    }

    fn speaks_of(&self, trial: &Trial) -> bool {
        self.player.as_ref().is_none_or(|it| *it == trial.player)
    }

    fn judgement(&self, share: Share) -> Judgement {
        let [least, most] = share.extremes();
        // No number of runs parts an interval from 0 or from all. There, what was seen counts.
        let is_edge = (self.bound == 0.0 || self.bound == 1.0) && least.runs > 0;
        let seen = [least.value(), most.value()];
        let holds = |ends: [f64; 2]| ends.map(|end| (self.holds)(&end, &self.bound));
        match (holds(if is_edge { seen } else { share.interval() }), holds(seen)) {
            ([true, true], _) => Judgement::Met,
            ([false, false], _) => Judgement::Missed,
            (_, [low, high]) if low != high => Judgement::CutOff,
            _ => Judgement::TooClose,
        }
    }
}

/// Holds each expectation against each of the trials that it speaks of. They come from
/// [`Expectation::all`], for these trials or for more.
pub fn judge(expectations: &[Expectation], trials: &[Trial]) -> Vec<Judged> {
    let mut judged = Vec::new();
    for it in expectations {
        for (index, trial) in trials.iter().enumerate().filter(|(_, trial)| it.speaks_of(trial)) {
            let share =
                trial.share(Subject::find(&it.subject, trial).expect("it was found before"));
            let (text, judgement) = (it.text.clone(), it.judgement(share));
            judged.push(Judged { text, trial: index, share, judgement });
        }
    }
    judged
}

/// `30%` or `0.3`.
pub fn parse_share(text: &str) -> Result<f64, String> {
    let text = text.trim();
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |it| (it.trim_end(), 100.0));
    match number.parse().map(|number: f64| number / whole) {
        Ok(share @ 0.0..=1.0) => Ok(share),
        Ok(1.0..=100.0) if whole == 1.0 => Err(format!("`{text}` is above 1; is `{text}%` meant?")),
        _ => Err(format!("`{text}` is not a share, such as 30% or 0.3")),
    }
}
