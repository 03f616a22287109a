//! What linear equations ask of some unknowns if the others are to be whole numbers: coins that
//! come and go in pairs stay odd or even. Triangulating as for the Hermite normal form finds every
//! such congruence, which rounding one fraction after another may never do.

use super::simplex::{Failure, TERMS_PER_TICK, Unknown, combined, factor_in, gcd};
use crate::check::model::Sum;
use crate::explore::Budget;

/// The sum is a multiple of the modulus.
pub struct Congruence {
    pub sum: Sum,
    pub modulus: i64,
}

/// Congruences over the unknowns that are kept, which hold in every solution in whole numbers. Each
/// of `equations` is a sum that is 0.
pub fn congruences(
    mut equations: Vec<Sum>,
    is_kept: impl Fn(Unknown) -> bool,
    budget: &mut Budget,
) -> Result<Vec<Congruence>, Failure> {
    let mut found = Vec::new();
    equations.sort_by_key(|it| std::cmp::Reverse(it.len()));
    while let Some(mut equation) = equations.pop() {
        // Euclid's algorithm on the columns, until the equation has one unknown that is not kept.
        loop {
            budget.spend(1 + (equations.len() + equation.len()) / TERMS_PER_TICK)?;
            let free = || equation.iter().copied().filter(|term| !is_kept(term.0));
            let Some((pivot, least)) = free().min_by_key(|term| term.1.abs()) else { break };
            let is_last = least.abs() == 1 || free().count() == 1;
            let quotients: Sum =
                free().filter(|it| it.0 != pivot).map(|(it, by)| (it, by / least)).collect();
            for other in &mut equations {
                let factor = factor_in(other, pivot);
                if factor != 0 {
                    *other = match is_last {
                        true => reduced(combined(other, least, &equation, -factor)?),
                        false => combined(other, 1, &quotients, -factor)?,
                    };
                    budget.spend(1 + 2 * other.len() / TERMS_PER_TICK)?;
                }
            }
            if is_last {
                let sum: Sum = equation
                    .iter()
                    .map(|&(it, by)| (it, by % least))
                    .filter(|it| it.1 != 0)
                    .collect();
                found.extend((!sum.is_empty()).then(|| Congruence { sum, modulus: least.abs() }));
                break;
            }
            equation = combined(&equation, 1, &quotients, -least)?;
        }
    }
    Ok(found)
}

fn reduced(mut equation: Sum) -> Sum {
    let divisor = equation.iter().fold(0, |it, term| gcd(term.1.abs(), it));
    equation.iter_mut().for_each(|term| term.1 /= divisor);
    equation
}
