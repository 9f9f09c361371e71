"""What a run says of itself: a sentence for each event, and the status of each ent."""
