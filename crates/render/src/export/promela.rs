//! Writes a program in SPIN's language, Promela: one process, and a claim for each ending and each
//! `never`.

use petriplot_engine::net::{Cell, Net};
use petriplot_syntax::plot::{Expression, Interval, Operator};
use petriplot_syntax::source::Problem;

use super::names::{Identifiers, plain};
use super::program::{Guard, Op, Program, Reg, UNBOUNDED, Value, interval};
use super::{Export, ODDS};

/// SPIN's own `errors: 0` also stands after a search that ran out of depth or of memory.
const RECIPE: &str = include_str!("recipe.sh");

/// SPIN cannot tell more than 255 claims and processes apart.
const MAX_CLAIMS: usize = 250;
/// It merges an `atomic` into one transition, which can undo 256 assignments at most.
const MAX_ATOMIC: usize = 100;
/// It recurses once for each `&&` or `||` in a row.
const MAX_IN_A_ROW: usize = 64;

/// Of numbers and variables in one expression, once it is written out.
const MAX_LENGTH: u64 = 100_000;

/// Promela has no functions, so some operators repeat their operands, and nesting multiplies that.
pub fn check_lengths(net: &Net) -> Result<(), Problem> {
    let mut written = Vec::new();
    net.each_test(|test| written.extend(test.expression().map(|it| (test.span, it))));
    for rule in net.rules.iter() {
        written.extend(rule.footprint().expressions().map(|it| (rule.origin.span, it)));
    }
    let Some((span, _)) = written.into_iter().find(|it| length(it.1) > MAX_LENGTH) else {
        return Ok(());
    };
    Err(Problem::limit(span, "this nests `/`, `%`, `min`, `max` and `abs` too deeply for Promela")
        .hint("set a variable to a part of it first"))
}

/// The most numbers and variables that [`Writer::value`] writes for it.
fn length(expression: &Expression<Cell>) -> u64 {
    use Operator::*;
    let copies = match expression {
        Expression::Number(_) | Expression::Variable(_) => return 1,
        Expression::Negative(_) | Expression::Not(_) => 1,
        Expression::Absolute(_) => 3,
        Expression::Binary(operator, _) => match operator {
            Divide | Min | Max => 2,
            Remainder => 3,
            Times | Plus | Minus | Equal | Unequal | Less | AtMost | More | AtLeast | And | Or => 1,
        },
    };
    expression.operands().iter().map(length).fold(0, u64::saturating_add).saturating_mul(copies)
}

pub fn write(program: &Program) -> Export {
    let mut names = Identifiers::default();
    let mut name = |role, name| names.fresh(&format!("{role} {name}"));
    let registers = program.registers.iter().map(|it| name(it.role, &it.name)).collect();
    let claims: Vec<String> = program.goals.iter().map(|it| name(it.role, &it.name)).collect();
    // The recipe tells by this whether a play that SPIN finds is one of the plot's.
    let prefix = if program.left_out.is_empty() { "at" } else { "maybe" };
    let flags = claims.iter().map(|claim| format!("{prefix}_{claim}")).collect();
    let writer = Writer { program, registers, flags };

    let mut text = format!("/* {}, exported by petriplot. It leaves out\n", plain(&program.name));
    for what in [ODDS].into_iter().chain(program.left_out.iter().map(String::as_str)) {
        text += &format!("  - {}\n", what.replace(['/', '\\', '\n', '\r'], " "));
    }
    if let Some(first) = claims.first() {
        text += "\nTo ask for an ending or a `never`, with this file as story.pml:\n\n";
        text += &RECIPE.replace("ending_happy", first);
        text += &format!("\n`spin -DCLAIM={first} -t story.pml` then prints the play.\n");
    }
    text += "*/\n\n";
    for (at, register) in program.registers.iter().enumerate() {
        let Interval { low, high } = program.ranges[at];
        let kind = match (low, high) {
            (0.., ..=1) => "bit",
            (0.., ..=255) => "byte",
            (-32_768.., ..=32_767) => "short",
            _ => "int",
        };
        text += &format!("{kind} {} = {};\n", writer.registers[at], register.initial);
    }
    text.extend(writer.flags.iter().map(|flag| format!("bit {flag};\n")));

    let [instants, step] = [&program.instants, &program.step].map(|it| writer.sequence(it, 2));
    text += &format!("\nactive proctype story() {{\nstep:\n  {instants};\n  printf(\"--\\n\");\n");
    text += &format!("  {step};\n  goto step\n}}\n\n");

    text += &format!("#ifdef CLAIM\n#define PASTE(claim) {prefix}_##claim\n");
    text += "#define FLAG(claim) PASTE(claim)\nltl asked { [] !FLAG(CLAIM) }\n#else\n";
    for (claim, flag) in claims.iter().zip(&writer.flags).take(MAX_CLAIMS) {
        text += &format!("ltl {claim} {{ [] !{flag} }}\n");
    }
    text += "#endif\n";
    Export { text, properties: None, left_out: program.left_out.clone() }
}

struct Writer<'a> {
    program: &'a Program,
    registers: Vec<String>,
    /// Of each goal, the bit that says it is met.
    flags: Vec<String>,
}

impl Writer<'_> {
    /// Its first line is not indented. What has no choice in it is one transition for SPIN.
    fn sequence(&self, ops: &[Op], indent: usize) -> String {
        let is_straight = |op: &Op| !matches!(op, Op::Choose(_) | Op::Label(_) | Op::Goto(_));
        let run = |ops: &[Op]| match ops {
            [op] => self.statement(op, indent),
            _ => {
                let all: Vec<String> = ops.iter().map(|op| self.statement(op, indent)).collect();
                format!("atomic {{ {} }}", all.join("; "))
            }
        };
        // An option cannot be empty, nor start with a label or a jump.
        let start = matches!(ops.first(), None | Some(Op::Label(_) | Op::Goto(_)));
        let runs = ops.chunk_by(|a, b| is_straight(a) && is_straight(b));
        let runs = runs.flat_map(|run| run.chunks(MAX_ATOMIC)).map(run);
        let all: Vec<String> = start.then(|| "skip".into()).into_iter().chain(runs).collect();
        all.join(&format!(";\n{:indent$}", ""))
    }

    fn statement(&self, op: &Op, indent: usize) -> String {
        match op {
            Op::Require(guard) => self.guard(guard),
            Op::Add(register, amount) => {
                let (name, sign) =
                    (&self.registers[*register], if *amount < 0 { '-' } else { '+' });
                let adds = format!("{name} = {name} {sign} {}", amount.abs());
                match (self.program.ranges[*register].high, amount) {
                    // SPIN would let it overflow silently.
                    (UNBOUNDED, 1..) => {
                        format!("assert({name} <= {}); {adds}", i64::from(i32::MAX) - amount)
                    }
                    _ => adds,
                }
            }
            Op::Set(register, to) => {
                format!("{} = {}", self.registers[*register], self.clamped(*register, to))
            }
            Op::Choose(options) if options.is_empty() => "false".into(),
            Op::Choose(options) => {
                let option =
                    |it: &Vec<Op>| format!("{:indent$}:: {}\n", "", self.sequence(it, indent + 3));
                format!("if\n{}{:indent$}fi", options.iter().map(option).collect::<String>(), "")
            }
            Op::Label(label) => format!("point_{label}: skip"),
            Op::Goto(label) => format!("goto point_{label}"),
            Op::Ask(goal) => {
                format!(
                    "{} = ({})",
                    self.flags[*goal],
                    self.guard(&self.program.goals[*goal].guard)
                )
            }
            Op::Fires(rule) => format!("printf(\"{}\\n\")", plain(rule)),
        }
    }

    fn clamped(&self, register: Reg, to: &Value) -> String {
        let Interval { low, high } = interval(to, &self.program.ranges);
        let Interval { low: min, high: max } = self.program.ranges[register];
        let value = self.operand(to);
        let mut text = self.value(to);
        if low < min {
            text = format!("({value} < {min} -> {min} : {text})");
        }
        if high > max {
            text = format!("({value} > {max} -> {max} : {text})");
        }
        text
    }

    fn guard(&self, guard: &Guard) -> String {
        let join = |parts: &[Guard], joiner| {
            let part = |it: &Guard| match it {
                Guard::Is(..) => self.guard(it),
                _ => format!("({})", self.guard(it)),
            };
            let mut parts: Vec<String> = parts.iter().map(part).collect();
            while parts.len() > MAX_IN_A_ROW {
                let rows = parts.chunks(MAX_IN_A_ROW);
                parts = rows.map(|row| format!("({})", row.join(joiner))).collect();
            }
            parts.join(joiner)
        };
        match guard {
            _ if guard.is_always(true) => "true".into(),
            _ if guard.is_always(false) => "false".into(),
            Guard::All(parts) => join(parts, " && "),
            Guard::Any(parts) => join(parts, " || "),
            Guard::Is(value, false) => format!("!{}", self.operand(value)),
            Guard::Is(value, true) => match interval(value, &self.program.ranges) {
                Interval { low: 0, high: 1 } => self.value(value),
                _ => format!("{} != 0", self.operand(value)),
            },
        }
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::Number(number) => number.to_string(),
            Value::Variable(register) => self.registers[*register].clone(),
            Value::Negative(inner) => format!("-{}", self.operand(inner)),
            Value::Not(inner) => format!("!{}", self.operand(inner)),
            Value::Absolute(inner) => format!("({0} < 0 -> -{0} : {0})", self.operand(inner)),
            Value::Binary(operator, sides) => self.binary(*operator, sides),
        }
    }

    fn binary(&self, operator: Operator, sides: &[Value; 2]) -> String {
        let [a, b] = sides.each_ref().map(|side| self.operand(side));
        let symbol = match operator {
            Operator::Divide => match self.rounds_up(sides) {
                Some(sign) => return format!("{a} / {b} - ({a} % {b} {sign} 0)"),
                None => "/",
            },
            Operator::Remainder => match self.rounds_up(sides) {
                Some(sign) => return format!("{a} % {b} + ({a} % {b} {sign} 0 -> {b} : 0)"),
                None => "%",
            },
            Operator::Min => return format!("({a} < {b} -> {a} : {b})"),
            Operator::Max => return format!("({a} > {b} -> {a} : {b})"),
            Operator::Times => "*",
            Operator::Plus => "+",
            Operator::Minus => "-",
            Operator::Equal => "==",
            Operator::Unequal => "!=",
            Operator::Less => "<",
            Operator::AtMost => "<=",
            Operator::More => ">",
            Operator::AtLeast => ">=",
            Operator::And => "&&",
            Operator::Or => "||",
        };
        format!("{a} {symbol} {b}")
    }

    /// SPIN divides towards zero, and we round down. It has rounded up when its remainder compares
    /// with 0 by this sign. None if it never does.
    fn rounds_up(&self, sides: &[Value; 2]) -> Option<char> {
        let [dividend, divisor] = sides.each_ref().map(|it| interval(it, &self.program.ranges));
        // A divisor's range leaves out 0, so all its values have one sign.
        match divisor.low > 0 {
            true => (dividend.low < 0).then_some('<'),
            false => (dividend.high > 0).then_some('>'),
        }
    }

    fn operand(&self, value: &Value) -> String {
        match value.as_variable().is_some() || value.as_number() >= Some(0) {
            true => self.value(value),
            false => format!("({})", self.value(value)),
        }
    }
}
