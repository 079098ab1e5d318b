"""Drafting a change, describing it, sending it, reviewing it, and upkeep."""
