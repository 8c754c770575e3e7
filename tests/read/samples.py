"""Small synthetic files."""

import base64
import io
import tarfile

RIGHT = "def leaf_weight(G, H, reg_lambda=1.0):\n    return -G / (H + reg_lambda)\n"
STUB = "def leaf_weight(G, H, reg_lambda=1.0):\n    raise NotImplementedError\n"
SENTENCE = "Une somme de droites reste une droite, même avec beaucoup de termes."
PHOTO = b"RIFF\x1a\0\0\0WEBPVP8L\x0d\0\0\0/\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07\0"
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def data_uri(content, kind="png"):
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def tar_bytes(files, compression="", format=tarfile.PAX_FORMAT):
    """A file whose content is None is a link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}", format=format) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if content is None:
                member.type, member.linkname = tarfile.SYMTYPE, ".."
            content = content.encode() if isinstance(content, str) else content or b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()
