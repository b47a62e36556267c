//! Takes the text from a PDF in a child process, so that no file can hang, crash or exhaust the server.

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use pdf_extract::{Document, PlainTextOutput};
use plure_domain::knowledge::{EXTRACTION_SECONDS, FILE_LIMIT, PAGES_LIMIT, Status};
use tokio::{io::AsyncWriteExt, process::Command};

/// The hidden command of our binary that runs [`serve_as_child`].
pub const COMMAND: &str = "read-pdf";
const MEMORY_LIMIT: u64 = 1 << 30;

/// The text of each page, or why there is none.
pub type Pages = Result<Vec<String>, Status>;

pub struct Reader {
    pub program: PathBuf,
    pub time: Duration,
    /// Bytes. It is enforced on Linux.
    pub memory: u64,
}

impl Default for Reader {
    fn default() -> Self {
        // This name still leads to the running program after an upgrade has replaced its file.
        let running = Some(Path::new("/proc/self/exe")).filter(|path| path.exists());
        let program = running.map_or_else(|| std::env::current_exe().unwrap_or_default(), Path::to_owned);
        Self { program, time: Duration::from_secs(EXTRACTION_SECONDS), memory: MEMORY_LIMIT }
    }
}

impl Reader {
    /// Fails only if the child cannot be started, which is no fault of the file.
    pub async fn read(&self, file: Vec<u8>) -> io::Result<Pages> {
        let mut command = Command::new(&self.program);
        // The environment holds the database's password and the secret key.
        command.args([COMMAND, &self.memory.to_string()]).env_clear().kill_on_drop(true);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        // A child that dies early says why by how it ends.
        let feed = async move { _ = input.write_all(&file).await };
        let exchange = async { tokio::join!(feed, child.wait_with_output()).1 };
        let Ok(output) = tokio::time::timeout(self.time, exchange).await else { return Ok(Err(Status::TooSlow)) };
        let output = output?;
        let ran_out = String::from_utf8_lossy(&output.stderr).contains("memory allocation of");
        Ok(serde_json::from_slice(&output.stdout).unwrap_or(Err(if ran_out {
            Status::TooLarge
        } else {
            Status::Broken
        })))
    }
}

/// Reads a PDF from standard input, and writes its [`Pages`] as JSON.
pub fn serve_as_child(memory: u64) -> io::Result<()> {
    confine(memory)?;
    // The library panics on much that it does not expect.
    std::panic::set_hook(Box::new(|_| {}));
    let mut file = Vec::new();
    io::stdin().read_to_end(&mut file)?;
    let mut output = io::BufWriter::new(io::stdout());
    serde_json::to_writer(&mut output, &pages(&file))?;
    output.flush()
}

#[cfg(unix)]
fn confine(memory: u64) -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    // The limit on processor time ends a child whose parent was killed.
    for (resource, most) in [(Resource::Data, memory), (Resource::Cpu, 2 * EXTRACTION_SECONDS), (Resource::Core, 0)] {
        let most = Some(getrlimit(resource).maximum.map_or(most, |allowed| allowed.min(most)));
        setrlimit(resource, Rlimit { current: most, maximum: most })?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn confine(_: u64) -> io::Result<()> {
    Ok(())
}

fn pages(file: &[u8]) -> Pages {
    use pdf_extract::Error::{Decryption, InvalidPassword, UnsupportedSecurityHandler};
    let document = Document::load_mem(file).map_err(|error| match error {
        Decryption(_) | InvalidPassword | UnsupportedSecurityHandler(_) => Status::Encrypted,
        _ => Status::Broken,
    })?;
    // Loading has already opened one that only restricts printing or copying.
    if document.is_encrypted() && !document.was_encrypted() {
        return Err(Status::Encrypted);
    }
    let count = document.get_pages().len();
    if count > PAGES_LIMIT {
        return Err(Status::TooManyPages);
    }
    let (mut pages, mut size, mut is_damaged) = (Vec::new(), 0, count == 0);
    for number in 1..=count as u32 {
        let mut text = String::new();
        let read = || pdf_extract::output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number);
        // One page with a strange font should not cost the rest.
        is_damaged |= !matches!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)), Ok(Ok(())));
        size += text.len();
        if size > FILE_LIMIT {
            return Err(Status::TooLarge);
        }
        pages.push(text);
    }
    match pages.iter().any(|text| text.contains(char::is_alphanumeric)) {
        true => Ok(pages),
        false => Err(if is_damaged { Status::Broken } else { Status::Scanned }),
    }
}
