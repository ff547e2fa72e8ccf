#!/bin/sh
exec codex-state "$@"
