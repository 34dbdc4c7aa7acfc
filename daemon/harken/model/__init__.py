"""What a model holds, and its file on disk."""
