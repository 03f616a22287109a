//! Compiles the translation of one line.
//!
//! Its placeholders are those of the original, and are looked up by their spelling. So they mean
//! just what they do there, whether they read a variable, a count, a token or the calendar.

use std::collections::{HashMap, HashSet};

use petriplot_syntax::plot::{Expression, Name, Operator, Piece, Setting, Text, Use};
use petriplot_syntax::source::{Problem, Span, list};

use super::catalog::{shows_time, variable_of, word_id};
use super::plurals::{OTHER, Plural, Plurals, STAND_IN, cut_out, exact};
use super::po::Message;
use crate::net::{Effect, Id, Net, Reading, Variable};

/// How deep plurals may stand in each other.
const MAX_NESTING: usize = 4;

pub struct TranslatedLine {
    pub say: Id<Effect>,
    pub written: String,
    /// Its variables are indices of `reads`.
    pub text: Text<usize>,
    /// Those of the original with their words translated, and then one for each of `extras`.
    pub reads: Vec<Reading>,
    extras: Vec<Extra>,
}

/// A value that only the translation needs.
enum Extra {
    Variable(Id<Variable>),
    /// 1 if the number falls in that plural category, or else 0.
    Is(Expression<usize>, String),
}

impl TranslatedLine {
    pub fn new(
        net: &Net,
        say: Id<Effect>,
        original: &Text,
        message: &Message,
        plurals: &Plurals,
        labels: &HashMap<String, String>,
    ) -> Result<Self, Problem> {
        let (effect, span) = (&net.effects[say], message.span);
        let written = expressions(original);
        let (known, used, extras) = Default::default();
        let mut compiler = Compiler { net, effect, plurals, span, known, used, extras };
        let compiled = expressions(&effect.texts[0]);
        // A value that is shown has its words, and the same one in a test has not.
        for wanted in [Use::Tested, Use::Shown] {
            let pairs = written.iter().zip(&compiled).filter(|(it, _)| it.1 == wanted);
            pairs.for_each(|(written, compiled)| compiler.learn(&written.0, &compiled.0));
        }
        let text = compiler.text(message.translation(), None, 0)?;
        let shown = written.iter().filter(|it| it.1 == Use::Shown).map(|it| it.0.to_string());
        let mut lost = shown.filter(|it| !compiler.used.contains(it));
        let time = (shows_time(original) && !shows_time(&text)).then(|| "time".into());
        if let Some(lost) = lost.next().or(time) {
            let problem = Problem::error(span, format!("this translation leaves out `{{{lost}}}`"));
            return Err(problem.hint("what stands in braces is kept as it is, and not translated"));
        }
        let translated = |read: &Reading| {
            let label = |word| labels.get(&word_id(variable_of(net, read), word));
            let words = read.words.iter().map(|word| label(word).unwrap_or(word).clone());
            Reading { words: words.collect(), ..*read }
        };
        let mut reads = Vec::from_iter(effect.reads.iter().map(translated));
        reads.resize(reads.len() + compiler.extras.len(), Reading::default());
        Ok(Self {
            say,
            written: message.translation().into(),
            text,
            reads,
            extras: compiler.extras,
        })
    }

    /// The `values` that the original has read, and after them the translation's own.
    pub fn all_values(
        &self,
        mut values: Vec<i64>,
        plurals: &Plurals,
        variable: impl Fn(Id<Variable>) -> i64,
    ) -> Vec<i64> {
        for extra in &self.extras {
            values.push(match extra {
                Extra::Variable(id) => variable(*id),
                Extra::Is(number, category) => {
                    (plurals.category(number.value(&|&read| values[read])) == category).into()
                }
            });
        }
        values
    }
}

/// In the order of the text.
fn expressions<Variable: Clone>(text: &Text<Variable>) -> Vec<(Expression<Variable>, Use)> {
    let mut all = Vec::new();
    text.replace(&mut |expression, used| {
        all.push((expression.clone(), used));
        Expression::<()>::Number(0)
    });
    all
}

struct Compiler<'a> {
    net: &'a Net,
    effect: &'a Effect,
    plurals: &'a Plurals,
    span: Span,
    /// The original's expressions and their parts, by spelling.
    known: HashMap<String, Expression<usize>>,
    /// Those that the translation shows or tests.
    used: HashSet<String>,
    extras: Vec<Extra>,
}

impl Compiler<'_> {
    fn learn(&mut self, written: &Expression<Name>, compiled: &Expression<usize>) {
        // What a word such as `'open'` stands for depends on what is beside it.
        let is_word = written.as_variable().is_some_and(|it| it.word().is_some());
        if is_word || matches!(written, Expression::Number(_)) {
            return;
        }
        self.known.insert(written.to_string(), compiled.clone());
        if let (Expression::Binary(one, written), Expression::Binary(other, compiled)) =
            (written, compiled)
            && one == other
        {
            written.iter().zip(compiled.iter()).for_each(|(written, it)| self.learn(written, it));
        }
    }

    /// Escapes have shifted the text against the file, so every problem is reported on all of it.
    fn placed<T>(&self, result: Result<T, Problem>) -> Result<T, Problem> {
        result.map_err(|problem| Problem { span: self.span, ..problem })
    }

    fn text(
        &mut self,
        source: &str,
        number: Option<&str>,
        depth: usize,
    ) -> Result<Text<usize>, Problem> {
        if depth > MAX_NESTING {
            let message = format!("plurals nest more than {MAX_NESTING} deep");
            return Err(Problem::limit(self.span, message));
        }
        let (rest, plurals) = cut_out(source, number, self.span)?;
        let parsed = self.placed(Text::parse(&rest, Span::default(), Setting::Line))?;
        self.pieces(&parsed, &plurals, depth)
    }

    fn pieces(
        &mut self,
        text: &Text,
        plurals: &[Plural],
        depth: usize,
    ) -> Result<Text<usize>, Problem> {
        let mut pieces = Vec::new();
        for piece in &text.0 {
            pieces.push(match piece {
                Piece::Words(words) => Piece::Words(words.clone()),
                Piece::Paragraph => Piece::Paragraph,
                Piece::Time => Piece::Time,
                Piece::Value(value) => {
                    let index = value.as_variable().and_then(|it| it.text.strip_prefix(STAND_IN));
                    if let Some(plural) =
                        index.and_then(|it| plurals.get(it.parse::<usize>().ok()?))
                    {
                        pieces.extend(self.plural(plural, depth)?.0);
                        continue;
                    }
                    Piece::Value(self.expression(value, Use::Shown)?)
                }
                Piece::Either { test, then, otherwise } => Piece::Either {
                    test: self.expression(test, Use::Tested)?,
                    then: self.pieces(then, plurals, depth)?,
                    otherwise: self.pieces(otherwise, plurals, depth)?,
                },
                Piece::Emphasis(stars, inner) => {
                    Piece::Emphasis(*stars, self.pieces(inner, plurals, depth)?)
                }
            });
        }
        Ok(Text(pieces))
    }

    /// A chain of tests: the exact numbers first, and `other` last.
    fn plural(&mut self, plural: &Plural, depth: usize) -> Result<Text<usize>, Problem> {
        let number = self.placed(Expression::parse(plural.number, Span::default()))?;
        let number = self.expression(&number, Use::Shown)?;
        self.plurals.check(plural, self.span)?;
        let (mut forms, mut chain) = (plural.forms.clone(), None);
        forms.sort_by_key(|(name, _)| (exact(name).is_none(), *name == OTHER));
        for (name, text) in forms.into_iter().rev() {
            let then = self.text(text, Some(plural.number), depth + 1)?;
            let Some(otherwise) = chain.take() else {
                chain = Some(then);
                continue;
            };
            let test = match exact(name).map(Expression::Number) {
                Some(it) => Expression::Binary(Operator::Equal, [number.clone(), it].into()),
                None => self.extra(Extra::Is(number.clone(), name.into())),
            };
            chain = Some(Text(vec![Piece::Either { test, then, otherwise }]));
        }
        Ok(chain.unwrap_or_default())
    }

    fn extra(&mut self, extra: Extra) -> Expression<usize> {
        self.extras.push(extra);
        Expression::Variable(self.effect.reads.len() + self.extras.len() - 1)
    }

    fn expression(
        &mut self,
        it: &Expression<Name>,
        used: Use,
    ) -> Result<Expression<usize>, Problem> {
        if let Some(known) = self.known.get(&it.to_string()).cloned() {
            self.note_use(it);
            return Ok(known);
        }
        let mut inner = |it| self.expression(it, used).map(Box::new);
        Ok(match it {
            Expression::Number(number) => Expression::Number(*number),
            Expression::Negative(it) => Expression::Negative(inner(it)?),
            Expression::Absolute(it) => Expression::Absolute(inner(it)?),
            Expression::Not(it) => Expression::Not(inner(it)?),
            Expression::Binary(operator, sides) => {
                let [left, right] = &**sides;
                let sides = [self.operand(left, right, used)?, self.operand(right, left, used)?];
                Expression::Binary(*operator, sides.into())
            }
            // Grammar may turn on what the original has no need of, such as the player's gender.
            Expression::Variable(name) => match self.net.variables.find(&name.text) {
                Some(variable) if used == Use::Tested => self.extra(Extra::Variable(variable)),
                _ => return Err(self.unknown(name)),
            },
        })
    }

    fn note_use(&mut self, it: &Expression<Name>) {
        self.used.insert(it.to_string());
        it.operands().iter().for_each(|operand| self.note_use(operand));
    }

    /// A word is one of the values of what stands `beside` it.
    fn operand(
        &mut self,
        it: &Expression<Name>,
        beside: &Expression<Name>,
        used: Use,
    ) -> Result<Expression<usize>, Problem> {
        let Some(word) = it.as_variable().and_then(Name::word) else {
            return self.expression(it, used);
        };
        let (name, variables) = (beside.to_string(), &self.net.variables);
        let read = self.known.get(&name).and_then(Expression::as_variable);
        let read = read.map(|&it| &self.effect.reads[it]).filter(|it| !it.words.is_empty());
        let variable =
            variables.find(&name).map(|it| (variables[it].min, &variables[it].values[..]));
        let (first, words) =
            read.map(|it| (it.first, &it.words[..])).or(variable).unwrap_or_default();
        let index = words.iter().position(|it| it == word).ok_or_else(|| {
            Problem::error(self.span, format!("`{name}` cannot be `{word}`"))
                .suggest(word, words.iter().map(String::as_str))
        })?;
        Ok(Expression::Number(first + index as i64))
    }

    fn unknown(&self, name: &Name) -> Problem {
        let mut known = Vec::from_iter(self.known.keys().map(|it| format!("{{{it}}}")));
        known.sort();
        let hint = match known.is_empty() {
            true => "it has no placeholder; for a brace itself, write `{{`".into(),
            false => format!("it has {}; keep what stands in braces as it is", list(&known, "and")),
        };
        Problem::error(self.span, format!("the original has no `{{{name}}}`")).hint(hint)
    }
}
