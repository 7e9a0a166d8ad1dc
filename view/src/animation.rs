//! An animated GIF. All frames share one palette, so that nothing flickers.

use std::io;
use std::path::{Path, PathBuf};

use color_quant::NeuQuant;
use gif::{Encoder, EncodingError, Extension, Frame, Repeat};
use granular_io::{AtomicFile, Error, Result};

use crate::picture::{BACKGROUND, Image, MAKER};

/// About how many pixels the palette is learned from.
const EXAMPLE_PIXELS: usize = 150_000;
/// How long the last frame stays before the animation starts again, in hundredths of a second.
const REST: u16 = 100;

/// A GIF file that is being written.
pub struct Animation {
    path: PathBuf,
    file: AtomicFile,
    /// Emptied into the file after each frame.
    encoder: Encoder<Vec<u8>>,
    /// The entry of the palette for each colour, at 6 bits a channel.
    nearest: Vec<u8>,
    delay: u16,
}

/// A picture that is ready to be added to the [`Animation`] that encoded it.
pub struct EncodedFrame(Frame<'static>);

impl Animation {
    /// Learns the palette from `examples`, which have the size of every frame. `rate` is in frames a second.
    ///
    /// # Panics
    /// If there is no example.
    pub fn create(path: &Path, examples: &[Image], rate: f64) -> Result<Self> {
        let drawn = || examples.iter().flat_map(|image| &image.pixels).filter(|&&pixel| pixel != BACKGROUND);
        let stride = drawn().count() / EXAMPLE_PIXELS + 1;
        let lessons: Vec<[u8; 4]> = drawn().step_by(stride).map(|&[r, g, b]| [r, g, b, u8::MAX]).collect();
        let learned = NeuQuant::new(1, 255, lessons.as_flattened());
        let level = |index: usize, shift: usize| (index >> shift & 63) as u8 * 4 + 2;
        let entry =
            |index: usize| learned.index_of(&[level(index, 12), level(index, 6), level(index, 0), u8::MAX]) as u8;
        let mut nearest: Vec<u8> = (0..1 << 18).map(entry).collect();
        // The last entry is the background, exactly.
        nearest[cell(BACKGROUND)] = u8::MAX;
        let palette = [&learned.color_map_rgb()[..], &BACKGROUND].concat();

        let [width, height] = examples[0].size.map(|side| side as u16);
        let mut encoder = Encoder::new(Vec::new(), width, height, &palette).map_err(|cause| failed(path, cause))?;
        encoder.set_repeat(Repeat::Infinite).map_err(|cause| failed(path, cause))?;
        encoder
            .write_raw_extension(Extension::Comment.into(), &[MAKER.as_bytes()])
            .map_err(|cause| failed(path, cause))?;
        let delay: u16 = (100.0 / rate).round() as u16;
        Ok(Self { path: path.to_owned(), file: AtomicFile::create(path)?, encoder, nearest, delay })
    }

    /// The costly part of adding a frame, which can be done for several at once.
    pub fn encode(&self, image: &Image, is_last: bool) -> EncodedFrame {
        let entries: Vec<u8> = image.pixels.iter().map(|&pixel| self.nearest[cell(pixel)]).collect();
        let mut frame = Frame::from_indexed_pixels(image.size[0] as u16, image.size[1] as u16, entries, None);
        frame.delay = if is_last { self.delay.max(REST) } else { self.delay };
        frame.make_lzw_pre_encoded();
        EncodedFrame(frame)
    }

    /// Appends a frame.
    pub fn add(&mut self, frame: &EncodedFrame) -> Result<()> {
        self.encoder.write_lzw_pre_encoded_frame(&frame.0).map_err(|cause| failed(&self.path, cause))?;
        self.file.write(&std::mem::take(self.encoder.get_mut()))
    }

    /// Gives the file its name, and returns that.
    pub fn finish(mut self) -> Result<PathBuf> {
        self.file.write(&self.encoder.into_inner().map_err(|cause| failed(&self.path, cause))?)?;
        self.file.finish().map(|()| self.path)
    }
}

fn cell(colour: [u8; 3]) -> usize {
    colour.iter().fold(0, |index, &channel| index << 6 | usize::from(channel >> 2))
}

fn failed(path: &Path, cause: EncodingError) -> Error {
    Error::writing(path, io::Error::other(cause))
}
