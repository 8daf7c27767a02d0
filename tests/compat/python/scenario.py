"""redis-py against the server on MAIN_PORT, in both protocols. Prints a TAP line for each test."""

import os
import sys
import traceback

import redis


def pipelines_keep_bytes_and_order(client):
    value = bytes(range(256))
    replies = client.pipeline(transaction=False).set("blob", value).get("blob").incr("visits").execute()
    assert replies == [True, value, 1], replies


def watch_notices_another_writer(client):
    with client.pipeline() as transaction:
        transaction.watch("balance")
        client.set("balance", 100)
        transaction.multi()
        transaction.decrby("balance", 30)
        try:
            transaction.execute()
        except redis.WatchError:
            pass
    assert client.get("balance") == b"100"


def lock_is_extended_and_released_by_scripts(client):
    with client.lock("report", timeout=100) as lock:
        assert not client.lock("report").acquire(blocking=False)
        lock.extend(1000)
        assert client.ttl("report") > 1000
    assert not client.exists("report")


def functions_run_from_a_library(client):
    source = """#!lua name=totals
    redis.register_function('add', function(keys, args)
      return redis.call('hincrby', keys[1], 'total', cjson.decode(args[1]).amount)
    end)"""
    client.function_load(source, replace=True)
    assert [client.fcall("add", 1, "cart", '{"amount": 21}') for _ in range(2)] == [21, 42]


def subscribers_hear_patterns(client):
    with client.pubsub() as subscriber:
        subscriber.psubscribe("task.*")
        assert subscriber.get_message(timeout=60)["type"] == "psubscribe"
        assert client.publish("task.done", "7") == 1
        message = subscriber.get_message(timeout=60)
        assert (message["channel"], message["data"]) == (b"task.done", b"7"), message
        subscriber.punsubscribe()
        assert subscriber.get_message(timeout=60)["type"] == "punsubscribe"


def abandoned_stream_entries_are_claimed(client):
    client.xgroup_create("jobs", "workers", mkstream=True)
    job = client.xadd("jobs", {"kind": "mail"})
    client.xreadgroup("workers", "crashed", {"jobs": ">"})
    assert client.xautoclaim("jobs", "workers", "rescuer", 0)[1] == [(job, {b"kind": b"mail"})]
    assert client.xack("jobs", "workers", job) == 1


def scan_finds_every_key(client):
    names = {f"user:{number}".encode() for number in range(500)}
    client.mset(dict.fromkeys(names, ""))
    assert set(client.scan_iter("user:*", count=37)) == names


TESTS = [
    pipelines_keep_bytes_and_order,
    watch_notices_another_writer,
    lock_is_extended_and_released_by_scripts,
    functions_run_from_a_library,
    subscribers_hear_patterns,
    abandoned_stream_entries_are_claimed,
    scan_finds_every_key,
]


def main():
    failed = False
    for protocol in (2, 3):
        client = redis.Redis("127.0.0.1", int(os.environ["MAIN_PORT"]), db=protocol, protocol=protocol)
        for test in TESTS:
            try:
                test(client)
                print(f"ok - RESP{protocol} {test.__name__}")
            except Exception:
                failed = True
                print(f"not ok - RESP{protocol} {test.__name__}")
                traceback.print_exc()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
