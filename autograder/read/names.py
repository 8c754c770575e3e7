"""What a file's path says of it. Intake and the loader both go by this."""

import re
from pathlib import PurePosixPath

CODE_SUFFIXES = (".py", ".ipynb")
# Files made for the eye, whose code could not be run even if a person found some there. A suffix
# that is missing here costs a TA a look, and never a student a point.
FOR_THE_EYE = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp", ".key"),
    *(".xls", ".xlsx", ".ods", ".html", ".htm", ".svg"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".avif", ".bmp", ".tif", ".tiff"),
)

# Left by systems, editors and tools. Some students keep their work in `venv`, beside its folders.
LITTER = re.compile(
    r"(^|/)(__MACOSX|\.DS_Store|\._[^/]*|Icon\r|Thumbs\.db|desktop\.ini|~\$[^/]*|\.~lock\.[^/]*"
    r"|\.Trash[^/]*|\.Spotlight-V100|\.fseventsd|\$RECYCLE\.BIN|[^/]*:Zone\.Identifier"
    r"|\.git|\.gitignore|\.gitattributes|\.gitkeep|\.idea|\.vscode|\.hypothesis|\.\w+_cache"
    r"|__pycache__|site-packages|node_modules|catboost_info|uv\.lock|poetry\.lock|pyvenv\.cfg"
    r"|\.venv|venv/(bin|etc|include|lib|lib64|Scripts|share))(/.*)?$",
    re.IGNORECASE | re.DOTALL,
)
# An editor's automatic copies are no litter: one may be all that is left of the work.
CHECKPOINT_FOLDERS = (".ipynb_checkpoints", ".virtual_documents")
_CHECKPOINT = re.compile(r"(?:~|\.sw[op])$")


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def in_checkpoint_folder(name: str) -> bool:
    return any(folder in CHECKPOINT_FOLDERS for folder in name.split("/"))


def is_checkpoint(name: str) -> bool:
    is_named_so = PurePosixPath(name).stem.endswith("-checkpoint") or _CHECKPOINT.search(name)
    return bool(is_named_so) or in_checkpoint_folder(name)


def is_named_as_code(name: str) -> bool:
    return suffix(name) in CODE_SUFFIXES or ".ipynb" in PurePosixPath(name).name.lower()
