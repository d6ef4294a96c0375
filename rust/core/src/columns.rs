//! Reads rows of text as columns: the inner loop of reading a long list of edges.
//!
//! It takes only the plainest text. Whatever it declines is left to the general reader of tables,
//! which knows what people's files hold and how to say what is wrong with one.

use rustc_hash::FxHashMap;

/// The cells of one column so far.
#[derive(Debug, Clone)]
pub enum Cells {
    Numbers(Vec<f64>),
    /// For each row, the number of its text in order of first appearance.
    Text {
        codes: Vec<u32>,
        numbering: FxHashMap<String, u32>,
    },
    Skipped,
}

impl Cells {
    fn push(&mut self, cell: &str) -> Option<()> {
        match self {
            Self::Numbers(values) => values.push(cell.parse().ok()?),
            Self::Text { codes, numbering } => codes.push(match numbering.get(cell) {
                Some(&code) => code,
                None => {
                    let code = u32::try_from(numbering.len()).ok()?;
                    numbering.insert(cell.to_owned(), code);
                    code
                }
            }),
            Self::Skipped => {}
        }
        Some(())
    }
}

/// Adds whole lines to `columns`. The result is `None`, and `columns` of no further use, unless
/// each line has one cell for each column and each cell of a column of numbers is a number.
pub fn parse_rows(text: &str, delimiter: u8, columns: &mut [Cells]) -> Option<()> {
    for line in text.lines() {
        let mut start = 0;
        for column in columns.iter_mut() {
            let rest = line.as_bytes().get(start..)?;
            let length = rest.iter().position(|&byte| byte == delimiter);
            let end = start + length.unwrap_or(rest.len());
            column.push(line.get(start..end)?)?;
            start = end + 1;
        }
        (start > line.len()).then_some(())?;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<[Cells; 3]> {
        let names = Cells::Text {
            codes: Vec::new(),
            numbering: FxHashMap::default(),
        };
        let mut columns = [names, Cells::Skipped, Cells::Numbers(Vec::new())];
        parse_rows(text, b',', &mut columns).map(|()| columns)
    }

    #[test]
    fn repeated_texts_share_a_code() {
        let found = parse("Δ1,x,0.5\r\nb,,-1e-3\nΔ1,y,2");
        let Some([Cells::Text { codes, numbering }, _, Cells::Numbers(values)]) = found else {
            panic!("plain rows were declined");
        };
        assert_eq!((codes, numbering["b"]), (vec![0, 1, 0], 1));
        assert_eq!(values, [0.5, -1e-3, 2.0]);
    }

    #[test]
    fn irregular_rows_are_declined() {
        for text in [
            "a,x",
            "a,x,1,",
            "a,x,1,2",
            "a,x,NA",
            "a,x,",
            "a,x,1\n\nb,x,1",
        ] {
            assert!(parse(text).is_none(), "{text:?}");
        }
    }
}
