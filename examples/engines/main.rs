//! Makes the calls on standard input through the Rust library: `engines PLOT SEED`.

use std::error::Error;
use std::time::Duration;

use petriplot::{Arguments, Director, Effect, Plot, Story, StoryError, Subject, Translation};

type Attempt<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Attempt {
    let [_, plot, seed] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: engines PLOT SEED".into());
    };
    let mut story = Story::new(&Plot::load(plot)?, seed.parse()?);
    for line in std::io::stdin().lines() {
        let line = line?;
        println!("> {line}");
        if let Err(error) = call(&mut story, &Vec::from_iter(line.split(' '))) {
            println!("error: {error}");
        }
    }
    Ok(())
}

fn call(story: &mut Story, words: &[&str]) -> Attempt {
    match *words {
        ["advance", seconds] => {
            let time = Duration::try_from_secs_f64(seconds.parse()?);
            story.advance(
                time.map_err(|_| format!("a story cannot advance by {seconds} seconds"))?,
            )?
        }
        ["want", will] => story.want(will)?,
        ["withdraw", will] => story.withdraw(will)?,
        ["post", event, ref rest @ ..] => story.post(event, &pairs(rest))?,
        ["fact", fact, holds, ref rest @ ..] => {
            story.set_fact(fact, &pairs(rest), holds.parse()?)?
        }
        ["set", name, value] => story.set_variable(name, value.parse()?)?,
        ["answer", action] => story.answer(action)?,
        ["direct", file] => {
            story.direct(&Director::new(story.plot()).with_policy(file, std::fs::read(file)?)?)?
        }
        ["effects"] => {
            while let Some(effect) = story.next_effect() {
                show_effect(story.plot(), effect);
            }
        }
        ["status"] => {
            let (wake, notice) = (ms(story.next_wake()), ms(story.next_notice()));
            let (step, elapsed) = (story.step(), ms(Some(story.elapsed())));
            println!("step {step} elapsed {elapsed} wake {wake} notice {notice}");
            show("question", story.question().unwrap_or_default());
            show("ending", story.ending());
        }
        ["variable", name] => println!("{}", story.variable(name)?),
        ["tokens", container] => {
            for it in story.tokens(container)? {
                let [token, state] = [it.token, it.state].map(|name| name.unwrap_or("-".into()));
                let (count, colour, age) = (it.count, it.colour, ms(Some(it.age)));
                show(&format!("{count} {token} {colour} {state} age {age}"), flat(it.fields));
            }
        }
        ["wills"] => show("wills", story.available_wills()),
        ["why", "action", name] => show("why", story.why_not(Subject::Action(name))?),
        ["why", "will", name] => show("why", story.why_not(Subject::Will(name))?),
        ["why", "ending", name] => show("why", story.why_not(Subject::Ending(name))?),
        ["legal"] => show("legal", story.legal()),
        ["is-legal", event] => {
            let id = story.plot().event_id(event)?;
            println!("{id} {} {}", story.is_legal(event)?, story.is_legal_id(id)?);
        }
        ["try", event] => match story.try_event(event) {
            Err(StoryError::Illegal { legal, .. }) => show("only", legal),
            result => result?,
        },
        ["notices"] => {
            let notices = story.take_notices();
            show("preload", notices.preload);
            show("unload", notices.unload);
        }
        ["save"] => {
            let save = story.save()?;
            println!("{save}");
            *story = Story::restore(story.plot(), save)?;
        }
        ["restore", save] => *story = Story::restore(story.plot(), save)?,
        ["patch", file] => {
            let misfits;
            (*story, misfits) = Story::salvage(&Plot::load(file)?, story.save()?)?;
            show("misfits", misfits);
            for it in story.adjustments() {
                let (lost, misfit) = (u8::from(it.lost), u8::from(it.misfit));
                println!("adjusted {} {} lost {lost} misfit {misfit}", it.kind.word(), it.name);
            }
            println!("seed {}", story.seed());
        }
        ["reload", file] => show("misfits", story.reload(&Plot::load(file)?)?),
        ["trace"] => print!("{}", story.trace()?),
        _ => return screen_call(story, words),
    }
    Ok(())
}

/// The calls for what a game shows.
fn screen_call(story: &mut Story, words: &[&str]) -> Attempt {
    match *words {
        ["offers"] => {
            for it in story.offers() {
                let (kind, age) = (format!("{:?}", it.kind).to_lowercase(), ms(Some(it.age)));
                println!("{kind} {} [{}] age {age} left {}", it.name, it.text, ms(it.time_left));
            }
        }
        ["choose", offer] => story.choose(offer)?,
        ["until", "action", name] => println!("{}", ms(story.time_until(Subject::Action(name))?)),
        ["until", "will", name] => println!("{}", ms(story.time_until(Subject::Will(name))?)),
        ["until", "ending", name] => println!("{}", ms(story.time_until(Subject::Ending(name))?)),
        ["people"] => {
            for it in story.who_is_where() {
                let [doing, label] = [it.doing, it.doing_label].map(|it| it.unwrap_or("-".into()));
                print!("{} [{}] {} [{}] ", it.person, it.label, it.place, it.place_label);
                println!("{} {doing} [{label}] left {}", u8::from(it.walking), ms(it.time_left));
            }
        }
        ["changes"] => {
            for it in story.take_changes() {
                println!("{} {} {} [{}]", it.name, it.was, it.value, it.text);
            }
        }
        ["text", variable] => println!("{}", story.variable_text(variable)?),
        ["parts"] => {
            for it in story.plot().parts() {
                let (own, shown) = (it.label.as_deref(), story.label(it.kind, &it.name)?);
                println!("{} {} [{}] [{shown}]", it.kind.word(), it.name, own.unwrap_or("-"));
            }
        }
        ["language", ref file @ ..] => {
            let translation = file.first().map(|it| Translation::load(story.plot(), it));
            story.set_language(translation.transpose()?.as_ref())?;
            show("language", story.language());
        }
        ["version"] => println!("{}", petriplot::VERSION),
        _ => return Err("no such call".into()),
    }
    Ok(())
}

fn show_effect(plot: &Plot, effect: Effect) {
    let (step, time) = (effect.step(), plot.time(effect.step()));
    let (kind, text, details) = match effect {
        Effect::Fired { action, .. } => ("fired", action, Vec::new()),
        Effect::Say { text, id, .. } => ("say", text, vec![id]),
        Effect::Do { name, arguments, .. } => ("do", name, flat(arguments)),
        Effect::Ask { actions, .. } => ("ask", String::new(), actions),
        Effect::Missed { name, arguments, .. } => ("missed", name, flat(arguments)),
        Effect::Move { name, why, .. } => ("move", name, vec!["why".into(), why]),
        Effect::End { ending, .. } => ("end", ending, Vec::new()),
        _ => return,
    };
    show(&format!("{step} {time} {kind} [{text}]"), details);
}

fn show(head: &str, list: impl IntoIterator<Item = impl AsRef<str>>) {
    println!("{}", list.into_iter().fold(head.to_owned(), |line, it| line + " " + it.as_ref()));
}

fn pairs<'a>(words: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    words.as_chunks().0.iter().map(|&[name, value]| (name, value)).collect()
}

fn flat(arguments: Arguments) -> Vec<String> {
    arguments.into_iter().flat_map(<[String; 2]>::from).collect()
}

fn ms(time: Option<Duration>) -> i128 {
    time.map_or(-1, |time| time.as_millis() as i128)
}
