//! The one way to write a file whole or not at all.

use std::io::{Error, ErrorKind, Result, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::Target;

/// A hidden file, `.NAME.XXXXXXXX.tmp`, that gets its name once it is whole. Dropping it removes it.
pub struct AtomicFile {
    file: NamedTempFile,
    path: PathBuf,
}

impl AtomicFile {
    /// A file that will replace any at `path`, and take its permissions. A link is followed.
    pub fn replacing(path: &Path) -> Result<Self> {
        let path = std::fs::canonicalize(path).unwrap_or_else(|_| match std::fs::read_link(path) {
            Ok(missing) => path.with_file_name("").join(missing),
            Err(_) => path.to_owned(),
        });
        let Ok(old) = std::fs::metadata(&path) else { return Self::new(path) };
        // Renaming needs no leave of the file itself.
        let is_denied = |error: Error| error.kind() == ErrorKind::PermissionDenied;
        if old.permissions().readonly()
            || std::fs::File::options().write(true).open(&path).is_err_and(is_denied)
        {
            return Err(Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let file = Self::new(path)?;
        file.file.as_file().set_permissions(old.permissions())?;
        Ok(file)
    }

    /// A file that will be at `path`.
    pub fn new(path: PathBuf) -> Result<Self> {
        let name: String = path.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // The library's own files are private, where an output should have the usual permissions.
        let create = |hidden: &Path| std::fs::File::options().write(true).create_new(true).open(hidden);
        let file = tempfile::Builder::new()
            .prefix(&format!(".{name}."))
            .rand_bytes(8)
            .suffix(".tmp")
            .make_in(folder, create)?;
        Ok(Self { file, path })
    }

    /// Makes sure that the bytes survive a loss of power.
    pub fn sync(&self) -> Result<()> {
        self.file.as_file().sync_all()
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Target for AtomicFile {
    fn commit(self: Box<Self>, path: Option<&Path>) -> Result<()> {
        // The file is closed first, since Windows renames no open one.
        Ok(self.file.into_temp_path().persist(path.unwrap_or(&self.path))?)
    }
}
