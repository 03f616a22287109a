//! Compiles token fields. All the fields of a token are packed into one number, its *code*.
//! Expressions over them are type-checked, so that a word is compared only with words of the same
//! field.

use petriplot_syntax::plot::{Colour, Expression, Field, Interval, Name, Tokens};
use petriplot_syntax::source::{Problem, list};

/// Where one field lies in a code.
#[derive(Clone, Copy)]
pub struct FieldSlot<'a> {
    pub field: &'a Field,
    pub index: usize,
    stride: u64,
}

impl FieldSlot<'_> {
    pub fn get(self, code: u64) -> i64 {
        self.field.min.wrapping_add_unsigned(code / self.stride % self.field.size())
    }

    /// Sets the field. As with a variable, the value is clamped to its range.
    pub fn set(self, code: u64, value: i64) -> u64 {
        let &Field { min, max, .. } = self.field;
        code - self.get(code).abs_diff(min) * self.stride
            + value.clamp(min, max).abs_diff(min) * self.stride
    }
}

pub fn slots(colour: &Colour) -> impl Iterator<Item = FieldSlot<'_>> {
    colour.fields.iter().enumerate().scan(1, |stride, (index, field)| {
        Some(FieldSlot { field, index, stride: std::mem::replace(stride, *stride * field.size()) })
    })
}

/// The code of a new token whose fields all have their initial values.
pub fn initial_code(colour: &Colour) -> u64 {
    slots(colour).fold(0, |code, slot| slot.set(code, slot.field.initial))
}

fn slot<'a>(colour: &'a Colour, field: &str, at: &Name) -> Result<FieldSlot<'a>, Problem> {
    slots(colour).find(|slot| slot.field.name.text == field).ok_or_else(|| {
        Problem::error(at.span, format!("colour `{}` has no field `{field}`", colour.name))
            .hint(format!(r#"declare it in the <colour>: <field name="{field}" max="…"/>"#))
            .suggest(field, colour.fields.iter().map(|field| field.name.text.as_str()))
    })
}

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// A field of the token that the take with this index gets.
    Field(usize, FieldSlot<'a>),
    Variable(&'a Name),
}

pub type Formula<'a> = Expression<Operand<'a>>;

/// The value of a formula that reads one token, whose code this is, and nothing else.
pub fn value(formula: &Formula, code: u64) -> i64 {
    formula.value(&|operand| match operand {
        Operand::Field(_, slot) => slot.get(code),
        Operand::Variable(_) => 0,
    })
}

/// What a `with` does to a token.
#[derive(Default)]
pub struct Change<'a> {
    /// The fields whose new values follow from the old token alone.
    fixed: Vec<(FieldSlot<'a>, Formula<'a>)>,
    /// The fields whose new values are known only at the rule's turn.
    pub computed: Vec<(FieldSlot<'a>, Formula<'a>)>,
}

impl Change<'_> {
    /// How many combinations of values the computed fields have.
    pub fn size(&self) -> u64 {
        self.computed.iter().map(|(slot, _)| slot.field.size()).product()
    }

    /// What a token can become, for each of those combinations. The first field varies fastest.
    pub fn codes(&self, old: u64) -> impl Iterator<Item = u64> {
        let fixed = self.fixed.iter().fold(old, |code, (slot, to)| slot.set(code, value(to, old)));
        (0..self.size()).map(move |mut rest| {
            self.computed.iter().fold(fixed, |code, (slot, _)| {
                let offset = rest % slot.field.size();
                rest /= slot.field.size();
                slot.set(code, slot.field.min.wrapping_add_unsigned(offset))
            })
        })
    }
}

/// The tokens that one rule has named with `as`: each take's place, the name and the colour.
#[derive(Clone, Default)]
pub struct NamedTokens<'a>(pub Vec<(usize, &'a Name, &'a Colour)>);

/// Resolves a name in an expression.
type Resolver<'g, 'a> = &'g dyn Fn(&'a Name) -> Result<Operand<'a>, Problem>;

/// Gives a variable's range, if it is declared.
pub type RangeLookup<'g> = &'g dyn Fn(&Name) -> Option<Interval>;

impl<'a> NamedTokens<'a> {
    pub fn operand(&self, name: &'a Name) -> Result<Operand<'a>, Problem> {
        let (token, field) = name.text.rsplit_once('.').unwrap_or_default();
        match self.0.iter().find(|(_, called, _)| called.text == token) {
            Some(&(place, _, colour)) => Ok(Operand::Field(place, slot(colour, field, name)?)),
            None => Ok(Operand::Variable(name)),
        }
    }

    /// Whether `expression` reads a field of one of these tokens.
    pub fn is_in(&self, expression: &Expression<Name>) -> bool {
        let mut found = false;
        expression.each_variable(&mut |name| {
            let (token, _) = name.text.rsplit_once('.').unwrap_or_default();
            found |= self.0.iter().any(|(_, called, _)| called.text == token);
        });
        found
    }

    pub fn formula(
        &self,
        expression: &'a Expression<Name>,
        declared: RangeLookup,
    ) -> Result<Formula<'a>, Problem> {
        checked(expression, &|name| self.operand(name), declared)
    }

    /// The `with` of a put, or of the move in that place, on a token of this colour.
    pub fn change(
        &self,
        tokens: &'a Tokens,
        colour: &'a Colour,
        moved: Option<usize>,
        declared: RangeLookup,
    ) -> Result<Change<'a>, Problem> {
        let glossary = |name: &'a Name| match moved.filter(|_| tokens.with.assigns(&name.text)) {
            Some(place) => Ok(Operand::Field(place, slot(colour, &name.text, name)?)),
            None => self.operand(name),
        };
        let mut change = Change::default();
        for (field, to) in &tokens.with.0 {
            let slot = slot(colour, &field.text, field)?;
            let formula = match slot.field.words.is_empty() {
                true => checked(to, &glossary, declared)?,
                false => word(to, slot.field, field, &glossary)?,
            };
            let mut is_fixed = true;
            formula.each_variable(&mut |operand| {
                is_fixed &= matches!(operand, &Operand::Field(place, _) if Some(place) == moved);
            });
            if is_fixed { &mut change.fixed } else { &mut change.computed }.push((slot, formula));
        }
        Ok(change)
    }
}

/// A `where`, on tokens of this colour.
pub fn filter<'a>(test: &'a Expression<Name>, colour: &'a Colour) -> Result<Formula<'a>, Problem> {
    checked(test, &|name| Ok(Operand::Field(0, slot(colour, &name.text, name)?)), &|_| None)
}

/// Every expression of a plot that has a number for its value comes through here.
fn checked<'a>(
    expression: &'a Expression<Name>,
    glossary: Resolver<'_, 'a>,
    declared: RangeLookup,
) -> Result<Formula<'a>, Problem> {
    let formula = number(expression, glossary)?;
    expression.check_divisors(&|name| match name.word() {
        Some(_) => Some(Interval::ANY),
        None => match glossary(name).ok()? {
            Operand::Field(_, slot) => Some(Interval::new(slot.field.min, slot.field.max)),
            Operand::Variable(name) => declared(name),
        },
    })?;
    Ok(formula)
}

fn number<'a>(
    expression: &'a Expression<Name>,
    glossary: Resolver<'_, 'a>,
) -> Result<Formula<'a>, Problem> {
    Ok(match expression {
        Expression::Number(number) => Expression::Number(*number),
        Expression::Variable(name) => match name
            .word()
            .map_or(glossary(name).map(Some), |_| Ok(None))?
        {
            Some(Operand::Field(_, slot)) if !slot.field.words.is_empty() => {
                let word = &slot.field.words[0];
                return Err(Problem::error(name.span, format!("`{name}` is a word, not a number"))
                    .hint(format!("compare it: {name} == '{word}'")));
            }
            Some(operand) => Expression::Variable(operand),
            None => {
                return Err(Problem::error(name.span, format!("{name} is a word, not a number"))
                    .hint(
                        "a word goes with a variable or a field that lists it among its `values`",
                    ));
            }
        },
        Expression::Negative(inner) => Expression::Negative(number(inner, glossary)?.into()),
        Expression::Absolute(inner) => Expression::Absolute(number(inner, glossary)?.into()),
        Expression::Not(inner) => Expression::Not(number(inner, glossary)?.into()),
        Expression::Binary(operator, sides) => {
            let mut worded = None;
            for side in sides.iter().filter(|_| operator.is_equality()) {
                if let Expression::Variable(name) = side
                    && name.word().is_none()
                    && worded.is_none()
                    && let Operand::Field(_, FieldSlot { field, .. }) = glossary(name)?
                {
                    worded = Some((field, name)).filter(|_| !field.words.is_empty());
                }
            }
            let side = |side| match worded {
                Some((field, at)) => word(side, field, at, glossary),
                None => number(side, glossary),
            };
            Expression::Binary(*operator, [side(&sides[0])?, side(&sides[1])?].into())
        }
    })
}

/// One of the words of `field`, which is named `at`, or another field with the same words.
fn word<'a>(
    expression: &'a Expression<Name>,
    field: &Field,
    at: &Name,
    glossary: Resolver<'_, 'a>,
) -> Result<Formula<'a>, Problem> {
    fn words(field: &Field) -> impl Iterator<Item = &str> {
        field.words.iter().map(|word| word.text.as_str())
    }
    if let Expression::Variable(name) = expression {
        if let Some(word) = name.word() {
            let index = words(field).position(|known| known == word).ok_or_else(|| {
                Problem::error(name.span, format!("`{at}` cannot be `{word}`"))
                    .suggest(word, words(field))
            })?;
            return Ok(Expression::Number(index as i64));
        }
        if let Ok(operand @ Operand::Field(_, other)) = glossary(name)
            && words(other.field).eq(words(field))
        {
            return Ok(Expression::Variable(operand));
        }
    }
    let quoted = words(field).take(16).map(|word| format!("'{word}'"));
    Err(Problem::error(at.span, format!("`{at}` is one of {}", list(quoted, "or")))
        .hint("give it one of those, in single quotes, or a field with the same `values`"))
}
