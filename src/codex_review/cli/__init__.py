"""Arguments in, text out: a module per command."""
