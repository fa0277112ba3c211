"""What a model has found: effects, interactions and reasons, in numbers, words and charts."""
