//! The report of `petriplot check --since`.

use petriplot_analysis::api::{PatchDetails, PatchReport, PatchVerdict, StrandedSave};
use petriplot_analysis::check::patch::{Doubt, Fault, Moment, Proof, Strand};
use petriplot_analysis::check::{Method, Walkthrough};
use petriplot_engine::net::{Named, Net};
use petriplot_syntax::source::{list, printable};

use super::walkthrough::{Detail, walkthrough};
use crate::report::ToText;
use crate::report::text::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, counted, say, stopped, styled};

impl ToText for PatchReport {
    fn to_styled_text(&self) -> String {
        let PatchDetails { options, old, new, found } = &*self.details;
        let detail = if options.full { Detail::Everything } else { Detail::AllThatMatters };
        let [was, is] =
            [old, new].map(|it| printable(it.sources.names().next().unwrap_or_default()));
        let style = match self.since.verdict {
            PatchVerdict::Safe => GOOD,
            PatchVerdict::Strands => BAD,
            _ => DOUBTFUL,
        };
        let heading = styled(HEADING, format!("Saves of {was} on {is}"));
        let mut text = format!("{heading}: {}\n", styled(style, self.since.verdict));
        if let Some((strand, stranded)) = found.strand.as_ref().zip(self.since.stranded.as_ref()) {
            text += &play(old, &strand.way, &strand.moment, detail);
            text += &fault(strand, stranded);
            if old.name != new.name {
                say!(
                    text,
                    "  A plot that gives no name has its file's, so keep a copy under the same."
                );
            }
        } else if let Some(proof) = found.proof.as_ref().filter(|_| found.doubts.is_empty()) {
            let unless = if options.ignore_stuck { " if it could before" } else { "" };
            say!(text, "  Every save restores, and can still end{unless}.");
            say!(text, "  {}", styled(FAINT, how(new, proof)));
        }
        found.doubts.iter().for_each(|&it| say!(text, "  {}", doubt(it)));
        self.limit.into_iter().for_each(|it| say!(text, "  The search stopped {}.", stopped(it)));
        if !found.retired.is_empty() {
            say!(text, "\n{}:", styled(HEADING, "Given up, as retired"));
            found.retired.iter().for_each(|it| say!(text, "  {}", printable(it)));
        }
        let heading = match (found.lost.len(), found.lost_is_whole) {
            (0, true) => styled(GOOD, "none"),
            (0, false) => "none found, though there may be some".into(),
            (count, true) => styled(DOUBTFUL, count),
            (count, false) => format!("{}, and perhaps more", styled(DOUBTFUL, count)),
        };
        say!(text, "\n{}: {heading}", styled(HEADING, "Endings that a save can lose"));
        let detail = if options.full { detail } else { Detail::Brief };
        for (&ending, way) in &found.lost {
            say!(text, "\n{}", styled(HEADING, format!("Ending {}", old.endings[ending].title())));
            text += &play(old, way, &Moment::BetweenSteps, detail);
        }
        text
    }
}

/// A play on the old plot, and its save.
fn play(net: &Net, way: &Walkthrough, moment: &Moment, detail: Detail) -> String {
    let time = match way.steps() {
        0 => "at the very start".into(),
        steps if net.turns => format!("after {}", counted(steps, "turn")),
        steps => format!("at {}", net.clock.time(steps)),
    };
    let circumstance = match moment {
        Moment::BetweenSteps => String::new(),
        Moment::Ended => ", once the story has ended".into(),
        Moment::Asking(wills) if wills.is_empty() => ", while its question is open".into(),
        Moment::Asking(wills) => {
            let wills = list(wills.iter().map(|&it| net.wills[it].name()), "and");
            format!(", after wanting {wills}, while the question is open")
        }
        Moment::Told(input) => format!(", after the game has told of {input}"),
    };
    let saves = format!("The player saves {time}{circumstance}.");
    format!("{}  {}\n", walkthrough(net, way, None, detail), printable(&saves))
}

fn fault(strand: &Strand, stranded: &StrandedSave) -> String {
    let mut text = String::new();
    let could_end = match &strand.fault {
        Fault::Refused(misfits) => {
            say!(text, "  {}", styled(BAD, "That save is refused:"));
            misfits.iter().for_each(|it| say!(text, "    {}", printable(it)));
            return text;
        }
        Fault::DeadEnd { could_end } => *could_end,
    };
    say!(text, "  {}", styled(BAD, "That save restores, but can never end."));
    for reason in stranded.why.values().flatten() {
        let place = styled(FAINT, format!("{}:{}", reason.file, reason.line));
        say!(text, "    {}  {place}", printable(&reason.text));
    }
    let advice = match could_end {
        Some(false) => {
            "It could not end before the patch either. A migration can free it, and --ignore-stuck passes over such saves."
        }
        Some(true) => "It could end before the patch. A migration can give it what it lacks.",
        None => "A migration can give it what it lacks.",
    };
    say!(text, "  {advice}");
    text
}

fn how(new: &Net, proof: &Proof) -> String {
    let by = |method: &Method| format!("has no dead end ({})", method.name());
    match proof {
        Proof::Visit(saves) => {
            format!("Proved by restoring all {}.", counted(*saves, "different save"))
        }
        Proof::Clock(ending) => {
            format!("Proved: `{}` needs only the time.", new.endings[*ending].title())
        }
        Proof::Unchanged(None) => "Proved: every way to an ending is as it was.".into(),
        Proof::Unchanged(Some(method)) => {
            format!("Proved: every way to an ending is as it was, and the old plot {}.", by(method))
        }
        Proof::Joint(method) => {
            format!("Proved: a story that may be patched after any step {}.", by(method))
        }
    }
}

fn doubt(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Fits => "Not proved: that every save restores.",
        Doubt::Questions => {
            "Not proved: that a save restores if it is made while a question is open."
        }
        Doubt::Ends => "Not proved: that every save can still end.",
    }
}
