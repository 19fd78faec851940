"""The claims about the learners' runs."""
