"""What ents do about what they see and hear: turning, calling out, and investigating."""
