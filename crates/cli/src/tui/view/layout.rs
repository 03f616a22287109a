//! Who gets how much of the screen.

use ratatui::layout::Rect;

use super::Canvas;
use crate::tui::selection::Pane;

/// From this width on there are three columns of panes.
const WIDE: u16 = 130;
/// From this height on the net leaves room for the panes.
const TALL: u16 = 36;
const GAP: u16 = 2;

/// What is left of `area` under its first rows.
pub fn below(area: Rect, rows: usize) -> Rect {
    let rows = rows.min(area.height.into()) as u16;
    Rect { y: area.y + rows, height: area.height - rows, ..area }
}

/// `area` without its last rows, and those.
pub fn split_off(area: Rect, rows: usize) -> (Rect, Rect) {
    let last = below(area, usize::from(area.height).saturating_sub(rows));
    (Rect { height: area.height - last.height, ..area }, last)
}

/// Side by side, each with its share of the width.
pub fn columns<const N: usize>(area: Rect, shares: [u16; N]) -> [Rect; N] {
    let (total, mut before) = (u32::from(shares.iter().sum::<u16>()), 0);
    let edge =
        |share: u16| ((u32::from(area.width) + u32::from(GAP)) * u32::from(share) / total) as u16;
    shares.map(|share| {
        let (from, to) = (edge(before), edge(before + share));
        before += share;
        Rect { x: area.x + from, width: (to - from).saturating_sub(GAP), ..area }
    })
}

/// Deals rows out in turn to those who want more. The one at `keeper` gets what nobody wants.
fn dealt(height: u16, wanted: &[usize], keeper: usize) -> Vec<u16> {
    let (mut heights, mut left) = (vec![0; wanted.len()], height);
    for round in 0..usize::from(height) {
        for (height, _) in heights.iter_mut().zip(wanted).filter(|&(_, &wanted)| wanted > round) {
            *height += left.min(1);
            left = left.saturating_sub(1);
        }
    }
    if let Some(height) = heights.get_mut(keeper) {
        *height += left;
    }
    heights
}

impl Canvas<'_> {
    pub(super) fn screen(&mut self, area: Rect) {
        self.header(area);
        let mut body = self.footer(below(area, 1));
        if let Some(walk) = &self.app.walk {
            let rows = if body.height >= TALL { body.height / 2 } else { body.height };
            let (above, own) = split_off(body, rows.into());
            let own =
                self.why(own, self.app.subject().unwrap_or(walk.node), Some(self.net_height(walk)));
            self.net(own, walk);
            body = above;
        } else if let Some(node) = self.app.subject() {
            body = self.why(body, node, None);
        }
        if body.height > 0 {
            self.panes(body);
        }
        if let Some(dialog) = &self.app.dialog {
            self.dialog(area, dialog);
        }
    }

    fn panes(&mut self, area: Rect) {
        if area.width >= WIDE {
            let [left, middle, right] = columns(area, [39, 35, 26]);
            self.stack(left, &[Pane::Story]);
            self.stack(middle, &[Pane::Wills, Pane::Containers]);
            self.stack(right, &[Pane::Endings, Pane::Due]);
        } else {
            let shares = if self.app.net().turns { [62, 38] } else { [52, 48] };
            let [left, right] = columns(area, shares);
            self.stack(left, &[Pane::Story, Pane::Due]);
            self.stack(right, &[Pane::Wills, Pane::Containers, Pane::Endings]);
        }
    }

    /// A pane's height does not follow its rows as they come and go, so the screen keeps still.
    fn stack(&mut self, mut area: Rect, panes: &[Pane]) {
        let (net, shown) = (self.app.net(), self.app.panes());
        let panes: Vec<Pane> = panes.iter().copied().filter(|it| shown.contains(it)).collect();
        let wanted = |pane: &Pane| match pane {
            Pane::Wills => self.app.wills().count() + 1,
            Pane::Endings => net.endings.len() + 1,
            Pane::Containers => net.kinds.len() + net.containers.len() + net.variables.len() + 1,
            Pane::Due if panes.contains(&Pane::Story) => usize::from(area.height) / 4 + 1,
            Pane::Story | Pane::Due => usize::MAX,
        };
        let wanted: Vec<usize> = panes.iter().map(wanted).collect();
        let keeper = panes.iter().position(|&it| it == Pane::Containers).unwrap_or(0);
        for (&pane, height) in panes.iter().zip(dealt(area.height, &wanted, keeper)) {
            self.pane(Rect { height, ..area }, pane);
            area = below(area, height.into());
        }
    }
}
