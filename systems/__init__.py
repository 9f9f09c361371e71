"""The rules. Each module or folder is one system, with the steps and actions that belong to it."""
