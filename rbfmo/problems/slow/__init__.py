"""Searches whose every evaluation is dear: each is kept, and a batch is spread over the workers."""
