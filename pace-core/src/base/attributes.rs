//! The lines of a `.gitattributes` file.

/// The pattern or macro that each line of `file` begins with, and the rest of the line.
pub fn lines(file: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let lines = file.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.starts_with(b"#")).filter_map(|line| match line.strip_prefix(b"\"") {
        Some(quoted) => {
            quoted.iter().position(|byte| *byte == b'"').map(|end| (&quoted[..end], &quoted[end + 1..]))
        }
        None => line.split_at_checked(line.iter().position(u8::is_ascii_whitespace)?),
    })
}
