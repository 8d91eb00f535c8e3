"""The web server, run inside this process so that it can share it with a worker."""

import asyncio
import signal
import socket
from collections.abc import Callable

from django.conf import settings
from django.core.management import CommandError
from django.utils.module_loading import import_string
from granian.constants import Interfaces
from granian.server.embed.asyncio import Server

from core.runtime.holding import MAX_HELD, closing


def free_port(host: str, port: int) -> int:
    """The port itself, or any for 0. Granian would share a busy port with its owner rather than fail."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another --port.") from None


def serve(host: str, port: int, on_ready: Callable[[], None]) -> None:
    """Returns on SIGTERM or Ctrl-C."""
    asyncio.run(_serve(host, port, on_ready))


async def _serve(host: str, port: int, on_ready: Callable[[], None]) -> None:
    server = Server(
        import_string(settings.ASGI_APPLICATION),
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        websockets=False,
        backlog=2 * MAX_HELD,
        log_enabled=False,
    )
    loop = asyncio.get_running_loop()

    def stop(*_: object) -> None:
        if not closing.is_set():
            closing.set()
            loop.call_soon_threadsafe(server.stop)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    serving = asyncio.create_task(server.serve())
    while not serving.done():
        try:
            _, writer = await asyncio.open_connection(host, port)
        except ConnectionRefusedError:
            await asyncio.sleep(0.01)
        else:
            writer.close()
            await asyncio.to_thread(on_ready)
            break
    await serving
