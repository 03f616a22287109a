//! The words for a play that is under way, which the terminal and the workbench share.

use petriplot_analysis::debugger::{Hint, Outlook, Prospect, Session};
use petriplot_engine::net::{Goal, Id, Kind, Named};
use petriplot_engine::why::time_after;
use petriplot_syntax::plot::Step;

use super::text::grouped;

/// How many tokens of the kind there are, and how old. For a person: where, and until when.
pub fn tokens(session: &Session, kind: Id<Kind>) -> (String, String) {
    let net = session.net();
    let person = net.kinds[kind].container.and_then(|it| net.setting.person_in(it));
    if let Some((person, whereabouts)) = person.and_then(|it| Some((it, it.as_kind(kind)?))) {
        let until = net.next_move(session.playback.run.state(), person, kind);
        let until = until.map(|step| format!("to {}", time_after(net, step, session.now())));
        return (net.whereabouts(whereabouts), until.unwrap_or_default());
    }
    let name = Some(net.kinds[kind].to_string()).filter(|it| it != "plain").unwrap_or("•".into());
    let what = match session.playback.run.state().cells[kind.index()] {
        1 => name,
        count => format!("{name} ×{}", grouped(count)),
    };
    let age = |born: Step| net.clock.duration(session.now() - born);
    let age = match session.arrivals.births(kind) {
        Some((oldest, youngest)) if oldest < youngest => {
            format!("{}-{}", age(youngest), age(oldest))
        }
        births => births.map(|(born, _)| age(born)).unwrap_or_default(),
    };
    (what, age)
}

/// A share of a sample, which is never rounded to none or to all.
pub fn percent(share: Option<f64>) -> String {
    match share.map(|share| share * 100.0) {
        None => String::new(),
        Some(percent) if percent > 0.0 && percent < 1.0 => "<1%".into(),
        Some(percent) if percent > 99.0 && percent < 100.0 => ">99%".into(),
        Some(percent) => format!("{percent:.0}%"),
    }
}

/// What to do next to come to `aim`. While the clock runs, a hint of a moment ago will do.
pub fn hint(
    session: &Session,
    outlook: &Outlook,
    aim: Id<Goal>,
    is_searching: bool,
    is_running: bool,
) -> String {
    let (net, now) = (session.net(), session.now());
    let (name, chances) = (net.endings[aim].title(), &outlook.endings[aim.index()]);
    let Hint { step, wills, answer, is_shortest } = match &chances.prospect {
        Prospect::Lost => return format!("`{name}` is lost. Rewind to before it was."),
        Prospect::Attainable(None) if !is_searching => {
            return format!("`{name}` can be reached, but no hint was found in time.");
        }
        Prospect::Unknown => {
            return format!("no way to `{name}` was found in time, nor ruled out.");
        }
        Prospect::Attainable(Some(hint)) if chances.alive_at == Some(now) || is_running => hint,
        Prospect::Attainable(_) | Prospect::Pending => {
            return format!("looking for a way to `{name}`…");
        }
    };
    let wills = wills.iter().map(|&will| format!("“{}”", net.wills[will].origin.title()));
    let pick = answer.map(|rule| format!("the answer `{}`", net.rules[rule].title()));
    let next = wills.chain(pick).collect::<Vec<_>>().join(" and ");
    let way = if *is_shortest { "a shortest way" } else { "a way" };
    let text = match step - now {
        _ if next.is_empty() => {
            format!("`{name}` needs no more wills, only time and perhaps luck.")
        }
        ..=0 => format!("{next}, now, on {way} to `{name}`."),
        _ => {
            format!("{next} is next on {way} to `{name}`, at {} if luck allows.", net.moment(*step))
        }
    };
    let last = chances.last_moment.filter(|_| !next.is_empty());
    text + &last
        .map(|it| format!(" Waiting past {} may lose it.", net.moment(it)))
        .unwrap_or_default()
}
