//! Reading and writing the numbers of a stored segment.

/// Appends `value` seven bits at a time, low bits first.
#[inline]
pub(super) fn write_varint(out: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// The unread part of some bytes. Every read gives `None` past the end.
#[derive(Clone, Copy, Default)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline(always)]
    pub fn varint(&mut self) -> Option<u32> {
        let mut byte = self.byte()?;
        let (mut value, mut shift) = (u32::from(byte & 0x7F), 7);
        while byte >= 0x80 {
            byte = self.byte()?;
            value |= u32::from(byte & 0x7F).checked_shl(shift)?;
            shift += 7;
        }
        Some(value)
    }

    #[inline(always)]
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(taken)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }
}
