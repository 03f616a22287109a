//! Where a play can still go.

use petriplot_engine::net::{Named, Net};

use super::Debugger;
use crate::api::Error;
use crate::api::names::{find, names};
use crate::debugger as inner;
use crate::host::Context;

/// What an [`Outlook`] is to tell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutlookOptions {
    /// Whose odds to give: `idle`, `random`, one of the plot's players, or as usual `explorer`.
    pub player: String,
    /// The ending to find a hint towards.
    pub aim: Option<String>,
}

impl Default for OutlookOptions {
    fn default() -> Self {
        Self { player: "explorer".into(), aim: None }
    }
}

/// How each ending stands, from the present state of a play.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outlook {
    /// In the order of the file.
    pub endings: Vec<EndingOutlook>,
    /// Towards the aim, if a way there was found.
    pub hint: Option<Hint>,
}

/// How one ending stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EndingOutlook {
    /// Its name.
    pub name: String,
    /// Whether it can still be reached.
    pub prospect: Prospect,
    /// Its share of up to 1,000 sampled plays in which the wills stay as they are. None in a plot of
    /// turns, or if too few plays could be finished.
    pub odds_as_is: Option<f64>,
    /// The same, if the simulated player takes over.
    pub odds_for_player: Option<f64>,
}

/// Whether an ending can still be reached. It is proved, or else it is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prospect {
    /// Some play from here comes to it.
    Attainable,
    /// None does.
    Lost,
    /// It is not settled yet, or was not within the limits.
    Unknown,
}

/// What the player does first on a way to an ending. With no wills and no answer: wait.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// When to do it, if luck allows.
    pub step: u32,
    /// The wills to turn on.
    pub wills: Vec<String>,
    /// The action to pick when the story asks.
    pub answer: Option<String>,
    /// Whether no way is shorter.
    pub is_shortest: bool,
    /// The last step from which the ending can be reached, in one play with no more wills that
    /// loses it.
    pub last_moment: Option<u32>,
}

impl Outlook {
    /// Whether every ending is settled.
    pub fn is_complete(&self) -> bool {
        self.endings.iter().all(|it| it.prospect != Prospect::Unknown)
    }

    fn new(net: &Net, found: &inner::Outlook, aim: Option<usize>) -> Self {
        let endings = net.endings.iter().zip(&found.endings).map(|(ending, it)| EndingOutlook {
            name: ending.name().into(),
            prospect: match it.prospect {
                inner::Prospect::Attainable(_) => Prospect::Attainable,
                inner::Prospect::Lost => Prospect::Lost,
                inner::Prospect::Pending | inner::Prospect::Unknown => Prospect::Unknown,
            },
            odds_as_is: it.odds[0],
            odds_for_player: it.odds[1],
        });
        let hint = match aim.map(|aim| &found.endings[aim].prospect) {
            Some(inner::Prospect::Attainable(Some(hint))) => Some(Hint {
                step: hint.step as u32,
                wills: names(&net.wills, &hint.wills),
                answer: hint.answer.map(|rule| net.rules[rule].name().into()),
                is_shortest: hint.is_shortest,
                last_moment: aim.and_then(|aim| found.endings[aim].last_moment).map(|it| it as u32),
            }),
            _ => None,
        };
        Self { endings: endings.collect(), hint }
    }
}

impl Debugger {
    /// The odds and the verdict of each ending from here, and a hint. An ending that is found lost
    /// gets a remark in the [`log`](Self::log), at the step that lost it, and is not searched again.
    pub fn outlook(
        &mut self,
        options: &OutlookOptions,
        context: &Context,
    ) -> Result<Outlook, Error> {
        self.outlook_with(options, context, |_| {})
    }

    /// The same, and `on_partial` is given what is known each time that grows.
    pub fn outlook_with(
        &mut self,
        options: &OutlookOptions,
        context: &Context,
        mut on_partial: impl FnMut(&Outlook),
    ) -> Result<Outlook, Error> {
        let net = self.session.plot.net.clone();
        let player = find(&net.players, "player", &options.player)?;
        let aim = options.aim.as_ref().map(|it| find(&net.endings, "ending", it)).transpose()?;
        let found = self.outlook.get_or_insert_with(|| inner::Outlook::new(&net, player));
        found.player = player;
        // Of an earlier state, only the losses are still true.
        for ending in &mut found.endings {
            ending.odds = [None; 2];
            if ending.prospect != inner::Prospect::Lost {
                ending.prospect = inner::Prospect::Pending;
            }
        }
        let named = |found: &inner::Outlook| Outlook::new(&net, found, aim.map(|it| it.index()));
        // The odds, the hint and the other verdicts all get some of the time.
        let patience = context.time / 3;
        found.survey(&self.session, aim).run(context, patience, &mut |finding| match found
            .take_in(finding)
        {
            Some(loss) => _ = self.session.log_loss(loss),
            None => on_partial(&named(found)),
        });
        Ok(named(found))
    }
}
