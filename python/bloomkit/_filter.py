"""BloomFilter, its statistics and its planning."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, cast, get_args

from . import _native
from ._base import Base, Bytes, Path, as_operator, warn_if, whole_number
from ._batches import Key, Keys, new_mask, source_of
from ._support import BloomError

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._batches import Mask

# In the order of C's BLOOM_KIND numbers.
Kind: TypeAlias = Literal[
    "blocked", "growing", "counting", "classic", "parquet", "window", "static", "cuckoo"
]
_KINDS: tuple[Kind, ...] = get_args(Kind)
# In the order of C's BLOOM_KEYS numbers.
KeyType: TypeAlias = Literal["text", "casefold", "hex", "u64", "ipv4"]
_KEY_TYPES = None, *get_args(KeyType)
_MAX_THREADS = 64


class Stats(NamedTuple):
    """What BloomFilter.stats() gives."""

    kind: Kind
    byte_size: int
    capacity: int  #: the distinct keys that it holds at its present size; 0 with no promised rate
    promised_rate: float  #: 0 if none
    present_rate: float  #: the chance that an absent key tests present now
    estimated_keys: float
    fill: float  #: the share of bits or counters that are not zero
    seed: int
    stuck_counters: int
    window: int
    time: int
    overfull: bool
    read_only: bool
    shared: bool


class Plan(NamedTuple):
    """What plan() gives."""

    byte_size: int
    keys: int
    rate: float  #: the bound on the rate with that many keys
    probes: int  #: the bits or counters that one key sets


def _threads(threads: int) -> int:
    if not 1 <= threads <= _MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {_MAX_THREADS}, not {threads}")
    return threads


def _options(
    kind: Kind,
    keys: float | None = None,
    rate: float | None = None,
    max_bytes: float | None = None,
    seed: int = 0,
    threads: int = 1,
    key_type: KeyType | None = None,
    prefer_speed: bool = False,
    window: float = 0,
) -> _native._Options:
    if kind not in _KINDS:
        raise ValueError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}")
    if key_type not in _KEY_TYPES:
        raise ValueError(f"key_type must be one of {_KEY_TYPES}, not {key_type!r}")
    if hasattr(keys, "__iter__") and getattr(keys, "ndim", 1) != 0:
        raise TypeError("keys is the number of keys: make the filter, then update() it with them")
    if max_bytes == 0:  # which C takes for no limit
        raise ValueError("max_bytes must be more than 0")
    if prefer_speed and kind != "blocked":
        raise ValueError(f"prefer_speed is for a blocked filter, not a {kind} one")
    return (
        _KINDS.index(kind),
        0 if keys is None else whole_number("keys", keys),
        rate,
        0 if max_bytes is None else whole_number("max_bytes", max_bytes),
        whole_number("seed", seed),
        _threads(threads),
        whole_number("window", window),
        prefer_speed,
        _KEY_TYPES.index(key_type),
    )


def plan(
    keys: float | None = None,
    rate: float | None = None,
    *,
    max_bytes: float | None = None,
    kind: Kind = "blocked",
    prefer_speed: bool = False,
) -> Plan:
    """What a filter would take, without making it. Give two of keys, rate and max_bytes."""
    window = 1 if kind == "window" else 0
    options = _options(kind, keys, rate, max_bytes, window=window, prefer_speed=prefer_speed)
    return Plan(*_native.plan(options))


def in_each(key: Key | None, filters: Iterable[BloomFilter]) -> Mask:
    """`key in bloom` for each filter, faster than a loop. They may be of any kinds and types."""
    filters = tuple(filters)
    answers: Mask = new_mask(len(filters))
    _native.in_each(key, filters, answers)
    return answers


class BloomFilter(Base, _native.Filter):
    """A set that never misses a key it was given, and mistakes other keys for them at a low rate.

    BloomFilter() grows, and holds 1% however many keys come. BloomFilter(2e7, 0.001) has a fixed
    size, which makes it smaller and faster; so has any two of keys, rate and max_bytes. With
    grow=True, `keys` is only a guess. `seed` varies the false positives, and `threads` is how many
    one large array may use. prefer_speed=True lets a filter of fixed size take up to a quarter more
    memory, at those rates under 0.1% where that makes it faster.

    A key is a str, bytes, a number, a date or time, a UUID, a bool, or a tuple of those. With a
    `key_type`, which its file records, the filter reads them as the bloomkit command does: "text"
    makes 7 the key "7", "casefold" also ignores case, and "hex", "u64" and "ipv4" parse a str.

    Any threads may share a filter.
    """

    __module__ = "bloomkit"

    def __init__(
        self,
        keys: float | None = None,
        rate: float | None = None,
        *,
        max_bytes: float | None = None,
        grow: bool = False,
        seed: int = 0,
        threads: int = 1,
        prefer_speed: bool = False,
        key_type: KeyType | None = None,
    ) -> None:
        kind: Kind = "growing" if grow or (keys is None and max_bytes is None) else "blocked"
        self._init(_options(kind, keys, rate, max_bytes, seed, threads, key_type, prefer_speed))

    # ---- The other kinds ----

    @classmethod
    def counting(
        cls,
        keys: float | None = None,
        rate: float | None = None,
        *,
        max_bytes: float | None = None,
        seed: int = 0,
        threads: int = 1,
        key_type: KeyType | None = None,
    ) -> Self:
        """A filter of fixed size that can remove keys."""
        return cls._empty()._init(
            _options("counting", keys, rate, max_bytes, seed, threads, key_type)
        )

    @classmethod
    def cuckoo(
        cls,
        keys: float | None = None,
        rate: float | None = None,
        *,
        max_bytes: float | None = None,
        seed: int = 0,
        threads: int = 1,
        key_type: KeyType | None = None,
    ) -> Self:
        """Like counting(), in a quarter of the memory, but without shrink() and intersect()."""
        return cls._empty()._init(
            _options("cuckoo", keys, rate, max_bytes, seed, threads, key_type)
        )

    @classmethod
    def window(
        cls, window: float, rate: float = 0.01, *, seed: int = 0, key_type: KeyType | None = None
    ) -> Self:
        """A filter that keeps a key for 1 to 1.25 times `window` after its last insert.

        Time is any whole number that you count, such as seconds or rows. It moves only with
        advance(). Keys added before a new or loaded filter's first advance() get that call's time.
        """
        return cls._empty()._init(
            _options("window", rate=rate, seed=seed, key_type=key_type, window=window)
        )

    @classmethod
    def static(
        cls,
        keys: Keys,
        rate: float = 0.01,
        *,
        seed: int = 0,
        threads: int = 1,
        key_type: KeyType | None = None,
    ) -> Self:
        """The smallest filter of these keys. It is read-only."""
        self = cls._empty()._init(
            _options("static", rate=rate, seed=seed, threads=threads, key_type=key_type)
        )
        self.update(keys)
        self._freeze()
        return self

    @classmethod
    def parquet(cls, keys: float, rate: float = 0.01, *, key_type: KeyType | None = None) -> Self:
        """Parquet's own kind of filter, for to_parquet(). Its keys are values in plain encoding."""
        return cls._empty()._init(_options("parquet", keys, rate, key_type=key_type))

    @classmethod
    def shared(
        cls,
        path: Path,
        keys: float | None = None,
        rate: float | None = None,
        *,
        max_bytes: float | None = None,
        seed: int = 0,
        key_type: KeyType | None = None,
    ) -> Self:
        """Opens a live file that processes change at once. Given a size, it makes a missing one.

        It pickles as its path, so it can be passed to multiprocessing's workers.
        """
        options = _options("blocked", keys, rate, max_bytes, seed, key_type=key_type)
        return cls._open_live_file(path, options)

    # ---- Files ----

    @classmethod
    def load(cls, path: Path, *, threads: int = 1) -> Self:
        """Reads a filter of any kind into memory."""
        return cls._empty()._load(path, (True, _threads(threads)))

    @classmethod
    def map(cls, path: Path, *, verify: bool = True, threads: int = 1) -> Self:
        """Uses a file in place, read-only. Without `verify` it skips the tables' checksum.

        The file may be replaced meanwhile, as save() does, but not changed in place.
        """
        return cls._empty()._map(path, (verify, _threads(threads)))

    @classmethod
    def from_parquet(cls, data: Bytes) -> Self:
        """Reads the filter that `data` starts with: Parquet's header, then the bits."""
        return cls._empty()._from_parquet(data)

    def to_parquet(self) -> bytes:
        """The reverse of from_parquet()."""
        return self._to_parquet()

    # ---- Removing and forgetting ----

    def remove(self, key: Key) -> None:
        """Like discard(), but raises KeyError if the key tests absent."""
        if not self.discard(key):
            raise KeyError(key)

    def remove_many(self, keys: Keys) -> Mask:
        """Discards each key of a batch, and gives True for those that were there."""
        return self._remove_many(source_of(keys), new_mask)[0]

    def advance(self, now: float) -> None:
        """Sets a window filter's time, which cannot go back. A fraction is dropped."""
        warn_if(self._advance(int(now)))

    # ---- Two filters: of the same options, except that growing ones may differ in size ----

    def merge(self, other: BloomFilter) -> Self:
        """Adds the keys of another filter, and returns this one."""
        warn_if(self._merge(other))
        return self

    def intersect(self, other: BloomFilter) -> Self:
        """Keeps the keys that both filters hold, and returns this one."""
        warn_if(self._intersect(other))
        return self

    def estimate_union(self, other: BloomFilter) -> float:
        """About how many distinct keys are in either."""
        return self._estimate_union(other)

    def estimate_intersection(self, other: BloomFilter) -> float:
        """About how many distinct keys are in both."""
        return self._estimate_intersection(other)

    __or__ = as_operator(_native.Filter._merge)
    __ior__ = as_operator(_native.Filter._merge, in_place=True)
    __and__ = as_operator(_native.Filter._intersect)
    __iand__ = as_operator(_native.Filter._intersect, in_place=True)

    # ---- Size and rate ----

    def shrink(self, rate: float) -> None:
        """Folds a blocked, counting or Parquet filter to a smaller size that still meets `rate`."""
        self._shrink(rate)

    def set_rate(self, rate: float) -> None:
        """Makes `rate` a growing filter's promise, as after merges that broke the old one."""
        self._set_rate(rate)

    @property
    def key_type(self) -> KeyType | None:
        """The key type that the filter was made with, or that its file records."""
        return cast("KeyType", self._key_type()) or None

    @property
    def byte_size(self) -> int:
        """The memory that its tables take."""
        return self._byte_size()

    def stats(self) -> Stats:
        """Its size, fill and rates. Finding them reads the whole filter."""
        kind, *rest = self._stats()
        return Stats(_KINDS[kind], *rest)

    def __repr__(self) -> str:
        try:
            stats = self.stats()
        except BloomError as error:
            return f"<{type(self).__name__}: {error}>"
        noun = f"{self.key_type} keys" if self.key_type else "keys"
        keys = f"about {stats.estimated_keys:,.0f} {noun}"
        if stats.capacity and stats.kind not in ("growing", "window", "static"):
            keys += f" of {stats.capacity:,}"
        rate = f"rate {stats.present_rate:.2g}"
        if stats.promised_rate:
            rate += f" (promised {stats.promised_rate:.2g})"
        flags = {"overfull": stats.overfull, "read-only": stats.read_only, "shared": stats.shared}
        facts = [stats.kind, keys, rate, f"{stats.byte_size:,} bytes", *filter(flags.get, flags)]
        return f"<{type(self).__name__}: {', '.join(facts)}>"


BloomFilter.add = _native.redefine(BloomFilter, BloomFilter.add)  # type: ignore[method-assign]
