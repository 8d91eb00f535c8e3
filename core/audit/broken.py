from django.utils.translation import gettext as _


class Broken(Exception):
    """Something is not as it was written or signed."""

    @classmethod
    def event(cls, chain: str, number: int, cause: str) -> "Broken":
        return cls(_("event %(number)s of %(chain)s: %(cause)s") % {"number": number, "chain": chain, "cause": cause})

    @classmethod
    def seal(cls, number: int, cause: str) -> "Broken":
        return cls(_("seal %(number)s: %(cause)s") % {"number": number, "cause": cause})
