"""Online search: fetching what an ent needs now, and the wishlist for what it picks up in passing."""

from .wishes import collected, pending

__all__ = ["collected", "pending"]
