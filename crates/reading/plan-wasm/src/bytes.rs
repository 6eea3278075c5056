//! The code that reads the input: tests of the next bytes, classes, and SIMD scans.

use langyard_plan::{ByteSet, Class, KeywordFilter, Wide};
use wasm_encoder::ValType;

use super::code::{Label, Local, at};
use super::{Emitter, function};

impl Emitter<'_, '_> {
    pub(super) fn byte_at(&mut self, pos: Local) {
        self.code.emit().local_get(pos).i32_load8_u(at(self.shared.input));
    }

    /// Leaves a number that is not 0 if the next byte is in `set`; 1 if `set` is a single byte.
    pub(super) fn is_in(&mut self, set: ByteSet) {
        self.byte_at(self.pos);
        let mut emit = self.code.emit();
        match (&runs(set)[..], &runs(!set)[..]) {
            (&[(member, 1)], _) => emit.i32_const(member.into()).i32_eq(),
            (_, &[(other, 1)]) => emit.i32_const(other.into()).i32_ne(),
            (&[(first, length)], _) if first.checked_add(length - 1).is_some() => {
                emit.i32_const(first.into()).i32_sub().i32_const(length.into()).i32_lt_u()
            }
            (_, &[(first, length)]) => {
                emit.i32_const(first.into()).i32_sub().i32_const(length.into()).i32_ge_u()
            }
            _ => {
                let (table, bit) = self.shared.tables.set(set);
                emit.i32_load8_u(at(table)).i32_const(bit.into()).i32_and()
            }
        };
    }

    pub(super) fn jump_if_in(&mut self, set: ByteSet, to: Label) {
        if set == ByteSet::ALL {
            self.code.jump(to);
        } else if !set.is_empty() {
            self.is_in(set);
            self.code.jump_if(to);
        }
    }

    /// Jumps to the label of the next byte.
    pub(super) fn switch(&mut self, labels: [Label; 256]) {
        let mut distinct = Vec::new();
        let indexes = labels.map(|label| {
            distinct.iter().position(|&known| known == label).unwrap_or_else(|| {
                distinct.push(label);
                distinct.len() - 1
            }) as u8
        });
        let table = self.shared.tables.data(indexes.into());
        self.byte_at(self.pos);
        self.code.emit().i32_load8_u(at(table));
        self.code.jump_by(&distinct);
    }

    /// Jumps unless `bytes` come next. A chunk that reaches the padding differs, and ends the reading.
    pub(super) fn unless_bytes(&mut self, bytes: &[u8], fail: Label) {
        for (offset, chunk) in (self.shared.input..).step_by(4).zip(bytes.chunks(4)) {
            let value = chunk.iter().rev().fold(0, |value, &byte| value << 8 | i32::from(byte));
            let mut emit = self.code.emit();
            emit.local_get(self.pos);
            match chunk.len() {
                1 => emit.i32_load8_u(at(offset)),
                2 => emit.i32_load16_u(at(offset)),
                3 => emit.i32_load(at(offset)).i32_const(0xFF_FFFF).i32_and(),
                _ => emit.i32_load(at(offset)),
            };
            emit.i32_const(value).i32_ne();
            self.code.jump_if(fail);
        }
    }

    pub(super) fn class(&mut self, class: &Class, fail: Label) {
        if class.wide == Wide::None {
            self.jump_if_in(!class.ascii, fail);
            return self.code.add_to(self.pos, 1);
        }
        let done = self.code.block();
        let wide = self.code.block();
        self.jump_if_in(!class.ascii, wide);
        self.code.add_to(self.pos, 1);
        self.code.jump(done);
        self.code.end(wide);
        self.wide_character(&class.wide, fail);
        self.code.end(done);
    }

    fn wide_character(&mut self, wide: &Wide, fail: Label) {
        self.jump_if_in(!ByteSet::WIDE, fail);
        if let Wide::Ranges(ranges) = wide {
            let ends = ranges.iter().flat_map(|&(first, last)| [first, last]);
            let table = self
                .shared
                .tables
                .data(ends.flat_map(|end| u32::from(end).to_le_bytes()).collect());
            let mut emit = self.code.emit();
            emit.local_get(self.pos).i32_const(table as i32).i32_const(ranges.len() as i32);
            emit.call(function::WIDE_MEMBER);
            self.code.jump_unless(fail);
        }
        self.wide_length();
        self.code.add_stack_to(self.pos);
    }

    /// Leaves the length of the character at `pos`, which is not ASCII: its first byte's leading ones.
    fn wide_length(&mut self) {
        self.byte_at(self.pos);
        self.code.emit().i32_const(24).i32_shl().i32_const(-1).i32_xor().i32_clz();
    }

    /// The function that says whether the character at `pos` is in a table of ranges.
    pub(super) fn wide_member(&mut self) {
        let (table, count) = (1, 2);
        self.wide_length();
        let length = self.code.keep();
        self.byte_at(self.pos);
        self.code.emit().i32_const(0x7F).local_get(length).i32_shr_u().i32_and();
        let character = self.code.keep();
        let next_byte = self.code.begin_loop();
        self.code.add_to(self.pos, 1);
        self.byte_at(self.pos);
        self.code.emit().i32_const(0x3F).i32_and().local_get(character).i32_const(6).i32_shl();
        self.code.emit().i32_or().local_set(character);
        self.code.add_to(length, -1);
        self.code.emit().local_get(length).i32_const(1).i32_gt_u();
        self.code.jump_if(next_byte);
        self.code.end(next_byte);
        // Finds the last range that starts at or before the character.
        let [half, middle] = [(); 2].map(|()| self.code.local(ValType::I32));
        let halve = self.code.begin_loop();
        let mut emit = self.code.emit();
        emit.local_get(count).i32_const(1).i32_shr_u().local_tee(half);
        emit.i32_const(8).i32_mul().local_get(table).i32_add().local_tee(middle).local_get(table);
        emit.local_get(middle)
            .i32_load(at(0))
            .local_get(character)
            .i32_le_u()
            .select()
            .local_set(table);
        emit.local_get(count).local_get(half).i32_sub().local_tee(count).i32_const(1).i32_gt_u();
        self.code.jump_if(halve);
        self.code.end(halve);
        let mut emit = self.code.emit();
        emit.local_get(table).i32_load(at(0)).local_get(character).i32_le_u();
        emit.local_get(table).i32_load(at(4)).local_get(character).i32_ge_u().i32_and();
    }

    pub(super) fn scan(&mut self, class: &Class) {
        let (set, done) = (class.sure_bytes(), self.code.block());
        if let Wide::Ranges(_) = class.wide {
            let top = self.code.begin_loop();
            self.scan_bytes(set);
            self.wide_character(&class.wide, done);
            self.code.jump(top);
            self.code.end(top);
        } else {
            // Runs of a small class, such as digits, are often over before a scan would have begun.
            for _ in 0..if set.len() <= 16 { 2 } else { 0 } {
                self.jump_if_in(!set, done);
                self.code.add_to(self.pos, 1);
            }
            self.scan_bytes(set);
        }
        self.code.end(done);
    }

    /// Passes the bytes of `set`, 16 at a time. It holds all of [`ByteSet::WIDE`] or none.
    pub(super) fn scan_bytes(&mut self, set: ByteSet) {
        if set.is_empty() {
            return;
        }
        let (bytes, stops) = (self.code.local(ValType::V128), self.code.local(ValType::I32));
        let top = self.code.begin_loop();
        self.code.emit().local_get(self.pos).v128_load(at(self.shared.input)).local_set(bytes);
        self.stops(set, bytes);
        self.code.add_to(self.pos, 16);
        self.code.emit().local_tee(stops);
        self.code.jump_unless(top);
        self.code.end(top);
        self.code.add_to(self.pos, -16);
        self.code.emit().local_get(stops).i32_ctz();
        self.code.add_stack_to(self.pos);
    }

    /// The same for a run that is mostly as long as it was here the last time. Moving by that
    /// length, and checking it on the side, lets the processor go on without waiting for the scan.
    pub(super) fn scan_indentation(&mut self, set: ByteSet) {
        let last_length = at(self.shared.tables.variable());
        let start = self.code.copy(self.pos);
        self.scan_bytes(set);
        self.code.emit().local_get(self.pos).local_get(start).i32_sub();
        let length = self.code.keep();
        self.code.emit().i32_const(0).i32_load(last_length);
        let guess = self.code.keep();
        self.code.emit().local_get(guess).local_get(length).i32_ne();
        let is_wrong = self.code.begin_if();
        self.code.emit().i32_const(0).local_get(length).local_tee(guess).i32_store(last_length);
        self.code.end(is_wrong);
        self.code.emit().local_get(start).local_get(guess).i32_add().local_set(self.pos);
    }

    /// Leaves a bit for each of the 16 `bytes` that is not in `set`.
    fn stops(&mut self, set: ByteSet, bytes: Local) {
        let others = runs(!set);
        let low_nibbles = ByteSet::of(set.bytes().map(|byte| byte & 0xF));
        let marks_members = if others.len() <= if set.overlaps(ByteSet::WIDE) { 4 } else { 1 } {
            self.in_runs(&others, bytes);
            false
        } else if low_nibbles.len() == set.len() {
            // Each member has a low nibble of its own, so one look-up says what the byte must be.
            let mut expected: [u8; 16] = std::array::from_fn(|nibble| !(nibble as u8));
            set.bytes().for_each(|byte| expected[usize::from(byte & 0xF)] = byte);
            self.look_up_low_nibbles(expected, bytes);
            self.code.emit().local_get(bytes).i8x16_eq();
            true
        } else {
            self.outside_by_nibbles(set, bytes);
            false
        };
        self.code.emit().i8x16_bitmask();
        if marks_members {
            self.code.emit().i32_const(0xFFFF).i32_xor();
        }
    }

    fn in_runs(&mut self, runs: &[(u8, u8)], bytes: Local) {
        let mut emit = self.code.emit();
        for (index, &(first, length)) in runs.iter().enumerate() {
            emit.local_get(bytes);
            if length == 1 {
                emit.v128_const(splat(first)).i8x16_eq();
            } else {
                // Moves the run to the bottom of the signed bytes, where one comparison finds it.
                emit.v128_const(splat(0x80u8.wrapping_sub(first))).i8x16_add();
                emit.v128_const(splat(0x80u8.wrapping_add(length))).i8x16_lt_s();
            }
            if index > 0 {
                emit.v128_or();
            }
        }
    }

    /// A low nibble gives the high nibbles with which it makes an ASCII member, one bit each.
    fn outside_by_nibbles(&mut self, set: ByteSet, bytes: Local) {
        let mut high_nibbles = [0; 16];
        (set & ByteSet::ASCII)
            .bytes()
            .for_each(|byte| high_nibbles[usize::from(byte & 0xF)] |= 1 << (byte >> 4));
        self.look_up_low_nibbles(high_nibbles, bytes);
        let mut emit = self.code.emit();
        emit.v128_const(0x8040_2010_0804_0201).local_get(bytes).i32_const(4).i16x8_shr_u();
        self.swizzle_by_low_nibbles();
        let mut emit = self.code.emit();
        emit.v128_and().v128_const(0).i8x16_eq();
        if set.overlaps(ByteSet::WIDE) {
            emit.local_get(bytes).v128_const(splat(0xFE)).i8x16_gt_s().v128_and();
        }
    }

    fn look_up_low_nibbles(&mut self, table: [u8; 16], bytes: Local) {
        self.code.emit().v128_const(i128::from_le_bytes(table)).local_get(bytes);
        self.swizzle_by_low_nibbles();
    }

    fn swizzle_by_low_nibbles(&mut self) {
        let mut emit = self.code.emit();
        emit.v128_const(splat(0xF)).v128_and();
        // A relaxed swizzle means the same everywhere while its indexes are below 16.
        if self.shared.has_relaxed_simd {
            emit.i8x16_relaxed_swizzle()
        } else {
            emit.i8x16_swizzle()
        };
    }

    /// Leaves whether the text from `start` up to `pos` may be a keyword.
    pub(super) fn may_be_keyword(&mut self, start: Local) {
        let Some(filter) = &self.plan.keyword_filter else {
            self.code.emit().i32_const(1);
            return;
        };
        let table = self.shared.tables.data(filter.table.map(u8::from).into());
        let masks = (0..=8).flat_map(|length| (((1u128 << (8 * length)) - 1) as u64).to_le_bytes());
        let masks = self.shared.tables.data(masks.collect());
        self.code.emit().local_get(self.pos).local_get(start).i32_sub();
        let (length, key) = (self.code.keep(), self.code.local(ValType::I64));
        let mut emit = self.code.emit();
        emit.local_get(length).i32_const(8).local_get(length).i32_const(8).i32_lt_u().select();
        emit.i32_const(3).i32_shl().i64_load(at(masks));
        emit.local_get(start).i64_load(at(self.shared.input)).i64_and().local_tee(key);
        if filter.folds_case {
            emit.i64_const(KeywordFilter::CASE_BITS as i64).i64_or();
        }
        emit.i64_const(KeywordFilter::MULTIPLIER as i64)
            .i64_mul()
            .i64_const(KeywordFilter::SHIFT.into());
        emit.i64_shr_u().i32_wrap_i64().i32_load8_u(at(table));
        if filter.folds_case {
            emit.local_get(key)
                .i64_const(KeywordFilter::WIDE_BITS as i64)
                .i64_and()
                .i64_const(0)
                .i64_ne()
                .i32_or();
        }
    }

    /// Takes the text from `start` up to `end` again. It moves even on failure, so that the
    /// comparison counts against the budget.
    pub(super) fn recall(&mut self, start: Local, end: Local, fail: Label) {
        let next = self.code.copy(start);
        let done = self.code.block();
        let top = self.code.begin_loop();
        self.code.emit().local_get(next).local_get(end).i32_ge_u();
        self.code.jump_if(done);
        self.byte_at(next);
        self.byte_at(self.pos);
        self.code.emit().i32_ne();
        self.code.jump_if(fail);
        self.code.add_to(next, 1);
        self.code.add_to(self.pos, 1);
        self.code.jump(top);
        self.code.end(top);
        self.code.end(done);
    }
}

/// The first byte and the length of each run of `set`, where 0 follows 255. Single bytes come first.
fn runs(set: ByteSet) -> Vec<(u8, u8)> {
    let is_first = |byte: &u8| !set.contains(byte.wrapping_sub(1));
    let length = |first: u8| {
        (0..=255).take_while(|&step| set.contains(first.wrapping_add(step))).count() as u8
    };
    let mut runs: Vec<_> =
        set.bytes().filter(is_first).map(|first| (first, length(first))).collect();
    runs.sort_by_key(|&(_, length)| length);
    runs
}

fn splat(byte: u8) -> i128 {
    i128::from_le_bytes([byte; 16])
}
