//! What compiled parsers need of the processor.

const LOW_BITS: u64 = u64::from_ne_bytes([1; 8]);
const HIGH_BITS: u64 = LOW_BITS << 7;

/// [`scan`] is worth its while for up to this many ranges.
pub const MAX_SCANNED_RANGES: usize = 4;

/// Where the stack has got to. It grows downward.
#[inline(always)]
pub fn stack_address() -> usize {
    let place = std::mem::MaybeUninit::<u8>::uninit();
    place.as_ptr().addr()
}

/// Passes the bytes that are in these ranges of ASCII, or with `is_negated` all others, many at a time.
#[inline(always)]
pub fn scan(text: &[u8], mut pos: usize, ranges: &[(u8, u8)], is_negated: bool) -> usize {
    // Most runs of one range are short, and the processor can guess its way past these tests.
    if let (&[(first, last)], false) = (ranges, is_negated) {
        for _ in 0..2 {
            if !text.get(pos).is_some_and(|byte| (first..=last).contains(byte)) {
                return pos;
            }
            pos += 1;
        }
    }
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    while let Some(&chunk) = text.get(pos..).and_then(<[u8]>::first_chunk) {
        let stops = if is_negated { in_ranges(chunk, ranges) } else { !in_ranges(chunk, ranges) };
        if stops != 0 {
            return pos + stops.trailing_zeros() as usize;
        }
        pos += 16;
    }
    while let Some(&chunk) = text.get(pos..).and_then(<[u8]>::first_chunk) {
        let (word, mut inside) = (u64::from_le_bytes(chunk), 0);
        // With the high bits cleared, no sum carries into the next byte.
        let low = word & !HIGH_BITS;
        for &(first, last) in ranges {
            inside |= (low + LOW_BITS * u64::from(0x80 - first))
                & !(low + LOW_BITS * u64::from(0x7F - last));
        }
        let stops = if is_negated { inside & !word } else { !inside | word } & HIGH_BITS;
        if stops != 0 {
            return pos + stops.trailing_zeros() as usize / 8;
        }
        pos += 8;
    }
    while pos < text.len()
        && ranges.iter().any(|&(first, last)| (first..=last).contains(&text[pos])) != is_negated
    {
        pos += 1;
    }
    pos
}

/// A bit for each byte that is in one of the ranges.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
#[expect(unsafe_code, reason = "derived JSON misses its target with words alone")]
fn in_ranges(chunk: [u8; 16], ranges: &[(u8, u8)]) -> u16 {
    use std::arch::x86_64::*;
    // SAFETY: these touch no memory, and ask only for SSE2, which the target has.
    unsafe {
        let (bytes, mut inside) = (bytemuck::cast(chunk), _mm_setzero_si128());
        for &(first, last) in ranges {
            let offsets = _mm_sub_epi8(bytes, _mm_set1_epi8(first as i8));
            let capped = _mm_min_epu8(offsets, _mm_set1_epi8((last - first) as i8));
            inside = _mm_or_si128(inside, _mm_cmpeq_epi8(capped, offsets));
        }
        _mm_movemask_epi8(inside) as u16
    }
}
