"""Spark, Ray and a bucket for `interfaces.py`. Each is started here, and held to loopback."""

from __future__ import annotations

import runpy
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pytest

SUPPORT = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "support.py"))


@contextmanager
def spark_session(cores: int) -> Iterator[Any]:
    with pytest.MonkeyPatch.context() as patch:
        builder = SUPPORT["require_spark"](patch).sql.SparkSession.builder
        settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
        session = builder.master(f"local[{cores}]").config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    try:
        yield session
    finally:
        session.stop()


@contextmanager
def ray_cluster(cores: int, home: Path) -> Iterator[Any]:
    with pytest.MonkeyPatch.context() as patch:
        ray = SUPPORT["require_ray"](patch, home)
        ray.init("local", num_cpus=cores, include_dashboard=False, log_to_driver=False)
    ray.data.DataContext.get_current().enable_progress_bars = False
    try:
        yield ray
    finally:
        ray.shutdown()


class Relay(socketserver.ThreadingTCPServer):
    """Stands between a server and its clients, and counts the bytes that they fetch."""

    daemon_threads = True

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self._port = port
        self.fetched: list[int] = []

    def finish_request(self, request: Any, client_address: Any) -> None:
        with socket.create_connection(("127.0.0.1", self._port)) as server:
            threading.Thread(target=self._copy, args=(request, server, []), daemon=True).start()
            self._copy(server, request, self.fetched)

    @staticmethod
    def _copy(source: socket.socket, target: socket.socket, sizes: list[int]) -> None:
        with suppress(OSError):
            while block := source.recv(1 << 20):
                sizes.append(len(block))
                target.sendall(block)
            target.shutdown(socket.SHUT_WR)


@contextmanager
def bucket(root: Path) -> Iterator[tuple[Any, Relay]]:
    """The file system of an empty bucket, `s3://test`, and the relay that the usual variables lead to."""
    with SUPPORT["minio_server"](root) as port, Relay(port) as relay, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield SUPPORT["empty_bucket"](patch, relay.server_address[1], root), relay
        finally:
            relay.shutdown()
