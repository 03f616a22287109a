//! A recursive-descent parser for PNFG. No word is reserved: what follows one tells whether it is a
//! keyword.

use petriplot_syntax::plot::{Name, Operator};
use petriplot_syntax::source::{Problem, Problems, Span, nearest};

use super::syntax::*;
use super::words::{Word, name_length};

/// These keep a game within what a plot file can say, so that it can be written as one.
pub const MAX_NESTING: usize = 90;
const MAX_TEST_NESTING: usize = 24;
const MAX_TESTS: usize = 900;

const COMPARISONS: [(&str, Operator); 6] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<", Operator::Less),
    ("<=", Operator::AtMost),
    (">", Operator::More),
    (">=", Operator::AtLeast),
];

type Parsed<T> = Result<T, Problem>;

pub fn game(words: Vec<Word>, problems: &mut Problems) -> Parsed<Game> {
    let mut parser = Parser { words, at: 0, tests: 0, game: Game::default(), problems };
    while !parser.peek(0).is_empty() {
        parser.declaration()?;
    }
    Ok(parser.game)
}

pub fn too_deep(span: Span) -> Problem {
    Problem::limit(span, format!("blocks nest more than {MAX_NESTING} deep here"))
        .hint("each `else if`, call and enter or exit block counts")
}

struct Parser<'a> {
    words: Vec<Word<'a>>,
    at: usize,
    /// How many tests the current condition has so far.
    tests: usize,
    game: Game,
    problems: &'a mut Problems,
}

impl<'a> Parser<'a> {
    fn declaration(&mut self) -> Parsed<()> {
        if self.peek(1) == "=" {
            let name = self.name("a set's name")?;
            self.next();
            let members = self.list("{", "}", |it| it.name("an object, a room or a set"))?;
            self.eat(";");
            self.game.sets.push(Set { name, members });
        } else if self.peek(0) == "(" {
            self.action(None)?;
        } else {
            let keywords = ["object", "room", "start", "thread", "timer", "function"];
            match self.keyword(&keywords, "a declaration or an action")? {
                "start" => self.block(0).map(|block| self.game.starts.push(block))?,
                "thread" => self.block(0).map(|block| self.game.threads.push(block))?,
                "timer" => self.counters().map(|timers| self.game.timers.extend(timers))?,
                "function" => {
                    let name = self.name("a function's name")?;
                    let parameters = self.list("(", ")", Self::placeholder)?;
                    let block = self.block(0)?;
                    self.game.functions.push(Function { name, parameters, block });
                }
                kind => self.thing(kind == "room")?,
            }
        }
        Ok(())
    }

    fn thing(&mut self, is_room: bool) -> Parsed<()> {
        let mut thing = Thing { name: self.name("a name")?, is_room, ..Thing::default() };
        let open = self.expect("{")?;
        while !self.closes(open)? {
            let is_place = is_room && thing.name.text != "you";
            if !is_place && ["(", "enter", "exit"].contains(&self.peek(0)) {
                let message = format!("the player is never in `{}`", thing.name.text);
                return Err(Problem::error(self.span(), message).hint(
                    "only a room has actions, `enter` and `exit`; a global action stands outside",
                ));
            }
            if self.peek(0) == "(" {
                self.action(Some(thing.name.clone()))?;
                continue;
            }
            let what = if is_place {
                "`state`, `counter`, `enter`, `exit`, an action or `}`"
            } else {
                "`state`, `counter` or `}`"
            };
            match self.keyword(&["state", "counter", "enter", "exit"], what)? {
                "state" => {
                    thing.states.extend(self.list("{", "}", |it| it.name("a state's name"))?)
                }
                "counter" => thing.counters.extend(self.counters()?),
                "enter" => thing.enters.push(self.block(0)?),
                _ => thing.exits.push(self.block(0)?),
            }
        }
        self.game.things.push(thing);
        Ok(())
    }

    fn counters(&mut self) -> Parsed<Vec<Counter>> {
        self.list("{", "}", |it| {
            let (name, min) = (it.name("a name, a least and a greatest value")?, it.number()?);
            let (start, max) = (it.span(), it.number()?);
            if max < min {
                let message = format!("the greatest value is below the least, {min}");
                it.problems.add(Problem::error(it.since(start), message));
            }
            Ok(Counter { name, min, max: max.max(min) })
        })
    }

    fn action(&mut self, room: Option<Name>) -> Parsed<()> {
        let start = self.span();
        let mut words = self.list("(", ")", |it| it.word("a word of the command"))?;
        let span = self.since(start);
        if words.len() < 2 || words.remove(0).text != "you" {
            let problem = Problem::error(span, "an action names `you`, and then its command");
            return Err(problem.hint("such as (you,take,lamp)"));
        }
        let block = self.block(0)?;
        self.game.actions.push(Action { span, room, words, block });
        Ok(())
    }

    fn block(&mut self, depth: usize) -> Parsed<Block> {
        let mut block = Block { span: self.words[self.at - 1].span, instructions: Vec::new() };
        let open = self.expect("{")?;
        while !self.closes(open)? {
            block.instructions.push(self.instruction(depth + 1)?);
        }
        Ok(block)
    }

    fn instruction(&mut self, depth: usize) -> Parsed<Instruction> {
        let start = self.span();
        let does = match (self.peek(0), self.peek(1)) {
            _ if depth > MAX_NESTING => return Err(too_deep(start)),
            ("if", "(") => return Ok(Instruction { span: start, does: self.branch(depth)? }),
            ("for", "(") => {
                self.at += 2;
                let (set, element) = (self.name("a set")?, self.placeholder()?);
                self.expect(")")?;
                let does = Does::For { set, element, block: self.block(depth)? };
                return Ok(Instruction { span: start, does });
            }
            _ => self.simple_instruction()?,
        };
        let span = self.since(start);
        if !self.eat(";") {
            // What follows on a new line can still be read.
            self.problems.add(Problem::error(span, "expected `;` after this"));
        }
        Ok(Instruction { span, does })
    }

    fn simple_instruction(&mut self) -> Parsed<Does> {
        let switch = match self.peek(0) {
            sign @ ("+" | "-") => Some(Switch::Strictly(sign == "+")),
            sign @ ("+?" | "-?") => Some(Switch::Safely(sign == "+?")),
            sign => (sign == "^").then_some(Switch::Toggle),
        };
        if let Some(switch) = switch {
            self.next();
            return Ok(Does::Switch(self.property()?, switch));
        }
        Ok(match (self.peek(0), self.peek(1)) {
            (text, _) if text.starts_with('"') => {
                self.next();
                Does::Say(text[1..text.len() - 1].into())
            }
            (_, ".") => {
                let counter = self.property()?;
                match self.keyword(&["++", "--", "="], "`++`, `--` or `=`")? {
                    "++" => Does::Add(counter, Operator::Plus),
                    "--" => Does::Add(counter, Operator::Minus),
                    _ => Does::Assign(counter, self.number()?),
                }
            }
            (_, "(") => {
                let function = self.name("a statement")?;
                Does::Call { function, arguments: self.list("(", ")", Self::reference)? }
            }
            (keyword @ ("if" | "for"), _) => {
                self.next();
                return Err(self.expected(&format!("`(` after `{keyword}`")));
            }
            _ => {
                self.keyword(&["move"], "a statement or `}`")?;
                let thing = self.reference()?;
                let from = self.expect("from").and_then(|_| self.reference())?;
                let to = self.expect("to").and_then(|_| self.reference())?;
                Does::Move { thing, from, to }
            }
        })
    }

    fn branch(&mut self, depth: usize) -> Parsed<Does> {
        (self.at, self.tests) = (self.at + 2, 0);
        let test = self.either(0)?;
        self.expect(")")?;
        let then = self.block(depth)?;
        let otherwise = match self.peek(1) != "." && self.eat("else") {
            true if self.peek(0) == "if" => {
                Block { span: self.span(), instructions: vec![self.instruction(depth + 1)?] }
            }
            true => self.block(depth)?,
            false => Block::default(),
        };
        Ok(Does::If { test, then, otherwise })
    }

    fn either(&mut self, depth: usize) -> Parsed<Test> {
        let both = |it: &mut Self| it.chain("&&", Operator::And, |it| it.test(depth));
        self.chain("||", Operator::Or, both)
    }

    fn chain(
        &mut self,
        sign: &str,
        operator: Operator,
        part: impl Fn(&mut Self) -> Parsed<Test>,
    ) -> Parsed<Test> {
        let mut test = part(self)?;
        while self.eat(sign) {
            test = Test::Both(operator, [test, part(self)?].into());
        }
        Ok(test)
    }

    fn test(&mut self, depth: usize) -> Parsed<Test> {
        self.tests += 1;
        if depth > MAX_TEST_NESTING || self.tests > MAX_TESTS {
            let message = format!(
                "a condition has at most {MAX_TESTS} tests, nested at most {MAX_TEST_NESTING} deep"
            );
            return Err(Problem::limit(self.span(), message));
        }
        if self.eat("!") {
            return Ok(Test::Not(self.test(depth + 1)?.into()));
        }
        if self.eat("(") {
            let test = self.either(depth + 1)?;
            return self.expect(")").map(|_| test);
        }
        if self.peek(1) != "." {
            let room = self.reference()?;
            self.keyword(&["contains"], "`contains`, or `.` and a state or a counter")?;
            return Ok(Test::Contains { room, thing: self.reference()? });
        }
        let property = self.property()?;
        match COMPARISONS.iter().find(|(sign, _)| self.eat(sign)) {
            Some(&(_, operator)) => Ok(Test::Counter(property, operator, self.number()?)),
            None if self.peek(0) == "=" => Err(self.expected("a comparison").hint("write `==`")),
            None => Ok(Test::State(property)),
        }
    }

    fn property(&mut self) -> Parsed<Property> {
        let owner = self.reference()?;
        self.expect(".")?;
        Ok(Property { owner, name: self.name("a state or a counter")? })
    }

    fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek(0) != close {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn reference(&mut self) -> Parsed<Name> {
        match self.peek(0).starts_with('$') {
            true => self.placeholder(),
            false => self.name("an object or a room"),
        }
    }

    fn placeholder(&mut self) -> Parsed<Name> {
        match self.peek(0).starts_with('$') {
            true => Ok(self.next_name()),
            false => Err(self.expected("a name with a `$`, such as `$item`")),
        }
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        match self.peek(0).starts_with(char::is_numeric) {
            true => Err(self.expected(what).hint("a name starts with no digit")),
            false => self.word(what),
        }
    }

    fn word(&mut self, what: &str) -> Parsed<Name> {
        if name_length(self.peek(0)) > 0 { Ok(self.next_name()) } else { Err(self.expected(what)) }
    }

    fn number(&mut self) -> Parsed<i64> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let number = self.peek(0).parse::<i64>().map_err(|_| self.expected("a whole number"))?;
        self.next();
        Ok(sign * number)
    }

    fn keyword(&mut self, keywords: &[&str], what: &str) -> Parsed<&'a str> {
        if keywords.contains(&self.peek(0)) {
            return Ok(self.next().text);
        }
        let meant = nearest(self.peek(0), keywords.iter().copied().filter(|it| it.len() > 2));
        Err(Problem {
            hint: meant.map(|it| format!("did you mean `{it}`?")),
            ..self.expected(what)
        })
    }

    fn closes(&mut self, open: Span) -> Parsed<bool> {
        match self.peek(0) {
            "" => Err(Problem::error(open, "this `{` is never closed")),
            _ => Ok(self.eat("}")),
        }
    }

    fn expect(&mut self, text: &str) -> Parsed<Span> {
        let span = self.span();
        self.keyword(&[text], &format!("`{text}`")).map(|_| span)
    }

    fn expected(&self, what: &str) -> Problem {
        let message = match self.peek(0) {
            "" => format!("expected {what}, but the file ends here"),
            found if found.starts_with('"') => format!("expected {what}, found a string"),
            found => format!("expected {what}, found `{found}`"),
        };
        Problem::error(self.span(), message)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn peek(&self, ahead: usize) -> &'a str {
        self.words.get(self.at + ahead).map_or("", |word| word.text)
    }

    /// Only after a [`Self::peek`] that saw a word.
    fn next(&mut self) -> Word<'a> {
        self.at += 1;
        self.words[self.at - 1]
    }

    fn next_name(&mut self) -> Name {
        let Word { text, span } = self.next();
        Name::new(text, span)
    }

    fn span(&self) -> Span {
        self.words[self.at].span
    }

    /// From `start` to the end of the last word that was read.
    fn since(&self, start: Span) -> Span {
        Span::new(start.file, start.range().start..self.words[self.at - 1].span.range().end)
    }
}
