//! From a trace or a scenario to a script, which has the wills of each step and all the luck.

use super::{Act, Beat, Playback, Trace};
use crate::net::Net;
use crate::step::Script;

impl Trace {
    /// The play as far as it goes, or until `may_go_on` says no. A will that fires nothing is left
    /// out, so the script plays differently where one only holds an action back.
    pub fn script(&self, net: &Net, may_go_on: &mut dyn FnMut() -> bool) -> Script {
        let mut playback = Playback::new(net, self);
        let limit = self.until.unwrap_or_else(|| playback.bound(net, self.last_named() + 1));
        let mut script = Script::default();
        while may_go_on() {
            match playback.approach(net, limit) {
                Ok(Some(Beat::Moved(_) | Beat::Refused(_))) => continue,
                Ok(Some(Beat::Stuck)) if self.until.is_some() && !net.turns => {
                    _ = playback.idle_until(net, limit);
                    break;
                }
                Ok(Some(_)) | Err(_) => break,
                Ok(None) => {}
            }
            let wills = net.wills.ids().filter(|&it| playback.run.is_held(it));
            let (step, wills) = (playback.now(), wills.collect());
            match playback.step(net) {
                Ok(Beat::Fired) => {
                    let cue = script.cues.entry(step).or_default();
                    (cue.wills, cue.winners) = (wills, playback.run.outcome().winners.clone());
                }
                Ok(Beat::Idle) if net.turns => script.cues.entry(step).or_default().wills = wills,
                Ok(Beat::Idle) => {}
                _ => break,
            }
        }
        let recorded = self.recorded(net, playback.now());
        for it in &recorded.moves {
            if let Act::Drew(luck) | Act::Force(luck) = it.act {
                luck.lay_down(net, &mut script, it.step);
            }
        }
        script.cues.retain(|_, cue| *cue != Default::default());
        Script { until: recorded.last_step(), opening: recorded.opening, ..script }
    }
}
