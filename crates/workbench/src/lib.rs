//! The core of the workbench: all that its page asks about a story, as JSON in and out.
//!
//! The page has a [`Workbench`] in each of several workers, and ends any of them at will. So a call
//! brings its story's text along, and what little state there is can be made again from the page's.
//! `workbench/src/engine/protocol.ts` is the other side.
//!
//! Its items change freely between releases.

mod edits;
mod files;
mod language;
mod outline;
mod pictures;
mod play;
mod prove;
mod sources;
#[cfg(test)]
mod tests;

use petriplot_analysis::api::Error;
use petriplot_analysis::host::Context;
use petriplot_engine::Plot;
use petriplot_lsp::{Message, Report};
use serde::Deserialize;
use serde_json::{Value, json};

use self::language::Language;
use self::play::{Command, Memo, Play};
use self::sources::{Sources, Texts};

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    /// Each character of `bytes` stands for one.
    Decode {
        path: String,
        bytes: String,
    },
    /// As the file's `earlier` bytes were.
    Encode {
        text: String,
        earlier: String,
    },
    IsPassedOver {
        folder: String,
    },

    /// Starts the language server on these files.
    Start {
        files: Texts,
    },
    Change {
        files: Texts,
    },
    Talk {
        message: Message,
    },
    Margin {
        reports: Vec<Report>,
    },
    /// The story that the `active` file belongs to, or else the `main` one.
    Describe {
        active: String,
        main: Option<String>,
    },
    Edit {
        story: Sources,
        request: Value,
    },
    Picture {
        story: Sources,
        request: Value,
    },

    Prove {
        story: Sources,
        revision: u64,
        player: String,
        seconds: f64,
    },
    Walkthrough {
        story: Sources,
        question: String,
        seconds: f64,
    },
    /// The simulated play with that seed.
    Sample {
        story: Sources,
        player: String,
        seed: String,
    },

    /// Takes up the play of the `memo`, or else starts one.
    Resume {
        story: Sources,
        memo: Option<Memo>,
        seed: u64,
    },
    /// `about` is the kind and the name of what "why not?" is asked of.
    Play {
        command: Command,
        about: Option<(String, String)>,
    },
    Luck,
    Record {
        is_test: bool,
        label: Option<String>,
    },
    Outlook {
        story: Sources,
        memo: Memo,
        player: String,
        aim: Option<String>,
    },
}

pub struct Workbench {
    context: Context,
    /// The text of `plot.xsd`.
    schema: &'static str,
    /// The plot that was last asked about.
    loaded: Option<(Sources, Plot)>,
    language: Option<Language>,
    play: Option<Play>,
}

impl Workbench {
    pub fn new(context: Context, schema: &'static str) -> Self {
        Self { context, schema, loaded: None, language: None, play: None }
    }

    /// Long work has `tell` called with what it finds on the way.
    pub fn call(&mut self, call: Call, tell: &dyn Fn(Value)) -> Result<Value, Error> {
        let context = &self.context.clone();
        Ok(match call {
            Call::Decode { path, bytes } => files::decode(&path, &bytes),
            Call::Encode { text, earlier } => json!(files::encode(&text, &earlier)),
            Call::IsPassedOver { folder } => json!(petriplot_lsp::is_passed_over(&folder)),

            Call::Start { files } => {
                self.language = Some(Language::new(files, self.schema));
                Value::Null
            }
            Call::Change { files } => self.language()?.change(files),
            Call::Talk { message } => self.language()?.talk(message),
            Call::Margin { reports } => self.language()?.receive(reports),
            Call::Describe { active, main } => self.language()?.describe(&active, main),
            Call::Edit { story, request } => edits::edit(&story, request)?,
            Call::Picture { story, request } => {
                pictures::picture(self.plot(story)?, request, context)?
            }

            Call::Prove { story, revision, player, seconds } => {
                prove::survey(&story, revision, player, seconds, context, tell)?
            }
            Call::Walkthrough { story, question, seconds } => {
                prove::walkthrough(self.plot(story)?, &question, seconds, context)?
            }
            Call::Sample { story, player, seed } => prove::sample(&story, player, &seed, context)?,

            Call::Resume { story, memo, seed } => {
                self.play = Some(Play::new(story, memo.as_ref(), seed)?);
                Value::Null
            }
            Call::Play { command, about } => {
                let play = self.play()?;
                play.obey(command, context)?;
                play.view(about, context)
            }
            Call::Luck => json!(self.play()?.luck(context)),
            Call::Record { is_test, label } => self.play()?.record(is_test, label)?,
            Call::Outlook { story, memo, player, aim } => {
                Play::new(story, Some(&memo), 0)?.outlook(&player, aim, context, tell)?
            }
        })
    }

    fn plot(&mut self, story: Sources) -> Result<&Plot, Error> {
        let plot = match self.loaded.take().filter(|it| it.0 == story) {
            Some((_, plot)) => plot,
            None => story.load()?,
        };
        Ok(&self.loaded.insert((story, plot)).1)
    }

    fn language(&mut self) -> Result<&mut Language, Error> {
        self.language.as_mut().ok_or_else(|| Error::Refused("no files are open".into()))
    }

    fn play(&mut self) -> Result<&mut Play, Error> {
        self.play.as_mut().ok_or_else(|| Error::Refused("no story is being played".into()))
    }
}
