"""Work: jobs, building, and plans through recipes."""
