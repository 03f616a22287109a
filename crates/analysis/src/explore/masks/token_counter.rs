//! Counts the tokens in packed rows.

use petriplot_engine::net::Net;

use super::lookup::{Lookup, Reading};
use crate::explore::Crowding;
use crate::explore::packing::Packing;

pub struct TokenCounter {
    /// For each word, the bits that are a container each.
    singles: Vec<u64>,
    wider: Lookup<Held>,
}

impl TokenCounter {
    /// None if some container has several kinds.
    pub fn new(net: &Net, packing: &Packing) -> Option<Self> {
        let (mut singles, mut wider) = (vec![0; packing.stride()], Vec::new());
        for container in net.containers.iter() {
            let cell = match container.kinds[..] {
                [] => continue,
                [kind] => kind.index(),
                _ => return None,
            };
            match packing.field(cell) {
                field if field.width() == 1 => {
                    singles[field.low.word as usize] |= 1 << field.low.shift
                }
                _ => wider.push((cell, Held)),
            }
        }
        Some(Self { singles, wider: Lookup::new(packing, wider.into_iter()) })
    }

    pub fn measure(&self, rows: &[u64], stride: usize, crowding: &mut Vec<Crowding>) {
        crowding.clear();
        crowding.extend(rows.chunks_exact(stride).map(|row| {
            let each = row.iter().zip(&self.singles).map(|(word, bits)| (word & bits).count_ones());
            let in_state = i64::from(each.sum::<u32>());
            Crowding { in_container: in_state.min(1), in_state }
        }));
        self.wider.join_to(rows, stride, crowding);
    }
}

/// The tokens in a container.
#[derive(Clone, Copy)]
struct Held;

impl Reading for Held {
    type Total = Crowding;
    const NOTHING: Crowding = Crowding { in_container: 0, in_state: 0 };

    #[inline(always)]
    fn of(self, value: u64) -> Crowding {
        Crowding { in_container: value as i64, in_state: value as i64 }
    }

    #[inline(always)]
    fn join(a: Crowding, b: Crowding) -> Crowding {
        a.beside(b)
    }
}
