//! The code for each operation. Failure is a `break` out of a labelled block.

use langyard_grammar::Compiled;
use langyard_plan::{
    Arm, ByteSet, Call, Effects, Limit, Op, OpId, Plan, ProcId, Stack, Tag, components,
};

use super::bytes::{Tables, literal, pattern};
use crate::writer::{Writer, emit};

struct Emitter<'a> {
    compiled: &'a Compiled,
    plan: &'a Plan,
    out: &'a mut Writer,
    tables: Tables,
    /// How many numbers labels and variables have taken in this function.
    numbers: u32,
    marks: Vec<u32>,
    captures: u32,
}

/// A place to backtrack to: its number, and the registers that are saved there.
struct Saved(u32, Vec<String>);

pub fn name(compiled: &Compiled, proc: ProcId) -> String {
    let rule =
        compiled.fast.proc(proc).rule.map_or("", |rule| &compiled.vocabulary.rule(rule).name);
    format!("p{}_{}", proc.0, rule.replace(|it: char| !it.is_ascii_alphanumeric(), "_"))
}

pub fn write(out: &mut Writer, compiled: &Compiled) {
    let (plan, graph) = (&compiled.fast, compiled.fast.call_graph());
    let mut is_recursive = vec![false; graph.len()];
    for cycle in components(&graph) {
        cycle
            .iter()
            .for_each(|&proc| is_recursive[proc] = cycle.len() > 1 || graph[proc].contains(&proc));
    }
    let mut emitter = Emitter {
        compiled,
        plan,
        out,
        tables: Tables::default(),
        numbers: 0,
        marks: Vec::new(),
        captures: 0,
    };
    for proc in plan.reachable(&[]) {
        let calls_others = graph[proc.index()].iter().any(|&callee| !graph[callee].is_empty());
        emitter.proc(proc, is_recursive[proc.index()], calls_others);
    }
    emitter.out.line("");
    emitter.tables.write(emitter.out);
    if let Some(filter) =
        &plan.keyword_filter.as_ref().filter(|filter| filter.table.contains(&true))
    {
        emit!(
            out,
            "static KEYWORDS: [u8; {}] = *{};",
            filter.table.len(),
            literal(&filter.table.map(u8::from))
        );
    }
}

impl Emitter<'_> {
    fn proc(&mut self, proc: ProcId, is_recursive: bool, may_go_deep: bool) {
        (self.numbers, self.captures) = (0, self.plan.captures_in(proc));
        self.out.line("");
        let name = name(self.compiled, proc);
        emit!(
            self.out,
            "fn {name}(run: &mut Run<'_>, text: &[u8], mut pos: usize, limit: u32, calls: u32) -> Outcome {{"
        );
        if is_recursive {
            self.out.line("let calls = calls + 1;");
        }
        if may_go_deep {
            self.out.line("if run.is_too_deep(calls) { return Err(pos) }");
        }
        (0..self.captures).for_each(|slot| emit!(self.out, "let mut captured{slot} = (0, 0);"));
        self.op(self.plan.proc(proc).body, "return Err(pos)");
        self.out.lines("Ok(pos)\n}");
    }

    fn number(&mut self) -> u32 {
        self.numbers += 1;
        self.numbers
    }

    /// Keeps `pos` as `pos{n}`, and returns `n`.
    fn keep_pos(&mut self) -> u32 {
        let n = self.number();
        emit!(self.out, "let pos{n} = pos;");
        n
    }

    /// `inside` gets the statement that leaves the block.
    fn block(&mut self, inside: impl FnOnce(&mut Self, &str)) {
        let n = self.number();
        emit!(self.out, "'b{n}: {{");
        inside(self, &format!("break 'b{n}"));
        self.out.line("}");
    }

    /// Runs `matched` if `op` matches, and falls through if it fails.
    fn try_op(&mut self, op: OpId, matched: &str) {
        self.block(|this, failed| {
            this.op(op, failed);
            emit!(this.out, "{matched};");
        });
    }

    /// Falls through if `op` matches, and else runs `fail`.
    fn op(&mut self, op: OpId, fail: &str) {
        let plan = self.plan;
        match plan[op] {
            Op::Empty => {}
            Op::Fail => emit!(self.out, "{fail};"),
            Op::Bytes(ref bytes) => emit!(
                self.out,
                "if has(text, pos, {}) {{ pos += {} }} else {{ {fail} }}",
                literal(bytes),
                bytes.len()
            ),
            Op::Class(class) => self.out.line(&self.tables.class(plan.class(class), fail)),
            Op::Scan(class) => self.out.line(&self.tables.scan(plan.class(class))),
            Op::Advance => self.out.line("pos += 1;"),
            Op::Start => emit!(self.out, "if !run.is_at_start(pos) {{ {fail} }}"),
            Op::End => emit!(self.out, "if pos < text.len() {{ {fail} }}"),
            Op::Seq(ref items) => items.iter().for_each(|&item| self.op(item, fail)),
            Op::Choice(ref arms) => self.block(|this, done| this.choice(arms, done, fail)),
            Op::Loop(arm) => {
                let n = self.number();
                emit!(self.out, "'b{n}: while {} {{", self.tables.test(arm.guard));
                self.arm(arm, &format!("continue 'b{n}"), fail);
                self.out.lines(&format!("break 'b{n};\n}}"));
            }
            Op::Count { body, min, max } => {
                let n = self.number();
                self.out
                    .lines(&format!("let mut count{n} = 0u32;\n'b{n}: while count{n} < {max} {{"));
                self.arm(Arm::unguarded(body), &format!("count{n} += 1; continue 'b{n}"), fail);
                self.out.lines(&format!("break 'b{n};\n}}\nif count{n} < {min} {{ {fail} }}"));
            }
            Op::Look { body, negated } => self.block(|this, done| {
                this.look(body, if negated { [fail, done] } else { [done, fail] })
            }),
            Op::Commit(body) => self.block(|this, done| {
                this.try_op(body, done);
                emit!(this.out, "run.committed = true; {fail};");
            }),
            Op::Call(call) => self.call(call, fail),
            Op::Binds { level, prefix } => emit!(
                self.out,
                "if (limit {}) > {level} {{ {fail} }}",
                if prefix { ">> 16" } else { "& 0xFFFF" }
            ),
            Op::Skip => self.skip(),
            Op::Layout(step) => self.step(&format!("layout(Layout::{step:?}, pos)"), fail),
            Op::Stack(Stack::PushText(ref text)) => self
                .step(&format!("stack(&Stack::PushText((*{}).into()), pos)", literal(text)), fail),
            Op::Stack(ref step) => self.step(&format!("stack(&Stack::{step:?}, pos)"), fail),
            Op::Recall(slot) => self.step(&format!("recall(pos, captured{slot})"), fail),
            Op::Wrap { tag, mark } => self.wrap(tag, mark, false),
            Op::WrapBare { tag, mark } => self.wrap(tag, mark, true),
            Op::Field(field) => emit!(self.out, "run.field({field});"),
            Op::EndToken => self.out.line("run.end = pos;"),
            Op::Unskip => self.out.lines(&format!(
                "if run.layout.line as usize != pos {{\n{}\n}}",
                give_back("run.end")
            )),
            Op::Token { body, .. } | Op::Within { body, .. } => self.op(body, fail),
            _ => self.op_with_start(op, fail),
        }
    }

    /// The operations that need to know where they began.
    fn op_with_start(&mut self, op: OpId, fail: &str) {
        let n = self.keep_pos();
        match self.plan[op] {
            Op::Leaf { tag: Tag { kind, field }, body } => {
                self.op(body, fail);
                emit!(self.out, "run.node(({kind}, {field}), pos{n}, pos, run.count());");
            }
            Op::Mark { body, lead } => {
                lead.into_iter().for_each(|lead| self.op(lead, fail));
                emit!(self.out, "let mark{n} = (pos, run.count());");
                lead.into_iter().for_each(|_| self.out.line(&give_back(&format!("pos{n}"))));
                self.marks.push(n);
                self.op(body, fail);
                self.marks.pop();
            }
            Op::IfMoved(body, then) => {
                emit!(self.out, "let end{n} = run.end;");
                self.op(body, fail);
                self.out.lines(&format!("run.end = end{n};\nif pos != pos{n} {{"));
                self.op(then, fail);
                self.out.line("}");
            }
            Op::Word { body, reserved } => {
                self.op(body, fail);
                let filter = self.plan.keyword_filter.as_ref().expect("every optimization is on");
                emit!(
                    self.out,
                    "if may_be_keyword(&KEYWORDS, {}, text, pos{n}, pos) {{",
                    filter.folds_case
                );
                emit!(self.out, "let end{n} = pos; pos = pos{n};");
                self.try_op(reserved, fail);
                self.out.lines(&format!("pos = end{n};\n}}"));
            }
            Op::Same(first, second) => {
                self.op(first, fail);
                emit!(self.out, "let end{n} = pos; {}", give_back(&format!("pos{n}")));
                self.op(second, fail);
                emit!(self.out, "if pos != end{n} {{ {fail} }}");
            }
            Op::Capture { slot, body, skips } => {
                self.op(body, fail);
                emit!(
                    self.out,
                    "captured{slot} = (pos{n}, {});",
                    if skips { "run.end" } else { "pos" }
                );
            }
            Op::Push(body) => {
                self.op(body, fail);
                emit!(self.out, "run.push(pos{n}, pos);");
            }
            Op::Progress(body) => {
                emit!(self.out, "let level{n} = run.layout.level;");
                self.op(body, fail);
                emit!(self.out, "if pos == pos{n} && run.layout.level >= level{n} {{ {fail} }}");
            }
            _ => unreachable!("`op` has written the others"),
        }
    }

    fn step(&mut self, method: &str, fail: &str) {
        emit!(self.out, "match run.{method} {{ Some(next) => pos = next, None => {fail} }}");
    }

    fn call(&mut self, Call { proc, limit }: Call, fail: &str) {
        let limit = match limit.mask_and_bits() {
            _ if !self.plan.proc(proc).facts.effects.has(Effects::LIMIT) => "0".to_owned(),
            (0, bits) => format!("{bits:#x}"),
            (mask, bits) => format!("limit & {mask:#x} | {bits:#x}"),
        };
        let name = name(self.compiled, proc);
        emit!(
            self.out,
            "match {name}(run, text, pos, {limit}, calls) {{ Ok(next) => pos = next, Err(next) => {{ pos = next; {fail} }} }}"
        );
    }

    fn wrap(&mut self, Tag { kind, field }: Tag, mark: u8, if_bare: bool) {
        let n = self.marks[self.marks.len() - 1 - usize::from(mark)];
        let node = format!("run.node(({kind}, {field}), mark{n}.0, run.end, mark{n}.1);");
        self.out.line(&if if_bare {
            format!("if run.count() == mark{n}.1 && run.end > mark{n}.0 {{ {node} }}")
        } else {
            node
        });
    }

    fn skip(&mut self) {
        self.out.line("run.end = pos;");
        let Some(proc) = self.plan.skip else { return };
        let starts = self.plan.skip_starts();
        // Most tokens are followed by one space or by none.
        if self.plan.blanks().contains(b' ') {
            self.out.line("pos += (byte(text, pos) == b' ') as usize;");
        }
        emit!(self.out, "if {} {{", self.tables.test(starts));
        match self.plan.blanks() == starts {
            true => self.out.line(&self.tables.scan_bytes(starts)),
            false => self.call(Call { proc, limit: Limit::Inherited }, "return Err(pos)"),
        }
        self.out.line("}");
    }

    /// Each run of arms whose guards are equal or disjoint is one `match`.
    fn choice(&mut self, mut arms: &[Arm], done: &str, fail: &str) {
        while !arms.is_empty() {
            let mut groups: Vec<(ByteSet, Vec<Arm>)> = Vec::new();
            while let [arm, rest @ ..] = arms {
                match groups.iter_mut().find(|(guard, _)| guard.overlaps(arm.guard)) {
                    Some((guard, alike)) if *guard == arm.guard => alike.push(*arm),
                    Some(_) => break,
                    None => groups.extend((!arm.guard.is_empty()).then(|| (arm.guard, vec![*arm]))),
                }
                arms = rest;
            }
            let is_match = groups.len() > 1;
            if is_match {
                self.out.line("match byte(text, pos) {");
            }
            for (guard, alike) in groups {
                let head = if is_match {
                    format!("{} =>", pattern(guard))
                } else {
                    format!("if {}", self.tables.test(guard))
                };
                emit!(self.out, "{head} {{");
                alike.into_iter().for_each(|arm| self.arm(arm, done, fail));
                self.out.line("}");
            }
            if is_match {
                self.out.lines("_ => {}\n}");
            }
        }
        emit!(self.out, "{fail};");
    }

    /// Runs `done` if the arm matches, and falls through if it backtracks.
    fn arm(&mut self, arm: Arm, done: &str, fail: &str) {
        if !arm.backtracks {
            self.op(arm.op, fail);
            return emit!(self.out, "{done};");
        }
        let saved = self.save(arm.op);
        self.try_op(arm.op, done);
        if self.plan.facts(arm.op).effects.has(Effects::COMMITS) {
            emit!(self.out, "if run.committed {{ {fail} }}");
        }
        self.restore(&saved);
    }

    fn look(&mut self, body: OpId, [if_matched, if_failed]: [&str; 2]) {
        if let Op::Bytes(_) | Op::Class(_) = self.plan[body] {
            let n = self.keep_pos();
            self.op(body, if_failed);
            return emit!(self.out, "pos = pos{n}; {if_matched};");
        }
        let saved = self.save(body);
        self.block(|this, matched| {
            this.try_op(body, matched);
            if this.plan.facts(body).effects.has(Effects::COMMITS) {
                this.out.line("run.committed = false;");
            }
            this.restore(&saved);
            emit!(this.out, "{if_failed};");
        });
        self.restore(&saved);
        emit!(self.out, "{if_matched};");
    }

    /// Saves whatever `op` may change.
    fn save(&mut self, op: OpId) -> Saved {
        let (effects, n) = (self.plan.facts(op).effects, self.keep_pos());
        let all = [
            ("run.end", Effects::TREE),
            ("run.count()", Effects::TREE),
            ("run.layout", Effects::LINES | Effects::BRACKETS),
        ];
        let mut registers: Vec<String> =
            all.into_iter().filter(|it| effects.has(it.1)).map(|it| it.0.to_owned()).collect();
        registers.extend(
            (0..self.captures)
                .filter(|_| effects.has(Effects::CAPTURES))
                .map(|slot| format!("captured{slot}")),
        );
        if !registers.is_empty() {
            emit!(self.out, "let saved{n} = ({},);", registers.join(", "));
        }
        Saved(n, registers)
    }

    fn restore(&mut self, Saved(n, registers): &Saved) {
        self.out.line(&give_back(&format!("pos{n}")));
        for (index, register) in registers.iter().enumerate() {
            match register.as_str() {
                "run.count()" => emit!(self.out, "run.truncate(saved{n}.{index});"),
                _ => emit!(self.out, "{register} = saved{n}.{index};"),
            }
        }
    }
}

fn give_back(to: &str) -> String {
    format!("if run.gives_back(pos, {to}) {{ return Err(pos) }} pos = {to};")
}
