"""Saved games: writing, checking, migrating and opening them."""
