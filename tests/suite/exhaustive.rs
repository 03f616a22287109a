//! A new operator, expression, test or consequence must not compile until every `match` accounts
//! for it. Clippy's `wildcard_enum_match_arm` cannot be limited to these types, and sees neither
//! tuples nor `matches!`, so this reads the source.

use std::path::Path;

use petriplot_syntax::plot::Operator;
use syn::visit::{self, Visit};
use syn::{ExprMatch, ItemImpl, Macro, Pat, Signature, Type};

/// `Formula` is an alias of `Expression`, and in the exports so is `Value`.
const WATCHED: [&str; 6] = ["Operator", "Expression", "Formula", "Logic", "Condition", "Statement"];

#[derive(Default)]
struct Finder {
    is_export: bool,
    self_type: String,
    function: String,
    /// The functions that have a catch-all.
    found: Vec<String>,
}

impl Finder {
    fn is_watched(&self, name: &str) -> bool {
        let name = if name == "Self" { &self.self_type } else { name };
        WATCHED.contains(&name) || (self.is_export && name == "Value")
    }

    fn names_variant(&self, pattern: &Pat) -> bool {
        let is_variant = |path: &syn::Path| {
            path.segments
                .iter()
                .rev()
                .nth(1)
                .is_some_and(|it| self.is_watched(&it.ident.to_string()))
        };
        let any = |parts: Vec<&Pat>| parts.into_iter().any(|it| self.names_variant(it));
        match pattern {
            Pat::Path(it) => is_variant(&it.path),
            Pat::Struct(it) => is_variant(&it.path),
            Pat::TupleStruct(it) => is_variant(&it.path) || any(it.elems.iter().collect()),
            Pat::Tuple(it) => any(it.elems.iter().collect()),
            Pat::Slice(it) => any(it.elems.iter().collect()),
            Pat::Or(it) => any(it.cases.iter().collect()),
            Pat::Paren(it) => self.names_variant(&it.pat),
            Pat::Reference(it) => self.names_variant(&it.pat),
            Pat::Ident(it) => match &it.subpat {
                Some((_, inner)) => self.names_variant(inner),
                None => Operator::ALL.iter().any(|operator| it.ident == format!("{operator:?}")),
            },
            _ => false,
        }
    }
}

/// Of a tuple, only the first part counts.
fn is_catch_all(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) => true,
        Pat::Ident(it) => {
            it.subpat.is_none() && !it.ident.to_string().starts_with(char::is_uppercase)
        }
        Pat::Tuple(it) => it.elems.first().is_some_and(is_catch_all),
        Pat::Or(it) => it.cases.iter().any(is_catch_all),
        _ => false,
    }
}

impl Visit<'_> for Finder {
    fn visit_item_impl(&mut self, block: &ItemImpl) {
        let name =
            if let Type::Path(it) = &*block.self_ty { it.path.segments.last() } else { None };
        self.self_type = name.map(|it| it.ident.to_string()).unwrap_or_default();
        visit::visit_item_impl(self, block);
    }

    fn visit_signature(&mut self, signature: &Signature) {
        self.function = signature.ident.to_string();
    }

    fn visit_expr_match(&mut self, it: &ExprMatch) {
        if it.arms.iter().any(|arm| self.names_variant(&arm.pat))
            && it.arms.iter().any(|arm| arm.guard.is_none() && is_catch_all(&arm.pat))
        {
            self.found.push(self.function.clone());
        }
        visit::visit_expr_match(self, it);
    }

    /// A `matches!` may ask for one variant. With more it sorts them, and would miss a new one.
    fn visit_macro(&mut self, it: &Macro) {
        let text = it.tokens.to_string();
        let is_variant = |part: &&str| {
            let words: Vec<_> = part.split([' ', '(']).collect();
            words.windows(2).any(|it| it[1] == "::" && self.is_watched(it[0]))
        };
        if it.path.is_ident("matches") && text.split('|').filter(is_variant).count() > 1 {
            self.found.push(self.function.clone());
        }
    }
}

fn catch_alls(source: &str, is_export: bool) -> Vec<String> {
    let mut finder = Finder { is_export, ..Finder::default() };
    finder.visit_file(&syn::parse_file(source).unwrap());
    finder.found
}

#[test]
fn no_match_over_the_parts_of_a_rule_has_a_catch_all() {
    let (mut open, mut files, mut found) = (vec![Path::new("crates").to_owned()], 0, Vec::new());
    while let Some(path) = open.pop() {
        let is_test =
            ["testkit", "tests", "properties"].iter().any(|it| path.file_stem().unwrap() == *it);
        if path.is_dir() && !is_test {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !is_test {
            let is_export = path.iter().any(|it| it == "export");
            let functions = catch_alls(&std::fs::read_to_string(&path).unwrap(), is_export);
            found.extend(functions.iter().map(|it| format!("{}: {it}", path.display())));
            files += 1;
        }
    }
    assert!(files > 100, "{files}");
    assert!(found.is_empty(), "name each variant, or use `if let`, in:\n{}", found.join("\n"));
}

#[test]
fn each_sort_of_catch_all_is_seen() {
    let source = "
        fn wild() { match it { Condition::Will(_) => 1, _ => 0 } }
        fn named() { match it { plot::Statement::Stop => 1, other => 0 } }
        fn tuple() { match it { (Condition::Will(_), true) => 1, (_, wanted) => 0 } }
        fn imported() { match it { Plus | Minus => 1, _ => 0 } }
        fn sorted() { matches!(it, Condition::Will(_) | Condition::Chance(_)) }
        impl Operator { fn own() { match self { Self::Plus => 1, _ => 0 } } }
        fn single() { matches!(it, Condition::Will(_)) }
        fn guarded() { match it { _ if is_odd => 2, Logic::Atom => 1, Logic::Not(_) => 0 } }
        fn unrelated() { match it { Firing::One => 1, _ => 0 } }";
    assert_eq!(catch_alls(source, false), ["wild", "named", "tuple", "imported", "sorted", "own"]);
}
