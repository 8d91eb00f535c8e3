from workflows.console.cases import CaseAdmin
from workflows.console.tasks import TaskAdmin

__all__ = ["CaseAdmin", "TaskAdmin"]
