//! Writes columns as rows of text: the inner loop of every edge format.

use std::sync::Mutex;
use std::{iter, mem, thread};

use crate::Result;
use crate::error::require;

/// The text of so many rows fits the processor's cache.
const PIECE_ROWS: usize = 2048;
const PIECES_PER_THREAD: usize = 16;
/// More would only wait for the one that writes.
const MOST_THREADS: usize = 8;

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
    fn covers(&self, count: usize) -> bool {
        match self {
            Self::Text(table, codes) => codes
                .get(..count)
                .is_some_and(|codes| codes.iter().all(|&code| (code as usize) < table.len())),
            Self::Single(values) => count <= values.len(),
            Self::Double(values) => count <= values.len(),
            Self::Integer(values) => count <= values.len(),
        }
    }
}

/// A row is each column's value after its prefix, and then `end`.
#[derive(Debug)]
pub struct Rows<'a> {
    columns: &'a [(&'a str, Column<'a>)],
    end: &'a str,
    count: usize,
}

impl<'a> Rows<'a> {
    pub fn new(columns: &'a [(&'a str, Column<'a>)], end: &'a str, count: usize) -> Result<Self> {
        let whole = columns.iter().all(|(_, column)| column.covers(count));
        require(whole, "each column", "complete", "short of a value")?;
        Ok(Self {
            columns,
            end,
            count,
        })
    }

    /// Gives the text to `write`, in order and on the calling thread, which alone notices Ctrl-C.
    /// While it writes one batch of pieces the other threads format the next, and then it helps.
    pub fn write<E>(
        &self,
        threads: usize,
        mut write: impl FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let threads = threads.clamp(1, MOST_THREADS);
        let firsts: Vec<usize> = (0..self.count).step_by(PIECE_ROWS).collect();
        let (mut ready, mut next) = (Vec::<Vec<u8>>::new(), Vec::new());
        for batch in firsts.chunks(PIECES_PER_THREAD * threads) {
            next.resize(batch.len(), Vec::new());
            let waiting = Mutex::new(batch.iter().zip(&mut next));
            let take = || waiting.lock().ok()?.next();
            let format = || iter::from_fn(take).for_each(|(&first, text)| self.format(first, text));
            thread::scope(|scope| {
                for _ in 1..threads.min(batch.len()) {
                    // If the system has no thread to give, the others do this one's share.
                    drop(thread::Builder::new().spawn_scoped(scope, format));
                }
                ready
                    .iter()
                    .try_for_each(|text| write(text))
                    .map(|()| format())
            })?;
            mem::swap(&mut ready, &mut next);
        }
        ready.iter().try_for_each(|text| write(text))
    }

    /// Replaces `piece` with the text of the rows from `first` on.
    fn format(&self, first: usize, piece: &mut Vec<u8>) {
        // Neighbouring pieces share a cache line, so each grows as a thread's own variable.
        let mut text = mem::take(piece);
        text.clear();
        let (mut float, mut integer) = (zmij::Buffer::new(), itoa::Buffer::new());
        for row in first..self.count.min(first + PIECE_ROWS) {
            for (prefix, column) in self.columns {
                append(&mut text, prefix);
                let value = match column {
                    Column::Text(table, codes) => &table[codes[row] as usize],
                    Column::Single(values) => float.format(values[row]),
                    Column::Double(values) => float.format(values[row]),
                    Column::Integer(values) => integer.format(values[row]),
                };
                append(&mut text, value);
            }
            append(&mut text, self.end);
        }
        *piece = text;
    }
}

/// Most parts of a row are one separator, which is not worth a call of `memcpy`.
#[inline]
fn append(text: &mut Vec<u8>, part: &str) {
    match part.as_bytes() {
        [] => {}
        [byte] => text.push(*byte),
        bytes => text.extend_from_slice(bytes),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn written(columns: &[(&str, Column)], count: usize, threads: usize) -> Result<String> {
        let mut text = Vec::new();
        let rows = Rows::new(columns, "\n", count)?;
        rows.write(threads, |piece| text.write_all(piece)).unwrap();
        Ok(String::from_utf8(text).unwrap())
    }

    #[test]
    fn rows_interleave_their_columns() {
        let names = ["a".to_owned(), "bb".to_owned()];
        let columns = [
            ("", Column::Text(&names, &[1, 0])),
            ("\t", Column::Single(&[0.1, 1e-20])),
            (" <> ", Column::Integer(&[-1, 0])),
        ];
        let text = written(&columns, 2, 1).unwrap();
        assert_eq!(text, "bb\t0.1 <> -1\na\t1e-20 <> 0\n");
        assert!(written(&columns, 3, 1).is_err());
        assert!(written(&[("", Column::Text(&names, &[2]))], 1, 1).is_err());
    }

    #[test]
    fn rows_keep_their_order_on_any_number_of_threads() {
        let batch = PIECES_PER_THREAD * PIECE_ROWS;
        let numbers: Vec<i64> = (0..).take(7 * batch).collect();
        for (count, threads) in [(0, 2), (batch, 1), (2 * batch + 1, 2), (7 * batch - 9, 3)] {
            let expected: String = (0..count).map(|number| format!("{number}\n")).collect();
            let text = written(&[("", Column::Integer(&numbers))], count, threads);
            assert!(text.unwrap() == expected, "{count} rows, {threads} threads");
        }
    }

    #[test]
    fn the_first_failure_to_write_ends_it() {
        let numbers = vec![0; 9 * PIECES_PER_THREAD * PIECE_ROWS];
        let columns = [("", Column::Integer(&numbers))];
        let (rows, mut calls) = (Rows::new(&columns, "\n", numbers.len()).unwrap(), 0);
        let outcome = rows.write(2, |_| {
            calls += 1;
            if calls < 3 { Ok(()) } else { Err("full") }
        });
        assert_eq!((outcome, calls), (Err("full"), 3));
    }
}
