//! Algorithms over who calls whom. Neither recurses, since a chain of rules may be long.

use std::collections::BTreeSet;

/// The strongly connected components of a graph, each after all those that it points at.
pub fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX;
    const DONE: usize = usize::MAX - 1;
    // Tarjan's algorithm, with a node's place in `open` as its number.
    let mut lowest = vec![UNSEEN; edges.len()];
    let mut open = Vec::new();
    let mut components = Vec::new();
    for root in 0..edges.len() {
        let mut path = Vec::new();
        let mut entered = (lowest[root] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entered.take() {
                lowest[node] = open.len();
                path.push((node, open.len(), edges[node].iter().peekable()));
                open.push(node);
            }
            let Some((node, number, targets)) = path.last_mut() else { break };
            match targets.peek() {
                Some(&&target) if lowest[target] == UNSEEN => entered = Some(target),
                Some(&&target) => {
                    lowest[*node] = lowest[*node].min(lowest[target]);
                    targets.next();
                }
                None => {
                    if lowest[*node] == *number {
                        let component = open.split_off(*number);
                        component.iter().for_each(|&member| lowest[member] = DONE);
                        components.push(component);
                    }
                    path.pop();
                }
            }
        }
    }
    components
}

/// Calls `update` on every node, and again whenever it reports a change for one that the node
/// points at. Nodes that are pointed at go first, so few need a second turn.
pub fn fixpoint(edges: &[Vec<usize>], mut update: impl FnMut(usize) -> bool) {
    let order: Vec<usize> =
        components(edges).into_iter().flat_map(|members| members.into_iter().rev()).collect();
    let mut turns_of_users = vec![Vec::new(); edges.len()];
    for (turn, &node) in order.iter().enumerate() {
        for &target in &edges[node] {
            if turns_of_users[target].last() != Some(&turn) {
                turns_of_users[target].push(turn);
            }
        }
    }
    let mut due: BTreeSet<usize> = (0..order.len()).collect();
    let mut next = 0;
    while let Some(&turn) = due.range(next..).next().or(due.first()) {
        due.remove(&turn);
        next = turn + 1;
        if update(order[turn]) {
            due.extend(&turns_of_users[order[turn]]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_come_after_those_they_point_at() {
        let edges = [vec![1], vec![2, 3], vec![1], vec![], vec![0, 3]];
        assert_eq!(components(&edges), [vec![3], vec![1, 2], vec![0], vec![4]]);
    }

    #[test]
    fn a_change_travels_round_a_cycle() {
        let edges = [vec![1], vec![2], vec![0]];
        let mut reached = [false; 3];
        fixpoint(&edges, |node| {
            let now = node == 0 || reached[edges[node][0]];
            std::mem::replace(&mut reached[node], now) != now
        });
        assert_eq!(reached, [true; 3]);
    }
}
