//! Child processes, ports and waiting.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

/// On PATH, or where `scripts/test` puts what it fetches.
pub fn find(program: &str) -> Option<PathBuf> {
    let cache = std::env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or(std::env::home_dir().map(|home| home.join(".cache")))?;
    let fetched = ["kubernetes", "oc"].map(|name| cache.join("openshift-upgrade-exporter").join(name).join("bin"));
    let web = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/web/node_modules/.bin");
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders: Vec<_> = fetched.into_iter().chain([web]).chain(std::env::split_paths(&path)).collect();
    // Debian's name for Alertmanager, and Ubuntu's and Fedora's for Chromium.
    let names = [program.to_owned(), format!("prometheus-{program}"), format!("{program}-browser")];
    folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| path.is_file())
}

pub fn available(programs: &[&str]) -> bool {
    let missing: Vec<_> = programs.iter().filter(|program| find(program).is_none()).collect();
    if !missing.is_empty() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{missing:?} missing, and CI=true");
        not_run(&format!("it needs {missing:?}; scripts/test fetches them"));
    }
    missing.is_empty()
}

/// Writes past the test harness, which would capture `eprintln!`.
pub fn not_run(why: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let line = format!("*** NOT RUN: {test}: {why}\n");
    std::io::stderr().write_all(format!("\n{line}").as_bytes()).unwrap();
    // scripts/test ends with this list.
    if let Some(path) = std::env::var_os("NOT_RUN_LOG") {
        std::fs::File::options().append(true).open(path).unwrap().write_all(line.as_bytes()).unwrap();
    }
}

pub fn command(program: &str) -> Command {
    Command::new(find(program).unwrap_or_else(|| panic!("{program} is missing; scripts/test fetches it")))
}

/// The standard output of a command that must succeed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}\n{stdout}\n{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

/// Below the ephemeral range, so that a stopped server finds its port free again.
pub fn free_port() -> u16 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let candidate =
        || u16::try_from(20_000 + (std::process::id() * 331 + NEXT.fetch_add(1, Ordering::Relaxed)) % 12_000).unwrap();
    std::iter::repeat_with(candidate).find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

#[track_caller]
pub fn within(seconds: u64, what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(seconds);
    while !holds() {
        assert!(Instant::now() < deadline, "not within {seconds} s: {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[track_caller]
pub fn throughout(seconds: u64, what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(seconds);
    while Instant::now() < deadline {
        assert!(holds(), "not throughout {seconds} s: {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

pub struct Process {
    child: Child,
    log: tempfile::NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let output = || std::fs::File::options().append(true).open(&log).unwrap();
        Self { child: command.stdin(Stdio::null()).stdout(output()).stderr(output()).spawn().unwrap(), log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned()
    }

    pub fn signal(&self, name: &str) {
        succeed(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.id())]));
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        within(90, "the process exits", || self.exit_status().is_some());
        self.exit_status()?.code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "--- end of the log of process {}\n{}",
                self.id(),
                lines[lines.len().saturating_sub(15)..].join("\n")
            );
        }
    }
}
