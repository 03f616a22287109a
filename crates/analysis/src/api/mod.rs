//! What users call: a function for each command, its options, and its result.
//!
//! A result goes by the author's names, and `--json` prints it through serde. The `petriplot` crate
//! offers all of this as `petriplot::analysis`, so it is kept from release to release.

#![warn(missing_docs)]

mod analyze;
mod audit;
mod check;
mod compare;
mod convert;
pub mod debugger;
#[doc(hidden)]
pub mod details;
mod difficulty;
mod direct;
mod error;
mod legal;
mod limit;
mod merge;
#[doc(hidden)]
pub mod names;
mod odds;
mod players;
mod run;
#[cfg(test)]
mod schemas;
mod simulate;
mod states;
mod test;
mod translate;

pub use analyze::{
    ActionFacts, AnalyzeDetails, AnalyzeOptions, AnalyzeReport, HintOptions, HintReport,
    Pointlessness, PointlessnessVerdict, Stall, Useless, Win, analyze, hint,
};
pub use audit::{
    AuditDetails, AuditOptions, AuditReport, AuditedPlay, Breach, LogFormat, audit, audit_with,
};
pub use check::{
    Beat, CheckDetails, CheckOptions, CheckReport, DraftChange, Finding, Hang, LastMoment, Loss,
    LostEnding, Missable, Nearest, NoReturn, PatchDetails, PatchFinding, PatchOptions, PatchReport,
    PatchVerdict, Question, Reason, SaveFinding, SaveVerdict, SavesReport, SinceDraft,
    StrandedSave, Take, Verdict, Walkthrough, check, check_patch, check_saves, check_with,
};
pub use compare::{
    Change, CompareOptions, CompareReport, CutOffRuns, PlayerComparison, compare, compare_with,
};
pub use convert::{
    ConvertOptions, ConvertReport, InitOptions, NewFile, StaleBinding, Topic, convert,
    init_bindings,
};
pub use debugger::{Debugger, DebuggerOptions};
pub use difficulty::{Attempts, DifficultyOptions, DifficultyReport, Miss, SkillLevel, difficulty};
pub use direct::{
    DirectOptions, DirectReport, FeatureScore, Manager, Stories, StoryCount, direct, direct_with,
};
pub use error::Error;
pub use legal::{LegalOptions, LegalReport, legal};
pub use limit::{Limit, NoReport};
pub use merge::{MergeOptions, MergedShards, merge};
pub use odds::{EndingOdds, OddsOptions, OddsReport, UnfinishedOdds, odds};
pub use run::{
    PreparedRun, RefusedWill, RunLog, RunOptions, RunOutcome, RunReport, RunStep, run, run_with,
};
pub use simulate::{
    ActionRuns, EndingRuns, Estimate, ExpectationReport, ExpectationVerdict, Percentiles,
    PreparedSimulation, Prospect, Reading, ShardPart, SimulateOptions, SimulateReport,
    StepHistogram, Sweep, TrialClock, TrialReport, ValueBands, VariableReport, simulate,
    simulate_to_csv, simulate_with,
};
pub use states::{StatesReport, states};
pub use test::{
    Difference, Overrides, TestOptions, TestReport, TestResult, TestVerdict, loader_for, test,
    test_with,
};
pub use translate::{TextFile, TranslateOptions, VoiceOptions, translate, voice, write_line_ids};
