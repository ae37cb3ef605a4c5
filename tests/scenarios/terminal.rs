//! Bare `pace` in a pseudo-terminal, read as a terminal would read it.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::rig::{PACE, Rig};

pub struct Terminal {
    pty: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    parser: Arc<Mutex<vt100::Parser>>,
    /// Every byte that the program has written.
    pub output: Arc<Mutex<Vec<u8>>>,
    modes_before: String,
}

fn size(cells: u16) -> NonZeroU16 {
    cells.try_into().unwrap()
}

impl Terminal {
    pub fn open(rig: &Rig, cols: u16, rows: u16) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(PACE);
        command.env_clear();
        command.cwd(&rig.root);
        rig.command(PACE).get_envs().for_each(|(name, value)| command.env(name, value.unwrap()));
        let modes_before = format!("{:?}", pair.master.get_termios());
        let (parser, output) = (
            Arc::new(Mutex::new(vt100::Parser::new(size(rows), size(cols), 0))),
            Arc::<Mutex<Vec<u8>>>::default(),
        );
        let (mut reader, screen, written) =
            (pair.master.try_clone_reader().unwrap(), parser.clone(), output.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                written.lock().unwrap().extend(&buffer[..length]);
                screen.lock().unwrap().process(&buffer[..length]);
            }
        });
        let (child, keys) = (pair.slave.spawn_command(command).unwrap(), pair.master.take_writer().unwrap());
        Self { pty: pair.master, keys, child, parser, output, modes_before }
    }

    pub fn screen(&self) -> String {
        let parser = self.parser.lock().unwrap();
        let rows = parser.screen().rows(0, parser.screen().size().1.get());
        rows.map(|row| format!("{}\n", row.trim_end())).collect()
    }

    #[track_caller]
    fn until(&mut self, what: &str, holds: impl Fn(&mut Self) -> bool) -> &mut Self {
        let began = Instant::now();
        while !holds(self) {
            assert!(began.elapsed() < Duration::from_secs(30), "never saw {what:?}:\n{}", self.screen());
            std::thread::sleep(Duration::from_millis(10));
        }
        self
    }

    /// Waits until `text` is on the screen.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.until(text, |terminal| terminal.screen().contains(text))
    }

    /// The screen, once it has held still for a moment.
    pub fn settled(&mut self) -> String {
        let screen = self.screen();
        std::thread::sleep(Duration::from_millis(250));
        if self.screen() == screen { screen } else { self.settled() }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.parser.lock().unwrap().screen_mut().set_size(size(rows.max(24)), size(cols.max(80)));
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Waits for the program to end well, and to have left the terminal as it found it.
    #[track_caller]
    pub fn ends_restored(&mut self) {
        self.until("the end", |terminal| terminal.child.try_wait().unwrap().is_some());
        assert!(self.child.wait().unwrap().success(), "{}", self.screen());
        self.until("the terminal restored", |terminal| {
            let parser = terminal.parser.lock().unwrap();
            let screen = parser.screen();
            !screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste()
        });
        assert_eq!(format!("{:?}", self.pty.get_termios()), self.modes_before);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill();
        }
    }
}
