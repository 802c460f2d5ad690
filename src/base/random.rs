//! Randomness for a core that does no I/O: a BLAKE3 stream from a seed that the host supplies.

pub struct Random(blake3::OutputReader);

impl Random {
    /// `seed` must be secret and never used twice: keys and nonces come from it.
    pub fn new(seed: [u8; 32]) -> Random {
        Random(blake3::Hasher::new_keyed(&seed).finalize_xof())
    }

    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill(&mut bytes);
        bytes
    }

    pub fn number(&mut self) -> u32 {
        u32::from_le_bytes(self.bytes())
    }

    /// An independent stream.
    pub fn fork(&mut self) -> Random {
        Random::new(self.bytes())
    }
}
