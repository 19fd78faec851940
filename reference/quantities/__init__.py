"""Every quantity of a model or a policy: the table, and the functions that users call."""
