//! What a terminal shows, and what a pipe does not get.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::Folder;

#[test]
fn a_pipe_gets_no_colour_and_no_bar() {
    let folder = Folder::with_sample("roots.h5");
    for arguments in ["--help", "locate --nonsense", "locate missing.dzt", "locate roots.h5 -o out"]
    {
        let ran = folder.run(arguments);
        let both = ran.printed + &ran.said;
        assert!(!both.is_empty() && !both.contains(['\x1b', '\r']), "{arguments}: {both:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_shows_that_work_goes_on_even_where_it_cannot_be_counted() {
    let folder = Folder::new();
    // A recipe from a pipe holds the command up for as long as nobody writes to it.
    assert!(Command::new("mkfifo").arg(folder.path("recipe")).status().unwrap().success());
    let line = "timeout --foreground 60 \"$ECHOLITH\" process a.dzt -o b.h5 --recipe recipe";
    let mut script = Command::new("script");
    script.args(["--quiet", "--command", line, "/dev/null"]).current_dir(&folder.root);
    script.envs([("TERM", "xterm"), ("ECHOLITH", env!("CARGO_BIN_EXE_echolith"))]);
    let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut screen, mut byte) = (Vec::new(), [0]);
    while !screen.ends_with(b"working for") {
        child.stdout.as_mut().unwrap().read_exact(&mut byte).expect("the bar appears");
        screen.extend(byte);
    }
    folder.write("recipe", "nonsense");
    let rest = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(rest.rsplit("\x1b[2K").next().unwrap().starts_with("error: recipe"), "{rest:?}");
}

#[test]
#[cfg(unix)]
fn bash_completes_commands_and_options() {
    let folder = Folder::new();
    folder.write("script", folder.succeed("completions bash"));
    for (typed, expected) in [("loc", "locate"), ("rail detect --tru", "--truth")] {
        let ask = format!(
            "source ./script; COMP_WORDS=(echolith {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _echolith echolith ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        let output = Command::new("bash").args(["-c", &ask]).current_dir(&folder.root).output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap().trim(), expected);
    }
}
