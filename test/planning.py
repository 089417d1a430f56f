"""The steps of test/planning: loads one table into two metastores, and times an engine's planning on both."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlparse
from urllib.request import ProxyHandler, build_opener

import pyspark
import trino
from hive_metastore import ThriftHiveMetastore, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

COLUMNS = [ttypes.FieldSchema(f"c{i}", ("bigint", "string", "double")[i % 3]) for i in range(24)]
KEYS = [ttypes.FieldSchema("day", "string"), ttypes.FieldSchema("hour", "int")]
ROWS = 1000  # What each partition claims to hold. Its directory is empty.
BATCH = 200


@dataclass(frozen=True)
class Query:
    name: str
    where: str | None  # None lists the partitions.
    partitions: int


# A planner plans a query on one server, and returns how many partitions it found.
Planner = Callable[[Query], int]


def day(number: int) -> str:
    return str(date(2020, 1, 1) + timedelta(number))


def queries(partitions: int) -> list[Query]:
    def select(name: str, where: str, matches: Callable[[int, int], bool]) -> Query:
        return Query(name, where, sum(matches(*divmod(i, 24)) for i in range(partitions)))

    first = partitions // 24 // 2
    return [
        select("one day", f"day = '{day(first)}'", lambda d, _: d == first),
        select("30 days", f"day >= '{day(first)}' AND day < '{day(first + 30)}'", lambda d, _: 0 <= d - first < 30),
        select("one hour of each day", "hour = 12", lambda _, h: h == 12),
        Query("whole table", "true", partitions),
        Query("list partitions", None, partitions),
    ]


def storage(folder: Path) -> Any:
    parquet = "org.apache.hadoop.hive.ql.io.parquet"
    return ttypes.StorageDescriptor(
        cols=COLUMNS,
        location=f"file:{folder}",
        inputFormat=f"{parquet}.MapredParquetInputFormat",
        outputFormat=f"{parquet}.MapredParquetOutputFormat",
        serdeInfo=ttypes.SerDeInfo(serializationLib=f"{parquet}.serde.ParquetHiveSerDe", parameters={}),
        numBuckets=-1,
        bucketCols=[],
        sortCols=[],
        parameters={},
    )


def make_partition(root: Path, number: int) -> Any:
    """Makes the directory too: without its native library, Hive would start a process to do so."""
    values = [day(number // 24), str(number % 24)]
    folder = root / f"day={values[0]}" / f"hour={values[1]}"
    folder.mkdir(parents=True)
    sizes = {"numFiles": "1", "numRows": str(ROWS), "totalSize": "100000", "rawDataSize": "200000"}
    return ttypes.Partition(values=values, dbName="default", tableName="events", sd=storage(folder), parameters=sizes)


def load(uri: str, table: Any, partitions: list[Any], analyze: str) -> None:
    address = urlparse(uri)
    with closing(TBufferedTransport(TSocket(address.hostname, address.port))) as transport:
        transport.open()
        client = ThriftHiveMetastore.Client(TBinaryProtocolAccelerated(transport))
        client.create_table(table)
        for start in range(0, len(partitions), BATCH):
            client.add_partitions(partitions[start : start + BATCH])
            if start in (BATCH, 10 * BATCH):  # Plans made for empty tables would slow Hive to a crawl.
                subprocess.run(analyze, shell=True, check=True)
    subprocess.run(analyze, shell=True, check=True)


def load_both(options: argparse.Namespace) -> None:
    root = options.work / "events"
    partitions = [make_partition(root, i) for i in range(options.partitions)]
    table = ttypes.Table(
        dbName="default",
        tableName="events",
        owner="engineer",
        tableType="EXTERNAL_TABLE",
        sd=storage(root),
        partitionKeys=KEYS,
        parameters={"EXTERNAL": "TRUE"},
    )
    for name, uri in ("Hive", options.hive), ("this server", options.ours):
        print(f"Loading {len(partitions)} partitions into {name}", file=sys.stderr)
        load(uri, table, partitions, options.analyze)


@contextmanager
def trino_planner(port: int, catalog: str) -> Iterator[Planner]:
    def plan(query: Query) -> int:
        if query.where is None:
            return int(cursor.execute('SELECT count(*) FROM "events$partitions"').fetchall()[0][0])
        [[text]] = cursor.execute(f"EXPLAIN SELECT * FROM events WHERE {query.where}").fetchall()
        return int(re.findall(r"Estimates: \{rows: (\d+)", text)[-1]) // ROWS

    with trino.dbapi.connect("127.0.0.1", port, "engineer", catalog=catalog, schema="default") as connection:
        cursor = connection.cursor()
        yield plan


@contextmanager
def spark_planner(work: Path, uri: str) -> Iterator[Planner]:
    """A JVM of Spark's knows one metastore, so each planner has its own."""
    os.environ.update(SPARK_HOME=pyspark.__path__[0], SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.master": "local[1]",
        "spark.driver.memory": "2g",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.hadoop.hive.metastore.uris": uri,
        "spark.hadoop.hive.exec.scratchdir": f"{work}/spark",
        "spark.sql.warehouse.dir": f"{work}/spark",
        "spark.sql.catalogImplementation": "hive",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.filesourceTableRelationCacheSize": "0",
        "spark.sql.hive.filesourcePartitionFileCacheSize": "0",
        # Past 32 directories Spark would run a job to list them, which dwarfs the rest.
        "spark.sql.sources.parallelPartitionDiscovery.threshold": str(2**31 - 1),
    }
    gateway = pyspark.java_gateway.launch_gateway(pyspark.SparkConf(loadDefaults=False).setAll(list(settings.items())))

    def plan(query: Query) -> int:
        if query.where is None:
            return int(session.sql("SHOW PARTITIONS events").queryExecution().commandExecuted().rows().size())
        scan = session.sql(f"SELECT * FROM events WHERE {query.where}").queryExecution().executedPlan().collectLeaves()
        # With no filter, a plan puts off fetching the partitions until it is asked for them.
        return int(scan.head().selectedPartitions().partitionCount())

    try:
        session = gateway.jvm.org.apache.spark.sql.classic.SparkSession.builder().getOrCreate()
        yield plan
    finally:
        gateway.close()
        gateway.proc.stdin.close()  # It ends with its input.
        gateway.proc.wait()


def call_totals(url: str) -> dict[str, Counter[str]]:
    """Returns this server's 'count' of calls and 'sum' of their microseconds, each by method."""
    with build_opener(ProxyHandler({})).open(url) as response:
        text = response.read().decode()
    totals: dict[str, Counter[str]] = {"count": Counter(), "sum": Counter()}
    for kind, method, value in re.findall(r'metastore_call_duration_seconds_(count|sum)\{method="(\w+)"} (\S+)', text):
        totals[kind][method] = round(float(value) * (1e6 if kind == "sum" else 1))
    return totals


def milliseconds(server: str, plan: Planner, query: Query) -> float:
    start = time.perf_counter()
    found = plan(query)
    elapsed = time.perf_counter() - start
    if found != query.partitions:
        sys.exit(f"{query.name}: {found} partitions on {server}, want {query.partitions}")
    return 1000 * elapsed


def take_turns(planners: dict[str, Planner], query: Query, rounds: int) -> dict[str, float]:
    """Returns each server's median. Neither always goes first, as engines grow faster over time."""
    times: dict[str, list[float]] = {server: [] for server in planners}
    for turn in range(rounds):
        for server in sorted(planners, reverse=turn % 2 == 1):
            times[server].append(milliseconds(server, planners[server], query))
    return {server: median(samples) for server, samples in times.items()}


def compare(engine: str, planners: dict[str, Planner], options: argparse.Namespace) -> None:
    print(f"Warming up {engine}", file=sys.stderr)
    for query in queries(options.partitions):
        end = time.monotonic() + options.warm_up
        while time.monotonic() < end:
            take_turns(planners, query, 1)
    print(f"\n== {engine}: median ms of {options.rounds} rounds; below each, a round's calls to this server")
    print(f"{'':22}{'partitions':>10}{'Hive':>10}{'ours':>10}{'ratio':>8}")
    for query in queries(options.partitions):
        before = call_totals(options.metrics)
        times = take_turns(planners, query, options.rounds)
        after = call_totals(options.metrics)
        hive, ours = times["Hive"], times["ours"]
        print(f"{query.name:22}{query.partitions:10}{hive:10.1f}{ours:10.1f}{hive / ours:8.2f}")
        spent = after["sum"] - before["sum"]
        for method, count in (after["count"] - before["count"]).items():
            print(f"    {count / options.rounds:.3g} {method}, {spent[method] / options.rounds / 1000:.2f} ms")
        sys.stdout.flush()


def time_trino(options: argparse.Namespace) -> None:
    planner = partial(trino_planner, options.trino_port)
    with planner("on_hive") as hive, planner("on_ours") as ours:
        compare("Trino", {"Hive": hive, "ours": ours}, options)


def time_spark(options: argparse.Namespace) -> None:
    planner = partial(spark_planner, options.work)
    with planner(options.hive) as hive, planner(options.ours) as ours:
        compare("Spark", {"Hive": hive, "ours": ours}, options)


def main() -> None:
    steps = {"load": load_both, "trino": time_trino, "spark": time_spark}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("--work", type=Path)
    for flag in "--hive", "--ours", "--metrics", "--analyze":
        parser.add_argument(flag)
    for flag in "--partitions", "--warm-up", "--rounds", "--trino-port":
        parser.add_argument(flag, type=int)
    options = parser.parse_args()
    steps[options.step](options)


if __name__ == "__main__":
    main()
