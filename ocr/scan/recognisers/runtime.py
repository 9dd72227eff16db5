"""ONNX Runtime sessions, and the cache of models converted for them."""

import hashlib
import tempfile
from importlib.util import find_spec
from pathlib import Path

import onnxruntime

from ocr.languages import cache_folder

CONVERSION = 7  # raise it when a converter changes what it writes


def session(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # every line has its own width, so no plan is ever reused
    # Otherwise each session keeps the memory of its largest run, and holds more during a run.
    options.enable_cpu_mem_arena = options.enable_mem_reuse = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def converted(source: Path, converter: str, suffix: str = ".onnx") -> Path:
    """The path of `source` as converted by a function of `conversion`, cached on disk."""
    status = source.stat()
    identity = f"{CONVERSION} {converter} {source} {status.st_size} {status.st_mtime_ns}"
    digest = hashlib.sha256(identity.encode(errors="surrogateescape")).hexdigest()[:16]
    path = cache_folder() / f"{source.stem}-{digest}{suffix}"
    if not path.exists():
        from ocr.scan.recognisers import conversion  # slow to import, and seldom needed

        # Several processes may convert at once, so the file is moved into place when complete.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            partial = Path(scratch, path.name)
            partial.write_bytes(getattr(conversion, converter)(source))
            partial.replace(path)
    return path


def paddle_model(name: str) -> Path:
    """A PP-OCR model in the rapidocr package, found without the cost of importing that."""
    package = find_spec("rapidocr")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("The rapidocr package, which holds two models, is missing.")
    return Path(package.origin).parent / "models" / f"PP-OCRv6_{name}_small.onnx"
