"""Scripted model servers, and an isolated machine on which the real programs talk to them."""
