"""Strict match of distinct terms."""
