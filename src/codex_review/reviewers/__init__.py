"""The reviewer programs, behind one protocol."""
