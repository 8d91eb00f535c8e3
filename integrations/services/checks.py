from typing import Any

from django.core.checks import Error
from django.core.exceptions import ImproperlyConfigured

from integrations.services import backends, registry


def check_backends(**kwargs: Any) -> list[Error]:
    problems = []
    for contract in registry.SERVICES:
        try:
            # Built afresh and thrown away, because the environment may be set after the checks have run.
            backends.vetted(contract, registry.build)
        except registry.NotConfigured:
            continue
        except ImproperlyConfigured as error:
            problems.append(str(error))
    # Services that share a mapping file share its errors.
    return [Error(problem, id="integrations.E001") for problem in dict.fromkeys(problems)]
