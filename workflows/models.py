from workflows.engine.models import Effect, Step, Task

__all__ = ["Effect", "Step", "Task"]
