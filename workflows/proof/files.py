"""A dossier as a file. The page is signed byte for byte, so what a person reads is what was verified."""

import re

from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from core.audit import keys
from core.audit.broken import Broken
from core.audit.keys import Trusted
from core.formats.jsontext import loads
from workflows.proof import page
from workflows.proof.dossier import Dossier

CONTENT_TYPES = {"html": "text/html; charset=utf-8", "json": "application/json"}
PURPOSE = b"countersign dossier page 1\n"
TRAILER = re.compile(rb"<!-- signed ([0-9a-f]{16}) ([0-9a-f]{128}) -->\n\Z")
EMBEDDED = re.compile(rb'<script id="dossier" type="application/json">(.*?)</script>', re.DOTALL)


def write(dossier: Dossier, form: str) -> bytes:
    if form == "json":
        return f"{dossier.model_dump_json(indent=2)}\n".encode()
    html, signer = render_to_string("audit/dossier.html", page.context(dossier)).encode(), keys.signer()
    return html + f"<!-- signed {signer.id} {signer.sign(PURPOSE + html)} -->\n".encode()


def _from_page(content: bytes, trusted: Trusted) -> bytes:
    trailer = TRAILER.search(content)
    if trailer is None:
        raise Broken(_("the page: it does not end with its signature"))
    html = content[: trailer.start()]
    if doubt := trusted.doubt(trailer[1].decode(), trailer[2].decode(), PURPOSE + html):
        raise Broken(_("the page: %(cause)s") % {"cause": doubt})
    return b"".join(EMBEDDED.findall(html))


def check(content: bytes, trusted: Trusted) -> Dossier:
    """Takes either form, and needs no database. Raises Broken."""
    text = _from_page(content, trusted) if content.lstrip().startswith(b"<") else content
    try:
        dossier = Dossier.model_validate(loads(text))
        dossier.check(trusted)
    except ValueError:
        raise Broken(_("the file: it cannot be read as a dossier")) from None
    return dossier
