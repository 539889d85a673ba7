"""Reads a user's text file."""

import json
from pathlib import Path

from index.errors import BadInput

MOST_BYTES = 2**31


def read_text(path: Path, encoding: str | None = None) -> str:
    """UTF-8, UTF-16 or UTF-32, unless an encoding is named."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise BadInput(f"{path} is larger than 2 GB. Split it into several files.")
        data = path.read_bytes()
        return data.decode(encoding or json.detect_encoding(data)).lstrip("\ufeff")
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except LookupError:
        raise BadInput(f"There is no encoding called {encoding!r}.") from None
    except UnicodeError:
        raise BadInput(f"{path} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding.") from None
