//! What an explanation says. Every figure in it is a proved bound, unless it is said to be of a play.

use petriplot_engine::net::{Cell, Goal, Id, Pattern, Rule, Test};
use petriplot_syntax::plot::{Expression, Interval, Step};

use crate::check::{Question, Walkthrough};

#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// The first is the question's own, and each leads to the next.
    pub obstacles: Vec<Blocked>,
    pub nearest: Option<Nearest>,
    /// The question at which the work ran out.
    pub unexplained: Option<Question>,
}

/// A play that meets some tests, but not the one in their way.
#[derive(Clone, Debug)]
pub struct Nearest {
    pub way: Walkthrough,
    pub met: Vec<Test>,
    pub unmet: Option<Test>,
}

/// An ending or an action, and what is in its way wherever the `given` tests hold.
#[derive(Clone, Debug)]
pub struct Blocked {
    pub question: Question,
    pub given: Vec<Test>,
    pub obstacle: Obstacle,
}

#[derive(Clone, Debug)]
pub enum Obstacle {
    /// It takes one of these actions to meet the test, and none of them ever fires.
    Awaits {
        test: Test,
        dead: Vec<Id<Rule>>,
    },
    /// An action that never fires would also bring the test about.
    Untaken {
        test: Test,
        dead: Id<Rule>,
    },
    /// No play meets these tests at once.
    Apart {
        tests: Vec<Test>,
    },
    /// Only the verdict is known. If it `is_plain`, no play meets the tests while the story goes on.
    /// The plays that were found meet the others with this number at best.
    Unresolved {
        tests: Vec<Test>,
        is_plain: bool,
        best: Option<(Test, Extreme)>,
    },
    /// With the `others`, the number in the test goes no further. One that `is_read` is no test of
    /// the action, but part of a value that it works out.
    Short {
        test: Test,
        others: Vec<Test>,
        extreme: Extreme,
        is_read: bool,
    },
    Ledger(Ledger),
    /// The action is to fire more often than its `times`.
    UsedUp {
        times: u32,
    },
    /// No more than `supply` of what it takes ever come, and the `rivals` take them too.
    Scarce {
        pattern: Pattern,
        supply: i64,
        rivals: Vec<Id<Rule>>,
    },
    /// This instant rule can undo the tests before anything sees them.
    Undone {
        by: Id<Rule>,
        when: Vec<Test>,
    },
    /// It asks for a time, and every play comes to one of these endings or gets stuck before that.
    CutShort {
        test: Test,
        endings: Vec<Id<Goal>>,
        gets_stuck: bool,
    },
    /// No play meets the `others` before the `deadline`, which has passed in step `before`.
    Late {
        deadline: Test,
        others: Vec<Test>,
        before: Step,
        soonest: Option<Soonest>,
    },
    /// No play meets the `early` test after step `until`, nor the `late` ones by then.
    OneAfterTheOther {
        early: Test,
        until: Step,
        end: End,
        late: Vec<Test>,
        soonest: Soonest,
    },
    /// The story ends before the tests can hold. `soonest` is for one that no ending stops. Each of
    /// these endings comes by the clock, from that step on.
    Outlasted {
        tests: Vec<Test>,
        soonest: Soonest,
        endings: Vec<(Id<Goal>, Step)>,
    },
    /// With the `others`, the tokens never grow old enough. `path` is of a play that has them young.
    Fleeting {
        test: Test,
        others: Vec<Test>,
        oldest: Option<Step>,
        end: End,
        path: Option<Path>,
    },
    /// The action takes longer than it ever lasts, for one of the `interruptions`.
    Interrupted {
        takes: Step,
        lasts: Option<Step>,
        interruptions: Vec<Test>,
    },
    /// The test holds only in these steps: of the story, or of each round of that `period`.
    Hours {
        test: Test,
        period: Option<Step>,
        steps: Vec<Interval>,
    },
    /// In one play, each test begins to hold in these steps, and later.
    OutOfStep {
        times: Vec<(Test, Vec<Step>)>,
    },
    /// Wherever the tests hold, so does one of these endings. Until then, the tokens that one of
    /// them asks for grow this old at most.
    Forestalled {
        tests: Vec<Test>,
        endings: Vec<Id<Goal>>,
        oldest: Option<Step>,
    },
    /// Its tests of the state hold in the nearest play, and no ending does.
    Crowded,
}

/// What stops a test from holding any longer.
#[derive(Clone, Debug)]
pub enum End {
    /// This ending holds by then.
    Ending(Id<Goal>),
    /// One of these actions, or else the end of the story.
    Undoers(Vec<Id<Rule>>),
}

/// A bound on the tokens, firings or value that a test asks for.
#[derive(Clone, Copy, Debug)]
pub enum Extreme {
    Most(i64),
    Least(i64),
}

#[derive(Clone, Debug)]
pub struct Soonest {
    /// No play meets the tests before this step.
    pub not_before: Step,
    pub path: Option<Path>,
}

/// The chief links in the critical path of a play.
#[derive(Clone, Debug)]
pub struct Path {
    pub links: Vec<Link>,
    /// The step in which that play meets the tests. None if it is only an abstraction's.
    pub played: Option<Step>,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub rule: Id<Rule>,
    pub step: Step,
    /// Since the firing that it waits for.
    pub wait: Step,
}

/// All that changes a variable, or a sum of them.
#[derive(Clone, Debug)]
pub struct Ledger {
    pub measure: Expression<Cell>,
    pub initial: Option<i64>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub action: Id<Rule>,
    pub amount: Amount,
    /// How often it can have done that at most.
    pub times: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    By(i64),
    /// No further from 0 than this.
    UpTo(i64),
    To(i64),
    Computed,
}

impl Amount {
    /// 0 unless it goes one way.
    pub fn change(self) -> i64 {
        match self {
            Self::By(by) | Self::UpTo(by) => by,
            Self::To(_) | Self::Computed => 0,
        }
    }
}
