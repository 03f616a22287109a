//! One play, told line by line with clock times or turns.

use anstyle::Style;
use petriplot_analysis::api::{PreparedRun, RunOutcome, RunReport};
use petriplot_analysis::wording::{forced, refusal, setting};
use petriplot_engine::net::{Named, Net, TextPart, Told};
use petriplot_engine::step::Outcome;
use petriplot_engine::trace::{Act, Beat, Playback};
use petriplot_syntax::plot::Step;

use super::ToText;
use super::text::{BAD, DOUBTFUL, FAINT, HEADING, INTERRUPTED, WILL, padded, styled};

pub fn heading(net: &Net, run: &PreparedRun) -> String {
    let who = run.player_name.as_ref().map(|name| format!("player {name}, ")).unwrap_or_default();
    format!("{}: {who}seed {}\n\n", styled(HEADING, &net.name), run.seed)
}

/// `beat` is None for what happens before step 0. Many beats have no line.
pub fn beat(net: &Net, playback: &Playback, beat: Option<&Beat>) -> String {
    let (run, now) = (&playback.run, playback.now());
    match beat {
        None => step(net, 0, &run.opening().outcome),
        Some(Beat::Fired) => step(net, now - 1, run.outcome()),
        Some(&Beat::Moved(Act::Want(will))) if !net.wills[will].is_directors => {
            line(net, now, &styled(WILL, format!("> {}", net.wills[will].origin.title())))
        }
        Some(&Beat::Moved(Act::Set(variable, to))) => {
            line(net, now, &styled(WILL, setting(net, variable, to)))
                + &step(net, now, run.outcome())
        }
        Some(&Beat::Moved(Act::Force(luck))) => {
            line(net, now, &styled(DOUBTFUL, format!("forced: {}", forced(net, luck, run.state()))))
        }
        Some(&Beat::Refused(will)) => line(net, now, &styled(DOUBTFUL, refusal(net, will, run))),
        Some(_) => String::new(),
    }
}

fn step(net: &Net, step: Step, outcome: &Outcome) -> String {
    let mut text = String::new();
    let firings = outcome.fired.iter().zip(net.setting.shown_steps(step, &outcome.fired));
    for ((&rule, step), told) in firings.zip(outcome.told(net, step)) {
        if net.rules[rule].is_hidden && told.is_empty() {
            continue;
        }
        let name = styled(FAINT, format!("[{}]", net.rules[rule].title()));
        text += &line(net, step, format!("{} {name}", passage(&told)).trim_start());
    }
    text
}

fn passage(told: &[Told]) -> String {
    let styled_part = |TextPart { text, italic, bold, .. }: &TextPart| {
        let style = if *italic { Style::new().italic() } else { Style::new() };
        let style = if *bold { style.bold() } else { style };
        text.split('\n').map(|line| styled(style, line)).collect::<Vec<_>>().join("\n")
    };
    Told::passage(told, " ").iter().map(styled_part).collect()
}

/// How it came to stop, and where a replay departs from its file.
pub fn conclusion(net: &Net, report: &RunReport) -> String {
    let step = report.steps;
    let last_line = |text| line(net, step, &styled(DOUBTFUL, text));
    let mut text =
        match (report.ending.as_ref().and_then(|it| net.endings.find(it)), report.outcome) {
            (Some(ending), _) => {
                let ending = &net.endings[ending];
                let epilogue = report.epilogue.iter().cloned().map(Told::Line);
                let said: String = epilogue.map(|it| line(net, step, &passage(&[it]))).collect();
                said + &line(
                    net,
                    step,
                    &styled(HEADING, format!("The end: {}", ending.origin.title())),
                )
            }
            (_, RunOutcome::Stuck) => {
                last_line("No ending: nothing more happens with these wills.")
            }
            (_, RunOutcome::EndOfTrace) => last_line("The trace ends here."),
            (_, RunOutcome::Interrupted) => last_line(INTERRUPTED),
            _ => last_line("Cut off with no ending yet; --max-steps sets when."),
        };
    if let Some(difference) = &report.difference {
        let heading = match difference.is_open {
            true => styled(DOUBTFUL, "It is not known whether this is what the file expects:"),
            false => styled(BAD, "This is not what the file expects:"),
        };
        text += &format!("\n{heading}\n{}", difference.to_styled_text());
    }
    text
}

fn line(net: &Net, step: Step, what: &str) -> String {
    let width = if net.turns { "turn 10".len() } else { 0 };
    let moment = padded(&net.moment(step), width);
    let what = what.replace('\n', &format!("\n{}  ", " ".repeat(moment.len())));
    format!("{}  {what}\n", styled(FAINT, moment))
}
