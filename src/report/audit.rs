//! Legal events, and events out of sequence.

use serde_json::{Value, json};

use super::text::{BAD, FAINT, GOOD, HEADING, WILL, counted, say, styled};
use crate::Plot;
use crate::audit::{Auditor, Breach, Entry};
use crate::source::{Sources, list, nearest, printable};

/// How many events before a breach are shown with it.
const LEAD_UP: usize = 3;

/// One play of a log, as the guard saw it.
pub struct Play<'a> {
    /// There is at least one.
    pub entries: Vec<&'a Entry>,
    pub breach: Option<Breach>,
    pub ending: Option<String>,
}

pub fn legal_json(auditor: &Auditor) -> Value {
    json!({"legal": auditor.legal(), "ending": auditor.ending()})
}

/// A name on each line, and nothing else unless there is none.
pub fn legal_text(auditor: &Auditor) -> String {
    let legal = auditor.legal();
    match auditor.ending() {
        Some(ending) => {
            format!("Nothing is legal: the story has ended with `{}`.\n", printable(ending))
        }
        None if legal.is_empty() => "Nothing is legal, and the story has not ended.\n".into(),
        None => legal.iter().map(|event| format!("{}\n", printable(event))).collect(),
    }
}

pub fn refusal(plot: &Plot, event: &str, breach: &Breach) -> String {
    let meant = nearest(event, plot.wills()).map(|it| format!(" (did you mean `{it}`?)"));
    let cause = match plot.find_event(event) {
        Some(_) => format!("is not legal as call {}", breach.index + 1),
        None => format!("is no event of this plot{}", meant.unwrap_or_default()),
    };
    match &breach.legal[..] {
        [] => format!("`{event}` {cause}; nothing is legal there"),
        legal => format!("`{event}` {cause}; legal there: {}", list(legal, "and")),
    }
}

pub fn refusal_json(event: &str, breach: &Breach) -> Value {
    json!({"illegal": event, "index": breach.index, "legal": breach.legal})
}

pub fn json(sources: &Sources, plays: &[Play], skipped: usize) -> Value {
    let play = |Play { entries, breach, ending }: &Play| {
        let breach = breach.as_ref().map(|breach| {
            let Entry { event, span, .. } = entries[breach.index];
            let mut report = refusal_json(event, breach);
            report["line"] = sources.line(*span).into();
            report
        });
        json!({"play": entries[0].play, "events": entries.len(), "breach": breach, "ending": ending})
    };
    json!({
        "in_sequence": plays.iter().all(|play| play.breach.is_none()),
        "skipped": skipped,
        "plays": plays.iter().map(play).collect::<Value>(),
    })
}

pub fn text(plot: &Plot, sources: &Sources, plays: &[Play], skipped: usize) -> String {
    let mut text = String::new();
    for play in plays {
        text.extend(play.breach.iter().map(|it| breach(plot, sources, &play.entries, it) + "\n"));
    }
    let events = counted(plays.iter().map(|play| play.entries.len()).sum::<usize>(), "event");
    let broken = plays.iter().filter(|play| play.breach.is_some()).count();
    let verdict = match (plays, broken) {
        ([_], 0) => styled(GOOD, format!("In sequence: {events}.")),
        ([_], _) => styled(BAD, "Out of sequence."),
        (_, 0) => styled(GOOD, format!("In sequence: {events}, in {} plays.", plays.len())),
        _ => styled(BAD, format!("Out of sequence: {broken} of {} plays.", plays.len())),
    };
    text += &verdict;
    if let [Play { ending: Some(ending), breach: None, .. }] = plays {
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
