"""What one running app holds: its library, its background indexer and its cache of pictures."""

import hashlib
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from flask import current_app

from index.library import Library
from webui.indexer import Indexer

MEGABYTE = 1_000_000
UPLOAD_LIMIT = 500 * MEGABYTE  # a large-format scan as TIFF fits
CACHE_BYTES = 96 * MEGABYTE  # some thousands of thumbnails and crops


class Cache:
    """Keeps what was used last, up to a number of bytes."""

    def __init__(self, capacity: int = CACHE_BYTES) -> None:
        self._items: OrderedDict[Hashable, bytes] = OrderedDict()
        self._room, self._lock = capacity, threading.Lock()

    def get(self, key: Hashable, make: Callable[[], bytes]) -> bytes:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
                return self._items[key]
        made = make()
        with self._lock:
            self._room += len(self._items.pop(key, b"")) - len(made)
            self._items[key] = made
            while self._room < 0:
                self._room += len(self._items.popitem(last=False)[1])
        return made


@dataclass(frozen=True)
class Site:
    library: Library
    indexer: Indexer
    cache: Cache = field(default_factory=Cache)
    # Another library may be served at the same address tomorrow, with the same ids.
    salt: str = field(default_factory=secrets.token_hex)

    def version(self, *content: object) -> str:
        """A short name for whatever decides a picture, so that its URL can be cached for good."""
        return hashlib.blake2b(repr((self.salt, content)).encode(), digest_size=8).hexdigest()


def site() -> Site:
    return current_app.extensions["muntin"]


def library() -> Library:
    return site().library
