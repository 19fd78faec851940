"""Rigorous arithmetic on sympy expressions."""
