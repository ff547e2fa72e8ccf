#!/bin/sh
exec codex-review "$@"
