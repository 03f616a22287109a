//! Parses jUCMNav's conditions and statements, and the assignments in event scripts.

use std::ops::Range;

use petriplot_syntax::plot::{Operator, Statement};
use petriplot_syntax::source::xml::Attribute;
use petriplot_syntax::source::{Problem, Span};

use super::Formula;
use super::variables::{Type, Variables};

// Both are within what a plot's own expressions may have, so that the map can be written as one.
const MAX_NESTING: usize = 32;
const MAX_OPERATORS: usize = 500;

/// Loosest first. Chains group to the left.
const LOGIC: [&[&str]; 4] = [&["=>"], &["or", "||", "xor", "^"], &["and", "&&"], EQUALITY];
const EQUALITY: &[&str] = &["=", "==", "!=", "/="];
const ARITHMETIC: [&[&str]; 2] = [&["+", "-"], &["*"]];
const KEYWORDS: [&str; 8] = ["and", "or", "xor", "not", "true", "false", "if", "else"];
const PAIRS: [&str; 12] = ["=>", "||", "&&", "==", "!=", "/=", "<=", ">=", ":=", "+=", "-=", "*="];
/// What a script writes before a variable's name.
const GLOBAL: &str = "$global.";

pub fn value(text: &Attribute, wanted: Type, variables: &Variables) -> Result<Formula, Problem> {
    let mut parser = FormulaParser::new(text, variables)?;
    let term = parser.logic(0)?;
    parser.expect("", "an operator")?;
    parser.typed(term, wanted)
}

pub fn statements(text: &Attribute, variables: &Variables) -> Result<Vec<Statement>, Problem> {
    let mut parser = FormulaParser::new(text, variables)?;
    let mut statements = Vec::new();
    while !parser.word().is_empty() {
        parser.statement(&mut statements)?;
    }
    Ok(statements)
}

pub fn script(text: &Attribute, variables: &Variables) -> Result<Vec<Statement>, Problem> {
    let mut parser = FormulaParser::new(text, variables)?;
    let mut statements = Vec::new();
    while !parser.word().is_empty() {
        if !parser.word().starts_with(GLOBAL) {
            let problem = parser.expected("an assignment");
            return Err(
                problem.hint("of a script, only lines like `$global.coins += 1` can be read")
            );
        }
        statements.push(parser.assignment(&["=", "+=", "-=", "*="])?);
        parser.eat(&[";"])?;
    }
    Ok(statements)
}

/// Part of an expression, with each type that it can have. A name can mean several things until the
/// other operand settles which.
struct Term {
    meanings: Vec<(Type, Formula)>,
    at: Range<usize>,
}

type ParsedTerm = Result<Term, Problem>;

struct FormulaParser<'a> {
    text: &'a Attribute,
    variables: &'a Variables,
    word: Range<usize>,
    /// Where the word before ended.
    behind: usize,
    nesting: usize,
    operators: usize,
}

impl<'a> FormulaParser<'a> {
    fn new(text: &'a Attribute, variables: &'a Variables) -> Result<Self, Problem> {
        let mut parser = Self { text, variables, word: 0..0, behind: 0, nesting: 0, operators: 0 };
        parser.advance()?;
        Ok(parser)
    }

    fn word(&self) -> &'a str {
        &self.text.value[self.word.clone()]
    }

    fn span(&self) -> Span {
        self.text.part(self.word.clone())
    }

    fn advance(&mut self) -> Result<(), Problem> {
        let mut rest = self.text.value[self.word.end..].trim_start();
        loop {
            let after = if rest.starts_with("//") {
                rest.split_once(['\r', '\n']).map_or("", |(_, after)| after)
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let unclosed = || Problem::error(self.text.span, "a comment here is never closed");
                comment.split_once("*/").ok_or_else(unclosed)?.1
            } else {
                break;
            };
            rest = after.trim_start();
        }
        let name = rest.strip_prefix(GLOBAL).unwrap_or(rest);
        let length = match name.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(name.len()) {
            0 if PAIRS.iter().any(|pair| rest.starts_with(pair)) => 2,
            0 => rest.chars().next().map_or(0, char::len_utf8),
            length => length + rest.len() - name.len(),
        };
        let start = self.text.value.len() - rest.len();
        (self.behind, self.word) = (self.word.end, start..start + length);
        Ok(())
    }

    /// Passes the word, if it is one of these.
    fn eat(&mut self, words: &[&str]) -> Result<Option<&'a str>, Problem> {
        let word = self.word();
        words.contains(&word).then(|| self.advance().map(|()| word)).transpose()
    }

    fn expect(&mut self, word: &str, what: &str) -> Result<(), Problem> {
        self.eat(&[word])?.map(drop).ok_or_else(|| self.expected(what))
    }

    fn expected(&self, what: &str) -> Problem {
        let message = match self.word() {
            "" => format!("expected {what}, but the text ends here"),
            word => format!("expected {what}, found `{word}`"),
        };
        Problem::error(self.span(), message)
    }

    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        if self.nesting == MAX_NESTING {
            return Err(Problem::limit(
                self.span(),
                format!("this nests more than {MAX_NESTING} deep"),
            ));
        }
        self.nesting += 1;
        let inside = read(self);
        self.nesting -= 1;
        inside
    }

    fn statement(&mut self, statements: &mut Vec<Statement>) -> Result<(), Problem> {
        self.operators = 0;
        if self.eat(&["{"])?.is_some() {
            while self.eat(&["}"])?.is_none() {
                self.nested(|parser| parser.statement(statements))?;
            }
        } else if self.eat(&["if"])?.is_some() {
            let test = self.logic(0).and_then(|term| self.typed(term, Type::Boolean))?;
            let (mut then, mut otherwise) = (Vec::new(), Vec::new());
            self.nested(|parser| parser.statement(&mut then))?;
            if self.eat(&["else"])?.is_some() {
                self.nested(|parser| parser.statement(&mut otherwise))?;
            }
            statements.push(Statement::When { test, then, otherwise });
        } else {
            statements.push(self.assignment(&["=", ":="])?);
            self.expect(";", "`;`")?;
        }
        Ok(())
    }

    fn assignment(&mut self, signs: &[&str]) -> Result<Statement, Problem> {
        self.operators = 0;
        let (span, start) = (self.span(), self.word.start);
        let name = self.name().ok_or_else(|| self.expected("a variable to assign to"))?;
        let (variable, of_type) =
            self.variables.find(name, span).ok_or_else(|| self.variables.unknown(name, span))?;
        self.advance()?;
        let old = self.term(start, of_type, Formula::Variable(variable.clone()));
        let sign = self.eat(signs)?.ok_or_else(|| self.expected("`=`"))?;
        let new = match (self.logic(0)?, sign) {
            (new, "=" | ":=") => new,
            (change, _) => self.combine(old, &sign[..1], change)?,
        };
        Ok(Statement::Set { variable, to: self.typed(new, of_type)? })
    }

    fn name(&self) -> Option<&'a str> {
        let name = self.word().strip_prefix(GLOBAL).unwrap_or(self.word());
        let is_name = name.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c));
        (is_name && !KEYWORDS.contains(&self.word())).then_some(name)
    }

    fn logic(&mut self, level: usize) -> ParsedTerm {
        match LOGIC.get(level) {
            Some(signs) => self.chain(signs, |parser| parser.logic(level + 1)),
            None => self.unit(),
        }
    }

    fn arithmetic(&mut self, level: usize) -> ParsedTerm {
        match ARITHMETIC.get(level) {
            Some(signs) => self.chain(signs, |parser| parser.arithmetic(level + 1)),
            None => self.atom(),
        }
    }

    fn chain(&mut self, signs: &[&str], operand: impl Fn(&mut Self) -> ParsedTerm) -> ParsedTerm {
        let mut left = operand(self)?;
        while let Some(sign) = self.eat(signs)? {
            let right = operand(self)?;
            left = self.combine(left, sign, right)?;
        }
        Ok(left)
    }

    fn unit(&mut self) -> ParsedTerm {
        let start = self.word.start;
        let formula = match self.eat(&["not", "!", "true", "false"])? {
            Some("true") => Formula::Number(1),
            Some("false") => Formula::Number(0),
            Some(_) => {
                let denied = self.nested(Self::unit)?;
                Formula::Not(self.typed(denied, Type::Boolean)?.into())
            }
            None => {
                let left = self.arithmetic(0)?;
                let Some(sign) = self.eat(&["<", "<=", ">", ">="])? else { return Ok(left) };
                let right = self.arithmetic(0)?;
                return self.combine(left, sign, right);
            }
        };
        Ok(self.term(start, Type::Boolean, formula))
    }

    fn atom(&mut self) -> ParsedTerm {
        let start = self.word.start;
        let sign = self.eat(&["+", "-"])?;
        let (word, span) = (self.word(), self.span());
        let meanings = if self.eat(&["("])?.is_some() {
            let inside = self.nested(|parser| parser.logic(0))?;
            self.expect(")", "`)`")?;
            inside.meanings
        } else if let Some(name) = self.name() {
            self.advance()?;
            Some(self.variables.meanings(name, span))
                .filter(|meanings| !meanings.is_empty())
                .ok_or_else(|| self.variables.unknown(name, span))?
        } else if word.starts_with(|c: char| c.is_ascii_digit()) {
            self.advance()?;
            let wrong = |_| Problem::error(span, format!("`{word}` is no whole number of 32 bits"));
            vec![(Type::Integer, Formula::Number(word.parse::<u32>().map_err(wrong)?.into()))]
        } else {
            return Err(self.expected("a number or a variable"));
        };
        let term = Term { meanings, at: start..self.behind };
        let Some(sign) = sign else { return Ok(term) };
        let number = self.typed(term, Type::Integer)?;
        let number = if sign == "-" { Formula::Negative(number.into()) } else { number };
        Ok(self.term(start, Type::Integer, number))
    }

    fn combine(&mut self, left: Term, sign: &str, right: Term) -> ParsedTerm {
        use Type::{Boolean, Integer};
        self.operators += 1;
        if self.operators > MAX_OPERATORS {
            let message = format!("an expression has more than {MAX_OPERATORS} operators");
            return Err(Problem::limit(self.text.span, message));
        }
        let mut types = left.meanings.iter().map(|&(it, _)| it);
        let shared = types.find(|&it| right.meanings.iter().any(|&(other, _)| it == other));
        let shared = shared.unwrap_or(left.meanings[0].0);
        let (operator, sides, result) = match sign {
            "=>" | "or" | "||" => (Operator::Or, Boolean, Boolean),
            "xor" | "^" => (Operator::Unequal, Boolean, Boolean),
            "and" | "&&" => (Operator::And, Boolean, Boolean),
            "=" | "==" => (Operator::Equal, shared, Boolean),
            "!=" | "/=" => (Operator::Unequal, shared, Boolean),
            "<" => (Operator::Less, Integer, Boolean),
            "<=" => (Operator::AtMost, Integer, Boolean),
            ">" => (Operator::More, Integer, Boolean),
            ">=" => (Operator::AtLeast, Integer, Boolean),
            "+" => (Operator::Plus, Integer, Integer),
            "-" => (Operator::Minus, Integer, Integer),
            _ => (Operator::Times, Integer, Integer),
        };
        let start = left.at.start;
        let (left, right) = (self.typed(left, sides)?, self.typed(right, sides)?);
        let left = if sign == "=>" { Formula::Not(left.into()) } else { left };
        Ok(self.term(start, result, Formula::Binary(operator, [left, right].into())))
    }

    /// What has been read from `start` on.
    fn term(&self, start: usize, of_type: Type, formula: Formula) -> Term {
        Term { meanings: vec![(of_type, formula)], at: start..self.behind }
    }

    fn typed(&self, Term { meanings, at }: Term, wanted: Type) -> Result<Formula, Problem> {
        let found = meanings[0].0;
        let meant = meanings.into_iter().find(|&(it, _)| it == wanted);
        meant.map(|(_, formula)| formula).ok_or_else(|| {
            let text = self.text.value[at.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
            let [wanted, found] = [wanted, found].map(|it| self.variables.spell(it));
            Problem::error(
                self.text.part(at),
                format!("expected {wanted}, but `{text}` is {found}"),
            )
        })
    }
}
