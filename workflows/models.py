from workflows.engine.models import Effect, Pause, Step, Task

__all__ = ["Effect", "Pause", "Step", "Task"]
