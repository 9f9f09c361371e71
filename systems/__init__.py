"""The rules. A module or folder holds systems with their steps and actions, or a service that they share."""
