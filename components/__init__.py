"""The data that entities are made of."""

__all__: list[str] = []
