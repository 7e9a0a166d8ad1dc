//! Pixels, and their PNG.

use granular_io::{Error, Result};

/// Written near the start of every picture's file.
pub(crate) const MAKER: &str = "granular-sim";

/// A finished picture.
#[derive(Clone, PartialEq)]
pub struct Image {
    /// The width and the height.
    pub size: [usize; 2],
    /// Red, green and blue, row by row from the top.
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    /// The content of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        let mut bytes: Vec<u8> = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        let write =
            |mut writer: png::Writer<_>| writer.write_image_data(self.pixels.as_flattened()).and(writer.finish());
        let signed = encoder.add_text_chunk("Software".to_owned(), MAKER.to_owned());
        signed
            .and_then(|()| encoder.write_header())
            .and_then(write)
            .map_err(|cause| Error::failed(format!("cannot make a PNG: {cause}")))?;
        Ok(bytes)
    }
}
