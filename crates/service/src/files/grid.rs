//! The filled cells of a CSV text or of a workbook's sheets, with the lines on which they stand.

use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};
use plure_domain::{Message, msg};

use super::table::{ROWS_LIMIT, UNPACKED_LIMIT};

/// One takes some 64 bytes in memory, however short it is.
const CELLS_LIMIT: usize = 3_000_000;

/// A row with something in it. Only filled cells are kept, so that a far-off cell costs no memory.
pub struct Line {
    /// From 1, as an editor or a spreadsheet counts.
    pub number: usize,
    /// Each with its position, from 0.
    pub cells: Vec<(usize, String)>,
}

/// `filled` counts the cells of the whole file.
fn push(lines: &mut Vec<Line>, filled: &mut usize, number: usize, position: usize, text: &str) -> Result<(), Message> {
    if text.trim().is_empty() {
        return Ok(());
    }
    *filled += 1;
    if *filled > CELLS_LIMIT {
        return Err(msg!(
            "The file has more than {limit} filled cells. Split it, or remove columns.",
            limit = CELLS_LIMIT
        ));
    }
    match lines.last_mut() {
        Some(line) if line.number == number => line.cells.push((position, text.to_owned())),
        _ => lines.push(Line { number, cells: vec![(position, text.to_owned())] }),
    }
    if lines.len() > ROWS_LIMIT {
        return Err(msg!("The file has more than {limit} rows. Split it.", limit = ROWS_LIMIT));
    }
    Ok(())
}

/// Reads up to `most` records.
pub fn of_csv(text: &str, separator: u8, most: usize) -> Result<Vec<Line>, Message> {
    let (text, unclosed) = tighten_quotes(text, separator);
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(&text[..]);
    let (mut lines, mut record) = (Vec::new(), csv::StringRecord::new());
    let (mut number, mut counted, mut filled) = (1, 0, 0);
    while lines.len() < most {
        if !reader.read_record(&mut record).map_err(|_| unreadable())? {
            return match unclosed.filter(|_| most == usize::MAX) {
                Some(line) => Err(msg!("Line {line} opens a quotation mark that is never closed.", line = line)),
                None => Ok(lines),
            };
        }
        // The reader's position is that of the empty lines before a record.
        let mut start = record.position().map_or(counted, |position| position.byte() as usize);
        start += text[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        number += line_breaks(&text[counted..start]);
        counted = start;
        for (position, cell) in record.iter().enumerate() {
            push(&mut lines, &mut filled, number, position, cell)?;
        }
    }
    Ok(lines)
}

fn line_breaks(text: &[u8]) -> usize {
    let ends_line = |at: usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    (0..text.len()).filter(|at| ends_line(*at)).count()
}

/// Drops the spaces before an opening quote, which the CSV reader would take for an unquoted value.
/// Also gives the line of a quote that is never closed, which the reader would let swallow the rest of the file.
fn tighten_quotes(text: &str, separator: u8) -> (Vec<u8>, Option<usize>) {
    let mut tight = Vec::with_capacity(text.len());
    let (mut blank_cell_from, mut opened_at) = (Some(0), None);
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, opened_at, blank_cell_from) {
            (b'"', Some(_), _) => match bytes.next_if_eq(&b'"') {
                Some(escaped) => tight.push(escaped),
                None => opened_at = None,
            },
            (_, Some(_), _) => {}
            (b'"', None, Some(start)) => {
                tight.truncate(start);
                (opened_at, blank_cell_from) = (Some(start), None);
            }
            _ if [separator, b'\r', b'\n'].contains(&byte) => blank_cell_from = Some(tight.len() + 1),
            (b' ', ..) => {}
            _ => blank_cell_from = None,
        }
        tight.push(byte);
    }
    let unclosed = opened_at.map(|at| line_breaks(&tight[..at]) + 1);
    (tight, unclosed)
}

/// The visible sheets, by name.
pub fn of_workbook(bytes: &[u8]) -> Result<Vec<(String, Vec<Line>)>, Message> {
    if unpacked_size(bytes).map_err(|_| unreadable())? > UNPACKED_LIMIT {
        return Err(too_large());
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|_| unreadable())?;
    let (mut sheets, mut size, mut filled) = (Vec::new(), 0, 0);
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let (mut cells, mut lines) = (workbook.worksheet_cells_reader(&sheet.name).map_err(|_| unreadable())?, vec![]);
        while let Some(cell) = cells.next_cell().map_err(|_| unreadable())? {
            let ((row, position), text) = (cell.get_position(), Data::from(cell.get_value().clone()).to_string());
            // One stored string can fill any number of cells.
            size += text.len() as u64;
            if size > UNPACKED_LIMIT {
                return Err(too_large());
            }
            push(&mut lines, &mut filled, row as usize + 1, position as usize, &text)?;
        }
        sheets.push((sheet.name, lines));
    }
    Ok(sheets)
}

/// Measured, up to just past the limit, since the sizes that an archive declares may be false.
fn unpacked_size(bytes: &[u8]) -> zip::result::ZipResult<u64> {
    let (mut archive, mut size) = (zip::ZipArchive::new(Cursor::new(bytes))?, 0);
    for index in 0..archive.len() {
        size += io::copy(&mut archive.by_index(index)?.take(UNPACKED_LIMIT + 1 - size), &mut io::sink())?;
    }
    Ok(size)
}

fn too_large() -> Message {
    msg!("The workbook unpacks to more than {limit} MB. Split it.", limit = UNPACKED_LIMIT / 1_000_000)
}

pub fn unreadable() -> Message {
    msg!("This file cannot be read. Save it as CSV, or as an Excel workbook (.xlsx) without a password.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_filled_cells_count_against_their_limit() {
        let (mut lines, mut filled) = (Vec::new(), CELLS_LIMIT - 1);
        let [blank, last, over] = [" ", "a", "b"].map(|text| push(&mut lines, &mut filled, 1, 0, text));
        assert!(blank.is_ok() && last.is_ok());
        assert!(over.unwrap_err().to_string().contains("filled cells"));
    }
}
