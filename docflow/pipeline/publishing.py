"""Put finished results in a command's output folder, apart from those of every other file.

Each result folder has a manifest that names its source, so that later runs can tell whose it is.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from docflow.pipeline.folders import MANIFEST, result_folders
from docflow.pipeline.outputs import RESULT_NAME

MAX_STEM_BYTES = 240  # a name may have 255, and a hash is added
NUMBERED = {"tables.json": "table-", "documents.json": "document-"}  # by the file that lists them


@dataclass
class Manifest:
    source: str  # its full path, with links resolved
    sha256: str = ""  # of the content that the results were made from, if that is known
    results: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        with suppress(OSError, TypeError, ValueError):
            return cls(**json.loads((folder / MANIFEST).read_bytes()))
        return None

    def create(self, folder: Path) -> None:
        """Raises FileExistsError if the folder has one, which settles a race between two runs."""
        with (folder / MANIFEST).open("x") as file:
            json.dump(asdict(self), file)


class OutputFolder:
    def __init__(self, path: Path, files: Iterable[Path]) -> None:
        self.path = path
        self._preferred = result_folders(files)
        self.sources = list(self._preferred)
        self._real_paths = {source: source.resolve() for source in self.sources}
        self._inputs = set(self._real_paths.values())
        self._versions = {source: _version(source) for source in self.sources}

    def publish(self, source: Path, staging: Path, names: list[str]) -> Path:
        """Move a file's finished results into its folder, and say which folder that is."""
        target, earlier = self._own_folder(source) or self._claim_folder(source)
        present = [path for path in target.resolve().iterdir() if RESULT_NAME.fullmatch(path.name)]
        if other := next((path for path in present if path in self._inputs), None):
            raise FileExistsError(
                f"Its results would replace the input {other}. Choose another --out."
            )
        sha256 = self._sha256(source)
        kept = _still_valid(earlier, sha256, names)
        for path in present:
            if path.name in earlier.results and path.name not in (*kept, *names):
                path.unlink()
        # If this run is cut short, the next finds no hash, and clears whatever it does not write.
        _replace_manifest(Manifest(earlier.source, "", sorted({*kept, *names})), staging, target)
        for name in names:
            (staging / name).replace(target / name)
        _replace_manifest(
            Manifest(earlier.source, sha256, sorted({*kept, *names})), staging, target
        )
        return target

    def _own_folder(self, source: Path) -> tuple[Path, Manifest] | None:
        """That of an earlier run, whose name depended on the other files in that run."""
        parts = Path(os.path.abspath(source)).parts  # noqa: PTH100 (keeps links)
        usual = [Path(source.stem), *(Path(*parts[start:]) for start in range(1, len(parts)))]
        for name in (self._preferred[source], *usual, self._unique_name(source)):
            manifest = Manifest.read(self.path / name)
            if manifest and manifest.source == str(self._real_paths[source]):
                return self.path / name, manifest
        return None

    def _claim_folder(self, source: Path) -> tuple[Path, Manifest]:
        manifest = Manifest(str(self._real_paths[source]))
        for name in (self._preferred[source], self._unique_name(source)):
            folder = self.path / name
            if any((self.path / above / MANIFEST).exists() for above in name.parents[:-1]):
                continue
            with suppress(FileExistsError, NotADirectoryError):
                folder.mkdir(parents=True, exist_ok=True)
                if not any(RESULT_NAME.fullmatch(path.name) for path in folder.iterdir()):
                    manifest.create(folder)
                    return folder, manifest
        raise FileExistsError(f"{folder} holds other results. Remove it, or choose another --out.")

    def _unique_name(self, source: Path) -> Path:
        stem = os.fsdecode(os.fsencode(source.stem)[:MAX_STEM_BYTES])
        path_hash = hashlib.sha256(os.fsencode(self._real_paths[source])).hexdigest()
        return Path(f"{stem}-{path_hash[:8]}")

    def _sha256(self, source: Path) -> str:
        """Empty if the file has changed or gone since this run began."""
        with suppress(OSError), source.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            if _version(source) == self._versions[source]:
                return sha256
        return ""


def _still_valid(earlier: Manifest, sha256: str, names: list[str]) -> list[str]:
    """An unchanged file keeps the outputs of earlier runs. Numbered files are replaced as a set."""
    if not sha256 or sha256 != earlier.sha256:
        return []
    replaced = tuple(start for index, start in NUMBERED.items() if index in names)
    return [name for name in earlier.results if not name.startswith(replaced)]


def _replace_manifest(manifest: Manifest, staging: Path, target: Path) -> None:
    manifest.create(staging)
    (staging / MANIFEST).replace(target / MANIFEST)


def _version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_ctime_ns
    return None
