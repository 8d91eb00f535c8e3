from workflows.engine import pausing
from workflows.management.commands import pause


class Command(pause.Command):
    help = "Lift a pause. The tasks that it held go on, from fresh facts."
    switch = staticmethod(pausing.resume)
