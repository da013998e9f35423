//! Files in a folder, and the `shaderlens` command run on them.

use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Folder(pub TempDir);

pub struct Finished {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Folder(folder)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlens"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn pipe(&self, line: &str, input: &str) -> Finished {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Finished { status: output.status.code().unwrap(), out, err }
    }

    pub fn run(&self, line: &str) -> Finished {
        self.pipe(line, "")
    }

    pub fn ok(&self, line: &str) -> String {
        let finished = self.run(line);
        assert_eq!(finished.status, 0, "{line}: {}", finished.err);
        finished.out
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }
}
