"""From columns of numbers, words and dates to a design matrix."""
