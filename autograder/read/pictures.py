"""Pictures pasted into a text, as a notebook's attachments or as data URIs.

Each is named after its content, and the text then refers to it as `attachment:NAME`. So a new
picture makes a new text, and two cells that both call theirs `image.png` cannot be confused.
"""

import base64
import hashlib
import re
from urllib.parse import quote

PICTURE_MB = 8  # for one picture, and twice that for one answer

_DATA_URI = re.compile(r"data:image/[\w+.-]{1,20};base64,([\w+/=]+)")
_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
}
_REFERENCE = re.compile(r"attachment:([0-9a-f]{12}\.\w+)")
_IMAGE = re.compile(r"!\[|<img|\bImage\(|\bimread\(", re.IGNORECASE)


def take_pictures(text: str, attachments: dict[str, str], pictures: dict[str, str]) -> str:
    """Move into `pictures` those of `text`. `attachments` gives base64 by the notebook's names."""

    def reference(encoded: str) -> str:
        try:
            content = base64.b64decode(encoded)
        except ValueError:
            content = b""
        kinds = [kind for kind, start in _SIGNATURES.items() if re.match(start, content, re.DOTALL)]
        if not kinds or len(content) > PICTURE_MB << 20:
            return "attachment:not-shown"
        name = f"{hashlib.sha256(content).hexdigest()[:12]}.{kinds[0]}"
        pictures[name] = f"data:image/{kinds[0]};base64,{base64.b64encode(content).decode()}"
        return f"attachment:{name}"

    if attachments:
        known = {quote(n, errors="replace"): e for n, e in attachments.items()} | attachments
        references = {name: reference(encoded) for name, encoded in known.items()}
        text = re.sub(
            r"""attachment:((?:[^()"'<>\n]|\(\d+\)){1,200}?)(?= *[)"'>\n]|$)""",
            lambda found: references.get(found[1], found[0]),
            text,
        )
    return _DATA_URI.sub(lambda found: reference(found[1]), text) if "base64," in text else text


def pictures_in(text: str, pictures: dict[str, str]) -> tuple[dict[str, str], bool]:
    """Those that an answer shows, and whether they are all that it shows."""
    names = [name for name in _REFERENCE.findall(text) if name in pictures]
    shown, room = {}, 2 * (PICTURE_MB << 20) * 4 // 3  # base64 is a third longer
    for name in dict.fromkeys(names):
        room -= len(pictures[name])
        if room >= 0:
            shown[name] = pictures[name]
    return shown, room >= 0 and len(_IMAGE.findall(text)) <= len(names)


def shows_picture(line: str) -> bool:
    return bool(_IMAGE.search(line))
