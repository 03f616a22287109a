//! A program in SPIN's language: one process, and a claim for each ending and each `never`.

use super::names::{Identifiers, plain};
use super::program::{Guard, Op, Program, Reg, Value};
use super::{Export, ODDS};
use crate::plot::{Facts, Operator};

const USAGE: &str = "\
 *
 * Each claim denies that its ending is attained, or that its `never` is broken. So an error is a
 * play that gets there, and `spin -t FILE` then prints it:
 *
 *   spin -a FILE && cc -O2 -DSAFETY -o pan pan.c && ./pan -m1000000 -N CLAIM
 */
";

pub fn write(program: &Program) -> Export {
    let mut names = Identifiers::default();
    let mut name = |role, name| names.fresh(&format!("{role} {name}"));
    let registers = program.registers.iter().map(|it| name(it.role, &it.name)).collect();
    let claims: Vec<String> = program.goals.iter().map(|it| name(it.role, &it.name)).collect();
    let writer = Writer { program, registers };

    let mut text = format!("/* {}, exported by petriplot. It leaves out\n", plain(&program.name));
    for what in [ODDS].into_iter().chain(program.left_out.iter().map(String::as_str)) {
        text += &format!(" *   - {}\n", what.replace(['/', '\\', '\n', '\r'], " "));
    }
    text += &format!(" {USAGE}\n");
    for (at, register) in program.registers.iter().enumerate() {
        let kind = match program.ranges[at] {
            (0.., ..=1) => "bit",
            (0.., ..=255) => "byte",
            (-32_768.., ..=32_767) => "short",
            _ => "int",
        };
        text += &format!("{kind} {} = {};\n", writer.registers[at], register.initial);
    }
    text.extend(claims.iter().map(|claim| format!("bit at_{claim};\n")));

    let goals = program.goals.iter().zip(&claims);
    let asked =
        goals.map(|(it, claim)| format!(";\n    at_{claim} = ({})", writer.guard(&it.guard)));
    text += "\nactive proctype story() {\nstep:\n  atomic {\n    printf(\"--\\n\")";
    text.extend(asked);
    text += &format!("\n  }};\n  {};\n  goto step\n}}\n\n", writer.sequence(&program.step, 2));
    text.extend(claims.iter().map(|claim| format!("ltl {claim} {{ [] !at_{claim} }}\n")));
    Export { text, properties: None, left_out: program.left_out.clone() }
}

struct Writer<'a> {
    program: &'a Program,
    registers: Vec<String>,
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
        let runs = ops.chunk_by(|a, b| is_straight(a) && is_straight(b)).map(run);
        let all: Vec<String> = start.then(|| "skip".into()).into_iter().chain(runs).collect();
        all.join(&format!(";\n{:indent$}", ""))
    }

    fn statement(&self, op: &Op, indent: usize) -> String {
        match op {
            Op::Require(guard) => self.guard(guard),
            Op::Add(register, amount) => {
                let (name, sign) =
                    (&self.registers[*register], if *amount < 0 { '-' } else { '+' });
                format!("{name} = {name} {sign} {}", amount.abs())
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
            parts.iter().map(part).collect::<Vec<_>>().join(joiner)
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
