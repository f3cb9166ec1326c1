"""Opens a zip whose sizes are only claims."""

import math
import zipfile
from typing import IO, Any

from tropism.library import BadInputError

MOST_LIST_BYTES = 1 << 20  # About 15,000 members.


class _Rationed:
    """A file that refuses a long read. zipfile reads the whole list of members in one."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.most: float = MOST_LIST_BYTES

    def read(self, size: int = -1) -> bytes:
        if size > self.most:
            raise BadInputError(
                f"its list of members takes {size} bytes, but the limit is {MOST_LIST_BYTES}"
            )
        return self._file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    rationed = _Rationed(file)
    archive = zipfile.ZipFile(rationed)
    rationed.most = math.inf
    # With the other methods zipfile inflates all that it is given, however little is asked for.
    for member in archive.infolist():
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInputError(
                f"its {member.filename:.200} is compressed with a method other than deflate"
            )
    return archive
