from approvals.policy.admin import PolicyAdmin
from approvals.reviews.admin import ReviewAdmin

__all__ = ["PolicyAdmin", "ReviewAdmin"]
