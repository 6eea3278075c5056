//! Left-factoring: `a b | a c` becomes `a (b | c)`.
//!
//! Authors give each alternative a rule of its own, so a shared prefix is usually hidden behind
//! calls, marks and options. Those are opened, one at a time, until two alternatives begin alike.

use langyard_plan::{ByteSet, Op, OpId, Plan};
use langyard_syntax::flat::NO_FIELD;

use super::inline::may_stand_for_call;

/// Only a procedure up to this size is opened, and only so much is copied to open a choice.
const MAX_OPENED_SIZE: u32 = 200;
const MAX_OPENINGS: usize = 8;
/// Marks are numbered in a 64-bit set, and the passes recurse on height.
const MAX_DEPTH: u32 = 40;
/// How many pairs of alternatives are compared in one procedure.
const MAX_ATTEMPTS: u32 = 500;

pub fn run(plan: &mut Plan) {
    for proc in super::callees_first(&plan.call_graph()) {
        let body = plan.procs[proc].body;
        let body = Factoring { plan, proc, attempts: 0 }.op(body, 0);
        plan.procs[proc].body = body;
    }
}

struct Factoring<'a> {
    plan: &'a mut Plan,
    proc: usize,
    attempts: u32,
}

/// One way to write an alternative.
#[derive(Clone)]
struct Form {
    /// Whether the items stand under a mark that was opened.
    is_marked: bool,
    items: Vec<OpId>,
    /// The rest of the alternative, where a choice was opened. It matches at other bytes.
    split_off: Vec<OpId>,
}

impl Factoring<'_> {
    fn op(&mut self, op: OpId, depth: u32) -> OpId {
        if depth > MAX_DEPTH {
            return op;
        }
        let op = if matches!(self.plan[op], Op::Choice(_)) { self.choice(op) } else { op };
        let old = self.plan[op].clone();
        let new = old.map_children(|child| self.op(child, depth + 1));
        match new {
            Op::Seq(items) => self.plan.seq(items),
            Op::Choice(arms) => self.plan.choice(arms.iter().map(|arm| arm.op)),
            other => self.plan.add(other),
        }
    }

    fn choice(&mut self, choice: OpId) -> OpId {
        let mut alternatives = self.plan.alternatives(choice);
        let mut first = 0;
        while first < alternatives.len() && self.attempts < MAX_ATTEMPTS {
            // An alternative can move down past those that match at other bytes.
            let bytes = self.viable(alternatives[first]);
            let rival = (first + 1..alternatives.len())
                .find(|&it| self.viable(alternatives[it]).overlaps(bytes));
            match rival.and_then(|rival| {
                Some((rival, self.merge(alternatives[first], alternatives[rival])?))
            }) {
                Some((rival, merged)) => {
                    alternatives.splice(rival..=rival, merged);
                    alternatives.remove(first);
                }
                None => first += 1,
            }
        }
        self.plan.choice(alternatives)
    }

    /// Alternatives that mean `first | second`, if these have a common beginning.
    fn merge(&mut self, first: OpId, second: OpId) -> Option<Vec<OpId>> {
        self.attempts += 1;
        let (firsts, seconds) =
            (self.forms(first, self.viable(second)), self.forms(second, self.viable(first)));
        let pairs =
            firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
        let is_closed =
            |form: &Form| form.items.first().is_some_and(|&it| self.plan.facts(it).free_marks == 0);
        let (first, second) =
            { pairs }.find(|(a, b)| is_closed(a) && a.items.first() == b.items.first())?;
        let is_marked = first.is_marked || second.is_marked;
        let [firsts, seconds] = [first, second].map(|form| match is_marked && !form.is_marked {
            true => self.under_new_mark(&form.items),
            false => form.items.clone(),
        });
        let common =
            firsts.iter().zip(&seconds).take_while(|(first, second)| first == second).count();
        let mut rests =
            [&firsts, &seconds].map(|items| self.plan.seq(items[common..].iter().copied()));
        // Backtracking does not undo `Field`: if one rest sets a field in the prefix, both must.
        if rests.iter().any(|&rest| self.reaches_back(rest)) {
            for rest in &mut rests {
                if !self.reaches_back(*rest) {
                    let reset = self.plan.add(Op::Field(NO_FIELD));
                    *rest = self.plan.seq([reset, *rest]);
                } else if !self.begins_with_field(*rest) {
                    return None;
                }
            }
        }
        let either = self.plan.choice(rests);
        let mut merged = self.plan.seq(firsts[..common].iter().copied().chain([either]));
        if is_marked {
            merged = self.plan.add(Op::Mark { body: merged, lead: None });
        }
        let fits = self.plan.facts(merged).height <= MAX_DEPTH;
        fits.then(|| [&first.split_off[..], &[merged], &second.split_off].concat())
    }

    /// `op` with ever more of its beginning opened, toward what matches at `wanted`.
    fn forms(&mut self, op: OpId, wanted: ByteSet) -> Vec<Form> {
        let whole =
            Form { is_marked: false, items: self.plan.items(&op).to_vec(), split_off: Vec::new() };
        let mut forms = vec![whole];
        while forms.len() <= MAX_OPENINGS
            && let Some(opened) = self.open(&forms[forms.len() - 1], wanted)
        {
            forms.push(opened);
        }
        forms
    }

    fn open(&mut self, form: &Form, wanted: ByteSet) -> Option<Form> {
        let (&head, rest) = form.items.split_first()?;
        let (mut form, mut rest) = (form.clone(), rest.to_vec());
        let inside = match self.plan[head] {
            // Two marks at one place are one mark.
            Op::Mark { body, lead: None } if form.is_marked => self.renumber(body, 1, -1),
            Op::Mark { body, lead: None } => {
                (form.is_marked, rest) = (true, self.under_new_mark(&rest));
                body
            }
            Op::Call(call) if call.proc.index() != self.proc => {
                let body = self.plan.proc(call.proc).body;
                let is_small = self.plan.facts(body).size <= MAX_OPENED_SIZE;
                (is_small && may_stand_for_call(self.plan, body, call.limit)).then_some(body)?
            }
            Op::Choice(_) => {
                let (chosen, mut others) = self.distribute(head, &rest, wanted)?;
                if form.is_marked {
                    others = self.plan.add(Op::Mark { body: others, lead: None });
                }
                form.split_off.push(others);
                chosen
            }
            _ => return None,
        };
        let opened = self.plan.seq([inside].into_iter().chain(rest));
        form.items = self.plan.items(&opened).to_vec();
        Some(form)
    }

    /// Splits `(a | b) rest` into `a`, which goes on with `rest`, and `b rest`. That is sound only
    /// if `b rest` cannot match where `a` can.
    fn distribute(&mut self, choice: OpId, rest: &[OpId], wanted: ByteSet) -> Option<(OpId, OpId)> {
        let rest = self.plan.seq(rest.iter().copied());
        let mut others = self.plan.alternatives(choice);
        let overlap = |&index: &usize| (self.plan.facts(others[index]).moves & wanted).len();
        let place = (0..others.len()).max_by_key(overlap)?;
        let chosen = others.remove(place);
        let (bytes, follow) = (self.viable(chosen), self.viable(rest));
        let is_apart = |(index, &other): (usize, &OpId)| {
            let follow = if index < place { ByteSet::ALL } else { follow };
            !self.plan.facts(other).viable_before(follow).overlaps(bytes)
        };
        if self.plan.facts(rest).size > MAX_OPENED_SIZE || !others.iter().enumerate().all(is_apart)
        {
            return None;
        }
        let others = self.plan.choice(others);
        Some((chosen, self.plan.seq([others, rest])))
    }

    fn under_new_mark(&mut self, items: &[OpId]) -> Vec<OpId> {
        items.iter().map(|&item| self.renumber(item, 0, 1)).collect()
    }

    /// Adds `change` to the numbers of the marks from `first` outward.
    fn renumber(&mut self, op: OpId, first: u8, change: i8) -> OpId {
        if self.plan.facts(op).free_marks.unbounded_shr(first.into()) == 0 {
            return op;
        }
        let new = match self.plan[op].clone() {
            Op::Wrap { tag, mark } => Op::Wrap { tag, mark: mark.wrapping_add_signed(change) },
            Op::WrapBare { tag, mark } => {
                Op::WrapBare { tag, mark: mark.wrapping_add_signed(change) }
            }
            Op::Mark { body, lead } => {
                Op::Mark { body: self.renumber(body, first + 1, change), lead }
            }
            other => other.map_children(|child| self.renumber(child, first, change)),
        };
        self.plan.add(new)
    }

    /// Whether `op` may set the field of a node that was written before it.
    fn reaches_back(&self, op: OpId) -> bool {
        match &self.plan[op] {
            Op::Field(_) => true,
            Op::Seq(items) => {
                let writer = items.iter().position(|&item| self.writes_node(item));
                let exposed = &items[..writer.map_or(items.len(), |writer| writer + 1)];
                exposed.iter().any(|&item| self.reaches_back(item))
            }
            other => {
                let mut found = false;
                other.for_each_child(|child| found |= self.reaches_back(child));
                found
            }
        }
    }

    /// Whether `op` is sure to write a node if it matches.
    fn writes_node(&self, op: OpId) -> bool {
        match &self.plan[op] {
            Op::Leaf { .. } | Op::Wrap { .. } => true,
            Op::Call(call) => self.plan.proc(call.proc).gives_node,
            Op::Seq(items) => items.iter().any(|&item| self.writes_node(item)),
            Op::Choice(arms) => arms.iter().all(|arm| self.writes_node(arm.op)),
            Op::Mark { body, .. } | Op::Commit(body) | Op::Capture { body, .. } => {
                self.writes_node(*body)
            }
            _ => false,
        }
    }

    fn begins_with_field(&self, op: OpId) -> bool {
        match &self.plan[self.plan.items(&op)[0]] {
            Op::Field(_) => true,
            Op::Choice(arms) => arms.iter().all(|arm| self.begins_with_field(arm.op)),
            _ => false,
        }
    }

    fn viable(&self, op: OpId) -> ByteSet {
        self.plan.facts(op).viable()
    }
}
