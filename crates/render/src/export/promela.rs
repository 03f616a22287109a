//! A program in SPIN's language: one process, and a claim for each ending and each `never`.

use petriplot_syntax::plot::{Facts, Operator};

use super::names::{Identifiers, plain};
use super::program::{Guard, Op, Program, Reg, UNBOUNDED, Value};
use super::{Export, ODDS};

/// SPIN's own `errors: 0` also stands after a search that ran out of depth or of memory.
const RECIPE: &str = include_str!("recipe.sh");

/// SPIN cannot tell more than 255 claims and processes apart.
const MAX_CLAIMS: usize = 250;
/// It merges an `atomic` into one transition, which can undo 256 assignments at most.
const MAX_ATOMIC: usize = 100;
/// It recurses once for each `&&` or `||` in a row.
const MAX_IN_A_ROW: usize = 64;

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
        let kind = match program.ranges[at] {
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
                match (self.program.ranges[*register].1, amount) {
                    // It would wrap round without a word.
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
        let ((low, high), (min, max)) =
            (Facts::none(&self.program.ranges).bounds(to), self.program.ranges[register]);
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
            Guard::Is(value, true) => match Facts::none(&self.program.ranges).bounds(value) {
                (0, 1) => self.value(value),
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
            Value::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.operand(side));
                format!("{left} {} {right}", symbol(*operator))
            }
        }
    }

    fn operand(&self, value: &Value) -> String {
        match value {
            Value::Number(0..) | Value::Variable(_) => self.value(value),
            _ => format!("({})", self.value(value)),
        }
    }
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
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
    }
}
