"""The user's own settings of each program. What one of them denies holds for every reviewer."""
