//! The dungeon itself. It knows where things are, and leaves their order to the guard.

use std::collections::HashSet;

use petriplot::{Plot, Story, StoryError};

pub const PLAN: [&str; 8] = [
    "###########################",
    "#.......#.......#.........#",
    "#.@...t.#...2...#....3....#",
    "#.......R.......B.........#",
    "#.1.....#.......#.........#",
    "#.....r.#.....b.#####X#####",
    "#################   #>#    ",
    "                    ###    ",
];

const LEAVE: &str = "Leave the dungeon";

/// The event of each tile that has one.
const TRIGGERS: [(u8, &str); 7] = [
    (b't', "Take the torch"),
    (b'1', "Take the hall coin"),
    (b'2', "Take the wing coin"),
    (b'3', "Take the vault coin"),
    (b'r', "Pull the red lever"),
    (b'b', "Pull the blue lever"),
    (b'>', LEAVE),
];

/// Column and row.
pub type Place = (usize, usize);

pub struct Level {
    pub story: Story,
    pub player: Place,
    pub is_ghost: bool,
    pub message: String,
    /// Every event that was tried, for `petriplot audit`.
    pub log: Vec<&'static str>,
    /// Where the player last stood in sequence.
    checkpoint: Place,
    /// The tiles whose events have happened.
    used: HashSet<u8>,
    /// The events that the guard has had us preload.
    loaded: HashSet<String>,
}

impl Level {
    pub fn new(plot: &Plot) -> Self {
        let start = PLAN.iter().enumerate().find_map(|(y, row)| Some((row.find('@')?, y)));
        let start = start.expect("the plan has a start");
        let mut level = Self {
            story: Story::new(plot, 0),
            player: start,
            is_ghost: false,
            message: "Three coins open the way out.".into(),
            log: Vec::new(),
            checkpoint: start,
            used: HashSet::new(),
            loaded: HashSet::new(),
        };
        level.heed_notices();
        level
    }

    /// What is there now.
    pub fn tile(&self, (x, y): Place) -> u8 {
        match PLAN.get(y).and_then(|row| row.as_bytes().get(x)).copied().unwrap_or(b' ') {
            b'X' if self.loaded.contains(LEAVE) => b'.',
            tile if tile == b'@' || self.used.contains(&tile.to_ascii_lowercase()) => b'.',
            tile => tile,
        }
    }

    /// Whether the tile's event is loaded, which makes it glow.
    pub fn is_live(&self, tile: u8) -> bool {
        event_of(tile).is_some_and(|event| self.loaded.contains(event))
    }

    pub fn is_lit(&self, (x, y): Place) -> bool {
        let reach = if self.used.contains(&b't') { 9 } else { 4 };
        // A character is twice as tall as it is wide.
        let (across, down) = (x.abs_diff(self.player.0), 2 * y.abs_diff(self.player.1));
        self.is_ghost || across * across + down * down <= reach * reach
    }

    pub fn walk(&mut self, across: isize, down: isize) -> Result<(), StoryError> {
        let (x, y) = self.player;
        let to = (x.wrapping_add_signed(across), y.wrapping_add_signed(down));
        match self.tile(to) {
            b' ' => return Ok(()),
            b'#' | b'R' | b'B' | b'X' if !self.is_ghost => return Ok(()),
            _ => self.player = to,
        }
        let tile = self.tile(to);
        let Some(event) = event_of(tile) else { return Ok(()) };
        self.log.push(event);
        match self.story.try_event(event) {
            Ok(()) => {
                self.used.insert(tile);
                (self.checkpoint, self.message) = (to, format!("Done: {event}."));
                self.heed_notices();
            }
            Err(StoryError::Illegal { legal, .. }) => {
                (self.player, self.is_ghost) = (self.checkpoint, false);
                self.message = format!("Caught: \"{event}\" is out of sequence. Back you go.");
                legal.iter().for_each(|event| self.message += &format!("\n  You may: {event}"));
            }
            Err(fault) => return Err(fault),
        }
        Ok(())
    }

    fn heed_notices(&mut self) {
        let notices = self.story.take_notices();
        self.loaded.retain(|event| !notices.unload.contains(event));
        self.loaded.extend(notices.preload);
    }
}

fn event_of(tile: u8) -> Option<&'static str> {
    TRIGGERS.iter().find(|trigger| trigger.0 == tile).map(|trigger| trigger.1)
}
