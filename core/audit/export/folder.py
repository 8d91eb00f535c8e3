import os
import tempfile
from pathlib import Path

from core.audit.documents import SignedSeal
from core.audit.export.store import NotStored

SEALS_IN_A_FOLDER = 1000


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.name = str(self.path)

    def put(self, seal: SignedSeal, lines: list[bytes]) -> None:
        # With the digest in its name, a seal made after a restore never replaces the one that had its number.
        file = self.path / f"{seal.number // SEALS_IN_A_FOLDER:09}" / f"{seal.number:012}-{seal.digest[:16]}.jsonl"
        try:
            # The folder itself is never made: a volume that is not mounted must be an error.
            file.parent.mkdir(exist_ok=True)
            if not file.exists():
                self._write(file, lines)
            _sync(file.parent)
            _sync(self.path)
        except OSError as error:
            raise NotStored(f"{error.strerror}: {file.parent}") from None

    def _write(self, file: Path, lines: list[bytes]) -> None:
        descriptor, name = tempfile.mkstemp(".partial", ".", file.parent)
        partial = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as out:
                out.writelines(lines)
                out.flush()
                os.fsync(descriptor)
            partial.chmod(0o440)
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)
