//! The first pass over a dump: where its frames are, and which one is wanted.

use std::collections::VecDeque;

use super::miscount;
use crate::error::Result;
use crate::particles::FrameChoice;
use crate::particles::preview::Preview;
use crate::text::require_unicode;
use crate::wording::{counted, excerpt};

/// What a frame says before its rows.
#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    pub timestep: Option<u64>,
    /// The number of atoms, with its line.
    pub claimed: Option<(u64, u64)>,
    /// The line of `ITEM: BOX BOUNDS`, the words after it, and its rows.
    pub bounds: Option<(u64, String, Vec<String>)>,
    /// The line of `ITEM: ATOMS`, and the words after it.
    pub columns: Option<(u64, String)>,
    pub rows: u64,
    /// Its last line that holds anything.
    end: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Timestep,
    Count,
    Bounds,
    Atoms,
    Units,
    Other,
}

pub(super) struct Survey {
    pub chosen: Frame,
    pub frames: u64,
    pub units: Option<String>,
    pub warnings: Vec<String>,
}

pub(crate) fn marks_dump(line: &str) -> bool {
    item(line).is_some_and(|(item, _)| matches!(item, Item::Timestep | Item::Count | Item::Atoms))
}

/// What follows `ITEM: ATOMS`, if that is what `line` is.
pub(super) fn column_names(line: &str) -> Option<String> {
    item(line).filter(|(item, _)| *item == Item::Atoms).map(|(_, names)| names)
}

/// The kind of an `ITEM:` line, and the words that follow its name, in lower case.
fn item(line: &str) -> Option<(Item, String)> {
    let (mark, rest) = line.trim_start().split_at_checked(5)?;
    if !mark.eq_ignore_ascii_case("item:") {
        return None;
    }
    let words = rest.to_lowercase().split_whitespace().collect::<Vec<&str>>().join(" ");
    let known = [
        ("timestep", Item::Timestep),
        ("number of atoms", Item::Count),
        ("box bounds", Item::Bounds),
        ("atoms", Item::Atoms),
        ("units", Item::Units),
    ];
    let found = known.into_iter().find_map(|(name, item)| Some((item, words.strip_prefix(name)?.to_owned())));
    Some(found.unwrap_or((Item::Other, words)))
}

impl Frame {
    /// The line and the cause, if the frame cannot be read as it describes itself.
    pub fn fault(&self) -> Option<(u64, String)> {
        match (self.claimed, &self.columns) {
            (Some((claimed, line)), Some(_)) => miscount(claimed, self.rows, "the frame").map(|cause| (line, cause)),
            (Some((claimed, _)), None) => {
                Some((self.end, format!("the frame of {claimed} atoms is cut short before `ITEM: ATOMS`")))
            }
            (None, _) => {
                Some((self.end, "the frame has no `ITEM: NUMBER OF ATOMS`; it is cut short, or is not of atoms".into()))
            }
        }
    }
}

/// Reads `source` to its end.
pub(super) fn survey(source: &mut Preview, choice: Option<FrameChoice>) -> Result<Survey> {
    let choice = choice.unwrap_or(FrameChoice::Index(-1));
    // The wanted frame is the first of these.
    let mut kept: VecDeque<Frame> = VecDeque::new();
    let (mut frames, mut timesteps, mut faulty): (u64, [Option<u64>; 2], Option<(u64, String)>) = Default::default();
    let units = scan(source, |frame| {
        faulty = faulty.take().or_else(|| frame.fault());
        timesteps = [timesteps[0].or(frame.timestep), frame.timestep.or(timesteps[1])];
        let keep = match choice {
            FrameChoice::Index(back @ ..0) => back.unsigned_abs(),
            FrameChoice::Index(index) => u64::from(index as u64 == frames),
            FrameChoice::Timestep(timestep) => u64::from(frame.timestep == Some(timestep)),
        };
        if keep > 0 {
            kept.push_back(frame);
            kept.drain(..usize::from(kept.len() as u64 > keep));
        }
        frames += 1;
    })?;
    let too_few = matches!(choice, FrameChoice::Index(back @ ..0) if back.unsigned_abs() > frames);
    let Some(chosen) = kept.pop_front().filter(|_| !too_few) else {
        let wanted = match choice {
            FrameChoice::Index(index) => format!("frame {index}, counted from 0"),
            FrameChoice::Timestep(timestep) => format!("timestep {timestep}"),
        };
        let [first, last] = timesteps.map(Option::unwrap_or_default);
        let held = format!("{}, from timestep {first} to {last}", counted(frames, "frame", "frames"));
        return Err(source.refuse(source.number(), format!("there is no {wanted}; the dump has {held}")));
    };
    if let Some((line, cause)) = chosen.fault() {
        let way_out = if frames > 1 { ", or choose another `frame`" } else { "" };
        return Err(source.refuse(line, format!("{cause}{way_out}")));
    }
    let faulty = faulty.map(|(line, cause)| format!("in another frame, on line {line}, {cause}"));
    Ok(Survey { chosen, frames, units, warnings: faulty.into_iter().collect() })
}

/// Hands each frame to `take`, and returns the dump's units if it names them.
fn scan(source: &mut Preview, mut take: impl FnMut(Frame)) -> Result<Option<String>> {
    let (mut frame, mut text, mut units): (Frame, String, Option<String>) = Default::default();
    let mut within = Item::Other;
    while source.next_content(&mut text)? {
        let line = source.number();
        if let Some((item, words)) = item(&text) {
            require_unicode(&text).map_err(|cause| source.refuse(line, cause))?;
            if frame.columns.is_some() || (item == Item::Timestep && frame.timestep.is_some()) {
                take(std::mem::take(&mut frame));
            }
            match item {
                Item::Bounds => frame.bounds = Some((line, words, Vec::new())),
                Item::Atoms => frame.columns = Some((line, words)),
                _ => {}
            }
            (within, frame.end) = (item, line);
            continue;
        }
        frame.end = line;
        let whole = |what: &str| {
            let cause = format!("the {what} is `{}`, which is not a whole number", excerpt(text.trim()));
            text.split_whitespace()
                .next()
                .and_then(|word| word.parse::<u64>().ok())
                .ok_or_else(|| source.refuse(line, cause))
        };
        match (within, &mut frame.bounds) {
            (Item::Atoms, _) => frame.rows += 1,
            (Item::Timestep, _) if frame.timestep.is_none() => frame.timestep = Some(whole("timestep")?),
            (Item::Count, _) if frame.claimed.is_none() => frame.claimed = Some((whole("number of atoms")?, line)),
            (Item::Bounds, Some((_, _, rows))) if rows.len() < 3 => rows.push(text.clone()),
            (Item::Units, _) => units = Some(text.trim().to_lowercase()),
            (Item::Other, _) => {}
            _ => return Err(source.refuse(line, format!("`{}` stands where `ITEM:` should", excerpt(text.trim())))),
        }
    }
    take(frame);
    Ok(units)
}
