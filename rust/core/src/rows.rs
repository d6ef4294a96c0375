//! Writes columns as rows of text: the inner loop of every edge format.

use std::ops::Range;

use crate::Result;
use crate::error::require;

/// One value for each row. A float takes the fewest digits that read back as the same float, so
/// ranks and ties survive the file.
#[derive(Debug, Clone, Copy)]
pub enum Column<'a> {
    /// For each row, a position in a table of strings that are already escaped.
    Text(&'a [String], &'a [u32]),
    Single(&'a [f32]),
    Double(&'a [f64]),
    Integer(&'a [i64]),
}

impl Column<'_> {
    fn covers(&self, rows: &Range<usize>) -> bool {
        match self {
            Self::Text(table, codes) => codes
                .get(rows.clone())
                .is_some_and(|codes| codes.iter().all(|&code| (code as usize) < table.len())),
            Self::Single(values) => rows.end <= values.len(),
            Self::Double(values) => rows.end <= values.len(),
            Self::Integer(values) => rows.end <= values.len(),
        }
    }
}

/// The text of `rows`: each column's value after its prefix, and then `end`.
pub fn format_rows(columns: &[(&str, Column)], end: &str, rows: Range<usize>) -> Result<Vec<u8>> {
    let whole = columns.iter().all(|(_, column)| column.covers(&rows));
    require(whole, "each column", "complete", "short of a value")?;
    let mut text = Vec::with_capacity(rows.len() * columns.len() * 12);
    let (mut float, mut integer) = (zmij::Buffer::new(), itoa::Buffer::new());
    for row in rows {
        for (prefix, column) in columns {
            append(&mut text, prefix);
            let value = match column {
                Column::Text(table, codes) => &table[codes[row] as usize],
                Column::Single(values) => float.format(values[row]),
                Column::Double(values) => float.format(values[row]),
                Column::Integer(values) => integer.format(values[row]),
            };
            append(&mut text, value);
        }
        append(&mut text, end);
    }
    Ok(text)
}

/// Most pieces are one separator, which is not worth a call of `memcpy`.
#[inline]
fn append(text: &mut Vec<u8>, piece: &str) {
    match piece.as_bytes() {
        [] => {}
        [byte] => text.push(*byte),
        bytes => text.extend_from_slice(bytes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_interleave_their_columns() {
        let names = ["a".to_owned(), "bb".to_owned()];
        let columns = [
            ("", Column::Text(&names, &[0, 1, 0])),
            ("\t", Column::Single(&[9.0, 0.1, 1e-20])),
            (" <> ", Column::Integer(&[9, -1, 0])),
        ];
        let text = format_rows(&columns, "\n", 1..3).unwrap();
        assert_eq!(text, b"bb\t0.1 <> -1\na\t1e-20 <> 0\n");
        assert!(format_rows(&columns, "\n", 0..4).is_err());
        assert!(format_rows(&[("", Column::Text(&names, &[2]))], "\n", 0..1).is_err());
    }
}
