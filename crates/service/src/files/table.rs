//! A CSV file or a workbook as rows under known headers.
//!
//! The header row is found by its names, so titles above it, the separator, and the columns' order do not matter.

use plure_domain::{Message, msg, text::fold};

use super::grid::{self, Line};

pub const FILE_LIMIT: usize = 20_000_000;
pub const UNPACKED_LIMIT: u64 = 200_000_000;
pub const ROWS_LIMIT: usize = 100_000;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many filled rows may stand above the header.
const HEADER_WITHIN: usize = 30;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// Both the older `.xls` and a workbook with a password begin like this.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    /// What its header may say, the usual name first. Case, accents, spaces and punctuation are ignored.
    pub names: &'static [&'static str],
    pub required: bool,
}

#[derive(Debug)]
pub struct Table {
    /// The columns that the file has, each with its header as written there.
    found: Vec<(Column, String)>,
    /// The headers that name no known column.
    pub ignored: Vec<String>,
    /// Without the empty ones.
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub struct Row {
    pub line: usize,
    cells: Vec<String>,
}

impl Table {
    fn position(&self, column: Column) -> Option<usize> {
        self.found.iter().position(|(found, _)| *found == column)
    }

    pub fn has(&self, column: Column) -> bool {
        self.position(column).is_some()
    }

    /// Without the spaces round it. Empty if the file lacks the column.
    pub fn cell<'a>(&self, row: &'a Row, column: Column) -> &'a str {
        self.position(column).map_or("", |position| row.cells[position].trim())
    }

    /// Says where in the file `problem` is.
    pub fn locate(&self, row: &Row, column: Column, problem: Message) -> Message {
        let header = self.position(column).map_or(column.names[0], |position| &self.found[position].1);
        msg!("Line {line}, column “{column}”: {problem}", line = row.line, column = header, problem = problem)
    }
}

/// Reading a large file is slow: call this on a blocking thread.
pub fn read(bytes: &[u8], columns: &[Column]) -> Result<Table, Message> {
    if bytes.len() > FILE_LIMIT {
        return Err(msg!("The file is larger than {limit} MB. Split it.", limit = FILE_LIMIT / 1_000_000));
    } else if bytes.starts_with(COMPOUND_FILE_SIGNATURE) {
        return Err(grid::unreadable());
    }
    let lines = if bytes.starts_with(ZIP_SIGNATURE) { sheet(bytes, columns)? } else { csv(bytes, columns)? };
    let (at, _) = find_header(&lines, columns).ok_or_else(|| no_header(columns))?;
    let mut lines = lines.into_iter().skip(at);
    let header = lines.next().ok_or_else(|| no_header(columns))?;

    let (mut table, mut positions) = (Table { found: Vec::new(), ignored: Vec::new(), rows: Vec::new() }, Vec::new());
    for (position, text) in &header.cells {
        let text = text.trim().to_owned();
        match column_named(&text, columns) {
            Some(column) if table.has(column) => {
                return Err(msg!(
                    "Line {line} has two columns for “{column}”. Remove one.",
                    line = header.number,
                    column = text
                ));
            }
            Some(column) => {
                table.found.push((column, text));
                positions.push(*position);
            }
            None => table.ignored.push(text),
        }
    }
    let is_headed = |position: usize| header.cells.binary_search_by_key(&position, |cell| cell.0).is_ok();
    for line in lines.filter(|line| line.cells != header.cells) {
        let mut cells = vec![String::new(); positions.len()];
        for (position, text) in line.cells {
            if let Some(index) = positions.iter().position(|known| *known == position) {
                cells[index] = text;
            } else if !is_headed(position) {
                return Err(msg!(
                    "Line {line} has a value in column {column}, which has no header. If a value contains the separator, put it in double quotes.",
                    line = line.number,
                    column = position + 1
                ));
            }
        }
        table.rows.push(Row { line: line.number, cells });
    }
    Ok(table)
}

/// The separator is the one under which most headers are recognized.
fn csv(bytes: &[u8], columns: &[Column]) -> Result<Vec<Line>, Message> {
    let text = super::text(bytes);
    let recognized = |separator: &u8| {
        let lines = grid::of_csv(&text, *separator, HEADER_WITHIN).ok()?;
        find_header(&lines, columns).map(|(_, count)| count)
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(recognized).unwrap_or(b',');
    recognized(&separator).ok_or_else(|| no_header(columns))?;
    grid::of_csv(&text, separator, usize::MAX)
}

fn sheet(bytes: &[u8], columns: &[Column]) -> Result<Vec<Line>, Message> {
    let mut sheets = grid::of_workbook(bytes)?.into_iter().filter(|(_, lines)| find_header(lines, columns).is_some());
    match (sheets.next(), sheets.next()) {
        (Some((first, _)), Some((second, _))) => Err(msg!(
            "The sheets “{first}” and “{second}” could both be meant. Keep only one of them.",
            first = first,
            second = second
        )),
        (only, _) => only.map(|(_, lines)| lines).ok_or_else(|| no_header(columns)),
    }
}

/// The first of the lines that name the most columns, the required ones among them; and how many it names.
fn find_header(lines: &[Line], columns: &[Column]) -> Option<(usize, usize)> {
    let candidate = |(at, line): (usize, &Line)| {
        let named: Vec<_> = line.cells.iter().filter_map(|(_, text)| column_named(text, columns)).collect();
        columns.iter().all(|column| !column.required || named.contains(column)).then_some((at, named.len()))
    };
    lines.iter().take(HEADER_WITHIN).enumerate().filter_map(candidate).rev().max_by_key(|(_, count)| *count)
}

fn column_named(header: &str, columns: &[Column]) -> Option<Column> {
    let letters = |text: &str| fold(text).replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let header = letters(header);
    columns.iter().copied().find(|column| column.names.iter().any(|name| letters(name) == header))
}

fn no_header(columns: &[Column]) -> Message {
    let required: Vec<_> = columns.iter().filter(|column| column.required).map(|column| column.names[0]).collect();
    msg!(
        "No header row was found. The file needs a row that names these columns: {columns}.",
        columns = required.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const EMAIL: Column = Column { names: &["Email", "Correo electrónico"], required: true };
    const NAME: Column = Column { names: &["Name", "Nombre"], required: false };

    fn rows(text: &str) -> Result<Vec<String>, String> {
        let table = read(text.as_bytes(), &[EMAIL, NAME]).map_err(|message| message.to_string())?;
        let describe = |row| format!("{}|{}", table.cell(row, EMAIL), table.cell(row, NAME));
        Ok(table.rows.iter().map(|row| format!("{} {}", row.line, describe(row))).collect())
    }

    #[test]
    fn titles_separators_and_spellings_do_not_matter() {
        let file =
            "Personas, 2027\r\n\r\n NOMBRE ;correo electronico\r\n;\r\n\r\n \"Peña; \"\"Ana\"\"\" ; a@b.example\r\n";
        assert_eq!(rows(file).unwrap(), ["6 a@b.example|Peña; \"Ana\""]);
    }

    #[test]
    fn lines_are_counted_through_a_value_that_spans_two() {
        assert_eq!(rows("E-mail,Name\na,\"x\ny\"\nb").unwrap(), ["2 a|x\ny", "4 b|"]);
        assert_eq!(rows("Email\ra\r\rb").unwrap(), ["2 a|", "4 b|"]);
    }

    #[test]
    fn what_is_ambiguous_is_refused_with_its_cause() {
        for (file, cause) in [
            ("Email,Name\na,Peña, Ana", "Line 2 has a value in column 3"),
            ("Email,Name\na,\"Ana\nb,Luis", "Line 2 opens a quotation mark"),
            ("Email,email\na,b", "Line 1 has two columns"),
            ("Name\nAna", "names these columns: Email."),
            ("", "No header row"),
        ] {
            assert!(rows(file).unwrap_err().contains(cause), "{file}: {:?}", rows(file));
        }
    }
}
