//! Legal events, and events out of sequence.

use petriplot_analysis::audit::{Breach, Entry, Outlook, Verdict};
use petriplot_analysis::explore::{Limit, Stop};
use petriplot_engine::Plot;
use petriplot_syntax::source::{Sources, list, nearest, printable};
use serde_json::{Value, json};

use super::text::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, WILL, cause, counted, say, styled};

/// How many events before a breach are shown with it.
const LEAD_UP: usize = 3;

/// One play of a log, as the guard saw it.
pub struct Play<'a> {
    /// There is at least one.
    pub entries: Vec<&'a Entry>,
    pub verdict: Verdict,
}

impl Play<'_> {
    fn breach(&self) -> Option<&Breach> {
        if let Verdict::Breach(breach) = &self.verdict { Some(breach) } else { None }
    }

    fn ending(&self) -> Option<&str> {
        if let Verdict::InSequence(outlook) = &self.verdict { outlook.ending() } else { None }
    }
}

/// Whether they all are. None if that is unknown.
pub fn in_sequence(plays: &[Play]) -> Option<bool> {
    match plays.iter().any(|play| play.breach().is_some()) {
        true => Some(false),
        false => {
            plays.iter().all(|it| matches!(it.verdict, Verdict::InSequence(_))).then_some(true)
        }
    }
}

pub fn unfinished(limit: Limit) -> String {
    let stopped = cause(&Stop::At(limit));
    format!("The search stopped {stopped}. With the story's --seed, none is needed.")
}

pub fn legal_json(outlook: &Outlook) -> Value {
    json!({"legal": outlook.legal, "ending": outlook.ending()})
}

/// A name on each line, and nothing else unless there is none.
pub fn legal_text(outlook: &Outlook) -> String {
    if !outlook.legal.is_empty() {
        return outlook.legal.iter().map(|event| format!("{}\n", printable(event))).collect();
    }
    let endings = list(outlook.endings.iter().flatten().map(|it| printable(it)), "or");
    match (endings.is_empty(), outlook.endings.contains(&None)) {
        (true, _) => "Nothing is legal, and the story has not ended.\n".into(),
        (_, true) => format!("Nothing is legal, and the story may have ended with {endings}.\n"),
        _ => format!("Nothing is legal: the story has ended with {endings}.\n"),
    }
}

pub fn refusal(plot: &Plot, event: &str, breach: &Breach) -> String {
    let meant = nearest(event, plot.wills()).map(|it| format!(" (did you mean `{it}`?)"));
    let cause = match plot.find_event(event) {
        Some(_) => format!("is not legal as call {}", breach.index + 1),
        None => format!("is no event of this plot{}", meant.unwrap_or_default()),
    };
    match breach.legal.is_empty() {
        true => format!("`{event}` {cause}; nothing is legal there"),
        false => format!("`{event}` {cause}; legal there: {}", list(&breach.legal, "and")),
    }
}

pub fn refusal_json(event: &str, breach: &Breach) -> Value {
    json!({"illegal": event, "index": breach.index, "legal": breach.legal})
}

pub fn json(sources: &Sources, plays: &[Play], skipped: usize) -> Value {
    let play = |play: &Play| {
        let entries = &play.entries;
        let breach = play.breach().map(|breach| {
            let Entry { event, span, .. } = entries[breach.index];
            let mut report = refusal_json(event, breach);
            report["line"] = sources.line(*span).into();
            report
        });
        json!({
            "play": entries[0].play,
            "events": entries.len(),
            "in_sequence": in_sequence(std::slice::from_ref(play)),
            "breach": breach,
            "ending": play.ending(),
        })
    };
    json!({
        "in_sequence": in_sequence(plays),
        "skipped": skipped,
        "plays": plays.iter().map(play).collect::<Value>(),
    })
}

pub fn text(plot: &Plot, sources: &Sources, plays: &[Play], skipped: usize) -> String {
    let mut text = String::new();
    for play in plays {
        text.extend(play.breach().map(|it| breach(plot, sources, &play.entries, it) + "\n"));
        if let Verdict::Unknown(limit, latest) = &play.verdict {
            let index = latest.as_ref().map_or(0, |breach| breach.index);
            let Entry { play, span, .. } = play.entries[index];
            let play = play.as_ref().map(|play| format!(" of play {play}")).unwrap_or_default();
            let (place, number) = (sources.place(*span), index + 1);
            let doubt = format!("{place}: event {number}{play} may be out of sequence");
            say!(text, "{}", styled(HEADING, doubt));
            say!(text, "  The luck that was tried does not allow it, but not all was tried.");
            say!(text, "  {}\n", unfinished(*limit));
        }
    }
    let events = counted(plays.iter().map(|play| play.entries.len()).sum::<usize>(), "event");
    let broken = plays.iter().filter(|play| play.breach().is_some()).count();
    let open = plays.iter().filter(|play| matches!(play.verdict, Verdict::Unknown(..))).count();
    let verdict = match (plays, broken) {
        ([_], _) if open > 0 => styled(DOUBTFUL, "Unknown."),
        (_, 0) if open > 0 => {
            styled(DOUBTFUL, format!("Unknown: {open} of {} plays.", plays.len()))
        }
        ([_], 0) => styled(GOOD, format!("In sequence: {events}.")),
        ([_], _) => styled(BAD, "Out of sequence."),
        (_, 0) => styled(GOOD, format!("In sequence: {events}, in {} plays.", plays.len())),
        _ => styled(BAD, format!("Out of sequence: {broken} of {} plays.", plays.len())),
    };
    text += &verdict;
    text.extend((broken > 0 && open > 0).then(|| format!(" Unknown: {open}.")));
    if let [play] = plays
        && let Some(ending) = play.ending()
    {
        text += &format!(" The story ends with `{}`.", printable(ending));
    }
    text.extend((skipped > 0).then(|| format!(" Skipped: {}.", counted(skipped, "line"))));
    text + "\n"
}

fn breach(plot: &Plot, sources: &Sources, entries: &[&Entry], breach: &Breach) -> String {
    let Entry { play, span, .. } = entries[breach.index];
    let play = play.as_ref().map(|play| format!(" of play {play}")).unwrap_or_default();
    let title =
        format!("{}: event {}{play} is out of sequence", sources.place(*span), breach.index + 1);
    let mut text = format!("{}\n", styled(HEADING, title));
    let timed = |entry: &Entry| match entry.time.as_ref().filter(|_| !plot.net.turns) {
        Some(time) => format!("{time} {}", entry.event),
        None => entry.event.clone(),
    };
    for entry in &entries[breach.index.saturating_sub(LEAD_UP)..breach.index] {
        say!(text, "  {}  {}", styled(FAINT, "after"), printable(&timed(entry)));
    }
    say!(text, "  {}  {}", styled(FAINT, "came "), styled(BAD, timed(entries[breach.index])));
    for legal in &breach.legal {
        say!(text, "  {}  {}", styled(FAINT, "legal"), styled(WILL, legal));
    }
    if breach.legal.is_empty() {
        say!(text, "  Nothing was legal by then.");
    }
    text
}
