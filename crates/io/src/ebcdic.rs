//! The letters, digits and signs of EBCDIC, in which SEG-Y's text header is written.

/// Runs of characters, each with the code of its first.
const RUNS: [(u8, &str); 15] = [
    (0x40, " "),
    (0x4b, ".<(+"),
    (0x5c, "*);"),
    (0x60, "-/"),
    (0x6b, ",%_>?"),
    (0x7a, ":#@'=\""),
    (0x81, "abcdefghi"),
    (0x91, "jklmnopqr"),
    (0xa2, "stuvwxyz"),
    (0xc1, "ABCDEFGHI"),
    (0xd1, "JKLMNOPQR"),
    (0xe2, "STUVWXYZ"),
    (0xf0, "0123456789"),
    (0x50, "&"),
    (0x5b, "$"),
];

fn table() -> impl Iterator<Item = (char, u8)> {
    RUNS.into_iter().flat_map(|(first, run)| run.chars().zip(first..))
}

/// Other characters become spaces.
pub(crate) fn encode(text: &str) -> Vec<u8> {
    text.chars().map(|c| table().find(|entry| entry.0 == c).map_or(0x40, |entry| entry.1)).collect()
}

/// Other codes become spaces.
pub(crate) fn decode(bytes: &[u8]) -> String {
    bytes
        .iter()
        .map(|&byte| table().find(|entry| entry.1 == byte).map_or(' ', |entry| entry.0))
        .collect()
}
