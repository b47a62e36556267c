//! A backup's file: JSON Lines in gzip, whose checksum and length show any damage.
//!
//! A header comes first. Each table has a line that names its columns, then an array for each row. The last line
//! counts the rows.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Millis, Result, store::database::check_known};

const HEADER_LIMIT: u64 = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub version: String,
    pub made_at: Millis,
    pub migrations: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    PlureBackup(Header),
    Table { name: String, columns: Vec<String> },
    End { rows: u64 },
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub header: Header,
    pub tables: u64,
    pub rows: u64,
}

pub struct Writer<W: Write> {
    output: BufWriter<GzEncoder<W>>,
    summary: Summary,
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::internal(format!("the backup cannot be written: {cause}"))
}

impl<W: Write> Writer<W> {
    pub fn new(output: W, header: Header) -> Result<Self> {
        let output = BufWriter::new(GzEncoder::new(output, Compression::fast()));
        let mut writer = Self { output, summary: Summary { header: header.clone(), tables: 0, rows: 0 } };
        writer.line(&Line::PlureBackup(header)).map(|()| writer)
    }

    fn line(&mut self, line: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.output, line).map_err(unwritable)?;
        self.output.write_all(b"\n").map_err(unwritable)
    }

    pub fn table(&mut self, name: String, columns: Vec<String>) -> Result<()> {
        self.summary.tables += 1;
        self.line(&Line::Table { name, columns })
    }

    pub fn row(&mut self, values: &[Value]) -> Result<()> {
        self.summary.rows += 1;
        self.line(&values)
    }

    pub fn finish(mut self) -> Result<Summary> {
        self.line(&Line::End { rows: self.summary.rows })?;
        let gzip = self.output.into_inner().map_err(unwritable)?;
        gzip.finish().and_then(|mut output| output.flush()).map_err(unwritable)?;
        Ok(self.summary)
    }
}

pub enum Entry<'a> {
    Table {
        name: String,
        columns: Vec<String>,
    },
    /// A JSON array.
    Row(&'a [u8]),
}

pub struct Reader<R> {
    input: BufReader<GzDecoder<R>>,
    line: Vec<u8>,
    pub summary: Summary,
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::internal(format!("the backup is cut short or damaged ({cause})"))
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Result<Self> {
        let (mut input, mut line) = (BufReader::new(GzDecoder::new(input)), Vec::new());
        // Whatever stops the first line from being read also stops it from being a header.
        _ = input.by_ref().take(HEADER_LIMIT).read_until(b'\n', &mut line);
        let Ok(Line::PlureBackup(header)) = serde_json::from_slice(&line) else {
            return Err(Error::internal("this is not a file that `plure backup` made, or its start is damaged"));
        };
        check_known("the backup", &header.migrations)?;
        Ok(Self { input, line, summary: Summary { header, tables: 0, rows: 0 } })
    }

    /// `None` only once the whole file has proved sound.
    pub fn next_entry(&mut self) -> Result<Option<Entry<'_>>> {
        self.line.clear();
        if self.input.read_until(b'\n', &mut self.line).map_err(damaged)? == 0 {
            return Err(damaged("its last line is missing"));
        } else if self.line.starts_with(b"[") {
            self.summary.rows += 1;
            return Ok(Some(Entry::Row(&self.line)));
        }
        match serde_json::from_slice(&self.line).map_err(damaged)? {
            Line::Table { name, columns } => {
                self.summary.tables += 1;
                Ok(Some(Entry::Table { name, columns }))
            }
            // Reading on to the very end is what has gzip compare its checksum.
            Line::End { rows } if rows == self.summary.rows && self.input.fill_buf().map_err(damaged)?.is_empty() => {
                Ok(None)
            }
            _ => Err(damaged("its rows do not add up")),
        }
    }
}

/// Reads a backup to its end, without a database.
pub fn check(input: impl Read) -> Result<Summary> {
    let mut reader = Reader::new(input)?;
    while reader.next_entry()?.is_some() {}
    Ok(reader.summary)
}
