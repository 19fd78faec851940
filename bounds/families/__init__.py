"""Models with one parameter, and their quantities as exact formulas in it."""
