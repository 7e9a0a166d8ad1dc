//! A run of bytes of any length, in as many buffers as the device's limit on one makes necessary.

use std::collections::VecDeque;
use std::ops::Range;

use wgpu::{Buffer, BufferUsages, BufferView, BufferViewMut, MapMode, WriteOnly};

use super::device::{Device, driver_error};
use crate::Error;

pub(super) struct Heap {
    usage: BufferUsages,
    /// All but the last are full.
    pub(super) pages: Vec<Buffer>,
}

impl Heap {
    pub(super) fn new(usage: BufferUsages) -> Self {
        Self { usage, pages: Vec::new() }
    }

    pub(super) fn size(&self) -> u64 {
        self.pages.iter().map(Buffer::size).sum()
    }

    pub(super) fn free(&mut self) {
        self.pages.drain(..).for_each(|page| page.destroy());
    }

    /// Fills a heap that was freed.
    pub(super) fn allocate(&mut self, device: &Device, size: u64) {
        let starts = (0..size).step_by(device.page as usize);
        self.pages = starts.map(|start| device.buffer(device.page.min(size - start), self.usage)).collect();
    }

    /// Each page that holds some of the `bytes`, and where.
    pub(super) fn pieces(&self, bytes: Range<u64>) -> impl Iterator<Item = (&Buffer, Range<u64>)> {
        let size: u64 = self.pages.first().map_or(0, Buffer::size);
        self.pages.iter().zip(0..).filter_map(move |(page, number): (&Buffer, u64)| {
            let within = |byte: u64| -> u64 { byte.saturating_sub(number * size).min(page.size()) };
            Some((page, within(bytes.start)..within(bytes.end))).filter(|(_, piece)| !piece.is_empty())
        })
    }

    /// Copies some `bytes` to the start of another heap.
    pub(super) fn copy(&self, encoder: &mut wgpu::CommandEncoder, bytes: Range<u64>, to: &Self) {
        let mut done: u64 = 0;
        for (source, mut piece) in self.pieces(bytes) {
            for (target, part) in to.pieces(done..done + (piece.end - piece.start)) {
                let length = part.end - part.start;
                encoder.copy_buffer_to_buffer(source, piece.start, target, part.start, length);
                (piece.start, done) = (piece.start + length, done + length);
            }
        }
    }

    /// Writes a few bytes through the queue.
    pub(super) fn write(&self, device: &Device, start: u64, mut bytes: &[u8]) {
        for (page, piece) in self.pieces(start..start + bytes.len() as u64) {
            let (head, rest) = bytes.split_at((piece.end - piece.start) as usize);
            device.queue.write_buffer(page, piece.start, head);
            bytes = rest;
        }
    }

    /// Waits until the first `bytes` can be written.
    pub(super) fn open_for_writing(&self, device: &Device, bytes: u64) -> Result<Vec<BufferViewMut>, Error> {
        self.open(device, MapMode::Write, bytes, |page, end| page.get_mapped_range_mut(..end))
    }

    /// Waits until the first `bytes` can be read.
    pub(super) fn open_for_reading(&self, device: &Device, bytes: u64) -> Result<Vec<BufferView>, Error> {
        self.open(device, MapMode::Read, bytes, |page, end| page.get_mapped_range(..end))
    }

    fn open<View>(
        &self,
        device: &Device,
        mode: MapMode,
        bytes: u64,
        view: impl Fn(&Buffer, u64) -> Result<View, wgpu::MapRangeError>,
    ) -> Result<Vec<View>, Error> {
        self.pieces(0..bytes).for_each(|(page, piece)| device.map(page, mode, piece.end));
        device.wait()?;
        self.pieces(0..bytes).map(|(page, piece)| view(page, piece.end).map_err(|cause| driver_error(&cause))).collect()
    }

    /// Hands the pages back to the device.
    pub(super) fn close<View>(&self, views: Vec<View>) {
        let open = views.len();
        drop(views);
        self.pages.iter().take(open).for_each(Buffer::unmap);
    }
}

/// A stretch of open pages that is written from front to back.
pub(super) struct Stream<'a>(VecDeque<WriteOnly<'a, [u8]>>);

impl<'a> Stream<'a> {
    pub(super) fn new(views: &'a mut [BufferViewMut]) -> Self {
        Self(views.iter_mut().map(|view| view.slice(..)).collect())
    }

    /// Splits off the next `bytes`, for another thread to write.
    pub(super) fn take(&mut self, bytes: usize) -> Self {
        let mut taken: VecDeque<WriteOnly<'a, [u8]>> = VecDeque::new();
        self.advance(bytes, |piece| taken.push_back(piece));
        Self(taken)
    }

    pub(super) fn write(&mut self, mut bytes: &[u8]) {
        self.advance(bytes.len(), |mut piece| {
            let (head, rest) = bytes.split_at(piece.len());
            piece.copy_from_slice(head);
            bytes = rest;
        });
    }

    fn advance(&mut self, mut bytes: usize, mut visit: impl FnMut(WriteOnly<'a, [u8]>)) {
        while bytes > 0 {
            let front = self.0.pop_front().expect("a source has as many contacts as pairs");
            let length = bytes.min(front.len());
            let (head, rest) = front.split_at(length);
            if !rest.is_empty() {
                self.0.push_front(rest);
            }
            visit(head);
            bytes -= length;
        }
    }
}
