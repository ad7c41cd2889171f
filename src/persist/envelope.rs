//! A model and its header, as bytes.
//!
//! In both formats a file is an array of two items, the header and the model.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{finite, type_name};
use crate::error::check_model;
use crate::{Error, Result};

/// The version of the files that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

const SIGNATURE: &str = "linfa-classify";
/// The signature is within this many bytes of the start.
pub(super) const SIGNATURE_REACH: usize = 64;
/// MessagePack's marker of an array of two items.
const PAIR: u8 = 0x92;

/// How a model is written. Loading tells the two apart by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Text that any tool can read. It cannot hold NaN or infinity.
    Json,
    /// Binary, and smaller.
    MessagePack,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    format: String,
    version: u32,
    #[serde(rename = "type")]
    type_name: String,
    /// Of the type's name and then the model's bytes.
    crc32: u32,
}

/// The part of the header that every later version keeps.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

fn checksum(type_name: &str, model: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(type_name.as_bytes());
    hasher.update(model);
    hasher.finalize()
}

/// The bytes that [`save_as`](super::save_as) would write.
pub fn to_bytes<M: Serialize + ?Sized>(model: &M, format: Format) -> Result<Vec<u8>> {
    let header = |model: &[u8]| {
        let type_name = type_name::of::<M>();
        Header {
            format: SIGNATURE.to_owned(),
            version: FORMAT_VERSION,
            crc32: checksum(&type_name, model),
            type_name,
        }
    };
    match format {
        Format::Json => {
            finite::check(model).map_err(unwritable)?;
            let model = serde_json::to_vec(model).map_err(unwritable)?;
            let header = serde_json::to_vec(&header(&model)).map_err(unwritable)?;
            Ok([b"[", &header[..], b",\n", &model, b"]"].concat())
        }
        Format::MessagePack => {
            let model = rmp_serde::to_vec_named(model).map_err(unwritable)?;
            let header = rmp_serde::to_vec_named(&header(&model)).map_err(unwritable)?;
            Ok([&[PAIR], &header[..], &model].concat())
        }
    }
}

/// The model in the bytes of a saved file, such as those from `include_bytes!`.
///
/// # Errors
/// As for [`load`](super::load).
pub fn from_bytes<M: DeserializeOwned>(bytes: &[u8]) -> Result<M> {
    check_signature(bytes)?;
    if let [PAIR, items @ ..] = bytes {
        check_version(rmp_serde::from_slice(items).map_err(damaged)?)?;
        let mut model = items;
        let header = rmp_serde::from_read(&mut model).map_err(damaged)?;
        check_header::<M>(&header, model)?;
        return rmp_serde::from_slice(model).map_err(invalid);
    }
    let (header, model): (&RawValue, &RawValue) = serde_json::from_slice(bytes).map_err(damaged)?;
    check_version(serde_json::from_str(header.get()).map_err(damaged)?)?;
    let header = serde_json::from_str(header.get()).map_err(damaged)?;
    check_header::<M>(&header, model.get().as_bytes())?;
    serde_json::from_str(model.get()).map_err(invalid)
}

pub(super) fn check_signature(bytes: &[u8]) -> Result<()> {
    let mut windows = bytes[..bytes.len().min(SIGNATURE_REACH)].windows(SIGNATURE.len());
    let is_ours = windows.any(|window| window == SIGNATURE.as_bytes());
    check_model(is_ours, "it was not saved by linfa-classify")
}

fn check_version(Versioned { version }: Versioned) -> Result<()> {
    if version > FORMAT_VERSION {
        return Err(Error::NewerFormat {
            found: version,
            supported: FORMAT_VERSION,
        });
    }
    check_model(version > 0, "there is no format version 0")
}

fn check_header<M>(header: &Header, model: &[u8]) -> Result<()> {
    let is_intact =
        header.format == SIGNATURE && header.crc32 == checksum(&header.type_name, model);
    check_model(
        is_intact,
        "it is cut short or altered: its checksum does not match",
    )?;
    let (saved, wanted) = (&header.type_name, type_name::of::<M>());
    let reason = format!("it holds a {saved}, not a {wanted}");
    check_model(type_name::are_alike(saved, &wanted), &reason)
}

fn damaged(cause: impl Display) -> Error {
    invalid(format_args!("it is cut short or altered: {cause}"))
}

fn invalid(reason: impl Display) -> Error {
    // A model's own checks have put this in front already.
    let reason = reason.to_string().replace("invalid saved model: ", "");
    Error::InvalidModel { reason }
}

fn unwritable(cause: impl Display) -> Error {
    Error::incompatible(format!("the model cannot be saved: {cause}"))
}
