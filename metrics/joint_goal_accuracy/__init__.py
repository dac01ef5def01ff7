"""Strict joint goal accuracy."""
