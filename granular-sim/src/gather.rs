//! Moves records between one file on rank 0 and the bodies of all ranks, a bounded piece at a time.
//!
//! No rank ever holds more than its own bodies and one piece, and the file does not depend on the number of ranks.

use bytemuck::Pod;
use partition::Group;
use rayon::prelude::*;
use timestep::Bodies;

use crate::error::{Result, agree, on_root};

/// Each rank reports every so many of its ids, from which rank 0 cuts the pieces.
const SAMPLE_STRIDE: usize = 128;
const SAMPLES_PER_PIECE: usize = 128;
/// How many records one thread encodes at a time.
pub(crate) const TASK: usize = 512;

/// Calls `read` on rank 0 until it gives `None`, and hands the parcels to `take` on each rank in turn. Collective.
pub(crate) fn deal<T: Pod>(
    group: &Group,
    mut read: impl FnMut() -> Result<Option<Vec<T>>>,
    mut take: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    loop {
        let mut finished = false;
        let round = || {
            let mut parcels: Vec<(usize, Vec<T>)> = Vec::new();
            while !finished && parcels.len() < 64usize.next_multiple_of(group.size()) {
                let parcel = read()?;
                finished = parcel.is_none();
                parcels.extend(parcel.map(|parcel| (parcels.len() % group.size(), parcel)));
            }
            Ok(parcels)
        };
        let parcels = on_root(group, round)?.unwrap_or_default();
        agree(group, group.exchange(parcels).into_iter().try_for_each(|(_, parcel)| take(parcel)))?;
        if group.any(finished) {
            return Ok(());
        }
    }
}

/// Each of this rank's bodies as its id and its index, by ascending id.
pub(crate) fn id_order(bodies: &Bodies) -> Vec<(u64, usize)> {
    let mut order: Vec<(u64, usize)> =
        (0..bodies.len()).into_par_iter().map(|index| (bodies.id(index), index)).collect();
    order.par_sort_unstable();
    order
}

/// Has every rank `encode` its bodies by index, and calls `write` on rank 0 with each record by ascending id. Collective.
pub(crate) fn collect_by_id(
    group: &Group,
    bodies: &Bodies,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let order = id_order(bodies);
    let mut rest: &[(u64, usize)] = &order;
    for last_id in piece_ends(group, &order) {
        let piece = rest.split_off(..rest.partition_point(|&(id, _)| id <= last_id)).unwrap_or_default();
        let parcel = |task: &[(u64, usize)]| (0, pack(task, &encode));
        let parcels: Vec<(usize, Vec<u8>)> = group.exchange(piece.par_chunks(TASK).map(parcel).collect());
        let mut records: Vec<(u64, &[u8])> = parcels.iter().flat_map(|(_, parcel)| unpack(parcel)).collect();
        records.sort_by_key(|&(id, _)| id);
        agree(group, records.into_iter().try_for_each(|(_, record)| write(record)))?;
    }
    Ok(())
}

/// Calls `write` on rank 0 with the `items` of each rank in turn, a piece at a time. Collective.
pub(crate) fn collect_in_turn<T: Pod>(
    group: &Group,
    mut items: impl Iterator<Item = T>,
    mut write: impl FnMut(&[T]) -> Result<()>,
) -> Result<()> {
    let mut turn: usize = 0;
    while turn < group.size() {
        let most = SAMPLE_STRIDE * SAMPLES_PER_PIECE;
        let piece: Option<Vec<T>> = (turn == group.rank()).then(|| items.by_ref().take(most).collect());
        turn += usize::from(group.any(piece.as_ref().is_some_and(|piece| piece.len() < most)));
        let pieces: Vec<(usize, Vec<T>)> = group.exchange(piece.into_iter().map(|piece| (0, piece)).collect());
        agree(group, pieces.iter().try_for_each(|(_, piece)| write(piece)))?;
    }
    Ok(())
}

/// The last id of each piece. A piece holds its samples' bodies, and at most a stride more from each rank.
fn piece_ends(group: &Group, order: &[(u64, usize)]) -> Vec<u64> {
    let ours: Vec<u64> = order.iter().step_by(SAMPLE_STRIDE).map(|&(id, _)| id).collect();
    let mut samples: Vec<u64> = group.gather(0, &ours).concat();
    samples.sort_unstable();
    group.broadcast(0, samples.into_iter().step_by(SAMPLES_PER_PIECE).skip(1).chain([u64::MAX]).collect())
}

/// Puts each record after its id and its length.
fn pack(task: &[(u64, usize)], encode: impl Fn(usize, &mut Vec<u8>)) -> Vec<u8> {
    let mut parcel: Vec<u8> = Vec::with_capacity(320 * task.len());
    for &(id, index) in task {
        parcel.extend_from_slice([id.to_le_bytes(), [0; 8]].as_flattened());
        let start = parcel.len();
        encode(index, &mut parcel);
        let length = (parcel.len() - start) as u64;
        parcel[start - 8..start].copy_from_slice(&length.to_le_bytes());
    }
    parcel
}

fn unpack(mut parcel: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    std::iter::from_fn(move || {
        let (id, rest) = parcel.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let record: &[u8];
        (record, parcel) = rest.split_at(u64::from_le_bytes(*length) as usize);
        Some((u64::from_le_bytes(*id), record))
    })
}

#[cfg(test)]
mod tests {
    use partition::in_process;
    use timestep::{Body, Shape};

    use super::*;
    use crate::error::Error;

    #[test]
    fn sparse_ids_come_out_in_order_however_they_are_spread() {
        let ids: Vec<u64> = (0..50_000u64).map(|k| k.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (k % 3)).collect();
        let mut sorted = ids.clone();
        sorted.sort_unstable();
        // By range, by chance, and all on the last rank.
        for owner in [|id: u64| id >> 62, |id| id % 4, |_| 3] {
            let written = in_process(4, |group| {
                let mut bodies = Bodies::new();
                for &id in ids.iter().filter(|&&id| owner(id) == group.rank() as u64) {
                    bodies.push(Body::new(id, Shape::sphere(1.0), 0, [0.0; 3]));
                }
                let mut written = Vec::new();
                let encode = |index, out: &mut Vec<u8>| out.extend(bodies.id(index).to_string().bytes());
                let write = |record: &[u8]| {
                    written.push(str::from_utf8(record).unwrap().parse::<u64>().unwrap());
                    Ok(())
                };
                collect_by_id(&group, &bodies, encode, write).unwrap();
                written
            });
            assert_eq!(written[0], sorted);
        }
    }

    #[test]
    fn parcels_are_dealt_evenly_and_an_error_on_any_rank_reaches_all() {
        let dealt = |bad: u32| {
            in_process(3, |group| {
                let (mut source, mut taken) = (0..300u32, 0);
                let take = |parcel: Vec<u32>| {
                    taken += 1;
                    if parcel == [bad] { Err(Error::refused("bad parcel")) } else { Ok(()) }
                };
                deal(&group, || Ok(source.next().map(|number| vec![number])), take).map(|()| taken)
            })
        };
        assert_eq!(dealt(300), [Ok(100), Ok(100), Ok(100)]);
        assert_eq!(dealt(200), vec![Err(Error::refused("bad parcel")); 3]);
    }
}
