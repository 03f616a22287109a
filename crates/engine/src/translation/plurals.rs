//! Plural forms: a language's rules from the Unicode CLDR, and the syntax of ICU's MessageFormat,
//! `{coins, plural, one {# coin} other {# coins}}`.

use intl_pluralrules::{PluralCategory, PluralRuleType, PluralRules};
use petriplot_syntax::source::{Problem, Span, list};

const CATEGORIES: [&str; 6] = ["zero", "one", "two", "few", "many", OTHER];
pub const OTHER: &str = "other";

/// A form that some number below this takes must be given. Rarer ones may be left to `other`.
const SMALL: i64 = 20;
/// No rule looks further than this, but for some that single out the millions.
const LARGE: i64 = 1001;

/// The rules of one language.
pub struct Plurals {
    language: String,
    rules: Option<PluralRules>,
}

impl Plurals {
    /// `language` is such as `pl`, `pt_PT` or `sr@latin`.
    pub fn of(language: &str) -> Self {
        let (tag, known) =
            (language.replace('_', "-"), PluralRules::get_locales(PluralRuleType::CARDINAL));
        let base = tag.split(['-', '@', '.']).next().unwrap_or_default();
        let find = |tag: &str| known.iter().find(|it| it.to_string().eq_ignore_ascii_case(tag));
        let found = find(&tag).or_else(|| find(base)).cloned();
        let rules = found.and_then(|it| PluralRules::create(it, PluralRuleType::CARDINAL).ok());
        Self { language: language.into(), rules }
    }

    pub fn category(&self, number: i64) -> &'static str {
        match self.rules.as_ref().and_then(|it| it.select(number.unsigned_abs()).ok()) {
            Some(PluralCategory::ZERO) => "zero",
            Some(PluralCategory::ONE) => "one",
            Some(PluralCategory::TWO) => "two",
            Some(PluralCategory::FEW) => "few",
            Some(PluralCategory::MANY) => "many",
            Some(PluralCategory::OTHER) | None => OTHER,
        }
    }

    /// The categories that whole numbers fall in, each with the first few that do. Empty if the
    /// language is not known.
    pub fn forms(&self) -> Vec<(&'static str, Vec<i64>)> {
        let examples = |name| (0..LARGE).filter(move |&it| self.category(it) == name).take(3);
        let forms = CATEGORIES.map(|name| (name, Vec::from_iter(examples(name))));
        forms.into_iter().filter(|it| self.rules.is_some() && !it.1.is_empty()).collect()
    }

    /// Whether a plural has a form for every number, and none that the language lacks.
    pub fn check(&self, plural: &Plural, span: Span) -> Result<(), Problem> {
        let (forms, language) = (self.forms(), &self.language);
        if forms.is_empty() {
            let problem =
                Problem::error(span, format!("no plural rules are known for `{language}`"));
            return Err(problem.hint("`Language:` takes a code, such as pl or pt_BR"));
        }
        let hint = format!("`{language}` has {}", list(forms.iter().map(|it| it.0), "and"));
        let refuse = |message| Err(Problem::error(span, message).hint(hint.clone()));
        let count = |name: &str| plural.forms.iter().filter(|it| it.0 == name).count();
        for &(name, _) in &plural.forms {
            // French and others have a `many` for the millions, which translators' tools add.
            let is_known = forms.iter().any(|it| it.0 == name) || [OTHER, "many"].contains(&name);
            if !is_known && exact(name).is_none() {
                return refuse(format!("`{name}` is no plural form of this language"));
            } else if count(name) > 1 {
                return refuse(format!("this plural has `{name}` twice"));
            }
        }
        let is_given = |number| plural.forms.iter().any(|it| exact(it.0) == Some(number));
        let lacks_form = |&number: &i64| {
            count(self.category(number)) == 0
                && !is_given(number)
                && (number < SMALL || count(OTHER) == 0)
        };
        match (0..LARGE).find(lacks_form) {
            Some(it) => {
                refuse(format!("this plural lacks `{}`, which {it} needs", self.category(it)))
            }
            None => Ok(()),
        }
    }
}

/// The number of a form such as `=0`.
pub fn exact(form: &str) -> Option<i64> {
    form.strip_prefix('=')?.parse().ok()
}

pub struct Plural<'a> {
    /// The expression whose value picks the form.
    pub number: &'a str,
    /// The name and the text of each.
    pub forms: Vec<(&'a str, &'a str)>,
}

/// What stands in a text in place of its plural with that index.
pub const STAND_IN: &str = "plural__";

/// Takes the plurals out of a text, which can then be read as any line is. Within a form of a
/// plural of `number`, a `#` shows that.
pub fn cut_out<'a>(
    mut rest: &'a str,
    number: Option<&str>,
    span: Span,
) -> Result<(String, Vec<Plural<'a>>), Problem> {
    let (mut text, mut plurals) = (String::new(), Vec::new());
    while let Some(at) = rest.find(['\\', '{', '#']) {
        text += &rest[..at];
        rest = &rest[at..];
        let length = if let Some((number, forms)) = heading(rest) {
            let (forms, after) = read_forms(forms, span)?;
            text += &format!("{{{STAND_IN}{}}}", plurals.len());
            plurals.push(Plural { number, forms });
            rest.len() - after.len()
        } else if let Some(number) = number.filter(|_| rest.starts_with('#')) {
            text += &format!("{{{number}}}");
            1
        } else if number.is_some() && rest.starts_with("\\#") {
            text.push('#');
            2
        } else {
            let length =
                1 + usize::from(["{{", "\\{", "\\\\"].iter().any(|it| rest.starts_with(it)));
            text += &rest[..length];
            length
        };
        rest = &rest[length..];
    }
    Ok((text + rest, plurals))
}

/// If `text` starts with `{NUMBER, plural,`: the number, and what follows.
fn heading(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('{')?;
    let head = &inside[..inside.find(['{', '}', ':']).unwrap_or(inside.len())];
    head.match_indices(',').find_map(|(comma, _)| {
        let after = inside[comma + 1..].trim_start().strip_prefix("plural")?;
        Some((inside[..comma].trim(), after.trim_start().strip_prefix(',')?))
    })
}

type Forms<'a> = Vec<(&'a str, &'a str)>;

/// Reads up to the plural's last `}`, and also returns what follows that.
fn read_forms(mut rest: &str, span: Span) -> Result<(Forms<'_>, &str), Problem> {
    let broken = |message: &str| {
        Problem::error(span, message)
            .hint("a plural is written {coins, plural, one {# coin} other {# coins}}")
    };
    let mut forms = Vec::new();
    loop {
        let brace = rest.find(['{', '}']).ok_or_else(|| broken("this plural is never closed"))?;
        let (name, after) = (rest[..brace].trim(), &rest[brace + 1..]);
        match (rest[brace..].starts_with('}'), name.is_empty()) {
            (true, true) if !forms.is_empty() => return Ok((forms, after)),
            (false, false) => {}
            _ => {
                return Err(broken(
                    "each form of a plural has a name, and then its text in braces",
                ));
            }
        }
        let end = closing_brace(after).ok_or_else(|| broken("this plural is never closed"))?;
        forms.push((name, &after[..end]));
        rest = &after[end + 1..];
    }
}

fn closing_brace(text: &str) -> Option<usize> {
    let (mut bytes, mut depth) = (text.bytes().enumerate(), 0);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'{' => depth += 1,
            b'}' if depth == 0 => return Some(at),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}
