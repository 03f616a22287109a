//! "Why not?" for the step that comes next.

use petriplot_engine::net::{Id, Will};
use petriplot_engine::why::{Asker, Reason, Truth};

use super::{Node, Session};

impl Session {
    /// Whether an action, will, ending, `never` or conflict holds now.
    pub fn why(&self, node: Node) -> Option<Reason> {
        let (net, origin) = (self.net(), node.origin(self.net()));
        let asker = Asker::new(net, &self.playback.run);
        Some(match node {
            Node::Action(id) => asker.action(id),
            Node::Will(id) => asker.will(id),
            Node::Ending(id) => asker.ending(id),
            Node::Never(id) => asker.tests(&net.nevers[id].tests, origin.span, |truth| {
                let verdict = if truth == Truth::Yes { "is broken now" } else { "is kept for now" };
                format!("the never `{}` {verdict}", origin.name)
            }),
            Node::Conflict(id) => asker.tests(&net.conflicts[id].tests, origin.span, |truth| {
                let verdict = if truth == Truth::No { "does not apply now" } else { "applies now" };
                format!("the conflict `{}` {verdict}", origin.name)
            }),
            Node::Container(_) | Node::Variable(_) => return None,
        })
    }

    /// The test to blame, if the will can do nothing now.
    pub fn why_idle(&self, will: Id<Will>) -> Option<Reason> {
        let reason = Asker::new(self.net(), &self.playback.run).will(will);
        (reason.truth == Truth::No).then(|| reason.cause().clone())
    }
}
