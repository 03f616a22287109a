//! Connected components, of rules that interfere or of conflicts that overlap.

/// Lists in `group` the connected component of `first` among `count` things, itself first.
pub fn linked_to(
    first: usize,
    count: usize,
    group: &mut Vec<usize>,
    are_linked: impl Fn(usize, usize) -> bool,
) {
    group.clear();
    group.push(first);
    // Those not yet linked wait behind the others, in order.
    group.extend((0..count).filter(|&other| other != first));
    let (mut done, mut linked) = (0, 1);
    while done < linked {
        let unlinked = linked..group.len();
        for at in unlinked {
            if are_linked(group[done], group[at]) {
                group[linked..=at].rotate_right(1);
                linked += 1;
            }
        }
        done += 1;
    }
    group.truncate(linked);
}
