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
# It is not even unpacked, so a change here changes the fingerprints that unsure marks are tied to.
LITTER = re.compile(
    r"(^|/)(__MACOSX|\.DS_Store|\._[^/]*|Icon\r|Thumbs\.db|desktop\.ini|~\$[^/]*|\.~lock\.[^/]*"
    r"|\.Trash[^/]*|\.Spotlight-V100|\.fseventsd|\$RECYCLE\.BIN|__pycache__"
    r"|\.git|\.idea|\.vscode|\.hypothesis|\.\w+_cache|site-packages|\.venv"
    r"|venv/(bin|etc|include|lib|lib64|Scripts|share))(/.*)?$",
    re.IGNORECASE | re.DOTALL,
)
# Unpacked like any file, but never read either. New names belong here.
_TOOLS_OWN = re.compile(
    r"(?:(?:^|/)(?:\.git\w+|catboost_info|node_modules|uv\.lock|poetry\.lock|pyvenv\.cfg)"
    r"|:Zone\.Identifier)(?:/|$)"
)
# An editor's automatic copies are no litter: one may be all that is left of the work.
CHECKPOINT_FOLDERS = (".ipynb_checkpoints", ".virtual_documents")
_CHECKPOINT = re.compile(r"(?:~|\.sw[op])$")


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_left_by_a_tool(name: str) -> bool:
    return bool(LITTER.search(name) or _TOOLS_OWN.search(name))


def in_checkpoint_folder(name: str) -> bool:
    return any(folder in CHECKPOINT_FOLDERS for folder in name.split("/"))


def is_checkpoint(name: str) -> bool:
    is_named_so = PurePosixPath(name).stem.endswith("-checkpoint") or _CHECKPOINT.search(name)
    return bool(is_named_so) or in_checkpoint_folder(name)


def is_named_as_code(name: str) -> bool:
    return suffix(name) in CODE_SUFFIXES or ".ipynb" in PurePosixPath(name).name.lower()
