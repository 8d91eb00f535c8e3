"""A simulation of Elasticsearch's bulk API, as far as its reference describes `create`."""

import json
from operator import itemgetter

from tests.integrations.stub import Stub


class BulkApi(Stub):
    def __init__(self):
        super().__init__()
        self.documents, self.most_bytes, self.faults = {}, 100_000_000, []
        self.behave = self._bulk

    def _bulk(self, handler):
        request = self.seen[-1]
        fault = self.faults.pop(0) if self.faults else None
        if len(request.body) > self.most_bytes:
            return handler.answer("", 413)
        if request.headers["Content-Type"] != "application/x-ndjson" or not request.body.endswith(b"\n"):
            return handler.answer({"error": {"type": "illegal_argument_exception"}}, 400)
        if fault == "down":
            return handler.answer({"error": {"type": "cluster_block_exception"}}, 503)
        if fault == "proxy_page":
            return handler.answer("<html>Sign in</html>")
        lines = [json.loads(line) for line in request.body.split(b"\n")[:-1]]
        pairs = enumerate(zip(lines[::2], lines[1::2], strict=True))
        items = [self._create(a["create"]["_id"], source, fault == "busy" and n % 2) for n, (a, source) in pairs]
        if fault == "drop_after":
            handler.close_connection = True
            return None
        items = items[:-1] if fault == "short" else items
        return handler.answer({"errors": any("error" in i for i in items), "items": [{"create": i} for i in items]})

    def _create(self, name, source, busy):
        if busy:
            return {"_id": name, "status": 429, "error": {"type": "es_rejected_execution_exception", "reason": "full"}}
        if name in self.documents:
            return {"_id": name, "status": 409, "error": {"type": "version_conflict_engine_exception"}}
        self.documents[name] = source
        return {"_id": name, "status": 201, "result": "created"}

    def dump(self, file):
        ordered = sorted(self.documents.values(), key=itemgetter("seal", "digest", "line"))
        file.write_text("".join(f"{json.dumps(document)}\n" for document in ordered))
        return file
