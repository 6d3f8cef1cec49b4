//! Video, as a stream of PPM pictures from `ffmpeg`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::Frame;
use crate::{Error, Picture, Result};

pub struct Frames {
    path: PathBuf,
    decoder: Child,
    /// `None` once it has ended.
    stream: Option<BufReader<ChildStdout>>,
    /// A file, since a pipe that fills would stall the decoder.
    complaints: File,
    every: usize,
    count: usize,
}

impl Frames {
    pub fn open(path: &Path, every: usize) -> Result<Self> {
        path.metadata().map_err(|cause| Error::file(path, cause))?;
        let failed = |cause| {
            Error::file(
                path,
                format_args!("video needs the program ffmpeg, which did not start: {cause}"),
            )
        };
        let complaints = tempfile::tempfile().map_err(failed)?;
        // Neither the name nor the contents may send ffmpeg to the network.
        let mut input = OsString::from("file:");
        input.push(path);
        let mut decoder = Command::new("ffmpeg")
            .args(["-v", "error", "-protocol_whitelist", "file", "-i"])
            .arg(input)
            .args(["-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24", "pipe:1"])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone().map_err(failed)?)
            .spawn()
            .map_err(failed)?;
        let stream = decoder.stdout.take().map(BufReader::new);
        Ok(Self { path: path.into(), decoder, stream, complaints, every, count: 0 })
    }

    /// Fails if the decoder did, or skipped damaged parts.
    fn finish(&mut self) -> io::Result<()> {
        let (status, mut said) = (self.decoder.wait()?, vec![]);
        self.complaints.rewind()?;
        BufReader::new(&self.complaints).take(300).read_until(b'\n', &mut said)?;
        match status.success() && said.is_empty() && self.count > 0 {
            true => Ok(()),
            false => {
                Err(io::Error::other(format!("ffmpeg: {}", String::from_utf8_lossy(&said).trim())))
            }
        }
    }

    fn advance(&mut self) -> io::Result<Option<Frame>> {
        while let Some(mut stream) = self.stream.take() {
            let Some(picture) = read_picture(&mut stream)? else {
                return self.finish().map(|()| None);
            };
            let number = self.count;
            (self.stream, self.count) = (Some(stream), number + 1);
            if number.is_multiple_of(self.every) {
                return Ok(Some(Frame { path: self.path.clone(), number: Some(number), picture }));
            }
        }
        Ok(None)
    }
}

fn read_picture(stream: &mut impl BufRead) -> io::Result<Option<Picture>> {
    let mut header = String::new();
    for _ in 0..3 {
        stream.read_line(&mut header)?;
    }
    let numbers: Vec<usize> = header.split_whitespace().flat_map(str::parse).collect();
    let [width, height, _] = numbers[..] else { return Ok(None) };
    Picture::check_size(width, height).map_err(io::Error::other)?;
    let mut bytes = vec![0; 3 * width * height];
    stream.read_exact(&mut bytes)?;
    Picture::from_rgb(width, height, bytes).map(Some).map_err(io::Error::other)
}

impl Iterator for Frames {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        let frame = self.advance().map_err(|cause| {
            Error::file(
                &self.path,
                format_args!("the video fails, with {} frames read: {cause}", self.count),
            )
        });
        frame.transpose()
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = (self.decoder.kill(), self.decoder.wait());
    }
}
