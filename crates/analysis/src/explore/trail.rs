//! Backtracking by re-execution: tries every sequence of choices, depth first, by running the same
//! code again and replaying the choices so far.

#[derive(Clone, Default)]
pub struct Trail {
    /// For each choice of this run, the option taken and how many there are.
    choices: Vec<(usize, usize)>,
    made: usize,
    /// How many choices this run begins with that the last one began with too.
    shared: Option<usize>,
}

impl Trail {
    pub fn restart(&mut self) {
        self.choices.clear();
        (self.made, self.shared) = (0, None);
    }

    #[inline]
    pub fn choose(&mut self, options: usize) -> usize {
        if options < 2 {
            return 0;
        }
        if self.made == self.choices.len() {
            self.choices.push((0, options));
        }
        self.made += 1;
        self.choices[self.made - 1].0
    }

    /// Whether no earlier run has made the choices that this one has so far.
    pub fn is_fresh(&self) -> bool {
        self.shared.is_none_or(|shared| self.made > shared)
    }

    /// Moves on to the next run, if there is one.
    pub fn advance(&mut self) -> bool {
        self.choices.truncate(std::mem::take(&mut self.made));
        while let Some((taken, options)) = self.choices.pop() {
            if taken + 1 < options {
                self.shared = Some(self.choices.len());
                self.choices.push((taken + 1, options));
                return true;
            }
        }
        false
    }
}
