//! Models in files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::envelope::{SIGNATURE_REACH, check_signature};
use super::{Format, from_bytes, to_bytes};
use crate::{Error, Result};

/// Saves a model: as JSON if the path ends in `.json`, and else as MessagePack.
///
/// The file is replaced in one step, so a reader or a crash finds the old model or the new one.
pub fn save<M: Serialize + ?Sized>(model: &M, path: impl AsRef<Path>) -> Result<()> {
    let format = match path.as_ref().extension() {
        Some(extension) if extension.eq_ignore_ascii_case("json") => Format::Json,
        _ => Format::MessagePack,
    };
    save_as(model, path, format)
}

/// [`save`], in the given format.
pub fn save_as<M: Serialize + ?Sized>(
    model: &M,
    path: impl AsRef<Path>,
    format: Format,
) -> Result<()> {
    let path = path.as_ref();
    replace(path, &to_bytes(model, format)?).map_err(at(path))
}

/// Loads a model that was saved in either format.
///
/// # Errors
/// [`Error::InvalidModel`] if the file is cut short or altered, or holds another type, and
/// [`Error::NewerFormat`] if a later release wrote it.
pub fn load<M: DeserializeOwned>(path: impl AsRef<Path>) -> Result<M> {
    let path = path.as_ref();
    let model = read(path).and_then(|bytes| from_bytes(&bytes));
    model.map_err(|error| match error {
        Error::InvalidModel { reason } => Error::InvalidModel {
            reason: format!("{}: {reason}", path.display()),
        },
        other => other,
    })
}

/// Stops early at a file of another kind, which may be huge.
fn read(path: &Path) -> Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path).map_err(at(path))?, Vec::new());
    let mut start = (&file).take(SIGNATURE_REACH as u64);
    start.read_to_end(&mut bytes).map_err(at(path))?;
    check_signature(&bytes)?;
    file.read_to_end(&mut bytes).map_err(at(path))?;
    Ok(bytes)
}

/// Writes beside the file, then renames. A link is followed, and permissions are kept.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&path).ok();
    let folder = path
        .parent()
        .filter(|_| old.as_ref().is_none_or(fs::Metadata::is_file));
    let folder = folder.ok_or_else(|| io::Error::other("it is not a regular file"))?;
    // Unlike a usual temporary file, this one gets the permissions of any new file.
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    Ok(())
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io {
        path: path.to_owned(),
        cause,
    }
}
