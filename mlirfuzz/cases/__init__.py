"""The kinds of case, their folders, and opening the files of users."""
