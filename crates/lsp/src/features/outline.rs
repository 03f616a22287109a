//! The declarations of a file, as a tree.

use lsp_types::{DocumentSymbol, SymbolKind};
use petriplot_syntax::source::xml::Element;

use crate::document::{Document, Format, children};
use crate::names::{Kind, Role, role};

pub fn outline(document: &Document) -> Vec<DocumentSymbol> {
    document.format.map(|format| within(document, format, document.root())).unwrap_or_default()
}

fn within(document: &Document, format: Format, parent: &Element) -> Vec<DocumentSymbol> {
    let mut symbols = Vec::new();
    for element in children(parent) {
        let inner = within(document, format, element);
        let declares =
            |name: &&str| matches!(role(format, &parent.name, element, name), Role::Declares(_));
        let is_entry = matches!(parent.name.as_str(), "bindings" | "scenario");
        let name = match is_entry {
            true => element.attributes.iter().find(|it| it.name != "at"),
            false => {
                ["name", "names"].into_iter().filter(declares).find_map(|it| element.attribute(it))
            }
        };
        let Some(name) = name.filter(|it| !it.value.is_empty()) else {
            symbols.extend(inner);
            continue;
        };
        let kind = match role(format, &parent.name, element, &name.name) {
            Role::Declares(kind) | Role::Uses(&[kind, ..]) => symbol_kind(kind),
            _ => SymbolKind::Object,
        };
        let more = element.value("label").or(element.value("of").filter(|_| name.name != "of"));
        let (whole, own) = (element.whole.range(), name.span.range());
        symbols.push(DocumentSymbol::new(
            name.value.split_whitespace().collect::<Vec<_>>().join(" "),
            Some(more.map_or(element.name.clone(), |more| format!("{}: {more}", element.name))),
            kind,
            None,
            None,
            document.lines.range(whole.start.min(own.start)..whole.end.max(own.end)),
            document.lines.range(own),
            Some(inner),
        ));
    }
    symbols
}

/// The nearest that programming languages have. It picks the icon.
pub fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Action | Kind::Outcome | Kind::Effect | Kind::Test => SymbolKind::Function,
        Kind::Ending | Kind::Claim | Kind::Will | Kind::Event | Kind::Fact => SymbolKind::Event,
        Kind::Container | Kind::Place => SymbolKind::Struct,
        Kind::Person | Kind::Player => SymbolKind::Class,
        Kind::Colour | Kind::Type => SymbolKind::Enum,
        Kind::Token | Kind::State | Kind::Value | Kind::Constant | Kind::Item => {
            SymbolKind::EnumMember
        }
        Kind::Field => SymbolKind::Field,
        Kind::Variable | Kind::Taken | Kind::Wait | Kind::Parameter => SymbolKind::Variable,
        Kind::Episode => SymbolKind::Module,
    }
}
