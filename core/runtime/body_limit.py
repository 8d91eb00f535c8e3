"""Django spools a request's whole body before any view can refuse it. This stops reading at the limit."""

from typing import Any

from core.formats.jsontext import canonical
from core.runtime.holding import Application, Message, Receive, Send


def limit_body(application: Application, limit: int, refusal: dict[str, Any]) -> Application:
    async def limited(scope: Any, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size <= limit:
                return message
            await send(
                {
                    "type": "http.response.start",
                    "status": 413,
                    "headers": [(b"content-type", b"application/json")],
                }
            )
            await send({"type": "http.response.body", "body": canonical(refusal).encode()})
            return {"type": "http.disconnect"}

        await application(scope, counted, send)

    return limited
