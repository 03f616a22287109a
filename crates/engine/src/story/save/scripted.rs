//! A story that follows a script, so that the checker can make real saves of the plays it finds.

use petriplot_syntax::plot::{Sort, Step};

use crate::net::{Id, Will};
use crate::step::{Halt, Opening, Progress, Script, View};
use crate::story::manager::Status;
use crate::story::past::Past;
use crate::story::{Plot, Story};

#[derive(Clone)]
pub struct Scripted {
    story: Story,
}

impl Scripted {
    /// The `seed` decides what the script leaves open, and all that comes after it.
    pub fn new(plot: &Plot, script: Script, seed: u64) -> Self {
        let net = &plot.net;
        let Opening { state, outcome, .. } = Opening::listed(net, &script.opening);
        let mut story = Story::around(plot, seed, Past::new(net), plot.run(state, seed));
        story.record(0, Some(&outcome));
        story.effects.clear();
        story.run.follow(script);
        Self { story }
    }

    /// For a script that goes on from the one so far.
    pub fn follow(&mut self, script: Script) {
        self.story.run.follow(script);
    }

    /// Plays up to the start of `step`. False if the story stops sooner, or a step fails.
    pub fn go_to(&mut self, step: Step) -> bool {
        let story = &mut self.story;
        loop {
            match story.run.advance(&story.plot.net, step) {
                Ok(Progress::Fired) => story.record(story.now() - 1, None),
                Ok(Progress::Ended(_) | Progress::Waited) => break,
                // A search passes over the questions that do not bear on its step.
                Err(Halt::NeedsAnswer(conflict, rivals)) => {
                    story.run.luck.answers.push((conflict, rivals[0]));
                }
                Err(_) => return false,
            }
            story.effects.clear();
        }
        (story.horizon, story.elapsed) = (story.now(), story.time_of((story.now() - 1).max(0)));
        story.now() == step
    }

    /// The story between two steps. An ending that holds has not been noticed yet.
    pub fn story(&self) -> &Story {
        &self.story
    }

    /// The same once it has ended, if an ending holds.
    pub fn ended(&self) -> Option<Story> {
        let view = View { net: &self.story.plot.net, state: self.story.run.state() };
        let ending = view.ending()?;
        Some(Story { status: Status::Ended(ending), ..self.story.clone() })
    }

    /// The same once the game has told it of this event, or that this fact holds.
    pub fn told(&self, sort: Sort, name: &str, arguments: &[(&str, &str)]) -> Option<Story> {
        let mut story = self.story.clone();
        tell(&mut story, sort, name, arguments).map(|()| story)
    }

    /// The story in its next step with these wills on, if it stops there to ask a question.
    pub fn asking(&self, wills: &[Id<Will>]) -> Option<Story> {
        let (mut story, net) = (self.story.clone(), &self.story.plot.net);
        for &id in wills {
            match &net.wills[id].call {
                Some(it) => tell(&mut story, it.sort, &it.name.text, &Vec::from_iter(it.pairs()))?,
                None => story.run.set_will(id, true),
            }
        }
        story.horizon += 1;
        story.catch_up().ok()?;
        (story.question().is_some() && story.now() == self.story.now()).then_some(story)
    }
}

fn tell(story: &mut Story, sort: Sort, name: &str, arguments: &[(&str, &str)]) -> Option<()> {
    match sort {
        Sort::Fact => story.set_fact(name, arguments, true).ok(),
        Sort::Event | Sort::Effect => story.post(name, arguments).ok(),
    }
}
