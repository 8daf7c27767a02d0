"""Prints one line for each value, as Python encodes it: its name, then its Base64."""

import base64
import collections
import dataclasses
import datetime
import decimal
import gzip
import pickle
import uuid

import brotli  # type: ignore[import-untyped]
import lz4.block  # type: ignore[import-untyped]

JSON = '{"name":"键盘","price":19.90,"tags":["new","new","new","new"]}'.encode()


@dataclasses.dataclass
class User:
    name: str
    roles: set[str]


class Command:
    """Prints a line when it is unpickled, which a viewer must never do."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return print, ("was run",)


def write(name: str, value: bytes) -> None:
    print(name, base64.b64encode(value).decode())


def main() -> None:
    plain = {"name": "键盘", "n": [1, -300, 2**70, 0.5], "pair": (None, True)}
    for protocol in range(6):
        write(f"pickle/protocol-{protocol}", pickle.dumps(plain, protocol))
    cycle: list[object] = ["a"]
    cycle.append(cycle)
    library = [
        datetime.datetime(2024, 2, 29, 13, 5, 9, 120000),
        datetime.date(2024, 2, 29),
        decimal.Decimal("19.90"),
        uuid.UUID(int=5),
        collections.OrderedDict(a=b"\x00\xff"),
    ]
    write("pickle/cycle", pickle.dumps(cycle, 4))
    write("pickle/library", pickle.dumps(library, 4))
    write("pickle/object", pickle.dumps(User("Ann", {"admin"}), 4))
    write("pickle/command", pickle.dumps(Command(), 4))
    write("compressed/gzip-9", gzip.compress(JSON, mtime=1700000000))
    write("compressed/brotli", brotli.compress(JSON))
    write("compressed/lz4-block", lz4.block.compress(JSON))


main()
