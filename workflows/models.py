from workflows.books.models import Books, Difference, Line, Period, Restore, VendorRecord
from workflows.engine.models import Effect, Pause, Step, Task

__all__ = ["Books", "Difference", "Effect", "Line", "Pause", "Period", "Restore", "Step", "Task", "VendorRecord"]
