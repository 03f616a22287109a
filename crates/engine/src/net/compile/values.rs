//! Lowers named values: a `<value>` to its expression, and a word such as `'open'` to its number
//! among a variable's `values`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use petriplot_syntax::plot::{
    Expression, Manuscript, Name, NamedValue, Operator, Standing, Term, Variable,
};
use petriplot_syntax::source::{Problem, Problems, Slip};

/// With its values written out, an expression has at most so many parts, and is at most so deep.
const MAX_PARTS: usize = 20_000;
const MAX_DEPTH: usize = 1_100;
const MAX_NESTING: usize = 32;

pub fn lower<'a>(plot: &'a Manuscript, problems: &mut Problems) -> Cow<'a, Manuscript> {
    let variables: HashMap<&str, &Variable> =
        plot.variables.iter().map(|it| (it.name.text.as_str(), it)).collect();
    let mut lowered = Cow::Borrowed(plot);
    if plot.values.is_empty() && plot.variables.iter().all(|it| it.values.is_empty()) {
        return lowered;
    }
    let mut values = HashMap::new();
    for value @ NamedValue { name, .. } in &plot.values {
        if values.insert(name.text.as_str(), value).is_some() || variables.contains_key(&*name.text)
        {
            let message = format!("there is a variable or a value `{name}` already");
            problems.add(Problem::error(name.span, message).hint("choose another name"));
        }
    }
    let (open, used) = Default::default();
    let mut resolver = Resolver { variables, values, open, used, parts: 0 };
    lowered.to_mut().each_expression(&mut |expression, standing| {
        resolver.parts = 0;
        let resolved = resolver.written_out(expression, standing, 0).and_then(|mut it| {
            let target = if let Standing::Assigned(name) = standing { Some(name) } else { None };
            resolver.number_words(&mut it, target.and_then(|name| resolver.worded(name)))?;
            Ok(it)
        });
        *expression = problems.keep(resolved).unwrap_or(Expression::Number(1));
    });
    for NamedValue { name, .. } in
        plot.values.iter().filter(|it| !resolver.used.contains(&*it.name.text))
    {
        problems.add(Problem::slip(
            Slip::Unused,
            name.span,
            format!("nothing uses the value `{name}`"),
        ));
    }
    lowered
}

struct Resolver<'a> {
    variables: HashMap<&'a str, &'a Variable>,
    values: HashMap<&'a str, &'a NamedValue>,
    /// The values that are being written out, outermost first.
    open: Vec<&'a Name>,
    used: HashSet<&'a str>,
    /// How many parts they have added to the expression in hand.
    parts: usize,
}

type Resolved = Result<Expression<Name>, Problem>;

impl<'a> Resolver<'a> {
    fn written_out(&mut self, it: &Expression<Name>, standing: Standing, depth: usize) -> Resolved {
        let (mut failure, (parts, height)) = (None, size(it));
        if let Some(outermost) = self.open.first() {
            self.parts += parts;
            if self.parts > MAX_PARTS || depth + height > MAX_DEPTH || self.open.len() > MAX_NESTING
            {
                let message =
                    format!("with the values in it written out, `{outermost}` is too long");
                let hint = "keep a part of it in a variable";
                return Err(Problem::limit(outermost.span, message).hint(hint));
            }
        }
        let written_out = it.replace(&mut |name| {
            let resolved = failure.is_none().then(|| self.operand(name, standing, depth + height));
            resolved
                .and_then(|it| it.map_err(|it| failure = Some(it)).ok())
                .unwrap_or(Expression::Number(0))
        });
        failure.map_or(Ok(written_out), Err)
    }

    fn operand(&mut self, name: &Name, standing: Standing, depth: usize) -> Resolved {
        let is_field = matches!(standing, Standing::Moved(with) if with.assigns(&name.text));
        if let Some(value) = self.open.last().filter(|_| is_field) {
            let message =
                format!("`{value}` reads `{name}`, and is used where a field `{name}` is set");
            return Err(Problem::error(name.span, message).hint("rename the variable or the field"));
        }
        if let Some(Term::Draw([from, to])) = name.term() {
            let mut bound = |it| self.written_out(it, standing, depth);
            let mut bounds = [bound(&from)?, bound(&to)?];
            let target =
                if let Standing::Assigned(name) = standing { self.worded(name) } else { None };
            bounds.iter_mut().try_for_each(|it| self.number_words(it, target))?;
            let text = Term::Draw(bounds).to_string();
            let is_same = text == Term::Draw([from, to]).to_string();
            return Ok(Expression::Variable(if is_same {
                name.clone()
            } else {
                Name { text, ..name.clone() }
            }));
        }
        let Some(&value) = self.values.get(&*name.text).filter(|_| !is_field) else {
            return Ok(Expression::Variable(name.clone()));
        };
        if let Some(first) = self.open.iter().position(|open| open.text == name.text) {
            let circle: Vec<&str> = self.open[first..].iter().map(|it| &*it.text).collect();
            let problem =
                Problem::error(name.span, format!("the value `{name}` is part of itself"));
            return Err(problem.hint(format!("{} uses {name}", circle.join(" uses "))));
        }
        self.used.insert(&value.name.text);
        self.open.push(&value.name);
        let written_out = self.written_out(&value.is, standing, depth);
        self.open.pop();
        written_out
    }

    fn worded(&self, name: &Name) -> Option<&'a Variable> {
        self.variables.get(&*name.text).copied().filter(|it| !it.values.is_empty())
    }

    /// A word is a value of the variable beside it, or else `of` the one that is being set. Others
    /// are left for the fields of tokens.
    fn number_words(
        &self,
        expression: &mut Expression<Name>,
        of: Option<&Variable>,
    ) -> Result<(), Problem> {
        match expression {
            Expression::Number(_) => {}
            Expression::Variable(name) => {
                let Some((word, variable)) = name.word().zip(of) else { return Ok(()) };
                let index = variable.values.iter().position(|it| it == word).ok_or_else(|| {
                    Problem::error(name.span, format!("`{}` cannot be `{word}`", variable.name))
                        .suggest(word, variable.values.iter().map(String::as_str))
                })?;
                *expression = Expression::Number(variable.min + index as i64);
            }
            Expression::Negative(inner) | Expression::Absolute(inner) | Expression::Not(inner) => {
                self.number_words(inner, None)?;
            }
            Expression::Binary(operator, sides) => {
                let is_test =
                    operator.is_comparison() || [Operator::And, Operator::Or].contains(operator);
                let beside = sides.iter().find_map(|side| self.worded(side.as_variable()?));
                let of = beside.or(of.filter(|_| !is_test));
                sides.iter_mut().try_for_each(|side| self.number_words(side, of))?;
            }
        }
        Ok(())
    }
}

/// How many parts it has, and how deep they go.
fn size(expression: &Expression<Name>) -> (usize, usize) {
    let operands = expression.operands().iter().map(size);
    operands.fold((1, 1), |(parts, height), its| (parts + its.0, height.max(its.1 + 1)))
}
